/**
 * What clients, workflows and workers say to each other. All of it is kept in Temporal's history, so
 * none of it holds a secret, and a change to a shape or to the name of a field needs a new `FORMAT`.
 */
import type { ResponseNote } from "../../../runtime/engine/runs/store.ts";
import type {
  NodeId,
  NodeSpec,
  NodeState,
  SchedulerEvent,
} from "../../../runtime/engine/scheduler.ts";

export const FORMAT = 1;
export const PLAY_WORKFLOW = "rotePlay";
export const PROGRESS_QUERY = "progress";

/** Text that a workflow passes on unread: itself, or its name in the shared folder. */
export type PayloadRef = { text: string } | { sha256: string };

export interface WorkflowInput {
  format: number;
  name: string;
  /** Of the Play with all that it calls. */
  digest: string;
  /** Holds a `TemporalRunRequest`. */
  request: PayloadRef;
  /** A signed package, in base64. */
  archive?: PayloadRef;
  /** The run's clock. That of a scheduled run is the start of its workflow. */
  startedAt?: string;
  /** For a resume: what was done before, and the queue of the worker that has the run's files. */
  past?: PayloadRef;
  site?: string;
}

/** One execution of a workflow. A resumed run has several. */
export interface RunExecution extends WorkflowInput {
  id: string;
  execution: string;
  startedAt: string;
  /** The id of the worker session that admitted the run, and so has its browser. */
  visit?: string;
}

export interface NodeTraits {
  /** It shares files, a browser or a server's session with other nodes. */
  isPinned?: true;
  /** The round in which it may change something, and what is recorded if its worker is lost then. */
  write?: { round: number; note: ResponseNote };
}

export type WorkflowNode = NodeSpec & NodeTraits;

export interface AdmittedRun {
  /** The queue that only this worker takes from. */
  site: string;
  visit: string;
  jobs: WorkflowNode[];
  /** The traits of the last activity, which runs the body and cleans up. */
  body: NodeTraits;
}

/** What a worker is told of another node. The handle is a `PayloadRef`, or null if it never ran. */
export type NodeSnapshot = Pick<NodeState, "path" | "status" | "needs" | "handle">;

export interface ActivityInput {
  occasion: RunExecution;
  /** The nodes that the work reads. An enclosing fan-out or called Play comes after the nodes that it needs. */
  view: NodeSnapshot[];
  /** The most bytes of a result that go in the history, and not in the shared folder. */
  room: number;
}

export interface NodeActivityInput extends ActivityInput {
  node: NodeId;
  round: number;
}

export interface RunActivities {
  admit(occasion: RunExecution): Promise<AdmittedRun | WorkflowEnding>;
  /** The event's handle is a `PayloadRef`, and the nodes that it adds are `WorkflowNode`s. */
  work(task: NodeActivityInput): Promise<SchedulerEvent>;
  conclude(task: ActivityInput): Promise<WorkflowEnding>;
}

export interface TimedEvent {
  event: SchedulerEvent;
  at: number;
}

/** The result of a workflow, or the detail of its failure. */
export interface WorkflowReport {
  entries: TimedEvent[];
  ending: PayloadRef;
}

/** The failure is repeated beside the ending, so that Temporal shows a failed run as one. */
export interface WorkflowEnding {
  ending: PayloadRef;
  failure?: { code: string; message: string };
}
