/**
 * Decides what runs next: `(state, event) → (state, commands)` over plain JSON, with no clock,
 * payload or I/O. A run's record is its list of events, and folding them gives its state back.
 */
import type { Json } from "../base/json.ts";

/** At most `limit` nodes hold a lock of one name at a time. */
export interface Lock {
  name: string;
  limit: number;
  /** Is held from the node's first start until it settles, and so also while its children run. */
  throughout?: boolean;
}

export interface NodeSpec {
  /** Starts with "/", and is unique in the run. */
  path: string;
  /** The nodes that must complete first. They are known already, or are added in the same event. */
  needs: string[];
  /** Those of its needs whose being skipped does not skip it. */
  after?: string[];
  locks?: Lock[];
}

export interface NodeId {
  path: string;
  attempt: number;
}

/** A handle is whatever a step kind needs to find its outcome again. The scheduler only keeps it. */
export type SchedulerEvent =
  /** Starts the graph afresh. A resumed run begins again, and its finished nodes complete at once. */
  | { type: "begun"; nodes: NodeSpec[] }
  | { type: "completed" | "skipped" | "blocked"; node: NodeId; handle: Json }
  /**
   * `closes` names a lock. The nodes that need it and have not yet started are blocked. `stops` marks
   * a broken expectation, after which whoever does the work starts no write.
   */
  | { type: "failed"; node: NodeId; handle: Json; retry?: boolean; closes?: string; stops?: true }
  /** The node waits until these have all settled, and is then started for its next round. */
  | { type: "expanded"; node: NodeId; nodes: NodeSpec[]; handle: Json };

export interface StartCommand {
  type: "start";
  node: NodeId;
  /** How many times the node has expanded so far. */
  round: number;
}

type SchedulerCommand = StartCommand | { type: "finish"; status: "succeeded" | "failed" };

type SettledStatus = "completed" | "failed" | "blocked" | "skipped";

export interface NodeState extends NodeSpec {
  status: "waiting" | "queued" | "running" | "expanded" | SettledStatus;
  attempt: number;
  round: number;
  /** How many of its needs, or of its children once it has expanded, have not settled. */
  unsettled: number;
  dependents: string[];
  parent: string | null;
  handle: Json;
}

export interface SchedulerState {
  nodes: Record<string, NodeState>;
  locks: Record<string, { held: number; queue: string[]; closed?: true }>;
  /** How many of the nodes with no parent have not settled. */
  unsettled: number;
  failed: boolean;
}

export function initialState(): SchedulerState {
  return { nodes: {}, locks: {}, unsettled: 0, failed: false };
}

/**
 * Applies one event. The state is changed in place and returned: a copy for each event would make
 * a large fan-out quadratic. An event for an attempt that is not running is ignored.
 */
export function advance(
  state: SchedulerState,
  event: SchedulerEvent,
): { state: SchedulerState; commands: SchedulerCommand[] } {
  const transition: Transition = { state, commands: [], unblocked: [] };
  if (event.type === "begun") {
    Object.assign(state, initialState(), { unsettled: event.nodes.length });
    add(transition, event.nodes, null);
  } else {
    const node = state.nodes[event.node.path];
    if (node?.status !== "running" || node.attempt !== event.node.attempt) {
      return { state, commands: [] };
    }
    const goesOn = event.type === "expanded" || (event.type === "failed" && event.retry);
    if (event.type === "failed" && event.closes !== undefined) {
      lockState(state, { name: event.closes }).closed = true;
    }
    release(transition, (node.locks ?? []).filter(({ throughout }) => !(throughout && goesOn)));
    node.handle = event.handle;
    if (event.type === "expanded") expand(transition, node, event.nodes);
    else if (event.type === "failed" && event.retry) retry(transition, node);
    else settle(transition, node, event.type);
  }
  // A list and not recursion, so that a failure can travel down a chain of any length.
  for (const node of transition.unblocked) proceed(transition, node);
  if (state.unsettled === 0) {
    transition.commands.push({ type: "finish", status: state.failed ? "failed" : "succeeded" });
  }
  return { state, commands: transition.commands };
}

interface Transition {
  state: SchedulerState;
  commands: SchedulerCommand[];
  /** Nodes that have nothing left to wait for. */
  unblocked: NodeState[];
}

function isSettled({ status }: NodeState): boolean {
  return ["completed", "failed", "blocked", "skipped"].includes(status);
}

function add(transition: Transition, specs: NodeSpec[], parent: string | null): void {
  const { nodes } = transition.state;
  const added = specs.map((spec) =>
    nodes[spec.path] = {
      ...spec,
      status: "waiting",
      attempt: 1,
      round: 0,
      unsettled: 0,
      dependents: [],
      parent,
      handle: null,
    }
  );
  for (const { path } of added) {
    const node = nodes[path]!;
    const awaited = node.needs.map((need) => nodes[need]!).filter((need) => !isSettled(need));
    for (const need of awaited) need.dependents.push(path);
    node.unsettled = awaited.length;
    if (node.unsettled === 0) transition.unblocked.push(node);
  }
}

function expand(transition: Transition, node: NodeState, children: NodeSpec[]): void {
  node.status = "expanded";
  node.round++;
  node.unsettled = children.length;
  add(transition, children, node.path);
  if (children.length === 0) transition.unblocked.push(node);
}

function retry(transition: Transition, node: NodeState): void {
  node.attempt++;
  start(transition, node);
}

function proceed(transition: Transition, node: NodeState): void {
  const statuses = node.needs.map((need) => transition.state.nodes[need]!.status)
    .filter((status, at) => status !== "skipped" || !node.after?.includes(node.needs[at]!));
  if (statuses.includes("failed") || statuses.includes("blocked")) {
    settle(transition, node, "blocked");
  } else if (statuses.includes("skipped")) settle(transition, node, "skipped");
  else start(transition, node);
}

function settle(transition: Transition, node: NodeState, status: SettledStatus): void {
  const { state } = transition;
  node.status = status;
  // What a child's failure means is for its parent to say in its next round.
  if (node.parent === null) {
    state.unsettled--;
    state.failed ||= status === "failed";
  }
  for (const path of node.parent === null ? node.dependents : [...node.dependents, node.parent]) {
    const waiting = state.nodes[path]!;
    if (--waiting.unsettled === 0) transition.unblocked.push(waiting);
  }
}

function lockState(state: SchedulerState, { name }: Pick<Lock, "name">) {
  return state.locks[`lock ${name}`] ??= { held: 0, queue: [] };
}

/** Takes all of a node's locks or none, so that two nodes can never wait for each other. */
function start(transition: Transition, node: NodeState): void {
  const { state, commands } = transition;
  const isFirst = node.round === 0 && node.attempt === 1;
  const locks = (node.locks ?? []).filter(({ throughout }) => isFirst || !throughout);
  if (isFirst && locks.some((lock) => lockState(state, lock).closed)) {
    return settle(transition, node, "blocked");
  }
  const full = locks.find((lock) => lockState(state, lock).held >= lock.limit);
  if (full) {
    node.status = "queued";
    lockState(state, full).queue.push(node.path);
    return;
  }
  for (const lock of locks) lockState(state, lock).held++;
  node.status = "running";
  const { path, attempt, round } = node;
  commands.push({ type: "start", node: { path, attempt }, round });
}

function release(transition: Transition, locks: Lock[]): void {
  for (const lock of locks) lockState(transition.state, lock).held--;
  for (const lock of locks) {
    const current = lockState(transition.state, lock);
    for (let left = current.queue.length; left > 0 && current.held < lock.limit; left--) {
      start(transition, transition.state.nodes[current.queue.shift()!]!);
    }
  }
}
