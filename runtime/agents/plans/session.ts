/** What one process has open of a plan: its record, its repository and its coordinator. */
import type { JsonObject } from "../../base/json.ts";
import type { PastRun } from "../../engine/runs/history.ts";
import { RunRecord } from "../../engine/runs/record.ts";
import { removeTree } from "../../sandbox/folders.ts";
import { makeScratch } from "../stage/directories.ts";
import { PlanCoordinator } from "./coordinator.ts";
import type { PlanEvent, PlanState } from "./state.ts";
import { openRepository, requireDeliverable } from "./git/working_directory.ts";
import { DEFAULT_LIMITS, type PlanLimits } from "./format/plan.ts";
import { type PlanStart, planStateOf } from "./plan_runs.ts";
import { type PlanRunHeader, writeRecord } from "./record_files.ts";
import type { AttemptContext } from "./attempt_runner.ts";
import type { PlanSource } from "./format/source.ts";
import { digestOf } from "./git/trees.ts";

const DIRTY_PATHS_KEPT = 200;

export type PlanSessionOptions =
  & Pick<AttemptContext, "gateway" | "allowed" | "unconfined" | "seconds" | "signal" | "warn">
  & {
    tokenBudget?: number;
    onEvent?(event: PlanEvent, coordinator: PlanCoordinator): void;
  };

export class PlanSession implements Disposable {
  readonly coordinator: PlanCoordinator;

  private constructor(
    readonly source: PlanSource,
    readonly start: PlanStart,
    readonly context: AttemptContext & PlanSessionOptions,
    planState: PlanState,
  ) {
    const { redactor } = context.gateway.vault;
    this.coordinator = new PlanCoordinator({
      planState,
      workingTree: context.repository,
      readPlan: source.read,
      journal(event) {
        const redacted = redactor.value(event as JsonObject) as PlanEvent;
        context.record.note({ ...redacted, stage: "task" in event ? event.task : "plan" });
      },
      onChange: (coordinator, event) => {
        this.publish("task" in event ? event.task : undefined);
        context.onEvent?.(event, coordinator);
      },
    });
  }

  /** Takes the earlier run over, or starts one. Throws if another process is at work on it. */
  static async open(
    source: PlanSource,
    { earlier, start: chosen }: { earlier?: PastRun; start: PlanStart },
    given: PlanSessionOptions,
  ): Promise<PlanSession> {
    const { gateway: { home }, warn } = given;
    const plan = source.read();
    const scratch = makeScratch("plan");
    using cleanup = new DisposableStack();
    cleanup.defer(() => removeTree(scratch));
    const repository = await openRepository(home, source, { ...chosen, scratch, warn });
    await requireDeliverable(plan, repository);
    const start = { ...chosen, scratch };
    if (!earlier) {
      start.commit = await repository.store.head();
      start.dirty = (await repository.uncommitted()).slice(0, DIRTY_PATHS_KEPT);
    }
    const subject = { name: source.name, entry: source.address, digest: digestOf(plan.tasks) };
    const tokenBudget = given.tokenBudget ?? earlier?.given.tokenBudget;
    const run = { kind: "plan", given: { start, tokenBudget } } as const;
    const record = cleanup.use(
      earlier ? RunRecord.reopen(home, earlier.row) : RunRecord.create(home, subject, run),
    );
    if (chosen.scratch) repository.checkouts.removeScratch(chosen.scratch);
    record.restart(subject, { start, tokenBudget });
    const { name } = source;
    const context = {
      ...given,
      tokenBudget,
      repository,
      record,
      name,
      scratch,
      records: start.records,
    };
    const session = new PlanSession(source, start, context, planStateOf(earlier));
    cleanup.move();
    return session;
  }

  /** Gives it a new deadline, and each task that is rejected or blocked a fresh start. */
  grant(chosen: Partial<PlanLimits>): void {
    const limits = { ...DEFAULT_LIMITS, ...this.coordinator.plan.limits, ...chosen };
    const deadline = Date.now() + Math.round(limits.minutes * 60_000);
    this.coordinator.record({ type: "granted", limits, deadline });
  }

  /** Rewrites the record's files and the plan's checkboxes. */
  publish(only?: string): void {
    const { coordinator, coordinator: { plan, planState } } = this;
    writeRecord(this.start.records, coordinator, { heading: headingOf(this), only });
    this.source.show(new Map(plan.tasks.map((task) => [task.id, planState.stateOf(task)])));
  }

  [Symbol.dispose](): void {
    const { record, scratch, repository, gateway } = this.context;
    record.finish(this.#status());
    repository.checkouts.removeScratch(scratch);
    record[Symbol.dispose]();
    gateway.home.accounts.delete("run");
  }

  #status() {
    const { integrated, planState } = this.coordinator;
    if (integrated?.verdict === "ACCEPT") return "succeeded";
    if (this.context.signal.aborted) return "interrupted";
    return integrated || planState.idsIn("rejected", "blocked").length > 0 ? "failed" : "partial";
  }
}

function headingOf({ source: { address }, start, context }: PlanSession): PlanRunHeader {
  const { record, unconfined, allowed } = context;
  const { worker, verifier } = start;
  const more = Object.entries(allowed).flatMap(([key, value]) =>
    Array.isArray(value) && value.length > 0 ? `${key} ${value.join(", ")}` : []
  );
  return {
    ...start,
    run: record.id,
    address,
    roles: worker
      ? `the worker is ${worker}, and the verifier ${verifier}`
      : "an agent outside works, and checks itself",
    permissions: unconfined ? "no sandbox" : [
      "workers write in a checkout, of which only their Touches are kept; verifiers only read",
      ...more,
    ].join("; "),
  };
}
