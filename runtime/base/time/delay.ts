/** Waits, or rejects as soon as the signal is aborted. */
export function delay(milliseconds: number, signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  const timer = setTimeout(resolve, milliseconds);
  const giveUp = () => reject(signal!.reason);
  signal?.addEventListener("abort", giveUp);
  return promise.finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", giveUp);
  });
}

/** A timer of more milliseconds would overflow, and fire at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Waits for a promise for at most this long, and gives `late` if it has not settled by then. */
export function withTimeout<T, Late>(
  promise: Promise<T>,
  milliseconds: number,
  late: Late,
): Promise<T | Late> {
  const timer = new AbortController();
  const timeout = delay(milliseconds, timer.signal).then(() => late);
  return Promise.race([promise, timeout]).finally(() => timer.abort());
}
