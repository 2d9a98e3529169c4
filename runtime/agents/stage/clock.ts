/** An agent's time, which runs only while it works. */
import { ending } from "../endings.ts";

export class Clock {
  readonly #controller = new AbortController();
  readonly #seconds: number;
  #left: number;
  #since = 0;
  #pauses = 1;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(seconds: number) {
    this.#seconds = seconds;
    this.#left = seconds * 1000;
  }

  /** Is aborted when the time is up. */
  get signal(): AbortSignal {
    return this.#controller.signal;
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
    const late = ending("timeout", `the agent did not finish within ${this.#seconds} s`, {
      hint: "a larger timeout gives it longer",
    });
    this.#timer = setTimeout(() => this.#controller.abort(late), this.#left);
  }
}
