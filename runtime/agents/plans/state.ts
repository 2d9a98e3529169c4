/** A plan's state, as the fold of its events. The rules of who may start are here, with no clock or I/O. */
import { plural } from "../../base/text.ts";
import type { Plan, PlanLimits, PlanTask } from "./format/plan.ts";
import { matcherOf, overlap } from "./format/task_paths.ts";
import { digestOf, type FileChange, type FileTree, revisionOf } from "./git/trees.ts";

export type TaskPhase =
  | "pending"
  | "ready"
  | "running"
  | "verifying"
  | "accepted"
  | "rejected"
  | "blocked";
export type VerifierVerdict = "ACCEPT" | "REJECT" | "BLOCKED";

export interface CommandRun {
  command: string;
  /** Null if it did not end in time. */
  exit: number | null;
  output: string;
}

/** Who did something: what the plan asked for, what that came to, and what is known to have run. */
export interface Execution {
  requested: string;
  resolved: string;
  actual: string;
}

export interface Judgment {
  verdict: VerifierVerdict;
  /** Why it is no acceptance, for the next worker or for a person. */
  reason?: string;
  /** What failed, in words that are the same if it fails in the same way again. */
  failed: string[];
  /** Of the files that were inspected. */
  revision?: string;
  ran: CommandRun[];
  criteria: { index: number; criterion: string; verdict: VerifierVerdict; evidence: string }[];
  verifier?: Execution & { independence: "independent" | "self-check" };
  /** The run that has the verifier's session. */
  run?: string;
}

/** A copy of the working directory that an agent outside works in. */
export interface Checkout {
  root: string;
  folder: string;
  commit: string;
}

export type PlanEvent =
  /** The user starts it, or gives it its limits anew. */
  | { type: "granted"; limits: PlanLimits; deadline: number }
  | {
    type: "dispatched";
    task: string;
    contract: string;
    basis: Basis;
    revision: string;
    run: string;
    worker: Execution;
    checkout?: Checkout;
  }
  /** Its process ended before its worker did. */
  | { type: "abandoned"; task: string }
  | { type: "returned"; task: string; changes: FileChange[]; summary: string }
  | { type: "judged"; task: string; contract: string; judgment: Judgment }
  /** It has passed, and its files are about to be written. `watched` is what they will then be. */
  | { type: "landing"; task: string; judgment: Judgment; watched: Record<string, string> }
  | { type: "accepted"; task: string; commit?: string }
  | { type: "voided"; task: string; reason: string }
  | { type: "integrated"; key: string; judgment: Judgment };

/** The number of the acceptance of each dependency that an attempt built on. */
type Basis = Record<string, number>;

export interface TaskAttempt extends Omit<PlanEvent & { type: "dispatched" }, "type" | "task"> {
  number: number;
  changes?: FileChange[];
  summary?: string;
  judgment?: Judgment;
  commit?: string;
}

interface TaskState {
  state: Exclude<TaskPhase, "ready">;
  /** How many attempts a worker has finished. */
  attempts: number;
  /** How many of them came before its last fresh start, and do not count against its limit. */
  uncounted: number;
  history: TaskAttempt[];
  /** The digest of the task's text when it reached this state. */
  contract?: string;
  acceptance?: number;
  /** The revision of the files that its acceptance rests on. */
  watched?: string;
  landing?: Record<string, string>;
  reason?: string;
}

export class PlanState {
  limits!: PlanLimits;
  deadline = 0;
  integrated: { key: string; judgment: Judgment } | undefined;
  readonly #tasks = new Map<string, TaskState>();
  #acceptances = 0;

  constructor(events: PlanEvent[] = []) {
    for (const event of events) this.apply(event);
  }

  of(id: string): TaskState {
    return this.#tasks.getOrInsert(id, {
      state: "pending",
      attempts: 0,
      uncounted: 0,
      history: [],
    });
  }

  /** For a task that has been dispatched. */
  lastAttempt(id: string): TaskAttempt {
    return this.of(id).history.at(-1)!;
  }

  isAccepted(id: string): boolean {
    return this.of(id).state === "accepted";
  }

  /** The ids of the tasks in these states, even if the plan no longer has them. */
  idsIn(...states: TaskPhase[]): string[] {
    return [...this.#tasks].filter(([, { state }]) => states.includes(state)).map(([id]) => id);
  }

  apply(event: PlanEvent): void {
    if (event.type === "integrated") {
      this.integrated = event;
    } else if (event.type === "granted") {
      this.limits = event.limits;
      this.deadline = event.deadline;
      for (const id of this.idsIn("rejected", "blocked")) this.#renew(this.of(id));
      if (this.integrated?.judgment.verdict !== "ACCEPT") this.integrated = undefined;
    } else {
      this.#applyTo(this.of(event.task), event);
    }
  }

  #applyTo(task: TaskState, event: PlanEvent & { task: string }): void {
    const attempt = task.history.at(-1)!;
    switch (event.type) {
      case "dispatched":
        task.history.push({ ...event, number: task.attempts + 1 });
        task.state = "running";
        task.contract = event.contract;
        break;
      case "abandoned":
        task.history.pop();
        task.state = task.attempts > task.uncounted ? "rejected" : "pending";
        break;
      case "returned":
        attempt.changes = event.changes;
        attempt.summary = event.summary;
        task.state = "verifying";
        task.attempts = attempt.number;
        break;
      case "judged":
        if (task.state === "verifying") attempt.judgment = event.judgment;
        task.state = event.judgment.verdict === "REJECT" ? "rejected" : "blocked";
        task.contract = event.contract;
        task.reason = event.judgment.reason;
        task.landing = undefined;
        break;
      case "landing":
        attempt.judgment = event.judgment;
        task.landing = event.watched;
        break;
      case "accepted":
        attempt.commit = event.commit;
        for (const [id, watched] of Object.entries(task.landing!)) this.of(id).watched = watched;
        task.state = "accepted";
        task.acceptance = ++this.#acceptances;
        task.landing = undefined;
        task.reason = undefined;
        break;
      case "voided":
        if (task.state === "running") task.history.pop();
        this.#renew(task);
        task.reason = event.reason;
    }
  }

  stateOf({ id, dependsOn }: PlanTask): TaskPhase {
    const { state } = this.of(id);
    const isReady = state === "pending" && dependsOn.every((other) => this.isAccepted(other));
    return isReady ? "ready" : state;
  }

  basisOf({ dependsOn }: PlanTask): Basis {
    return Object.fromEntries(dependsOn.map((id) => [id, this.of(id).acceptance ?? 0]));
  }

  /** Why a rejected task gets no other attempt. */
  whyExhausted(id: string): string | undefined {
    const { attempts, uncounted, history } = this.of(id);
    const [last, before] = history.slice(uncounted).toReversed().map(({ changes, judgment }) =>
      digestOf([changes, judgment?.failed])
    );
    if (before !== undefined && last === before) {
      return "the same work was rejected twice for the same reason";
    }
    if (attempts - uncounted >= this.limits.attempts) {
      return `its limit of ${plural(this.limits.attempts, "attempt")} is reached`;
    }
  }

  /** The first task that may start now, beside those that are under way. */
  nextToStart({ tasks }: Plan, now: number): PlanTask | undefined {
    const busy = this.idsIn("running", "verifying")
      .map((id) => tasks.find((task) => task.id === id)?.touches);
    if (now >= this.deadline || busy.length >= this.limits.workers) return undefined;
    const isFree = ({ touches }: PlanTask) => !busy.some((other) => overlap(other, touches));
    return tasks.find((task) => this.#isDue(task) && isFree(task));
  }

  #isDue({ id, dependsOn }: PlanTask): boolean {
    const { state } = this.of(id);
    const isOpen = state === "pending" ||
      (state === "rejected" && this.whyExhausted(id) === undefined);
    return isOpen && dependsOn.every((other) => this.isAccepted(other));
  }

  /** Why the last attempt at a task is outdated by the plan, if it is. */
  whyStale(task: PlanTask): string | undefined {
    const { contract, history } = this.of(task.id);
    if (contract !== contractDigest(task)) return "its contract has changed";
    const moved = task.dependsOn.find((id) => this.of(id).acceptance !== history.at(-1)?.basis[id]);
    return moved && `the acceptance of ${moved} that it built on is void`;
  }

  /** Why a verdict on a task does not hold for these files. Ask for its dependencies first. */
  whyVoid(task: PlanTask, tree: FileTree): string | undefined {
    const { state, contract, watched } = this.of(task.id);
    if (state === "rejected" || state === "blocked") {
      return contract === contractDigest(task) ? undefined : "its contract has changed";
    }
    if (state !== "accepted") return undefined;
    const stale = this.whyStale(task);
    if (stale) return stale;
    if (watched !== revisionOf(tree, this.watcherOf(task))) {
      return "its files or inputs have changed";
    }
  }

  /** What the attempts at a task that have passed changed, oldest first. */
  acceptedChanges(id: string): FileChange[] {
    const passed = this.of(id).history.filter(({ judgment }) => judgment?.verdict === "ACCEPT");
    return passed.flatMap(({ changes = [] }) => changes);
  }

  /** Gives a test for the paths that a task's acceptance rests on. */
  watcherOf({ id, touches, inputs }: PlanTask): (path: string) => boolean {
    const changed = new Set(this.acceptedChanges(id).map(({ path }) => path));
    const matches = matcherOf([...touches ?? [], ...inputs]);
    return (path) => changed.has(path) || matches(path);
  }

  #renew(task: TaskState): void {
    task.state = "pending";
    task.uncounted = task.attempts;
    task.acceptance = undefined;
    task.landing = undefined;
  }
}

export function contractDigest(task: PlanTask): string {
  return digestOf(task);
}
