/** Carries a plan out: starts what may start, until nothing more can, and then judges the whole. */
import { AttemptRun, CHECKING, type Phase } from "./attempt.ts";
import type { PlanCoordinator } from "./coordinator.ts";
import {
  type AgentProvider,
  type AttemptRunner,
  Unavailable,
  type WorkerInput,
} from "./agent_provider.ts";
import { contractOf } from "./state.ts";
import type { PlanTask } from "./format/plan.ts";
import { judgeWhole } from "./final_acceptance.ts";

export interface ControllerOptions {
  crew: AgentProvider;
  now(): number;
  /** Is aborted to end all that is under way, by the caller or on a failure. */
  stop: AbortController;
}

export async function carryOut(
  board: PlanCoordinator,
  { crew, now, stop }: ControllerOptions,
): Promise<void> {
  const active = new Set<Promise<void>>();

  function begin(task: PlanTask, shift: AttemptRunner, assignment?: WorkerInput): void {
    const phases: Phase[] = assignment ? ["work", ...CHECKING] : CHECKING;
    const running = new AttemptRun(board, task, shift)
      .run(phases, { assignment, signal: stop.signal })
      .catch((error) => stop.abort(error))
      .finally(() => {
        shift[Symbol.dispose]();
        active.delete(running);
      });
    active.add(running);
  }

  /** A task that is blocked before it starts leaves its place to the next. */
  function startAll(): void {
    while (!stop.signal.aborted) {
      const [task] = board.ledger.startable(board.plan, now());
      if (!task) return;
      const worker = workerOrBlock(board, crew, task);
      if (!worker) continue;
      const shift = crew.shift(task);
      const assignment = board.assignmentOf(task);
      board.dispatch(task, { run: shift.id, worker });
      begin(task, shift, assignment);
    }
  }

  try {
    await board.recover();
    for (const task of board.ledger.idsIn("verifying").map((id) => board.task(id)!)) {
      begin(task, crew.shift(task));
    }
    while (!stop.signal.aborted) {
      const underWay = await board.current(() => {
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
  if (!board.areAllAccepted || board.integrated) return;
  using shift = crew.shift(board.plan.integrated);
  await judgeWhole(board, shift, stop.signal);
}

export function workerOrBlock(
  board: PlanCoordinator,
  crew: Pick<AgentProvider, "workerFor">,
  task: PlanTask,
) {
  try {
    return crew.workerFor(task);
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error;
    const judgment = {
      verdict: "BLOCKED" as const,
      reason: error.message,
      failed: [],
      ran: [],
      criteria: [],
    };
    board.record({ type: "judged", task: task.id, contract: contractOf(task), judgment });
  }
}
