/** The store of all runs, and the forms of what it holds. */
import type { ActionIntent, JournalEntry } from "../../actions/journal.ts";
import type { Database } from "../../base/store/database.ts";
import type { Home } from "../../base/home.ts";

const MIGRATIONS = [{
  version: 5,
  sql: `
  CREATE TABLE runs (
    key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, play TEXT NOT NULL, entry TEXT NOT NULL,
    digest TEXT NOT NULL, parameters TEXT NOT NULL, started_at TEXT NOT NULL,
    status TEXT, finished_at TEXT, rehearsal INTEGER NOT NULL DEFAULT 0,
    given TEXT NOT NULL DEFAULT '{}', sent INTEGER, received INTEGER,
    kind TEXT NOT NULL DEFAULT 'play', tokens INTEGER NOT NULL DEFAULT 0);
  CREATE INDEX runs_by_entry ON runs (entry);
  CREATE INDEX runs_by_play ON runs (play);
  CREATE INDEX runs_by_digest ON runs (digest);
  CREATE INDEX runs_by_parent ON runs (given ->> '$.labels.parent')
    WHERE given ->> '$.labels.parent' IS NOT NULL;
  CREATE INDEX plan_runs ON runs (kind) WHERE kind = 'plan';
  CREATE TABLE events (
    run INTEGER, number INTEGER, at TEXT NOT NULL, json TEXT NOT NULL, PRIMARY KEY (run, number));
  CREATE TABLE responses (
    run INTEGER, number INTEGER, record TEXT NOT NULL, payload TEXT NOT NULL,
    PRIMARY KEY (run, number));
  CREATE TABLE notes (
    run INTEGER, number INTEGER, at TEXT NOT NULL, json TEXT NOT NULL, PRIMARY KEY (run, number));
  CREATE TABLE endings (run INTEGER PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE figures (
    id TEXT NOT NULL, play TEXT NOT NULL, model TEXT, status TEXT, bytes INTEGER, milliseconds INTEGER);
  CREATE INDEX figures_by_play ON figures (play);
`,
}];

export const RUNS_STORE = "rote/runs.db";

/** A subflow's run, and that of an attempt at a task, belong to the run that started them. */
export type RunKind = "play" | "assembly" | "subflow" | "plan" | "attempt";

/** What is run. `entry` is the path that finds it again. */
export interface RunSubject {
  name: string;
  entry: string;
  digest: string;
}

/** Something that happened within a node's work. It is for people, and the scheduler never sees it. */
export type RunNote = { type: string } & { [key: string]: unknown };

/** A run is `stopped` by a broken expectation, and `paused` by a question that has no answer. */
export type RunStatus = "succeeded" | "partial" | "failed" | "stopped" | "paused";

/** What is known of a response besides its payload. Everything in it is redacted. */
export interface ResponseNote extends Partial<Omit<JournalEntry, "kind" | "payload" | "details">> {
  /**
   * That of its action, or: the `auth` step's finding, the `answer` to a question, a loop's `list` of answers, a called Play's
   * `parameters` or `result`, or a write that `--assume-done` has `assumed`.
   */
  kind: ActionIntent["kind"] | "auth" | "answer" | "list" | "parameters" | "result" | "assumed";
  /** The path of the node that it belongs to. */
  node: string;
  /** What was to be done, where nothing is known of how it was sent. */
  action?: string;
  /** What the headers said of a list: whether a page follows, and how many items there are. */
  more?: boolean;
  total?: number;
}

/** What a resume must know beyond the values of the parameters. */
export type RunArguments = {
  /** The words after the Play's name, and what a script Play got for them. */
  words?: string[];
  positionals?: string[];
  /** What the run takes for now, if that is not when it started. */
  clock?: string;
  /** The caller's folder. */
  folder?: string;
  /** This machine's names for those of the Play, where the runner chose them. */
  adapters?: Record<string, string>;
  secrets?: Record<string, string>;
  profiles?: Record<string, string>;
  /** The answers that were given to its questions, as JSON texts by name. */
  answers?: Record<string, string>;
  /** The digests of the Plays that it calls. */
  called?: string[];
  /** Notes on who ran it, such as the model. */
  labels?: Record<string, string>;
  /** The most tokens that its models may use. */
  tokenBudget?: number;
  /** How an assembly or a plan was started. */
  start?: object;
  temporal?: Placement;
};

/** Where a run is on Temporal. Its record here is a copy, which `run show` brings up to date. */
export type Placement = {
  address: string;
  namespace: string;
  queue: string;
  shared: string;
  /** Temporal's id for this execution of the workflow; a resume starts another. */
  execution?: string;
  /** How many of the run's events are from the executions before. */
  before: number;
};

/** The row of a run. */
export interface RunRow {
  key: number;
  id: string;
  play: string;
  entry: string;
  digest: string;
  parameters: string;
  started_at: string;
  status: RunStatus | "interrupted" | null;
  finished_at: string | null;
  rehearsal: number;
  given: string;
  kind: RunKind;
  /** What its models have used, those of its subflows included. */
  tokens: number;
}

export function clockOf({ given, started_at }: Pick<RunRow, "given" | "started_at">): Date {
  return new Date((JSON.parse(given) as RunArguments).clock ?? started_at);
}

export function runStore(home: Home): Database {
  return home.database(RUNS_STORE, MIGRATIONS);
}

export function readPayload(home: Home, run: number, response: number): string | undefined {
  const sql = "SELECT payload FROM responses WHERE run = ? AND number = ?";
  const row = runStore(home).getWhole<{ payload: string }>("payload", sql, run, response);
  return row && (home.storedForm?.read(row.payload) ?? row.payload);
}

/** This lock is held for as long as a process works on the run. */
export function runLockFile(id: string): string {
  return `rote/locks/${id}.run`;
}
