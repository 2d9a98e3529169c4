/** One attempt at a task, as a graph on the scheduler: work, evidence, verdict and integration. */
import type { OutputCheck } from "../checks/check.ts";
import type { PlanCoordinator } from "./coordinator.ts";
import type { AttemptRunner, WorkerInput, WorkerResult } from "./agent_provider.ts";
import { PlanChecks } from "./checks.ts";
import { contractDigest } from "./state.ts";
import type { PlanTask } from "./format/plan.ts";
import { runSteps } from "./steps.ts";
import { type FileChange, type FileTree, revisionOf, withChanges } from "./git/trees.ts";

type Phase = "work" | "evidence" | "verdict" | "integration";

export const CHECKING: Phase[] = ["evidence", "verdict", "integration"];

export class AttemptRun {
  readonly planChecks: PlanChecks;
  /** The working directory with the changes, as the checks have seen it. */
  #candidate: FileTree = new Map();

  constructor(
    private readonly coordinator: PlanCoordinator,
    private readonly task: PlanTask,
    private readonly runner: AttemptRunner,
  ) {
    this.planChecks = new PlanChecks(runner, coordinator);
  }

  /** Runs these phases. `assignment` is needed only for the phase "work". */
  run(phases: Phase[], signal: AbortSignal, assignment?: WorkerInput): Promise<void> {
    const steps: Record<Phase, () => Promise<string | undefined>> = {
      work: async () => this.receive(await this.runner.work(assignment!)),
      evidence: () => this.#gatherEvidence(),
      verdict: () => this.#askVerifier(),
      integration: () => this.coordinator.current((tree) => this.#integrate(tree)),
    };
    const chosen = Object.fromEntries(phases.map((phase) => [phase, steps[phase]]));
    return runSteps(chosen, { runner: this.runner, signal });
  }

  receive({ changes, summary, stop }: WorkerResult): string | undefined {
    this.coordinator.record({ type: "returned", task: this.task.id, changes, summary });
    if (!stop) return undefined;
    Object.assign(this.planChecks.judgment, stop, { failed: ["worker"] });
    return this.#refuse();
  }

  get #changes(): FileChange[] {
    return this.coordinator.planState.lastAttempt(this.task.id).changes!;
  }

  async #gatherEvidence(): Promise<string | undefined> {
    const { planChecks } = this;
    const read = (tree: FileTree) => ({ tree, stale: this.#voidIfStale() });
    const { tree, stale } = await this.coordinator.current(read);
    if (stale) return stale;
    this.#candidate = withChanges(tree, this.#changes);
    return this.#require([
      planChecks.touches(this.task, this.#changes),
      planChecks.merge(this.#changes, tree),
      planChecks.commands(this.task, this.#candidate),
    ]);
  }

  #askVerifier(): Promise<string | undefined> {
    const work = { tree: this.#candidate, changes: this.#changes };
    return this.#require([this.planChecks.verifier(this.task, work)]);
  }

  /**
   * Lands the changes, once they pass together with the present files, and the accepted tasks still
   * do.
   */
  async #integrate(present: FileTree): Promise<string | undefined> {
    const stale = this.#voidIfStale();
    if (stale) return stale;
    const { planChecks } = this;
    const { workingTree } = this.coordinator;
    const changes = this.#changes;
    const tree = withChanges(present, changes);
    const affected = this.#affected();
    const work = { tree, changes };
    const checks = affected.flatMap((other) => planChecks.again(other, work, { isOwn: false }));
    if (revisionOf(tree) !== revisionOf(this.#candidate)) {
      checks.unshift(...planChecks.again(this.task, work));
    }
    let refusal = await this.#require([planChecks.merge(changes, present), ...checks]);
    if (!refusal && checks.length > 0) {
      // The checks took time, in which the user may have saved a file.
      refusal = await this.#require([planChecks.merge(changes, await workingTree.snapshot())]);
    }
    if (refusal) return refusal;
    const watched = this.#watched(tree, affected);
    const { judgment } = planChecks;
    this.coordinator.record({ type: "landing", task: this.task.id, judgment, watched });
    await this.coordinator.land(this.task);
  }

  /** The accepted tasks whose files the changes touch. */
  #affected(): PlanTask[] {
    const { planState, plan } = this.coordinator;
    const paths = this.#changes.map(({ path }) => path);
    return plan.tasks.filter((other) =>
      planState.isAccepted(other.id) && paths.some(planState.watcherOf(other))
    );
  }

  /** For this task and the affected ones, the revision that its acceptance will rest on. */
  #watched(tree: FileTree, affected: PlanTask[]): Record<string, string> {
    const { planState } = this.coordinator;
    const watched: Record<string, string> = {};
    for (const other of affected) watched[other.id] = revisionOf(tree, planState.watcherOf(other));
    const own = new Set(this.#changes.map(({ path }) => path));
    const isWatched = planState.watcherOf(this.task);
    watched[this.task.id] = revisionOf(tree, (path) => own.has(path) || isWatched(path));
    return watched;
  }

  #voidIfStale(): string | undefined {
    const task = this.coordinator.task(this.task.id);
    const reason = task ? this.coordinator.planState.whyStale(task) : "it has left the plan";
    if (reason) this.coordinator.record({ type: "voided", task: this.task.id, reason });
    return reason;
  }

  async #require(checks: OutputCheck[]): Promise<string | undefined> {
    return await this.planChecks.passes(checks) ? undefined : this.#refuse();
  }

  #refuse(): string {
    const { judgment } = this.planChecks;
    const contract = contractDigest(this.task);
    this.coordinator.record({ type: "judged", task: this.task.id, contract, judgment });
    return judgment.reason!;
  }
}
