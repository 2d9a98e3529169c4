/** What all the flows of one run of an assembly share, and what is particular to each. */
import type { NodeFailure } from "../../../engine/play_scope.ts";
import type { RunRecord } from "../../../engine/runs/record.ts";
import type { StepKinds } from "../../../engine/step_kind.ts";
import type { Gateway } from "../../../actions/call/gateway.ts";
import type { ProcessSandbox } from "../../../actions/process/process_sandbox.ts";
import type { ModelConfig } from "../../models/config.ts";
import type { Assembly, Flow } from "../format/assembly.ts";
import type { Layer } from "../../options.ts";
import type { Brief, InputFile } from "../../stage/brief.ts";
import type { NodeOutputs } from "./handles.ts";

export interface AssemblyContext {
  assembly: Assembly;
  /** The folder of the copy that is executed. */
  copy: string;
  gateway: Gateway;
  kinds: StepKinds;
  /** Its folder is the root of the work. */
  sandbox: ProcessSandbox;
  slots: Brief["slots"];
  config: ModelConfig;
  agentFor(intelligence: string): Promise<Brief["agent"]>;
  /** The top-level run's record, which also has the tokens and the writes of its subflows. */
  record: RunRecord;
  tokenBudget?: number;
  warn(message: string): void;
  /** Is told as each stage begins and ends. */
  onProgress?(line: string): void;
}

/** What a resumed run has done before, by the paths of its nodes. */
export interface FlowPast {
  completed: Map<string, NodeOutputs>;
  choices: Map<string, string>;
  failures: Map<string, NodeFailure>;
}

export interface FlowCall {
  flow: Flow;
  record: RunRecord;
  past?: FlowPast;
  request: InputFile;
  /** Those of the command line and the task, which reach no subflow. */
  overrides: Layer[];
  /** How many calls lead to it, and how many of the last of those a DESCEND flow made to itself. */
  depth: number;
  descent: number;
  /** For a subflow, the node of the top-level run that called it. */
  owner?: string;
  /** The id of its item, in a fan-out. */
  item?: string;
  signal: AbortSignal;
}
