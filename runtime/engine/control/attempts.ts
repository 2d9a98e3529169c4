/** One attempt at a piece of work, and whether another follows: `retry` after a failure, `until` after a success. */
import { delay } from "../../base/time/delay.ts";
import { RoteError } from "../../base/errors.ts";
import { clip } from "../../base/text.ts";
import type { Step } from "../../plays/format/play.ts";
import type { ReferenceScope } from "../../query/evaluate.ts";
import type { QueryInput } from "../../query/http.ts";
import { isReached } from "../../query/iteration.ts";

const LONGEST_BACKOFF_MILLISECONDS = 60_000;

interface RetryOptions extends Pick<Step, "retry" | "until"> {
  signal?: AbortSignal;
  /** The JSON text of a response, by the number that the work gave. */
  payloadOf(response: number): string;
  /** What `until` can know of it besides. */
  inputOf(response: number): QueryInput;
  /** Says how to give `until` more time. */
  longer: string;
}

/** `again` is why there will be another attempt. */
export type AttemptResult = { response: number } | { again: RoteError };

export class Attempts {
  readonly startedAt = Date.now();
  readonly #terms: RetryOptions;
  #failures = 0;
  #pause: number | undefined;

  constructor(terms: RetryOptions) {
    this.#terms = terms;
  }

  get isFirst(): boolean {
    return this.#pause === undefined;
  }

  /** `work` gives the number of its response, or throws. So does this, once no attempt is left. */
  async next(work: () => Promise<number>, scope: ReferenceScope): Promise<AttemptResult> {
    if (this.#pause) await delay(this.#pause, this.#terms.signal);
    let response: number;
    try {
      response = await work();
    } catch (error) {
      if (!this.#retries(error)) throw error;
      return { again: error };
    }
    return this.#terms.until ? this.#poll(response, scope) : { response };
  }

  /** Only a call or process that ran, and is known to have failed, can go better next time. */
  #retries(error: unknown): error is RoteError {
    const { retry } = this.#terms;
    if (!retry || !(error instanceof RoteError) || error.exitStatus !== 1) return false;
    if (error.details.response_id === undefined || error.details.outcome_unknown) return false;
    const backoff = retry.delayMs * retry.backoff ** this.#failures;
    this.#pause = Math.min(backoff, Math.max(retry.delayMs, LONGEST_BACKOFF_MILLISECONDS));
    if (++this.#failures < retry.attempts) return true;
    if (retry.attempts > 1) error.message += ` (attempt ${retry.attempts} of ${retry.attempts})`;
    return false;
  }

  async #poll(response: number, scope: ReferenceScope): Promise<AttemptResult> {
    const { until, payloadOf, inputOf, longer } = this.#terms;
    const { query, intervalMs, timeoutMs } = until!;
    const input = inputOf(response);
    if (await isReached(query, payloadOf(response), { ...scope, input })) return { response };
    const left = this.startedAt + timeoutMs - Date.now();
    const unmet = (when: string) =>
      new RoteError("step_failed", `${clip(query, 120)} is not true ${when}`, {
        hint: longer,
        details: { response_id: response },
      });
    if (left <= 0) throw unmet(`after ${timeoutMs} ms`);
    this.#pause = Math.min(intervalMs, left);
    this.#failures = 0;
    return { again: unmet("yet") };
  }
}
