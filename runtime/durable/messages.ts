/**
 * What clients, workflows and workers say to each other. All of it is kept in Temporal's history, so
 * none of it holds a secret, and a change to a shape needs a new `FORMAT`.
 */
import type { ResponseNote } from "../engine/runs/store.ts";
import type { Event, NodeId, NodeSpec, NodeState } from "../engine/scheduler.ts";

export const FORMAT = 1;
export const PLAY_WORKFLOW = "rotePlay";
export const PROGRESS_QUERY = "progress";

/** Text that a workflow passes on unread: itself, or its name in the shared folder. */
export type Parcel = { text: string } | { sha256: string };

export interface Order {
  format: number;
  name: string;
  /** Of the Play with all that it calls. */
  digest: string;
  /** Holds a `Request`. */
  request: Parcel;
  /** A signed package, in base64. */
  archive?: Parcel;
  /** The run's clock. That of a scheduled run is the start of its workflow. */
  startedAt?: string;
  /** For a resume: what was done before, and the queue of the worker that has the run's files. */
  past?: Parcel;
  site?: string;
}

/** One execution of an order. */
export interface Occasion extends Order {
  id: string;
  execution: string;
  startedAt: string;
  /** Names the visit that admitted it, which is the one that has its browser. */
  visit?: string;
}

export interface Traits {
  /** It shares files, a browser or a server's session with other nodes. */
  isPinned?: true;
  /** The round in which it may change something, and what is recorded if its worker is lost then. */
  write?: { round: number; note: ResponseNote };
}

export type Job = NodeSpec & Traits;

export interface Admission {
  /** The queue that only this worker takes from. */
  site: string;
  visit: string;
  jobs: Job[];
  /** Those of the body, and of clearing up. */
  body: Traits;
}

/** What a worker is told of another node. The handle is a parcel, or null if it never ran. */
export type Sight = Pick<NodeState, "path" | "status" | "needs" | "handle">;

export interface Task {
  occasion: Occasion;
  /** What it reads. A node that it lies within comes after those that this needs. */
  view: Sight[];
  /** How long a parcel may be, and still go in the history. */
  room: number;
}

export interface NodeTask extends Task {
  node: NodeId;
  round: number;
}

export interface Activities {
  admit(occasion: Occasion): Promise<Admission | Concluded>;
  /** The event's handle is a parcel, and the nodes that it adds are jobs. */
  work(task: NodeTask): Promise<Event>;
  conclude(task: Task): Promise<Concluded>;
}

export interface Entry {
  event: Event;
  at: number;
}

/** The result of a workflow, or the detail of its failure. */
export interface Report {
  entries: Entry[];
  ending: Parcel;
}

/** The failure is repeated beside the parcel, so that Temporal shows a failed run as one. */
export interface Concluded {
  ending: Parcel;
  failure?: { code: string; message: string };
}
