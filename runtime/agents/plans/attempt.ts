/** One attempt at a task, as a graph on the scheduler: work, evidence, verdict and integration. */
import type { OutputCheck } from "../checks/check.ts";
import type { PlanCoordinator } from "./coordinator.ts";
import type { AttemptRunner, WorkerInput, WorkerResult } from "./agent_provider.ts";
import { VerificationResult } from "./checks.ts";
import { contractOf } from "./state.ts";
import type { PlanTask } from "./format/plan.ts";
import { runSteps } from "./steps.ts";
import { type FileChange, type FileTree, revisionOf, withChanges } from "./git/trees.ts";

export type Phase = "work" | "evidence" | "verdict" | "integration";

export const CHECKING: Phase[] = ["evidence", "verdict", "integration"];

export class AttemptRun {
  readonly examination: VerificationResult;
  readonly #board: PlanCoordinator;
  readonly #task: PlanTask;
  readonly #shift: AttemptRunner;
  /** The working directory with the changes, as the checks have seen it. */
  #candidate: FileTree = new Map();

  constructor(board: PlanCoordinator, task: PlanTask, shift: AttemptRunner) {
    this.#board = board;
    this.#task = task;
    this.#shift = shift;
    this.examination = new VerificationResult(shift, board.plan);
  }

  /** Runs these phases. `assignment` is needed only for the phase "work". */
  run(
    phases: Phase[],
    { assignment, signal }: { assignment?: WorkerInput; signal?: AbortSignal },
  ): Promise<void> {
    const steps: Record<Phase, () => Promise<string | undefined>> = {
      work: async () => this.receive(await this.#shift.work(assignment!)),
      evidence: () => this.#gatherEvidence(),
      verdict: () => this.#askVerifier(),
      integration: () => this.#board.current((tree) => this.#integrate(tree)),
    };
    const chosen = Object.fromEntries(phases.map((phase) => [phase, steps[phase]]));
    return runSteps(chosen, { shift: this.#shift, signal });
  }

  receive({ changes, summary, stop }: WorkerResult): string | undefined {
    this.#board.record({ type: "returned", task: this.#task.id, changes, summary });
    if (!stop) return undefined;
    Object.assign(this.examination.judgment, stop, { failed: ["worker"] });
    return this.#refuse();
  }

  get #changes(): FileChange[] {
    return this.#board.ledger.of(this.#task.id).history.at(-1)!.changes!;
  }

  async #gatherEvidence(): Promise<string | undefined> {
    const { examination } = this;
    const { ground } = this.#board;
    const { tree, stale } = await this.#board.current((tree) => ({
      tree,
      stale: this.#voidIfStale(),
    }));
    if (stale) return stale;
    this.#candidate = withChanges(tree, this.#changes);
    return this.#require([
      examination.touches(this.#task, this.#changes, ground),
      examination.merge(this.#changes, tree, ground),
      examination.commands(this.#task, this.#candidate),
    ]);
  }

  #askVerifier(): Promise<string | undefined> {
    const work = { tree: this.#candidate, changes: this.#changes };
    return this.#require([this.examination.verifier(this.#task, work)]);
  }

  /**
   * Lands the changes, once they pass together with the present files, and the accepted tasks still
   * do.
   */
  async #integrate(present: FileTree): Promise<string | undefined> {
    const stale = this.#voidIfStale();
    if (stale) return stale;
    const { examination } = this;
    const { ground } = this.#board;
    const changes = this.#changes;
    const tree = withChanges(present, changes);
    const affected = this.#affected();
    const checks = affected.flatMap((other) =>
      examination.again(other, { tree, changes }, { isOwn: false })
    );
    if (revisionOf(tree) !== revisionOf(this.#candidate)) {
      checks.unshift(...examination.again(this.#task, { tree, changes }));
    }
    let refusal = await this.#require([examination.merge(changes, present, ground), ...checks]);
    if (!refusal && checks.length > 0) {
      // The checks took time, in which the user may have saved a file.
      refusal = await this.#require([examination.merge(changes, await ground.snapshot(), ground)]);
    }
    if (refusal) return refusal;
    const watched = this.#watched(tree, affected);
    const { judgment } = examination;
    this.#board.record({ type: "landing", task: this.#task.id, judgment, watched });
    await this.#board.land(this.#task);
  }

  /** The accepted tasks whose files the changes touch. */
  #affected(): PlanTask[] {
    const { ledger, plan } = this.#board;
    const paths = this.#changes.map(({ path }) => path);
    return plan.tasks.filter((other) =>
      ledger.isAccepted(other.id) && paths.some(ledger.watcherOf(other))
    );
  }

  /** For this task and the affected ones, the revision that its acceptance will rest on. */
  #watched(tree: FileTree, affected: PlanTask[]): Record<string, string> {
    const { ledger } = this.#board;
    const watched: Record<string, string> = {};
    for (const other of affected) watched[other.id] = revisionOf(tree, ledger.watcherOf(other));
    const own = new Set(this.#changes.map(({ path }) => path));
    const isWatched = ledger.watcherOf(this.#task);
    watched[this.#task.id] = revisionOf(tree, (path) => own.has(path) || isWatched(path));
    return watched;
  }

  #voidIfStale(): string | undefined {
    const task = this.#board.task(this.#task.id);
    const reason = task ? this.#board.ledger.staleness(task) : "it has left the plan";
    if (reason) this.#board.record({ type: "voided", task: this.#task.id, reason });
    return reason;
  }

  async #require(checks: OutputCheck[]): Promise<string | undefined> {
    return await this.examination.passes(checks) ? undefined : this.#refuse();
  }

  #refuse(): string {
    const { judgment } = this.examination;
    this.#board.record({
      type: "judged",
      task: this.#task.id,
      contract: contractOf(this.#task),
      judgment,
    });
    return judgment.reason!;
  }
}
