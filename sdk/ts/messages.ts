/** What passes over the pipes between rote and a Play's body. */
import type { Json, JsonObject } from "./json.ts";
import type { Capture, Exit } from "./process.ts";
import type { Trap } from "./traps.ts";

/** Starts a frame on the body's standard output. JSON never holds this character unescaped. */
export const FRAME_MARK = "\x1e";

/** Which of a body's outputs is printed. */
export type OutputMode = "human" | "summary" | "json";

/** The output of a step that completed. For a fan-out, `body` lists the bodies of its items. */
export interface StepOutput {
  shape: "single" | "fan_out" | "empty_fan_out";
  body: Json;
  /** In milliseconds. */
  duration: number;
  response_id?: number;
  items?: { body: Json }[];
}

/** How a step ended. `restored` is a step that completed before the run was resumed. */
export type StepOutcome =
  | { status: "completed" | "restored"; output: StepOutput }
  | { status: "failed"; output: { message: string; duration: number; diagnostic?: Diagnostic } }
  | { status: "blocked"; output: { reason: "upstream_failed"; blocked_by: string[] } }
  | { status: "skipped"; output: { reason: string } };

/** What a step that failed left behind. A process has `exit` and the end of its `stderr`. */
export type Diagnostic = { response_id: number; exit?: Exit | null; stderr?: string };

/** A step as the body sees it. */
export interface StepView {
  definition: {
    kind: string;
    depends_on: string[];
    endpoint?: string;
    method?: string;
    argv?: Json[];
    timeout_ms?: number;
    play?: string;
  };
  outcome: StepOutcome;
}

/** All that the body is told about its run. */
export interface PresentationInput {
  flow: { name: string; description: string };
  run: {
    run_id: string;
    started_at: string;
    total_duration: number;
    status: "succeeded" | "failed";
  };
  params: JsonObject;
  steps: Record<string, StepView>;
}

/** The host's first message. */
export interface BodyStart {
  entry: string;
  input: PresentationInput;
  /** In the body of each step, by its name. */
  traps?: Record<string, Trap[]>;
  /** The words after the Play's name, as they were typed. */
  words?: string[];
  /** Whether progress lines reach a terminal. */
  animate?: boolean;
  /** Only finds out whether the entry can be loaded, and runs none of it. */
  checkOnly?: boolean;
  /** The time, for a body that is only run again to be compared with itself. */
  rerunAt?: number;
}

/** A process that a script asks for. */
export type ExecRequest = {
  argv: string[];
  cwd?: string;
  env?: Record<string, string>;
  stdin?: { file: string } | { text: string };
  capture?: Capture;
  /** It prints no credential, so none is looked for. */
  plainOutput?: boolean;
  timeoutMs?: number;
};

/** What a run wrote, in words. `loops` names its loops of writes. */
export type WritesReport = { human: string; summary: string; loops: string[] };

export type BodyRequest =
  | { type: "query"; step: string; query: string }
  /** The arguments of a step's write. */
  | { type: "sent"; step: string }
  | { type: "report" }
  | { type: "preflight"; adapters: string[] }
  | {
    type: "call";
    adapter: string;
    operation: string;
    arguments: JsonObject;
    allPages?: boolean;
    items?: string;
    maxPages?: number;
    /** The `@N` by which a shell script will know the answer. */
    number?: number;
    /** That `@N` will be a list, with this as one item. */
    isItem?: boolean;
    /** The answer on which its poll has ended. It is only checked, and nothing is sent. */
    polled?: Json;
  }
  | { type: "exec"; process: ExecRequest }
  | { type: "spawn"; process: ExecRequest; readyLog?: string; readyTimeoutMs?: number }
  | { type: "job"; job: string; verb: "status" | "wait" | "stop"; timeoutMs?: number }
  | { type: "deps" }
  /** What the `rote` within a stage asks for. */
  | { type: "operation"; name: string; input: JsonObject };

export type BodyFrame =
  | { type: "human" | "summary" | "status" | "error" | "mismatch"; text: string }
  | { type: "result"; value: Json }
  /** The body is exiting, and has not read the replies to these requests. */
  | { type: "unread"; ids: number[] }
  | BodyRequest & { id: number };

export type HostReply =
  | { id: number; value: unknown; traps?: Trap[] }
  | { id: number; error: string; code: string };

/** An SDK queues its requests beyond this many, and the host refuses a body that does not. */
export const MAX_OPEN_REQUESTS = 256;
