/** Finds out why a run makes no progress, so that its client does not wait in silence. */
import type { TemporalConnection } from "./connection.ts";

const STALL_MILLISECONDS = 10_000;
const ANSWER_MILLISECONDS = 3000;
const SCHEDULED = 1;

export class StallWatch {
  readonly #id: string;
  readonly #temporal: TemporalConnection;
  readonly #warn: (message: string) => void;
  readonly #said = new Set<string>();
  #answeredAt = Date.now();
  #checkedAt = Date.now();

  constructor(id: string, temporal: TemporalConnection, warn: (message: string) => void) {
    this.#id = id;
    this.#temporal = temporal;
    this.#warn = warn;
  }

  /** After each query, with whether a worker has answered it. */
  async check(isAnswered: boolean): Promise<void> {
    if (isAnswered) this.#answeredAt = Date.now();
    if (!isLongAgo(this.#checkedAt)) return;
    this.#checkedAt = Date.now();
    const reason = await this.#reason();
    if (reason === undefined || this.#said.has(reason)) return;
    this.#said.add(reason);
    this.#warn(`${this.#id} waits: ${reason}`);
  }

  async #reason(): Promise<string | undefined> {
    const { client, target } = this.#temporal;
    const isUntaken = await client
      .withDeadline(Date.now() + ANSWER_MILLISECONDS, () => this.#hasUntakenStep(this.#id))
      .catch(() => undefined);
    if (!isLongAgo(this.#answeredAt)) {
      return isUntaken ? "the workers are busy, or the one that has its files is gone" : undefined;
    }
    return isUntaken === undefined
      ? `Temporal at ${target.address} does not answer`
      : `no worker on the queue ${target.queue} answers; see that one runs, and what it logs`;
  }

  async #hasUntakenStep(id: string): Promise<boolean> {
    const { raw } = await this.#temporal.client.workflow.getHandle(id).describe();
    const own = raw.pendingActivities!.map(({ state, scheduledTime }) =>
      state === SCHEDULED && isLongAgo(Number(scheduledTime?.seconds) * 1000)
    );
    const below = raw.pendingChildren!.map(({ workflowId }) => this.#hasUntakenStep(workflowId!));
    return [...own, ...await Promise.all(below)].includes(true);
  }
}

function isLongAgo(time: number): boolean {
  return Date.now() - time >= STALL_MILLISECONDS;
}
