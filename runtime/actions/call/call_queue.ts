/** Limits the concurrent calls to one service, and stops those that wait once it is down. */
import type { Reply } from "../../adapters/protocol.ts";
import { RoteError } from "../../base/errors.ts";

export const MAX_CALLS_AT_ONCE = 20;
const FAILURES_IN_A_ROW = 5;

/** Whether an error is one of the service or the credential, and not of one request. */
export function isOutage({ exitStatus, details }: RoteError): boolean {
  return exitStatus === 4 || details.outage === true;
}

export function notSent({ code, message, hint }: RoteError): RoteError {
  const details = { outage: true };
  return new RoteError(code, `it was not sent, since ${message}`, { hint, details });
}

export class CallQueue {
  #running = 0;
  readonly #waiting: PromiseWithResolvers<void>[] = [];
  #failures = 0;
  /** The service has asked to be left alone for longer than a call waits. */
  #closed: { until: number; cause: RoteError } | undefined;

  /** Throws if the call is not to be sent. */
  async run<T>(call: () => Promise<T>): Promise<T> {
    if (this.#closed && Date.now() < this.#closed.until) throw notSent(this.#closed.cause);
    if (this.#running < MAX_CALLS_AT_ONCE) this.#running++;
    else {
      const turn = Promise.withResolvers<void>();
      this.#waiting.push(turn);
      await turn.promise;
    }
    try {
      return await call();
    } finally {
      const next = this.#waiting.shift();
      if (next) next.resolve();
      else this.#running--;
    }
  }

  /** Notes how a call ended, and marks its error if that shows an outage. */
  note({ retry, uncertain }: Pick<Reply, "retry" | "uncertain">, error?: RoteError): void {
    this.#failures = error && (retry || uncertain) ? this.#failures + 1 : 0;
    if (!error) return;
    // A refusal gets here only after pacing has retried for as long as it may.
    if (retry?.turnedAway || retry?.afterMs || this.#failures >= FAILURES_IN_A_ROW) {
      error.details.outage = true;
    }
    if (retry?.turnedAway && retry.afterMs) {
      this.#closed = { until: Date.now() + retry.afterMs, cause: error };
    }
    if (isOutage(error)) this.#waiting.splice(0).forEach((turn) => turn.reject(notSent(error)));
  }
}
