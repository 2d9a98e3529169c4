/** Where a plan stands, as its caller is told. */
import type { PlanCoordinator } from "./coordinator.ts";
import type { Judgment, PlanState, TaskPhase } from "./state.ts";
import { isSpecTaskId, type PlanTask } from "./format/plan.ts";

export interface TaskReport {
  id: string;
  title: string;
  state: TaskPhase;
  attempts: number;
  depends_on: string[];
  /** Why it is not accepted, if there is more to say than its state. */
  reason?: string;
  independence?: string;
  /** The run of its last attempt. */
  run_id?: string;
  commit?: string;
}

interface PlanReport {
  tasks: TaskReport[];
  integrated: Pick<TaskReport, "state" | "reason" | "independence">;
  deadline: string;
  isDone: boolean;
}

const STATES: Record<Judgment["verdict"], TaskPhase> = {
  ACCEPT: "accepted",
  REJECT: "rejected",
  BLOCKED: "blocked",
};

export function planReport(coordinator: PlanCoordinator): PlanReport {
  const { integrated } = coordinator;
  return {
    tasks: coordinator.plan.tasks.map((task) => taskReport(task, coordinator)),
    integrated: integrated
      ? {
        state: STATES[integrated.verdict],
        reason: integrated.reason,
        independence: integrated.verifier?.independence,
      }
      : { state: coordinator.areAllAccepted ? "ready" : "pending" },
    deadline: new Date(coordinator.planState.deadline).toISOString(),
    isDone: integrated?.verdict === "ACCEPT",
  };
}

function taskReport(task: PlanTask, { planState }: PlanCoordinator): TaskReport {
  const { id, title, dependsOn } = task;
  const state = planState.stateOf(task);
  const { attempts, history } = planState.of(id);
  const last = history.at(-1);
  const passed = state === "accepted" ? last : undefined;
  return {
    id,
    title,
    state,
    attempts,
    depends_on: dependsOn,
    reason: reasonOf(task, planState),
    independence: passed?.judgment?.verifier?.independence,
    commit: passed?.commit,
    run_id: last?.run,
  };
}

function reasonOf({ id, dependsOn }: PlanTask, planState: PlanState): string | undefined {
  const { state, reason, history } = planState.of(id);
  if (state === "running" || state === "verifying") {
    const isOutside = history.at(-1)?.checkout !== undefined;
    return isOutside ? "an agent outside has it; rote plan next says what to do" : undefined;
  }
  const awaited = dependsOn.filter((other) => !planState.isAccepted(other)).map(shortTaskId);
  const waiting = awaited.length > 0 && `it waits for ${awaited.join(", ")}`;
  const reasons = [waiting, state === "rejected" && planState.whyExhausted(id), reason];
  return reasons.filter(Boolean).join("; ") || undefined;
}

/** A task of the spec has a UUID, whose start is enough. */
export function shortTaskId(id: string): string {
  return isSpecTaskId(id) ? id.slice(0, 8) : id;
}
