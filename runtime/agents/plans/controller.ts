/** Carries a plan out: starts what may start, until nothing more can, and then judges the whole. */
import { AttemptRun, CHECKING } from "./attempt.ts";
import type { PlanCoordinator } from "./coordinator.ts";
import { type AgentProvider, Unavailable, type WorkerInput } from "./agent_provider.ts";
import { contractDigest, type Judgment } from "./state.ts";
import type { PlanTask } from "./format/plan.ts";
import { runFinalAcceptance } from "./final_acceptance.ts";

interface ControllerOptions {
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

  function begin(task: PlanTask, runner = agents.runnerFor(task), assignment?: WorkerInput): void {
    const running = new AttemptRun(coordinator, task, runner)
      .run(assignment ? ["work", ...CHECKING] : CHECKING, stop.signal, assignment)
      .catch((error) => stop.abort(error))
      .finally(() => {
        runner[Symbol.dispose]();
        active.delete(running);
      });
    active.add(running);
  }

  function startAll(): void {
    while (!stop.signal.aborted) {
      const next = nextWithWorker(coordinator, agents.workerFor, now);
      if (!next) return;
      const { task, worker } = next;
      const runner = agents.runnerFor(task);
      const assignment = coordinator.assignmentOf(task);
      coordinator.dispatch(task, { run: runner.id, worker });
      begin(task, runner, assignment);
    }
  }

  try {
    await coordinator.recover();
    for (const id of coordinator.planState.idsIn("verifying")) begin(coordinator.task(id)!);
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

/** The next task to start. One that can have no worker is blocked, and leaves its place to the next. */
export function nextWithWorker(
  coordinator: PlanCoordinator,
  workerFor: AgentProvider["workerFor"],
  now: () => number,
) {
  while (true) {
    const task = coordinator.planState.nextToStart(coordinator.plan, now());
    if (!task) return undefined;
    try {
      return { task, worker: workerFor(task) };
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      const reason = error.message;
      const judgment: Judgment = { verdict: "BLOCKED", reason, failed: [], ran: [], criteria: [] };
      const contract = contractDigest(task);
      coordinator.record({ type: "judged", task: task.id, contract, judgment });
    }
  }
}
