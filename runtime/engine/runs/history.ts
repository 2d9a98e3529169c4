/** Reads the records of runs. */
import type { Database } from "../../base/store/database.ts";
import { type ErrorCode, RoteError } from "../../base/errors.ts";
import { isLocked } from "../../base/store/file_lock.ts";
import type { Home } from "../../base/home.ts";
import { type JsonObject, parseArgumentJson, parseJson, stringifyJson } from "../../base/json.ts";
import { commandLine, oneLine } from "../../base/text.ts";
import type { BodyOutput } from "../bodies/broker.ts";
import type { WithheldWrite } from "../play_scope.ts";
import {
  clockOf,
  readPayload,
  type ResponseNote,
  type RunArguments,
  runLockFile,
  type RunNote,
  type RunRow,
  runStore,
} from "./store.ts";
import { advance, initialState, type SchedulerEvent, type SchedulerState } from "../scheduler.ts";

export const LATEST = "latest";
const PARENT = "given ->> '$.labels.parent'";

/** What a run printed, and why it failed. */
export interface RunEnding {
  output?: BodyOutput;
  error?: { code: ErrorCode; message: string; hint?: string; details?: JsonObject };
  withheld?: WithheldWrite[];
}

/**
 * The newest first, from below the key `before` on. A run that another has started is listed only by
 * its name. `entry` asks for the runs that can be resumed, so it leaves rehearsals out.
 */
export function listRuns(
  home: Home,
  { play, entry, before = Number.MAX_SAFE_INTEGER, limit }: {
    play?: string;
    entry?: string;
    before?: number;
    limit: number;
  },
): PastRun[] {
  const [test, value] = entry !== undefined
    ? ["entry = ? AND NOT rehearsal", entry]
    : [play === undefined ? "? IS NULL" : "play = ?", play ?? null];
  const isListed = play === undefined ? `${PARENT} IS NULL` : "true";
  const sql = `${test} AND ${isListed} AND key < ? ORDER BY key DESC LIMIT ?`;
  return runsWhere(home, sql, value, before, limit);
}

/** The subflows, attempts and Plays that a run started, in order. */
export function runsStartedBy(home: Home, { row }: PastRun): PastRun[] {
  return runsWhere(home, `key > ? AND ${PARENT} = ? ORDER BY key`, row.key, row.id);
}

/** The runs and rehearsals of exactly these files that ended well, the oldest first. */
export function successfulRuns(home: Home, digests: string[]): PastRun[] {
  const test = "status = 'succeeded' AND digest IN (SELECT value FROM json_each(?))";
  return runsWhere(home, `${test} ORDER BY key`, JSON.stringify(digests));
}

function runsWhere(home: Home, sql: string, ...values: (string | number | null)[]): PastRun[] {
  return runStore(home).all<RunRow>(`SELECT * FROM runs WHERE ${sql}`, ...values)
    .map((row) => new PastRun(home, row));
}

/** What statistics need of a run. */
export interface RunFigures {
  play: string;
  model: string | null;
  status: RunRow["status"];
  milliseconds: number | null;
  /** What its caller sent and was given. Null if that was a program. */
  bytes: number | null;
}

/** The table `figures` has such a row for each run whose record was deleted. */
export const RUN_FIGURES = `
  SELECT id, play, given ->> '$.labels.model' AS model, status, sent + received AS bytes,
    round(1000 * (unixepoch(finished_at, 'subsec') - unixepoch(started_at, 'subsec'))) AS milliseconds
  FROM runs WHERE NOT rehearsal AND kind = 'play'`;

/** The figures of the runs that are over, without rehearsals. */
export function endedRuns(home: Home, play?: string): RunFigures[] {
  const test = play === undefined ? "? IS NULL" : "play = ?";
  const sql = `SELECT * FROM (${RUN_FIGURES} UNION ALL SELECT * FROM figures) WHERE ${test}`;
  return runStore(home).all<RunFigures & { id: string }>(sql, play ?? null)
    .filter(({ id, status }) => status !== null || !isLocked(home, runLockFile(id)));
}

/** Finds a run by its id, a unique prefix of that, or `latest`. `of` narrows `latest` to one Play. */
export function findRun(home: Home, id: string, of?: { entry: string; name: string }): PastRun {
  const isLatest = id.toLowerCase() === LATEST;
  const row = isLatest ? listRuns(home, { entry: of?.entry, limit: 1 })[0]?.row : rowOf(home, id);
  if (row) return new PastRun(home, row);
  const missing = isLatest ? `${of?.name ?? "a Play"} has not run yet` : `there is no run ${id}`;
  throw new RoteError("not_found", missing, { hint: "rote run list shows the runs" });
}

function rowOf(home: Home, start: string): RunRow | undefined {
  const sql = "SELECT * FROM runs WHERE id >= ?1 AND id < ?1 || '~' ORDER BY id LIMIT 2";
  const [first, second] = runStore(home).all<RunRow>(sql, start);
  if (!second || first!.id === start) return first;
  const hint = "rote run list shows them";
  throw new RoteError("usage", `several runs start with ${start}`, { hint });
}

/** The call or command that a response answers, on one line. */
export function requestIn(note: ResponseNote): string {
  const { kind, action, argv, adapter = kind, operation, arguments: given } = note;
  const command = argv && commandLine(argv);
  return oneLine(action ?? command ?? `${adapter} ${operation} ${stringifyJson(given)}`);
}

/** A write as errors list it: `{step: "refund/2", request: "shop refundOrder {…}"}`. */
export function describeWrite(note: ResponseNote): { step: string; request: string } {
  return { step: note.node.slice(1), request: requestIn(note) };
}

export class PastRun {
  readonly #home: Home;
  readonly #database: Database;

  constructor(home: Home, readonly row: RunRow) {
    this.#home = home;
    this.#database = runStore(home);
  }

  /** A killed run has no stored status, and is told from a running one by its free lock. */
  get status(): NonNullable<RunRow["status"]> | "running" {
    if (this.row.status) return this.row.status;
    const isLive = this.given.temporal || isLocked(this.#home, runLockFile(this.row.id));
    return isLive ? "running" : "interrupted";
  }

  /** What its relative dates were counted from. */
  get clock(): Date {
    return clockOf(this.row);
  }

  get parameters(): JsonObject {
    return parseArgumentJson(this.row.parameters) as JsonObject;
  }

  get given(): RunArguments {
    return JSON.parse(this.row.given);
  }

  events(): (SchedulerEvent & { number: number; at: string })[] {
    return this.#log("events", JSON.parse);
  }

  notes(): (RunNote & { number: number; at: string })[] {
    return this.#log("notes", (json) => parseJson(json) as RunNote);
  }

  /** Where its graph stands after all its events. */
  state(): SchedulerState {
    return this.events().reduce((state, event) => advance(state, event).state, initialState());
  }

  responses(): (ResponseNote & { id: number })[] {
    const sql = "SELECT number, record FROM responses WHERE run = ? ORDER BY number";
    return this.#database.all<{ number: number; record: string }>(sql, this.row.key)
      .map((row) => ({ id: row.number, ...parseJson(row.record) as unknown as ResponseNote }));
  }

  payload(response: number): string | undefined {
    return readPayload(this.#home, this.row.key, response);
  }

  /** A completed node's body as JSON text. That of a fan-out is the list of its items' bodies. */
  body(handle: { response: number } | { items: number[] }): string {
    if ("response" in handle) return this.payload(handle.response)!;
    return `[${handle.items.map((item) => this.payload(item)).join(",")}]`;
  }

  ending(): RunEnding {
    const sql = "SELECT json FROM endings WHERE run = ?";
    const json = this.#database.get<{ json: string }>(sql, this.row.key)?.json ?? "{}";
    return parseJson(this.#home.storedForm?.read(json) ?? json) as RunEnding;
  }

  #log<Entry>(table: "events" | "notes", parse: (json: string) => Entry) {
    const sql = `SELECT number, at, json FROM ${table} WHERE run = ? ORDER BY number`;
    return this.#database.all<{ number: number; at: string; json: string }>(sql, this.row.key)
      .map(({ number, at, json }) => ({ number, at, ...parse(json) }));
  }
}
