/** What a plan's controller needs of the world: its files, and those who work and judge. */
import type { NodeRunner } from "../../engine/drive.ts";
import type { RunNote } from "../../engine/runs/store.ts";
import type { CommandRun, Execution, Judgment } from "./state.ts";
import type { Plan, PlanTask, TaskContract } from "./format/plan.ts";
import type { FileChange, FileTree } from "./git/trees.ts";

export interface WorkingTree {
  /** The working directory as it is now. */
  snapshot(): Promise<FileTree>;
  /** Writes accepted changes to the directory, idempotently. Gives their commit, if any. */
  land(changes: FileChange[], task: PlanTask): Promise<string | undefined>;
  /** The ignored files that landing these changes would destroy. */
  ignoredFileConflicts(changes: FileChange[], tree: FileTree): string[];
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
  contract: TaskContract;
  tree: FileTree;
  changes: FileChange[];
  ran: CommandRun[];
}

/** Throws `Unavailable` if whoever is needed cannot be had. */
export interface AgentProvider {
  /** Creates the runner of one attempt, or of the final acceptance. */
  runnerFor(contract: TaskContract): AttemptRunner;
  workerFor(task: PlanTask): Execution;
}

export interface AttemptRunner extends Pick<NodeRunner, "journal">, Disposable {
  /** The id of its run. */
  id: string;
  /** Whether it has a verifier of its own, and so can judge other tasks than this one. */
  hasVerifier: boolean;
  note(note: RunNote): void;
  work(assignment: WorkerInput): Promise<WorkerResult>;
  run(contract: TaskContract, tree: FileTree): Promise<CommandRun[]>;
  /** Has one answer for each criterion, or throws `Unavailable`. */
  verify(verifierInput: VerifierInput): Promise<Pick<Judgment, "criteria" | "verifier">>;
  finish(succeeded: boolean): void;
}

/** A needed agent or program is missing: no fault of the work, so it blocks, not rejects. */
export class Unavailable extends Error {}
