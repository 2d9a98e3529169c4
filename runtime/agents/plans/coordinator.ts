/** Keeps a plan, its recorded state and its working directory in agreement. */
import { serialQueue } from "../../base/queue.ts";
import type { WorkerInput, WorkingTree } from "./agent_provider.ts";
import { contractDigest, type PlanEvent, type PlanState, type TaskAttempt } from "./state.ts";
import type { Plan, PlanTask } from "./format/plan.ts";
import { matcherOf } from "./format/task_paths.ts";
import { conflictsIn, digestOf, type FileChange, type FileTree, revisionOf } from "./git/trees.ts";

interface CoordinatorParts {
  planState: PlanState;
  workingTree: WorkingTree;
  readPlan(): Plan;
  /** Stores an event before anything acts on it. */
  journal(event: PlanEvent): void;
  /** Is called once the state has taken an event in. */
  onChange?(coordinator: PlanCoordinator, event: PlanEvent): void;
}

export class PlanCoordinator {
  readonly planState: PlanState;
  readonly workingTree: WorkingTree;
  /** The plan and the files, as `current` last read them. */
  plan: Plan;
  tree: FileTree = new Map();
  readonly #enqueue = serialQueue();

  constructor(private readonly parts: CoordinatorParts) {
    this.planState = parts.planState;
    this.workingTree = parts.workingTree;
    this.plan = parts.readPlan();
  }

  record(event: PlanEvent): void {
    this.parts.journal(event);
    this.planState.apply(event);
    this.parts.onChange?.(this, event);
  }

  /**
   * Reads the plan and the files again, voids the verdicts that they outdate, and runs `work`.
   * Calls take turns.
   */
  current<T>(work: (tree: FileTree) => T | Promise<T>): Promise<T> {
    return this.#enqueue(async () => {
      this.plan = this.parts.readPlan();
      this.tree = await this.workingTree.snapshot();
      for (const task of this.plan.tasks) {
        const reason = this.planState.whyVoid(task, this.tree);
        if (reason) this.record({ type: "voided", task: task.id, reason });
      }
      return work(this.tree);
    });
  }

  /** Finishes or abandons what a killed process left half done. Call it before `current`. */
  async recover(): Promise<void> {
    for (const id of this.planState.idsIn("running", "verifying")) {
      const task = this.task(id);
      const { state, history, landing } = this.planState.of(id);
      const { changes, checkout } = history.at(-1)!;
      if (!task) this.record({ type: "voided", task: id, reason: "it has left the plan" });
      else if (state === "running" && !checkout) this.record({ type: "abandoned", task: id });
      else if (landing && await this.#fits(changes!)) await this.land(task);
    }
  }

  async #fits(changes: FileChange[]): Promise<boolean> {
    const tree = await this.workingTree.snapshot();
    return conflictsIn(tree, changes).length === 0 &&
      this.workingTree.ignoredFileConflicts(changes, tree).length === 0;
  }

  task(id: string): PlanTask | undefined {
    return this.plan.tasks.find((task) => task.id === id);
  }

  /** What the worker of a task's next attempt is given, within `current`. */
  assignmentOf(task: PlanTask): WorkerInput {
    const { state, history, attempts, uncounted, reason } = this.planState.of(task.id);
    const isCorrection = state === "rejected" || (state === "running" && attempts > uncounted);
    const assignment: WorkerInput = {
      plan: this.plan,
      task,
      attempt: attempts + 1,
      accepted: task.dependsOn.map((id) => {
        const { changes = [], summary = "" } = this.planState.of(id).history.at(-1) ?? {};
        return { task: this.task(id)!, paths: changes.map(({ path }) => path), summary };
      }),
      tree: this.tree,
      carried: [],
    };
    if (isCorrection) {
      assignment.correction = reason;
      assignment.carried = this.#stillFitting(task, history[attempts - 1]?.changes ?? []);
    } else if (attempts > 0 && reason) {
      assignment.correction = `An earlier attempt does not count: ${reason}`;
    }
    return assignment;
  }

  #stillFitting({ touches }: PlanTask, changes: FileChange[]): FileChange[] {
    const isAllowed = matcherOf(touches);
    return changes.filter(({ path }) => isAllowed(path) && !this.workingTree.isProtected(path))
      .filter(({ path, before }) => before === (this.tree.get(path) ?? null));
  }

  dispatch(task: PlanTask, given: Pick<TaskAttempt, "run" | "worker" | "checkout">): void {
    this.record({
      type: "dispatched",
      task: task.id,
      contract: contractDigest(task),
      basis: this.planState.basisOf(task),
      revision: revisionOf(this.tree),
      ...given,
    });
  }

  async land(task: PlanTask): Promise<void> {
    const { changes } = this.planState.lastAttempt(task.id);
    const commit = await this.workingTree.land(changes!, task);
    this.record({ type: "accepted", task: task.id, commit });
  }

  /** Names the files and the contracts that a verdict on the whole is about. */
  integrationKey(): string {
    return digestOf([revisionOf(this.tree), this.plan.integrated, this.plan.tasks]);
  }

  get areAllAccepted(): boolean {
    return this.plan.tasks.every(({ id }) => this.planState.isAccepted(id));
  }

  /** The verdict on the whole, if there is one for things as they are. */
  get integrated() {
    const { integrated } = this.planState;
    const isCurrent = this.areAllAccepted && integrated?.key === this.integrationKey();
    return isCurrent ? integrated.judgment : undefined;
  }
}
