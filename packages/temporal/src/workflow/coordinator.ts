/** Drives the scheduler within a workflow. The work of a node is an activity; that of many, a child workflow. */
import {
  CancellationScope,
  ChildWorkflowCancellationType,
  defineSignal,
  getExternalWorkflowHandle,
  proxyActivities,
  setHandler,
  startChild,
  workflowInfo,
} from "@temporalio/workflow";
import { drive } from "../../../../runtime/engine/drive.ts";
import {
  initialState,
  type NodeState,
  type SchedulerEvent,
  type StartCommand,
} from "../../../../runtime/engine/scheduler.ts";
import { CANCELLED, failedWith, unansweredWork } from "./unanswered.ts";
import type {
  NodeSnapshot,
  NodeTraits,
  RunActivities,
  RunExecution,
  TimedEvent,
  WorkflowNode,
} from "../messages.ts";

/** The most bytes that one result, and the results of all a fan-out's items, add to the history. */
export const INLINE_BYTES = 32 * 1024;
const FAN_OUT_INLINE_BYTES = 4 * 1024 * 1024;
const MAX_WITHOUT_CHILDREN = 16;
const BATCH = 100;
/** Larger batches keep the events of this many children within a history's limit. */
const MAX_BATCHES = 250;
const READ_ATTEMPTS = 5;

/** Tells a workflow of the run that an expectation has broken in another. */
const STOP = defineSignal("stop");

export interface BatchInput {
  occasion: RunExecution;
  site: string;
  jobs: WorkflowNode[];
  /** What its nodes read of the workflows above it. */
  view: NodeSnapshot[];
  room: number;
  /** The run had stopped before this batch began. */
  isStopped?: boolean;
}

/** Some items of a fan-out, and the events of each once their workflow has ended. */
interface ChildBatch {
  /** The path of the fan-out, which is the name of its lock. */
  loop: string;
  jobs: WorkflowNode[];
  room: number;
  events?: Promise<Map<string, SchedulerEvent[]>>;
}

export class WorkflowCoordinator {
  readonly entries: TimedEvent[] = [];
  readonly #state = initialState();
  readonly #batch: BatchInput;
  readonly #scope = CancellationScope.current();
  readonly #children = new Map<string, string[]>();
  readonly #childBatches = new Map<string, ChildBatch>();
  /** The fan-outs that an item of one of their batches has stopped. */
  readonly #stopped = new Set<string>();
  /** The ids of its child workflows that have not ended. */
  readonly #running = new Set<string>();
  #batches = 0;
  #isRunStopped: boolean;

  constructor(batch: BatchInput) {
    this.#batch = batch;
    this.#isRunStopped = batch.isStopped ?? false;
    setHandler(STOP, () => this.#stopRun());
  }

  get isCancelled(): boolean {
    return this.#scope.consideredCancelled;
  }

  /** A cancellation fails what has not started, and so the graph ends with every answer on record. */
  run(): Promise<void> {
    const worker = {
      work: (start: StartCommand) => this.#work(start),
      journal: (event: SchedulerEvent) => this.#journal(event),
    };
    return drive(this.#batch.jobs, worker, { state: this.#state });
  }

  snapshotsOf(paths: string[]): NodeSnapshot[] {
    return paths.map((path) => {
      const { status, needs, handle } = this.#state.nodes[path]!;
      return { path, status, needs, handle };
    });
  }

  /** No write starts from now on, here or in the workflows above and below. */
  #stopRun(): void {
    if (this.#isRunStopped) return;
    this.#isRunStopped = true;
    for (const id of [workflowInfo().parent?.workflowId ?? [], ...this.#running].flat()) {
      // A workflow that has ended in the meantime needs no word.
      getExternalWorkflowHandle(id).signal(STOP).catch(() => {});
    }
  }

  #journal(event: SchedulerEvent): void {
    this.entries.push({ event, at: Date.now() });
    if (event.type === "failed" && event.stops) this.#stopRun();
    if (event.type !== "expanded") return;
    const { node: { path }, nodes: jobs } = event;
    this.#children.set(path, jobs.map((job) => job.path));
    const inherited = this.#childBatches.get(path);
    const limit = jobs[0]?.locks?.find(({ name }) => name === path)?.limit;
    if (inherited) return jobs.forEach((job) => this.#childBatches.set(job.path, inherited));
    if (limit === undefined || jobs.length <= MAX_WITHOUT_CHILDREN) return;
    // The items start in order and within their limit, so one batch runs at a time.
    const size = Math.max(BATCH, limit, Math.ceil(jobs.length / MAX_BATCHES));
    const room = Math.min(this.#batch.room, Math.floor(FAN_OUT_INLINE_BYTES / jobs.length));
    for (let at = 0; at < jobs.length; at += size) {
      const child = { loop: path, jobs: jobs.slice(at, at + size), room };
      for (const job of child.jobs) this.#childBatches.set(job.path, child);
    }
  }

  async #work({ node: id, round }: StartCommand): Promise<SchedulerEvent> {
    const node: NodeState & NodeTraits = this.#state.nodes[id.path]!;
    const child = this.#childBatches.get(id.path);
    const write = node.write?.round === round ? node.write.note : undefined;
    try {
      const blocked = { type: "blocked", node: id, handle: null } as const;
      if (child && !child.events && this.#stopped.has(child.loop)) return blocked;
      if (child?.events || (child && !this.isCancelled)) {
        child.events ??= this.#delegate(child, node);
        return (await child.events).get(id.path)?.[round] ?? blocked;
      }
      if (this.isCancelled) return { type: "failed", node: id, handle: failedWith(CANCELLED) };
      if (write && this.#isRunStopped) return blocked;
      const { occasion, site, room } = this.#batch;
      const task = { occasion, node: id, round, view: this.#viewOf(node, round), room };
      return await activitiesFor({ ...node, write: write && node.write }, site).work(task);
    } catch (error) {
      // An item that calls a Play may have written in any of its steps.
      const unseen = child &&
        { kind: "result", node: id.path, action: "an item of a batch" } as const;
      return {
        type: "failed",
        node: id,
        handle: failedWith(unansweredWork(error, write ?? unseen)),
      };
    }
  }

  async #delegate(
    { loop, jobs, room }: ChildBatch,
    first: NodeState,
  ): Promise<Map<string, SchedulerEvent[]>> {
    const workflowId = `${workflowInfo().workflowId}/${++this.#batches}`;
    const [view, isStopped] = [this.#viewOf(first, 0), this.#isRunStopped];
    const child = await startChild("roteBatch", {
      workflowId,
      args: [{ ...this.#batch, jobs, room, view, isStopped }],
      cancellationType: ChildWorkflowCancellationType.WAIT_CANCELLATION_COMPLETED,
    });
    this.#running.add(workflowId);
    // A signal cannot reach a workflow that has yet to start.
    if (this.#isRunStopped && !isStopped) child.signal(STOP).catch(() => {});
    const entries: TimedEvent[] = await child.result().finally(() =>
      this.#running.delete(workflowId)
    );
    const events = new Map<string, SchedulerEvent[]>();
    for (const { event } of entries) {
      // Here the items end in another order, and a closed lock would block some that have run.
      if (event.type === "failed" && event.closes !== undefined) {
        if (event.closes === loop) this.#stopped.add(loop);
        delete event.closes;
      }
      if ("node" in event) {
        events.set(event.node.path, [...events.get(event.node.path) ?? [], event]);
      }
    }
    return events;
  }

  #viewOf(node: NodeState, round: number): NodeSnapshot[] {
    const own = round === 0 ? [] : [node.path, ...this.#children.get(node.path)!];
    const parent = node.parent === null ? undefined : this.#state.nodes[node.parent]!;
    const around = parent
      ? [...this.#viewOf(parent, 0), ...this.snapshotsOf([parent.path])]
      : this.#batch.view;
    return [...around, ...this.snapshotsOf([...node.needs, ...own])];
  }
}

/** Temporal would retry any activity for ever. What a step's own `retry` asks for is done by its worker. */
export function activitiesFor({ isPinned, write }: NodeTraits, site?: string): RunActivities {
  return proxyActivities<RunActivities>({
    startToCloseTimeout: "30 days",
    heartbeatTimeout: "15 seconds",
    retry: { maximumAttempts: write ? 1 : READ_ATTEMPTS },
    cancellationType: "WAIT_CANCELLATION_COMPLETED",
    ...isPinned && { taskQueue: site, scheduleToStartTimeout: "10 minutes" },
  });
}
