/** Copies a run on Temporal into this home's record, where every command about runs can read it. */
import { type Json, parseJson } from "../base/json.ts";
import { findRun } from "../engine/runs/history.ts";
import type { RunRecord } from "../engine/runs/record.ts";
import { type ResponseNote, runStore } from "../engine/runs/store.ts";
import type { Event } from "../engine/scheduler.ts";
import { type Cargo, renumbered } from "./cargo.ts";
import type { Link } from "./link.ts";
import type { Entry, Parcel, Report } from "./messages.ts";

export interface Listener {
  warn?(message: string): void;
  onLog?(text: string): void;
  onEvent?(event: Event): void;
}

export const SITE_NOTE = "site";

export class Mirror {
  /** How many events of this execution it has. */
  length: number;
  readonly #record: RunRecord;
  readonly #link: Link;
  readonly #listener: Listener;
  readonly #numbers: Map<string, number>;
  #hasSite = false;

  constructor(record: RunRecord, link: Link, listener: Listener) {
    const run = findRun(link.gateway.home, record.id);
    this.#record = record;
    this.#link = link;
    this.#listener = listener;
    this.#numbers = new Map(run.responses().map((note) => [keyOf(note), note.id]));
    this.length = run.events().length - run.given.temporal!.before;
  }

  add(entries: Entry[]): void {
    for (const { event, at } of entries) {
      const here = this.#whole(() => {
        const copy = event.type === "begun" || event.type === "blocked"
          ? event
          : { ...event, handle: this.#unload(this.#open(event.handle as Parcel)) };
        this.#record.append(copy, new Date(at));
        return copy;
      });
      this.length++;
      this.#listener.onEvent?.(here);
    }
  }

  end({ entries, ending }: Report, at?: Date): void {
    this.add(entries.slice(this.length));
    const cargo = this.#open(ending);
    const { status, ...rest } = cargo.ending!;
    this.#whole(() => this.#unload(cargo));
    this.#record.finish(status, rest, at);
  }

  #whole<T>(work: () => T): T {
    return runStore(this.#link.gateway.home).write(work);
  }

  #open(parcel: Parcel): Cargo {
    return parseJson(this.#link.shared.unwrap(parcel)) as unknown as Cargo;
  }

  #unload({ handle, responses, notes = [], tokens, warnings = [], log, site }: Cargo): Json {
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
    return handle ? renumbered(handle, (place) => numbers[place - 1]!) : null;
  }
}

function keyOf({ kind, node }: ResponseNote): string {
  return `${kind} ${node}`;
}
