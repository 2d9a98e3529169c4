/** A Play, once its frontmatter has been checked and its many spellings brought to one. */
import type { BrowserOp, Precondition } from "../../../sdk/ts/browser.ts";
import type { Capture } from "../../../sdk/ts/process.ts";
import type { Json, JsonObject } from "../../base/json.ts";
import type { PagingOptions, WholeList } from "../../actions/call/paging/all_pages.ts";
import type { DependencyManifest } from "../../actions/process/manifest.ts";
import type { Grant } from "../../sandbox/grant.ts";
import type { PageOrigins } from "../../workspace/trace.ts";
import type { Packaged } from "../library/packaged.ts";
import type { PARAMETER_TYPES } from "./frontmatter_schema.ts";

export type ParameterType = typeof PARAMETER_TYPES[keyof typeof PARAMETER_TYPES];
export type ItemType = Exclude<ParameterType, "list">;

export interface PlayParameter {
  name: string;
  type: ParameterType;
  /** For a list, the type of its items. */
  items?: ItemType;
  required: boolean;
  description: string;
  /** A path or a date is kept as it was written, since its meaning depends on the run. */
  default?: Json;
  choices?: Json[];
  example?: Json;
  /** Whether its value is a credential. If the Play does not say, its name decides. */
  secret?: boolean;
}

export type Operator = "eq" | "ne" | "gt" | "gte" | "lt" | "lte";

export type Operand = { param: string } | { step: string; path?: string };

export type Condition =
  | { compare: { left: Operand; op: Operator; right: Json } }
  | { all: Condition[] }
  | { any: Condition[] }
  | { not: Condition };

/** What was true in every demonstration. A run in which it is not true stops. */
export interface Expectation {
  /** A query that must give exactly `true`. */
  that: string;
  /** What the demonstrations showed, in plain words. */
  shown?: string;
  /** A query on the same input, for the message of a stop. */
  found?: string;
}

interface StepBase {
  name: string;
  /** Every step that must complete first, those that references name included. */
  needs: string[];
  /** Those of them that need only be over: one that was skipped reads as null. */
  after?: string[];
  forEach?: { source: string; query: string; concurrency?: number };
  condition?: Condition;
  /** Checked on its answer, or once on the list of all its items' answers. */
  expect?: Expectation[];
  /** Its answers are not held to the shape that is read from them. */
  isUnchecked?: true;
  retry?: { attempts: number; delayMs: number; backoff: number };
  until?: { query: string; intervalMs: number; timeoutMs: number };
}

export interface AdapterStep extends StepBase {
  kind: "adapter";
  adapter: string;
  operation: string;
  arguments: JsonObject;
  paging?: PagingOptions;
  wholeList?: WholeList;
  /** The error statuses that are answers, and no failures. */
  okStatus?: number[];
  timeoutMs?: number;
}

export interface AuthStep extends StepBase {
  kind: "adapter.auth.ensure";
  adapter: string;
  /** Whether a person at the terminal is asked to sign in if there is no credential. */
  authorize: boolean;
}

export interface ProcessStep extends StepBase {
  kind: "process.exec";
  argv: Json[];
  cwd?: string;
  env: JsonObject;
  /** The name in the vault of each variable that is a secret. */
  secrets: Record<string, string>;
  stdin?: { file: string } | { from: string };
  capture: Capture;
  okExit: number[];
  plainOutput?: boolean;
  timeoutMs: number;
  readOnly: boolean;
}

export interface PlayStep extends StepBase {
  kind: "play";
  /** A name, or a path from the calling Play's folder. */
  play: string;
  arguments: JsonObject;
}

export interface BrowserStep extends StepBase {
  kind: "browser";
  op: BrowserOp;
  arguments: JsonObject;
  precondition: Precondition;
  profile?: string;
  fresh?: boolean;
  timeoutMs?: number;
}

export interface AgentStep extends StepBase {
  kind: "agent";
  prompt: string;
  inputs: JsonObject;
  intelligence?: string;
  schema?: Json;
  checklist: string[];
  /** Each is a reference to a resource. */
  gates: string[];
  retries?: number;
  cwd?: string;
  timeoutMs?: number;
}

export type AnswerType = "string" | "integer" | "number" | "boolean" | "json";

/** Has the caller work out a value that no query can, such as a summary. */
export interface AskStep extends StepBase {
  kind: "ask";
  question: string;
  /** What the answer depends on. */
  data: JsonObject;
  answerType: AnswerType;
}

export type Step =
  | AskStep
  | AgentStep
  | AdapterStep
  | AuthStep
  | ProcessStep
  | PlayStep
  | BrowserStep;

/** What the code below the frontmatter is. A presentation follows steps; the others do the work. */
type BodyKind = "presentation" | "typescript" | "python" | "shell";

export interface PlayDefinition {
  name: string;
  description: string;
  version?: string;
  parameters: PlayParameter[];
  /** Checked on the parameters, before any step. */
  expect?: Expectation[];
  steps: Step[];
  /** Nothing if that code never runs. */
  body?: BodyKind;
  /** Takes the place of `body_timeout`. */
  bodyTimeoutMs?: number;
  /** The adapters that its body may call. A file with no frontmatter has no list, and may read any. */
  endpoints?: string[];
  writes: { adapter: string; operation: string }[];
  /** What its author says that it changes, in sentences. */
  describedWrites: string[];
  /** Fingerprints, by endpoint and then by operation. */
  pins: Record<string, Record<string, string>>;
  /** Its paths may hold parameters. */
  permissions?: Partial<Grant>;
  /** Set if it has a browser step. */
  browser?: PageOrigins;
  outputSchema?: Json;
  /** What the format allows, but is more likely a typo. */
  warnings: string[];
}

export interface Play extends PlayDefinition {
  /** The path of its main.ts, or of its single file. */
  entry: string;
  /** For a Play that is exported as a script, the one that it is unpacked in. */
  folder: string;
  /** Every file of the package, within that folder. Its code can read these and no others. */
  files: string[];
  /** Covers the name and bytes of each of those files. */
  digest: string;
  /** What its deps.toml asks for. */
  manifest?: DependencyManifest;
  /** Set if it came from elsewhere. */
  package?: Packaged;
}

/** `@resource{path}` is the place of a file under resources/, unless it reads a step of that name. */
export function isResource(source: string, text: string, steps: readonly string[]): boolean {
  return source === "resource" && (!steps.includes(source) || /^[\w-][\w./-]*\.\w+$/.test(text));
}

export function resourcePath(text: string): string {
  return `resources/${text.trim().replace(/^\.\//, "")}`;
}

/** Whether it is a `.sh` that holds a Play with steps. Any other `.sh` is a shell script Play. */
export function isScriptExport({ entry, body }: Play): boolean {
  return body !== "shell" && /\.sh$/i.test(entry);
}

/** The file that has its body. */
export function bodyFileOf(play: Play): string {
  return isScriptExport(play) ? `${play.folder}/main.ts` : play.entry;
}

/** What is edited, hashed and shared as this Play. */
export function storedFilesOf(play: Play): Pick<Play, "folder" | "files"> {
  if (!isScriptExport(play)) return play;
  const at = play.entry.lastIndexOf("/");
  return { folder: play.entry.slice(0, at) || "/", files: [play.entry.slice(at + 1)] };
}

/** The names at the top of a package: all that its code may read. */
export function packageEntries({ files }: Play): string[] {
  return [...new Set(files.map((file) => file.split("/")[0]!))];
}

/** Where a compiled Play keeps the contracts that its pins are the hashes of. */
export const CONTRACTS_FILE = "resources/contracts.json";

/** Where it keeps the shapes that its answers had in the recording. */
export const SHAPES_FILE = "resources/shapes.json";

/** Where it keeps what another machine needs to create its adapters. */
export const RECIPES_FILE = "resources/adapters.json";

export function endpointOf(adapter: string): string {
  return `adapter/${adapter}`;
}

export function adapterOf(endpoint: string): string {
  return endpoint.replace(/^(adapter)?\//, "");
}

/** The names of the vault's secrets that a step is handed. */
export function secretsOf(step: Step): string[] {
  if ("secrets" in step) return Object.values(step.secrets);
  return step.kind === "browser" ? [step.arguments.secret as string ?? []].flat() : [];
}

export function startsProcesses({ steps }: PlayDefinition): boolean {
  return steps.some(({ kind }) => kind === "process.exec" || kind === "agent");
}
