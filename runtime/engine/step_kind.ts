/** What the engine asks of each kind of step. */
import type { Journal } from "../actions/journal.ts";
import type { DriftAllowance } from "../base/config.ts";
import type { Gateway } from "../actions/call/gateway.ts";
import type { Json, JsonObject } from "../base/json.ts";
import type { AnswerType, Play, Step } from "../plays/format/play.ts";
import type { ProcessSandbox } from "../actions/process/process_sandbox.ts";
import type { ReferenceScope } from "../query/evaluate.ts";
import type { Grant } from "../sandbox/grant.ts";
import type { ResponseNote, RunNote } from "./runs/store.ts";

/** What the runner chose. It holds for the Plays that this one calls too. */
export interface RunChoices {
  /** Trusts the specs as they were last indexed, without asking their sources. */
  offline?: boolean;
  /** Takes the place of the setting `allow_drift`. */
  allowDrift?: DriftAllowance;
  /** Does the reads, and only describes the writes. */
  rehearse?: boolean;
  /** Runs processes and the Play's code with the user's own rights. */
  unconfined?: boolean;
  /** Widens what processes may reach. */
  allowed?: Partial<Grant>;
  /** The sandbox of the stage that started the run, if one did. */
  stage?: ProcessSandbox;
  /** This machine's name for each adapter that a Play knows by another. */
  adapters?: Record<string, string>;
  /** The runner's own instance for an adapter, by the Play's name for it. */
  baseUrls?: Record<string, string>;
  /** Approves the Play if it has this digest, and refuses it if not. */
  approvedDigest?: string;
  /** Lets a Play of the user's own create the adapters that it lacks, as one from elsewhere does. */
  makesAdapters?: boolean;
  /** This machine's name for each secret, and each browser profile, that a step names. */
  secrets?: Record<string, string>;
  profiles?: Record<string, string>;
  /** Widens what browsers may reach. */
  origins?: string[];
  /** The most tokens that its agents may use. */
  tokenBudget?: number;
  /** Ends every process at once, so that none outlives an interrupted run. */
  signal?: AbortSignal;
  /** Signs in by OAuth 2, where someone is there to do it. */
  signIn?(adapter: string): Promise<void>;
  warn(message: string): void;
}

export interface RunSetting extends RunChoices {
  gateway: Gateway;
  play: Play;
}

/** What one step's references can read. */
export interface StepScope extends ReferenceScope {
  /** Names with no value this time: optional parameters, and fields that only other items have. */
  unset: Set<string>;
}

/** What an `ask` step needs of the caller. Everything in it is redacted. */
export type RunQuestion = {
  /** What `--answer` calls it: `summary`, `summary.2` for an item, `inner.summary` in a called Play. */
  name: string;
  question: string;
  data: JsonObject;
  answer_type: AnswerType;
};

/** How a run gets the answers to its questions. */
export interface AnswerSource {
  /** JSON texts, by the names of the questions. */
  given: Record<string, string>;
  /** Asks someone who is there, and gives nothing if they do not answer. `read` throws at a bad answer. */
  prompt?(question: RunQuestion, read: (text: string) => Json): Promise<Json | undefined>;
}

/** Where one piece of work reaches files, and keeps its response. */
export interface StepContext {
  /** The path of its node. */
  path: string;
  answers: AnswerSource;
  sandbox(): Promise<ProcessSandbox>;
  /** Gives what the steps of one Play share under this name. It is disposed of when they have ended. */
  hold<Held extends AsyncDisposable>(name: string, make: () => Held): Held;
  /** Stores a file with the run's record, and gives its path. */
  keep(extension: string, content: Uint8Array): string;
  note(note: RunNote): void;
  /** Adds to the tokens that the run has used, and gives their sum. */
  spend(tokens: number): number;
  /** Keeps its actions in the run's record. */
  journal: Journal;
  /** Stores a response that is no action's, such as a list, and gives its number within the run. */
  save(note: Omit<ResponseNote, "node">, payload: string): number;
}

/** One attempt at a step, or at one item of a fan-out. */
export interface StepAttempt extends StepContext {
  scope: StepScope;
}

/** What a part of a Play needs of the user and of this machine. */
export interface Needs {
  /** What it changes, which needs the user's approval, a line each. */
  effects: string[];
  /** What else needs approval, and happens even in a rehearsal. */
  exposures?: string[];
  /** The services that it reaches. An approval holds only while these stay the same. */
  bindings: string[];
  /** Asked after approval, so that consent comes first. */
  obtainCredentials?(): Promise<void>;
  /** Throws if a credential is still missing. */
  checkCredentials(): void | Promise<void>;
}

/** Checks a Play's steps of one kind before any step runs, and throws if one of them cannot. */
export type StepKind<S extends Step = Step> = (
  steps: S[],
  setting: RunSetting,
) => Promise<ReadySteps<S>>;

export interface ReadySteps<S extends Step = Step> extends Needs {
  /** What the step is called if it may change something, and nothing if it only reads. */
  writeOf(step: S): string | undefined;
  /** Throws if a parameter names a file to upload that is not on this machine. */
  checkFiles?(parameters: JsonObject): Promise<void>;
  /** The contract of the operation that a step calls, as JSON text. */
  contractOf?(step: S): string;
  /** What a write would send. It is checked as if it were to be sent. */
  rehearse(step: S, attempt: StepAttempt): Promise<string>;
  /** Gives the number of its response, or throws. */
  execute(step: S, attempt: StepAttempt): Promise<number>;
}

/** The kinds of step that do work. A `play` step does none: its steps join the graph. */
export type WorkKind = Exclude<Step["kind"], "play">;

/** Loads each kind only if a Play has such a step. */
export type StepKinds = {
  [Kind in WorkKind]: () => Promise<StepKind<Extract<Step, { kind: Kind }>>>;
};
