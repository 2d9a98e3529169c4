/** What a plan's controller needs of the world: its files, and those who work and judge. */
import type { NodeRunner } from "../../engine/drive.ts";
import type { RunNote } from "../../engine/runs/store.ts";
import type { CommandRun, Execution, Judgment } from "./state.ts";
import type { Contract, Plan, PlanTask } from "./format/plan.ts";
import type { FileChange, FileTree } from "./git/trees.ts";

export interface WorkingTree {
  /** The working directory as it is now. */
  snapshot(): Promise<FileTree>;
  /** Writes accepted changes into it, and gives their commit if it makes one. It can be done twice. */
  land(changes: FileChange[], task: PlanTask): Promise<string | undefined>;
  /** What no snapshot has, and landing these changes would destroy. */
  unseenUnder(changes: FileChange[], tree: FileTree): string[];
  /** Whether a path is the plan's own or its record's. */
  isProtected(path: string): boolean;
}

/** All that a worker is told. */
export interface WorkerInput {
  plan: Plan;
  task: PlanTask;
  attempt: number;
  /** What each dependency changed, and what its worker passed on. */
  accepted: { task: PlanTask; paths: string[]; summary: string }[];
  /** Why the last attempt was rejected. */
  correction?: string;
  tree: FileTree;
  /** What that attempt had done, from which this one goes on. */
  carried: FileChange[];
}

export interface WorkerResult {
  changes: FileChange[];
  summary: string;
  /** Set if the worker gave up, failed or ran out of time. */
  stop?: { verdict: "REJECT" | "BLOCKED"; reason: string };
}

/** All that a verifier is shown. */
export interface VerifierInput {
  plan: Plan;
  contract: Contract;
  tree: FileTree;
  changes: FileChange[];
  ran: CommandRun[];
}

/** Throws `Unavailable` if whoever is needed cannot be had. */
export interface AgentProvider {
  /** One for each graph. */
  shift(contract: Contract): AttemptRunner;
  workerFor(task: PlanTask): Execution;
}

export interface AttemptRunner extends Pick<NodeRunner, "journal">, Disposable {
  /** Of its run. */
  id: string;
  /** Whether it can judge anything but the task at hand. */
  hasVerifier: boolean;
  note(note: RunNote): void;
  work(assignment: WorkerInput): Promise<WorkerResult>;
  run(contract: Contract, tree: FileTree): Promise<CommandRun[]>;
  /** Has one answer for each criterion, or throws `Unavailable`. */
  verify(exhibit: VerifierInput): Promise<Pick<Judgment, "criteria" | "verifier">>;
  finish(succeeded: boolean): void;
}

/** What is missing is no fault of the work, and so blocks it. */
export class Unavailable extends Error {}
