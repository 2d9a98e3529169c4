/** What one agent is to do, and the run around it. An assembly and a Play's step each make these. */
import type { Journal } from "../../actions/journal.ts";
import type { JsonObject } from "../../base/json.ts";
import type { RunNote } from "../../engine/runs/store.ts";
import type { StepKinds } from "../../engine/step_kind.ts";
import type { Gateway } from "../../actions/call/gateway.ts";
import type { ProcessSandbox } from "../../actions/process/process_sandbox.ts";
import type { SchemaSource, Skill, StagePermissions } from "../assemblies/format/assembly.ts";
import type { OutputCheck } from "../checks/check.ts";
import type { CommandRow } from "../models/config.ts";
import type { Model } from "../models/conversation.ts";
import type { ResolvedOptions } from "../options.ts";
import type { StageDirectories } from "./directories.ts";

/** A file in `$INPUT`. */
export interface InputFile {
  name: string;
  bytes: Uint8Array<ArrayBuffer>;
}

export function textInput(name: string, text: string): InputFile {
  return { name, bytes: new TextEncoder().encode(text) };
}

export interface Script {
  /** As its author knows it. */
  name: string;
  path: string;
  /** Of the bytes that it had when the run was checked. */
  sha256: string;
}

/** How a subflow ended. `text` is its output, or else why it has none. */
export interface SubflowResult {
  run: string;
  cause: string;
  extension?: string;
  text: string;
}

export interface Subflow {
  name: string;
  description: string;
  run(request: InputFile, signal: AbortSignal): Promise<SubflowResult>;
}

export interface Brief {
  name: string;
  /** What a script may call its session, the most particular first. */
  sessionNames: string[];
  agent: Model | CommandRow;
  options: ResolvedOptions;
  /** The bodies of the assembly and the flow, which stand before and after AGENTS.md in the prompt. */
  context: { outer?: string; inner?: string };
  task: string;
  inputs: InputFile[];
  /** With these it makes a choice, and no output. */
  alternatives?: string[];
  schema?: SchemaSource;
  /** The work is in the working directory, and the output only a note that may be missing. */
  isOutputOptional?: boolean;
  /** More checks of the output's text, which come after its schema. */
  checksOf?(text: () => string): OutputCheck[];
  checklist: string[];
  gates: Script[];
  hooks: { before?: Script; success?: Script; failure?: Script };
  /** Is asked once the output is accepted, and answered with continue or stop. */
  question?: string;
  /** Their paths are absolute. */
  skills: Skill[];
  subflows: Subflow[];
  /** The Play that is tried first. */
  play?: string;
  declared: StagePermissions;
  /** Its folder is the working directory. The slots are added to it. */
  sandbox: ProcessSandbox;
  /** The declared ones, by their variables. */
  slots: Record<string, { path: string; description: string }>;
  /** What gates and hooks can read, and the agent cannot. */
  scriptFolders: string[];
  tmp: { limit: number; shared?: string };
}

export const DEFAULT_TMP_BYTES = 2 ** 30;

/** For a stage outside any assembly: a Play's agent step, or a plan's worker or verifier. */
export const STANDALONE = {
  hooks: {},
  skills: [],
  subflows: [],
  declared: { adapters: [], writes: [], plays: [] },
  slots: {},
  scriptFolders: [],
  tmp: { limit: DEFAULT_TMP_BYTES },
} satisfies Partial<Brief>;

export interface StageHost {
  gateway: Gateway;
  signal: AbortSignal;
  /** These two and `writes` are for a stage that declares Plays or writes. */
  runId?: string;
  kinds?: StepKinds;
  tokenBudget?: number;
  warn(message: string): void;
  note(note: RunNote): void;
  /** Adds to the tokens that the whole run has used, and gives their sum. */
  spend(tokens: number): number;
  /** Keeps its writes in the record of the run, which a resume then asks about. */
  writes?: Journal;
}

/** What the parts of a running stage share. */
export interface StageContext {
  brief: Brief;
  directories: StageDirectories;
  host: StageHost;
  /** Is aborted when the agent's work must end, with the reason. */
  signal: AbortSignal;
}

export interface AcceptedOutput {
  output?: { extension: string; text: string };
  choice?: { name: string; reason: string };
  answer?: { decision: "continue" | "stop"; reason: string };
  /** For the record: who did it, at what cost, and where the trace is. */
  facts: JsonObject;
}
