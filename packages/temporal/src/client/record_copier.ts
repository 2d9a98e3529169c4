/** Copies a run on Temporal into this home's record, where every command about runs can read it. */
import { type Json, parseJson } from "../../../../runtime/base/json.ts";
import { findRun } from "../../../../runtime/engine/runs/history.ts";
import type { RunRecord } from "../../../../runtime/engine/runs/record.ts";
import { type ResponseNote, runStore } from "../../../../runtime/engine/runs/store.ts";
import type { SchedulerEvent } from "../../../../runtime/engine/scheduler.ts";
import { type NodeResult, renumbered } from "../node_result.ts";
import type { TemporalConnection } from "./connection.ts";
import type { PayloadRef, TimedEvent, WorkflowReport } from "../messages.ts";

export interface RunListener {
  warn?(message: string): void;
  onLog?(text: string): void;
  onEvent?(event: SchedulerEvent): void;
}

export const SITE_NOTE = "site";

export class RecordCopier {
  /** How many events of this execution have been copied. */
  length: number;
  readonly #record: RunRecord;
  readonly #temporal: TemporalConnection;
  readonly #listener: RunListener;
  readonly #numbers: Map<string, number>;
  #hasSite = false;

  constructor(record: RunRecord, temporal: TemporalConnection, listener: RunListener) {
    const run = findRun(temporal.gateway.home, record.id);
    this.#record = record;
    this.#temporal = temporal;
    this.#listener = listener;
    this.#numbers = new Map(run.responses().map((note) => [keyOf(note), note.id]));
    this.length = run.events().length - run.given.temporal!.before;
  }

  add(entries: TimedEvent[]): void {
    for (const { event, at } of entries) {
      const here = this.#inTransaction(() => {
        const copy = event.type === "begun" || event.type === "blocked"
          ? event
          : { ...event, handle: this.#unpack(this.#open(event.handle as PayloadRef)) };
        this.#record.append(copy, new Date(at));
        return copy;
      });
      this.length++;
      this.#listener.onEvent?.(here);
    }
  }

  end({ entries, ending }: WorkflowReport, at?: Date): void {
    this.add(entries.slice(this.length));
    const result = this.#open(ending);
    const { status, ...rest } = result.ending!;
    this.#inTransaction(() => this.#unpack(result));
    this.#record.finish(status, rest, at);
  }

  #inTransaction<T>(work: () => T): T {
    return runStore(this.#temporal.gateway.home).write(work);
  }

  #open(ref: PayloadRef): NodeResult {
    return parseJson(this.#temporal.shared.unwrap(ref)) as unknown as NodeResult;
  }

  #unpack({ handle, responses, notes = [], tokens, warnings = [], log, site }: NodeResult): Json {
    const numbers = responses.map(({ note, payload, isOwn }) => {
      const known = isOwn ? undefined : this.#numbers.get(keyOf(note));
      const number = known ?? this.#record.addResponse(note, payload);
      this.#numbers.set(keyOf(note), number);
      return number;
    });
    for (const note of notes) this.#record.note(note);
    if (site && !this.#hasSite) {
      this.#record.note({ type: SITE_NOTE, stage: "worker", queue: site });
    }
    this.#hasSite ||= site !== undefined;
    if (tokens) this.#record.spend(tokens);
    for (const warning of warnings) this.#listener.warn?.(warning);
    if (log) this.#listener.onLog?.(log);
    return handle ? renumbered(handle, (position) => numbers[position - 1]!) : null;
  }
}

function keyOf({ kind, node }: ResponseNote): string {
  return `${kind} ${node}`;
}
