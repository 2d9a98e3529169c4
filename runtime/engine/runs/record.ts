/** The record of one run: its events, and the responses that their handles point to. */
import type { CallDetails } from "../../actions/call/gateway.ts";
import { listSignsOf } from "../../actions/call/http_head.ts";
import type { Journal } from "../../actions/journal.ts";
import type { Database } from "../../base/store/database.ts";
import { RoteError } from "../../base/errors.ts";
import { tryLock } from "../../base/store/file_lock.ts";
import type { Home } from "../../base/home.ts";
import { type JsonObject, LARGE_TEXT, parseArgumentJson, stringifyJson } from "../../base/json.ts";
import type { Tally } from "../../base/progress.ts";
import type { HttpHead } from "../../query/http.ts";
import {
  clockOf,
  readPayload,
  type ResponseNote,
  type RunArguments,
  type RunKind,
  runLockFile,
  type RunNote,
  type RunRow,
  runStore,
  type RunSubject,
} from "./store.ts";
import type { SchedulerEvent } from "../scheduler.ts";

/** What the work of a run's nodes reads and adds to. */
export type RunLog = Pick<
  RunRecord,
  | "id"
  | "startedAt"
  | "clock"
  | "append"
  | "note"
  | "spend"
  | "addResponse"
  | "sync"
  | "warning"
  | "payload"
  | "http"
  | "writes"
>;

/** The record as a journal of the actions of one node. */
export function journalAt(record: Pick<RunLog, "addResponse" | "sync">, node: string): Journal {
  return {
    record: ({ payload, details, ...note }, id) => {
      const reply = note.kind === "call" && (details as CallDetails | undefined)?.reply;
      return record.addResponse({ ...note, ...reply && listSignsOf(reply), node }, payload, id);
    },
    sync: () => record.sync(),
  };
}

export class RunRecord implements Disposable {
  readonly id: string;
  readonly startedAt: Date;
  /** What relative dates are counted from. A resume does not move it. */
  readonly clock: Date;
  /** Whether this process has stored a write. */
  hasWritten = false;
  /** Nobody reads it after this process, so large payloads are not stored. */
  isTemporary = false;
  /** Is called before that first write starts. */
  onFirstWrite?: () => void;
  readonly #home: Home;
  readonly #database: Database;
  readonly #key: number;
  readonly #lock: Disposable;
  readonly #warnings = new Map<number, string>();
  /** The last large payload, or all if it is temporary: to read one from the store takes three copies. */
  readonly #large = new Map<number, string>();
  #steps: Tally | undefined;
  #events = 0;
  #responses = 0;

  private constructor(home: Home, row: Pick<RunRow, "key" | "id" | "started_at" | "given">) {
    const lock = tryLock(home, runLockFile(row.id));
    if (!lock) throw new RoteError("usage", `${row.id} is still running`);
    this.#home = home;
    this.#lock = lock;
    this.#database = runStore(home);
    this.#key = row.key;
    this.id = row.id;
    this.startedAt = new Date(row.started_at);
    this.clock = clockOf(row);
    const sql =
      "UPDATE runs SET sent = ifnull(sent, 0) + ?, received = ifnull(received, 0) + ? WHERE key = ?";
    home.accounts.set("run", (used) => this.#database.run(sql, used.sent, used.received, row.key));
  }

  /** `parameters` and `given` are stored, so they must have been redacted. */
  static create(
    home: Home,
    subject: RunSubject,
    run: {
      startedAt?: Date;
      parameters?: JsonObject;
      given: RunArguments;
      rehearsal?: boolean;
      kind?: RunKind;
      /** For a copy of a run on Temporal, which has its id already. */
      id?: string;
    },
  ): RunRecord {
    const database = runStore(home);
    const time = (run.startedAt ?? new Date()).toISOString();
    const given = JSON.stringify(run.given);
    const prefix = `run_${time.replace(/[-:Z]/g, "").replace("T", "_")}_`;
    return database.write(() => {
      let count = 0;
      while (database.get("SELECT 1 FROM runs WHERE id = ?", prefix + count)) count++;
      const id = run.id ?? prefix + count;
      const { id: key } = database.run(
        `INSERT INTO runs (id, play, entry, digest, parameters, started_at, rehearsal, given, kind)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
        id,
        subject.name,
        subject.entry,
        subject.digest,
        stringifyJson(run.parameters ?? {}),
        time,
        Number(run.rehearsal ?? false),
        given,
        run.kind ?? "play",
      );
      return new RunRecord(home, { key, id, started_at: time, given });
    });
  }

  /** Takes an earlier run over, and changes nothing in it yet. */
  static reopen(home: Home, row: RunRow): RunRecord {
    const record = new RunRecord(home, row);
    const last = (table: string) =>
      record.#database.get<{ last: number }>(
        `SELECT coalesce(max(number), 0) AS last FROM ${table} WHERE run = ?`,
        row.key,
      )!.last;
    record.#events = Math.max(last("events"), last("notes"));
    record.#responses = last("responses");
    return record;
  }

  /** Marks it as running again, with these files. */
  restart({ digest }: RunSubject, given: RunArguments): void {
    const sql =
      "UPDATE runs SET status = NULL, finished_at = NULL, digest = ?, given = ? WHERE key = ?";
    this.#database.run(sql, digest, JSON.stringify(given), this.#key);
    this.#database.run("DELETE FROM endings WHERE run = ?", this.#key);
  }

  append(event: SchedulerEvent, at = new Date()): void {
    this.#log("events", event, at);
    const steps = this.#steps ??= this.#home.progress.begin("step", 0);
    if ("nodes" in event) steps.total! += event.nodes.length;
    else if (!(event.type === "failed" && event.retry)) steps.advance();
  }

  /** Notes and events share their numbers, and so have one order. */
  note(note: RunNote): void {
    this.#log("notes", note, new Date());
  }

  /** Adds to the tokens that the run has used, and gives their sum. */
  spend(tokens: number): number {
    const sql = "UPDATE runs SET tokens = tokens + ? WHERE key = ? RETURNING tokens";
    return this.#database.get<{ tokens: number }>(sql, tokens, this.#key)!.tokens;
  }

  /** Stores a response, or replaces one, and gives its number within the run. */
  addResponse(note: ResponseNote, payload: string, number = ++this.#responses): number {
    const sql = "INSERT OR REPLACE INTO responses VALUES (?, ?, ?, ?)";
    const isLarge = payload.length >= LARGE_TEXT && payload.isWellFormed();
    const stored = isLarge && this.isTemporary ? "null" : this.#stored(payload);
    this.#database.run(sql, this.#key, number, stringifyJson(note), stored);
    if (isLarge && !this.isTemporary) this.#large.clear();
    if (isLarge) this.#large.set(number, payload);
    else this.#large.delete(number);
    if (note.write && !this.hasWritten) this.onFirstWrite?.();
    if (note.write) this.hasWritten = true;
    if (note.warning !== undefined) this.#warnings.set(number, note.warning);
    return number;
  }

  /** After this, no power cut loses what is stored, and no damage to the log does so unnoticed. */
  sync(): Promise<void> {
    return this.#database.sync();
  }

  /** Why a response that this process stored is a degraded one. */
  warning(response: number): string | undefined {
    return this.#warnings.get(response);
  }

  http(response: number): HttpHead | undefined {
    const sql = "SELECT record -> 'http' AS http FROM responses WHERE run = ? AND number = ?";
    const { http } = this.#database.get<{ http: string | null }>(sql, this.#key, response)!;
    return http === null ? undefined : JSON.parse(http);
  }

  /** What is noted of each write, whatever came of it, in the order in which they began. */
  writes(): ResponseNote[] {
    const sql = "SELECT record FROM responses WHERE run = ? AND record ->> 'write' ORDER BY number";
    return this.#database.all<{ record: string }>(sql, this.#key)
      .map(({ record }) => parseArgumentJson(record) as unknown as ResponseNote);
  }

  payload(response: number): string {
    return this.#large.get(response) ?? readPayload(this.#home, this.#key, response)!;
  }

  finish(status: NonNullable<RunRow["status"]>, ending: object = {}, at = new Date()): void {
    this.#database.write(() => {
      const sql = "UPDATE runs SET status = ?, finished_at = ? WHERE key = ?";
      this.#database.run(sql, status, at.toISOString(), this.#key);
      const json = this.#stored(stringifyJson(ending));
      this.#database.run("INSERT OR REPLACE INTO endings VALUES (?, ?)", this.#key, json);
    });
  }

  [Symbol.dispose](): void {
    this.#steps?.[Symbol.dispose]();
    this.#lock[Symbol.dispose]();
  }

  #stored(json: string): string {
    return this.#home.storedForm?.write(json) ?? json;
  }

  #log(table: "events" | "notes", entry: object, at: Date): void {
    const sql = `INSERT INTO ${table} VALUES (?, ?, ?, ?)`;
    this.#database.run(sql, this.#key, ++this.#events, at.toISOString(), stringifyJson(entry));
  }
}
