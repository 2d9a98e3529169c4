/** Where actions are kept. A workspace and the record of a run are both journals. */
import type { JsonObject } from "../base/json.ts";
import { plural } from "../base/text.ts";
import type { HttpHead } from "../query/http.ts";

/** What is known of an action before it is done. */
export type ActionIntent = {
  kind: "call" | "process" | "browser" | "agent";
  /** Whether it may change something. */
  write: boolean;
  adapter?: string;
  operation?: string;
  fingerprint?: string;
  arguments?: JsonObject;
  argv?: string[];
};

/** An action as far as it has come. Everything in it but the details is redacted. */
export interface JournalEntry<Details = unknown> extends ActionIntent {
  /** JSON text. */
  payload: string;
  /** Why it failed, or that it has no outcome yet. */
  problem?: string;
  /** A write that may have happened although there is no word of its success. */
  outcomeUnknown: boolean;
  /** Why a success is a degraded one. */
  warning?: string;
  /** The status and headers of a call's answer. */
  http?: HttpHead;
  /** What is particular to this kind of action. It is set once the action has ended. */
  details?: Details;
}

export interface Journal<Details = unknown> {
  /** Stores an entry and gives its number. With a number, it replaces what was stored there. */
  record(entry: JournalEntry<Details>, id?: number): number;
  /** Waits until what it holds is on the disk, where a resume will rely on that. */
  sync?(): Promise<void>;
}

/** Keeps one action in a journal and, if it is a write, in a second one too. */
export function alsoKeepingWrites<Details>(
  journal: Journal<Details>,
  second: Journal | undefined,
): Journal<Details> {
  let secondId: number | undefined;
  return {
    record(entry, id) {
      if (entry.write || secondId !== undefined) secondId = second?.record(entry, secondId);
      return journal.record(entry, id);
    },
    async sync() {
      await Promise.all([journal.sync?.(), second?.sync?.()]);
    },
  };
}

/**
 * Collects the actions of a loop or a batch, which are stored together under one number. Storing
 * them after each action would be quadratic. So `storeAsOpen` is called before the first write,
 * before later ones as long as it takes under a tenth of the time, and on an interruption.
 */
export class GroupJournal<Details = unknown> implements Disposable {
  /** The last entry of each action that has begun, by its place. */
  readonly entries: (JournalEntry<Details> | undefined)[] = [];
  readonly #storeAsOpen: (problem: string) => void;
  readonly #signal: AbortSignal | undefined;
  readonly #over = new AbortController();
  #hasWritten = false;
  #nextStoreAt = 0;

  constructor(storeAsOpen: (problem: string) => void, signal?: AbortSignal) {
    this.#storeAsOpen = storeAsOpen;
    this.#signal = signal;
    const interrupted = () => this.#hasWritten && storeAsOpen(this.#problem);
    signal?.addEventListener("abort", interrupted, this.#over);
  }

  at(place: number): Journal<Details> {
    return {
      record: (entry) => {
        this.entries[place] = entry;
        this.#hasWritten ||= entry.write;
        const now = performance.now();
        // An entry with an unknown outcome is one that is about to be sent.
        if (entry.outcomeUnknown && now >= this.#nextStoreAt) {
          this.#storeAsOpen(this.#problem);
          this.#nextStoreAt = now + 10 * (performance.now() - now);
        }
        return place;
      },
    };
  }

  /** Whether any of its writes was done, or may have been. */
  get mayHaveWritten(): boolean {
    return this.entries.some((one) => one?.write && (one.outcomeUnknown || !one.problem));
  }

  /** Such as "after 3 writes, with item 3 in doubt". */
  get progress(): string {
    const open = this.entries.flatMap((one, place) => one?.outcomeUnknown ? place : []);
    const doubt = open.length > 0 ? `, with item ${open.join(", ")} in doubt` : "";
    return `after ${plural(this.#done, "write")}${doubt}`;
  }

  /** The answers so far, as a JSON list with null for each that has yet to come. */
  get payloads(): string {
    return `[${Array.from(this.entries, (one) => one?.payload ?? "null").join(",")}]`;
  }

  get #problem(): string {
    if (this.#signal?.aborted) return `an interruption ${this.progress}`;
    return this.#done > 0 ? `no end after at least ${plural(this.#done, "write")}` : "no end";
  }

  get #done(): number {
    return this.entries.filter((one) => one?.write && !one.problem).length;
  }

  [Symbol.dispose](): void {
    this.#over.abort();
  }
}
