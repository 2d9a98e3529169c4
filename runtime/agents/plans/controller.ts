/** Carries a plan out: starts what may start, until nothing more can, and then judges the whole. */
import { AttemptRun, CHECKING, type Phase } from "./attempt.ts";
import type { PlanCoordinator } from "./coordinator.ts";
import {
  type AgentProvider,
  type AttemptRunner,
  Unavailable,
  type WorkerInput,
} from "./agent_provider.ts";
import { contractDigest } from "./state.ts";
import type { PlanTask } from "./format/plan.ts";
import { runFinalAcceptance } from "./final_acceptance.ts";

export interface ControllerOptions {
  agents: AgentProvider;
  now(): number;
  /** Is aborted to end all that is under way, by the caller or on a failure. */
  stop: AbortController;
}

export async function executePlan(
  coordinator: PlanCoordinator,
  { agents, now, stop }: ControllerOptions,
): Promise<void> {
  const active = new Set<Promise<void>>();

  function begin(task: PlanTask, runner: AttemptRunner, assignment?: WorkerInput): void {
    const phases: Phase[] = assignment ? ["work", ...CHECKING] : CHECKING;
    const running = new AttemptRun(coordinator, task, runner)
      .run(phases, { assignment, signal: stop.signal })
      .catch((error) => stop.abort(error))
      .finally(() => {
        runner[Symbol.dispose]();
        active.delete(running);
      });
    active.add(running);
  }

  /** A task that is blocked before it starts leaves its place to the next. */
  function startAll(): void {
    while (!stop.signal.aborted) {
      const [task] = coordinator.planState.startable(coordinator.plan, now());
      if (!task) return;
      const worker = workerOrBlock(coordinator, agents, task);
      if (!worker) continue;
      const runner = agents.runnerFor(task);
      const assignment = coordinator.assignmentOf(task);
      coordinator.dispatch(task, { run: runner.id, worker });
      begin(task, runner, assignment);
    }
  }

  try {
    await coordinator.recover();
    for (
      const task of coordinator.planState.idsIn("verifying").map((id) => coordinator.task(id)!)
    ) {
      begin(task, agents.runnerFor(task));
    }
    while (!stop.signal.aborted) {
      const underWay = await coordinator.current(() => {
        startAll();
        return [...active];
      });
      if (underWay.length === 0) break;
      await Promise.race(underWay);
    }
  } catch (error) {
    stop.abort(error);
  }
  await Promise.all(active);
  stop.signal.throwIfAborted();
  if (!coordinator.areAllAccepted || coordinator.integrated) return;
  using runner = agents.runnerFor(coordinator.plan.integrated);
  await runFinalAcceptance(coordinator, runner, stop.signal);
}

export function workerOrBlock(
  coordinator: PlanCoordinator,
  agents: Pick<AgentProvider, "workerFor">,
  task: PlanTask,
) {
  try {
    return agents.workerFor(task);
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error;
    const judgment = {
      verdict: "BLOCKED" as const,
      reason: error.message,
      failed: [],
      ran: [],
      criteria: [],
    };
    coordinator.record({ type: "judged", task: task.id, contract: contractDigest(task), judgment });
  }
}
