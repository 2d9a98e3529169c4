/** One attempt at a step's work, and whether another follows: `retry` after a failure, `until` after a success. */
import { delay } from "../../base/delay.ts";
import { RoteError } from "../../base/errors.ts";
import { clip } from "../../base/text.ts";
import type { Step } from "../../plays/play.ts";
import { isReached } from "../../query/iteration.ts";
import type { Frame } from "../frame.ts";
import type { StepScope, WorkKind } from "../step_kind.ts";

const LONGEST_BACKOFF_MILLISECONDS = 60_000;

export interface Place {
  frame: Frame;
  step: Step;
  item?: number;
}

export type Verdict =
  | { response: number }
  | { withheld: string }
  /** Why there will be another attempt. */
  | { again: RoteError };

export class Attempts {
  readonly startedAt = Date.now();
  readonly #place: Place;
  readonly #path: string;
  #failures = 0;
  #pause: number | undefined;

  constructor(place: Place, path: string) {
    this.#place = place;
    this.#path = path;
  }

  /** With `once`, what it waits for cannot happen, since a rehearsal withheld the cause. */
  async next(scope: StepScope, { once }: { once: boolean }): Promise<Verdict> {
    const { frame, step } = this.#place;
    const { prepared, run, setting } = frame;
    const ready = prepared.kinds.get(step.kind as WorkKind)!;
    const attempt = { ...frame.site(this.#path), scope };
    if (setting.rehearse && ready.writeOf(step) !== undefined) {
      run.withheld.push({
        step: this.#path.slice(1),
        request: await ready.rehearse(step, attempt),
      });
      return { withheld: "it writes" };
    }
    const saved = this.#pause === undefined ? run.past.saved.get(this.#path) : undefined;
    if (this.#pause) await delay(this.#pause, setting.signal);
    let response: number;
    try {
      response = saved?.write ? saved.response : await ready.execute(step, attempt);
    } catch (error) {
      if (once || !this.#retries(error)) throw error;
      return { again: error };
    }
    return step.until && !once ? this.#poll(response, scope) : { response };
  }

  /** Only work that was done and is known to have failed. Nothing else would go better a second time. */
  #retries(error: unknown): error is RoteError {
    const { retry } = this.#place.step;
    if (!retry || !(error instanceof RoteError) || error.exitStatus !== 1) return false;
    if (error.details.response_id === undefined || error.details.outcome_unknown) return false;
    const backoff = retry.delayMs * retry.backoff ** this.#failures;
    this.#pause = Math.min(backoff, Math.max(retry.delayMs, LONGEST_BACKOFF_MILLISECONDS));
    if (++this.#failures < retry.attempts) return true;
    if (retry.attempts > 1) error.message += ` (attempt ${retry.attempts} of ${retry.attempts})`;
    return false;
  }

  async #poll(response: number, scope: StepScope): Promise<Verdict> {
    const { frame, step } = this.#place;
    const { query, intervalMs, timeoutMs } = step.until!;

    if (await isReached(query, frame.run.record.payload(response), scope)) return { response };
    const left = this.startedAt + timeoutMs - Date.now();
    const unmet = (when: string) =>
      new RoteError("step_failed", `${clip(query, 120)} is not true ${when}`, {
        hint: "until.timeout_ms gives it longer",
        details: { response_id: response },
      });
    if (left <= 0) throw unmet(`after ${timeoutMs} ms`);
    this.#pause = Math.min(intervalMs, left);
    this.#failures = 0;
    return { again: unmet("yet") };
  }
}
