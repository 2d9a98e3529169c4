/** An agent's time, which runs only while it works. */
import { ending } from "../endings.ts";

export class Clock {
  #left: number;
  #since = 0;
  #pauses = 1;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `over` is aborted when the time is up. */
  constructor(private readonly seconds: number, private readonly over: AbortController) {
    this.#left = seconds * 1000;
  }

  running<T>(work: () => Promise<T>): Promise<T> {
    this.#changePauses(-1);
    return work().finally(() => this.#changePauses(1));
  }

  paused<T>(work: () => Promise<T>): Promise<T> {
    this.#changePauses(1);
    return work().finally(() => this.#changePauses(-1));
  }

  #changePauses(change: 1 | -1): void {
    if (this.#pauses === 0) this.#left -= performance.now() - this.#since;
    clearTimeout(this.#timer);
    if ((this.#pauses += change) > 0) return;
    this.#since = performance.now();
    const late = ending("timeout", `the agent did not finish within ${this.seconds} s`, {
      hint: "a larger timeout gives it longer",
    });
    this.#timer = setTimeout(() => this.over.abort(late), this.#left);
  }
}
