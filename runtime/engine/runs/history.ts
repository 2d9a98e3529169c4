/** Reads the records of runs. */
import type { Database } from "../../base/store/database.ts";
import { type ErrorCode, RoteError } from "../../base/errors.ts";
import { isLocked } from "../../base/store/file_lock.ts";
import type { Home } from "../../base/home.ts";
import { type JsonObject, parseArgumentJson, parseJson, stringifyJson } from "../../base/json.ts";
import { oneLine, shellQuote } from "../../base/text.ts";
import type { BodyOutput } from "../bodies/broker.ts";
import type { WithheldWrite } from "../play_scope.ts";
import {
  type ResponseNote,
  type RunArguments,
  runLockFile,
  type RunNote,
  type RunRow,
  runStore,
} from "./store.ts";
import { advance, type Event, initialState, type SchedulerState } from "../scheduler.ts";

export const LATEST = "latest";

/** What a run printed, and why it failed. */
export interface RunEnding {
  output?: BodyOutput;
  error?: { code: ErrorCode; message: string; hint?: string; details?: JsonObject };
  withheld?: WithheldWrite[];
}

/** The newest first. A run that is rehearsed is left out when `entry` asks for those to resume. */
export function listRuns(
  home: Home,
  { play, entry, limit }: { play?: string; entry?: string; limit: number },
): PastRun[] {
  const [test, value] = entry !== undefined
    ? ["entry = ? AND NOT rehearsal", entry]
    : [play === undefined ? "? IS NULL" : "play = ?", play ?? null];
  // What a stage started is found through its run, or by name.
  const isListed = play === undefined ? "given ->> '$.labels.parent' IS NULL" : "true";
  const sql = `SELECT * FROM runs WHERE ${test} AND ${isListed} ORDER BY key DESC LIMIT ?`;
  return runStore(home).all<RunRow>(sql, value, limit).map((row) => new PastRun(home, row));
}

/** The runs and rehearsals of exactly these files that ended well, the oldest first. */
export function successfulRuns(home: Home, digests: string[]): PastRun[] {
  const sql = `SELECT * FROM runs
    WHERE status = 'succeeded' AND digest IN (SELECT value FROM json_each(?)) ORDER BY key`;
  return runStore(home).all<RunRow>(sql, JSON.stringify(digests))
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

/** Those that are over, and were no rehearsals. */
export function endedRuns(home: Home, play?: string): RunFigures[] {
  const test = play === undefined ? "? IS NULL" : "play = ?";
  const sql = `SELECT * FROM (${RUN_FIGURES} UNION ALL SELECT * FROM figures) WHERE ${test}`;
  return runStore(home).all<RunFigures & { id: string }>(sql, play ?? null)
    .filter(({ id, status }) => status !== null || !isLocked(home, runLockFile(id)));
}

/** By its id, a start of one that no other has, or `latest`: of all runs, or of those of one Play. */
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
  throw new RoteError("usage", `several runs start with ${start}`, {
    hint: "rote run list shows them",
  });
}

/** The call or command that a response answers, on one line. */
export function requestIn(
  { kind, action, argv, adapter = kind, operation, arguments: given }: ResponseNote,
): string {
  return oneLine(
    action ?? argv?.map(shellQuote).join(" ") ?? `${adapter} ${operation} ${stringifyJson(given)}`,
  );
}

export class PastRun {
  readonly row: RunRow;
  readonly #home: Home;
  readonly #database: Database;

  constructor(home: Home, row: RunRow) {
    this.row = row;
    this.#home = home;
    this.#database = runStore(home);
  }

  /** A run that was killed could not say so, but has let go of its lock. */
  get status(): NonNullable<RunRow["status"]> | "running" {
    if (this.row.status) return this.row.status;
    const isLive = this.given.temporal || isLocked(this.#home, runLockFile(this.row.id));
    return isLive ? "running" : "interrupted";
  }

  get parameters(): JsonObject {
    return parseArgumentJson(this.row.parameters) as JsonObject;
  }

  get given(): RunArguments {
    return JSON.parse(this.row.given);
  }

  events(): (Event & { number: number; at: string })[] {
    const sql = "SELECT number, at, json FROM events WHERE run = ? ORDER BY number";
    return this.#database.all<{ number: number; at: string; json: string }>(sql, this.row.key)
      .map(({ number, at, json }) => ({ number, at, ...JSON.parse(json) }));
  }

  notes(): (RunNote & { number: number; at: string })[] {
    const sql = "SELECT number, at, json FROM notes WHERE run = ? ORDER BY number";
    return this.#database.all<{ number: number; at: string; json: string }>(sql, this.row.key)
      .map(({ number, at, json }) => ({ number, at, ...parseJson(json) as RunNote }));
  }

  /** Where its graph stands after all its events. */
  state(): SchedulerState {
    return this.events().reduce((state, event) => advance(state, event).state, initialState());
  }

  responses(): (ResponseNote & { id: number })[] {
    const sql = "SELECT number, record FROM responses WHERE run = ? ORDER BY number";
    return this.#database.all<{ number: number; record: string }>(sql, this.row.key)
      .map(({ number, record }) => ({
        id: number,
        ...parseJson(record) as unknown as ResponseNote,
      }));
  }

  payload(response: number): string | undefined {
    const sql = "SELECT payload FROM responses WHERE run = ? AND number = ?";
    const row = this.#database.getWhole<{ payload: string }>(
      "payload",
      sql,
      this.row.key,
      response,
    );
    return row && (this.#home.storedForm?.read(row.payload) ?? row.payload);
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
}
