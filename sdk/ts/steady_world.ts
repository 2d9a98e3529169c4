/** Makes time and randomness repeatable, and timers instant, so that two runs can be compared. */

interface Timer {
  due: number;
  work(): void;
}

/** A timer waits while `isBusy`, so that one which limits a request does not beat the reply. */
export function steadyWorld(startedAt: number, isBusy: () => boolean): void {
  let [elapsed, seed, lastId] = [0, 1, 0];
  const now = () => startedAt + ++elapsed;
  Math.random = () => (seed = seed * 48_271 % 2_147_483_647) / 2_147_483_647;
  performance.now = () => now() - startedAt;
  Date.now = now;
  globalThis.Date = new Proxy(Date, {
    construct: (real, given, kind) => Reflect.construct(real, given.length ? given : [now()], kind),
  });

  const [wait, cancel] = [setTimeout, clearTimeout];
  const timers = new Map<number, Timer>();
  let isTicking = false;
  const tick = () => {
    const [first] = isBusy() ? [] : [...timers].sort(([, a], [, b]) => a.due - b.due);
    if (first) {
      timers.delete(first[0]);
      elapsed = Math.max(elapsed, first[1].due);
      first[1].work();
    }
    isTicking = timers.size > 0;
    if (isTicking) wait(tick, 1);
  };
  Object.assign(globalThis, {
    setTimeout(work: (...given: unknown[]) => void, delay = 0, ...given: unknown[]) {
      // Below zero, so that it is the id of no real timer.
      timers.set(--lastId, { due: elapsed + delay, work: () => work(...given) });
      if (!isTicking) wait(tick, 1);
      isTicking = true;
      return lastId;
    },
    clearTimeout: (id: number) => timers.delete(id) || cancel(id),
  });
}
