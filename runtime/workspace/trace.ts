/** What a workspace remembers of the work done in it. The compiler reads nothing else. */
import type { BrowserOp, Locator, Precondition } from "../../sdk/ts/browser.ts";
import type { Capture } from "../../sdk/ts/process.ts";
import type { Json, JsonObject } from "../base/json.ts";
import type { HttpHeads } from "../query/http.ts";
import type { Transform } from "../query/transform.ts";
import type { Grant } from "../sandbox/grant.ts";

/** What a command read: these are the edges of the trace. */
export interface CommandReads {
  /** Each with the id of the binding that it had then. */
  variables: Record<string, number>;
  /** Each `@N{typed}`, with the query over the payload that it came to. */
  selections: { response: number; typed: string; query: string }[];
}

/** The `--for-each`, `--if` or `--until` of a call or process. Each query is over the payload. */
export interface RuleRecord {
  forEach?: { response: number; query: string };
  condition?: { response: number; query: string };
  until?: { query: string; timeoutMs?: number };
  /** The variable names that stood for an item or its fields. Unset if the list was empty. */
  fields?: string[];
  /** False if the `--if` condition was false, so that nothing was done. */
  held: boolean;
}

interface ProbeRecord {
  kind: "probe";
  status: "completed";
  adapter: string;
  query: string;
}

/** What the records of a call, a process, a Play and a browser action have in common. */
interface ActionRecord {
  status: "completed" | "failed";
  write: boolean;
  /** The arguments as typed, references and all. */
  template: JsonObject;
  /** The arguments as sent. */
  arguments: JsonObject;
  /** A Play or a browser action has a rule only as a replayed step. */
  rule?: RuleRecord;
  /** Under a rule, what was sent each time. */
  each?: JsonObject[];
  reads: CommandReads;
  /** Why it failed, such as "HTTP 404". */
  problem?: string;
  /** A write that may have happened although it failed. */
  outcomeUnknown?: boolean;
  /** A replayed step that has its number, and no answer yet. */
  isUnfinished?: boolean;
}

export interface CallRecord extends ActionRecord {
  kind: "call";
  adapter: string;
  operation: string;
  fingerprint: string;
  /** What the headers said of a list: whether a page follows, and how many items there are. */
  more?: boolean;
  total?: number;
  /** Set if the payload is the items of all pages. */
  paging?: { items?: string; maxPages?: number };
  /** How many local files it sent, if any. */
  uploads?: number;
  /** Set if it names local files: the caller's folder, and when each file that was sent last changed. */
  localFiles?: { folder: string; changedAt: Record<string, number> };
  /** What `$http` reads. Unset if its protocol has no HTTP, or nothing was answered. */
  http?: HttpHeads;
  /** The error statuses that it was told to take as answers. */
  okStatus?: number[];
  /**
   * Set if it failed only by statuses that can be answers, such as 404. A rule may then read it, and
   * a Play would need this snapshot, since a failure pins nothing.
   */
  failedByStatus?: { operation?: OperationSnapshot };
}

/** Several calls whose results share one payload. It has failed if any of them has. */
interface BatchRecord
  extends Pick<CallRecord, "status" | "adapter" | "problem" | "outcomeUnknown"> {
  kind: "batch";
  calls: CallRecord[];
}

/** A process as it was typed, references and all. */
export type ProcessTemplate = {
  argv: string[];
  env: Record<string, string>;
  /** The name in the vault of each variable that is a secret. */
  secrets: Record<string, string>;
  stdin?: { file: string } | { from: string };
  capture: Capture;
  okExit: number[];
  plainOutput?: true;
  timeoutMs?: number;
};

export interface ProcessRecord extends Omit<ActionRecord, "template" | "arguments"> {
  kind: "process";
  template: ProcessTemplate;
  /** The words as they were run. */
  argv: string[];
  /** The parts of the template that can hold references, as they were run. */
  sent?: JsonObject;
  /** The script that it ran, and the files that this imports, by their names beside it. */
  script?: { at: number; texts: Record<string, string> };
  /** The words of `argv` that named a file when it started. */
  files?: string[];
  /** The absolute paths of files or folders, among its words and in its inline code. */
  paths?: string[];
  /** It had no sandbox, or read what was piped to rote, so the trace does not hold all that it used. */
  untraced?: "--no-sandbox" | "--stdin-file -";
  cwd: string;
  /** What it was allowed beyond reading the disk and, if it may write, changing `cwd`. */
  allowed: Grant;
  /** Set if it was started in the background. It counts as failed until it has ended. */
  lease?: string;
}

/** The response to a call or process of a script Play. It can be queried, but is not compiled. */
interface ScriptRecord extends Pick<CallRecord, "status" | "problem"> {
  /** The stored name, from when a script Play was called a flow. */
  kind: "flow";
  /** Set if a model made the call on its own judgment, in a stage. */
  isJudgment?: true;
  /** The call or command, on one line. */
  request: string;
  /** The run that made it, if that has an `@N` of its own. */
  run?: string;
}

/** The result of a run of a Play. */
export interface PlayRecord extends ActionRecord {
  kind: "play";
  play: string;
  /** What a step would call it by: its name, its URI, or else its path. */
  target: string;
  run: string;
  summary: string;
  parameters: ArgumentSummary[];
  /** It was given words that are no values of its parameters, which a step cannot pass. */
  hasOwnWords?: true;
  /** It waits for an answer. The resume that brings one takes this `@N` over. */
  isPaused?: true;
}

/** Where a browser's pages came from, and where else their scripts, frames and data did. */
export interface PageOrigins {
  origins: string[];
  resources: string[];
}

/** What the browser knew around an action. */
export interface BrowserState extends Partial<PageOrigins> {
  /** Identifies the browser instance. */
  session: string;
  profile?: string;
  headed?: true;
  /** The page's address before the action, and after it. */
  from?: string;
  to?: string;
  /** What held of the page before the action, and after it. */
  precondition: Precondition;
  reached?: Precondition;
  /** Each finds the element that was acted on, and no other. The most durable comes first. */
  locators?: Locator[];
  /** The role of that element. */
  role?: string;
  /** The page had changed by itself since the last action. */
  hadChanged?: true;
  /** A server set a cookie that scripts cannot read, as it does at a login. */
  setsCookies?: true;
}

/** A browser action with the page that it led to, or what was extracted from such a page. */
export interface BrowserRecord extends BrowserState, ActionRecord {
  kind: "browser";
  op: BrowserOp;
  /** For an extraction, the `@N` that it read, and whether it went by markup. */
  page?: number;
  usesCss?: true;
}

/** A replayed step that no command could record: that of an agent, a question, or the check of a credential. */
export interface StepRecord
  extends Omit<CallRecord, "kind" | "adapter" | "operation" | "fingerprint"> {
  kind: "step";
  type: "agent" | "ask" | "adapter.auth.ensure";
}

export type ResponseRecord =
  | StepRecord
  | BrowserRecord
  | ProbeRecord
  | CallRecord
  | BatchRecord
  | ProcessRecord
  | ScriptRecord
  | PlayRecord;

/** An `@N`, without its payload. */
export type Response = ResponseRecord & {
  id: number;
  bytes: number;
  skipped: boolean;
  createdAt: string;
};

export interface QueryRecord {
  response: number;
  query: string;
  reads: CommandReads;
  /** How many values it gave. */
  outputs: number;
  /** Whether that was a single null, as for a field that does not exist. */
  isNull: boolean;
  /** TypeScript that was applied to what the query gave. */
  transform?: Transform;
  /** The last `@N` that there was when it ran. */
  after?: number;
}

export type StoredQuery = QueryRecord & { id: number };

/** One value that a variable has had. */
export interface VariableBinding {
  id: number;
  name: string;
  /** JSON text. */
  value: string;
  /** The query that saved it, or null if it was set by hand. */
  query: number | null;
  /** 1 if a stage was given it. */
  input?: number;
  /** The last `@N` that there was when it was set. */
  after?: number | null;
}

/** An operation as it was when the workspace called it. */
export interface OperationSnapshot {
  adapter: string;
  operation: string;
  fingerprint: string;
  summary: string;
  /** The canonical contract, as JSON text. */
  contract: string;
  arguments: ArgumentSummary[];
  /** How the adapter authenticates, if it does: names only. */
  credential?: { name: string; protocol: string };
  /** How another machine could install the adapter. A spec that is a local file has no address. */
  recipe?: { protocol: string; spec: string | null; base_url: string | null; auth: string };
}

export interface ArgumentSummary {
  key: string;
  /** JSON Schema type names; none means any. */
  types: string[];
  description: string;
  choices?: Json[];
}

/** What a rule that is given afterwards says. Each query is over the payload of `response`. */
export type RuleStatement =
  | { kind: "for_each" | "if"; response: number; query: string }
  | { kind: "bind"; argument: string; reference: string }
  | { kind: "const"; argument: string };

/** A rule of `rote rule`, proved against the trace. A loop's targets are in the order of its items. */
export type StatedRule = { id: number; targets: number[]; reads: CommandReads } & RuleStatement;

export interface Trace {
  workspace: string;
  responses: Response[];
  queries: StoredQuery[];
  bindings: VariableBinding[];
  operations: OperationSnapshot[];
  rules: StatedRule[];
}
