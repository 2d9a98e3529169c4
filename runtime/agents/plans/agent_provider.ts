/** What a plan's controller needs of the world: its files, and those who work and judge. */
import type { Worker } from "../../engine/drive.ts";
import type { Note } from "../../engine/runs/store.ts";
import type { Execution, Judgment, Ran } from "./state.ts";
import type { Contract, Plan, PlanTask } from "./format/plan.ts";
import type { Change, Tree } from "./git/trees.ts";

export interface Ground {
  /** The working directory as it is now. */
  snapshot(): Promise<Tree>;
  /** Writes accepted changes into it, and gives their commit if it makes one. It can be done twice. */
  land(changes: Change[], task: PlanTask): Promise<string | undefined>;
  /** What no snapshot has, and landing these changes would destroy. */
  unseenUnder(changes: Change[], tree: Tree): string[];
  /** Whether a path is the plan's own or its record's. */
  isProtected(path: string): boolean;
}

/** All that a worker is told. */
export interface Assignment {
  plan: Plan;
  task: PlanTask;
  attempt: number;
  /** What each dependency changed, and what its worker passed on. */
  accepted: { task: PlanTask; paths: string[]; summary: string }[];
  /** Why the last attempt was rejected. */
  correction?: string;
  tree: Tree;
  /** What that attempt had done, from which this one goes on. */
  carried: Change[];
}

export interface Work {
  changes: Change[];
  summary: string;
  /** Set if the worker gave up, failed or ran out of time. */
  stop?: { verdict: "REJECT" | "BLOCKED"; reason: string };
}

/** All that a verifier is shown. */
export interface Exhibit {
  plan: Plan;
  contract: Contract;
  tree: Tree;
  changes: Change[];
  ran: Ran[];
}

/** Throws `Unavailable` if whoever is needed cannot be had. */
export interface Crew {
  /** One for each graph. */
  shift(contract: Contract): Shift;
  workerFor(task: PlanTask): Execution;
}

export interface Shift extends Pick<Worker, "journal">, Disposable {
  /** Of its run. */
  id: string;
  /** Whether it can judge anything but the task at hand. */
  hasVerifier: boolean;
  note(note: Note): void;
  work(assignment: Assignment): Promise<Work>;
  run(contract: Contract, tree: Tree): Promise<Ran[]>;
  /** Has one answer for each criterion, or throws `Unavailable`. */
  verify(exhibit: Exhibit): Promise<Pick<Judgment, "criteria" | "verifier">>;
  finish(succeeded: boolean): void;
}

/** What is missing is no fault of the work, and so blocks it. */
export class Unavailable extends Error {}
