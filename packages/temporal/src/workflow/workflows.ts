/** The workflows that workers offer. This runs in Temporal's sandbox, and imports nothing that does I/O. */
import { ApplicationFailure, defineQuery, setHandler, workflowInfo } from "@temporalio/workflow";
import {
  activitiesFor,
  type BatchInput,
  INLINE_BYTES,
  WorkflowCoordinator,
} from "./coordinator.ts";
import { CANCELLED, endedWith, unansweredWork } from "./unanswered.ts";
import {
  PROGRESS_QUERY,
  type RunExecution,
  type TimedEvent,
  type WorkflowEnding,
  type WorkflowInput,
  type WorkflowReport,
} from "../messages.ts";

export async function rotePlay(input: WorkflowInput): Promise<WorkflowReport> {
  const { workflowId: id, runId: execution, startTime } = workflowInfo();
  const occasion = {
    ...input,
    id,
    execution,
    startedAt: input.startedAt ?? startTime.toISOString(),
  };
  const progress = { entries: [] as TimedEvent[] };
  setHandler(
    defineQuery<TimedEvent[], [number]>(PROGRESS_QUERY),
    (from: number) => pageOf(progress.entries, from),
  );
  const { ending, failure } = await execute(occasion, progress);
  const report = { entries: progress.entries, ending };
  if (!failure) return report;
  throw ApplicationFailure.nonRetryable(failure.message, failure.code, report);
}

export async function roteBatch(batch: BatchInput): Promise<TimedEvent[]> {
  const coordinator = new WorkflowCoordinator(batch);
  await coordinator.run();
  return coordinator.entries;
}

async function execute(
  asked: RunExecution,
  progress: { entries: TimedEvent[] },
): Promise<WorkflowEnding> {
  const admission = await activitiesFor({ isPinned: asked.site ? true : undefined }, asked.site)
    .admit(asked).catch((error) => endedWith(unansweredWork(error)));
  if ("ending" in admission) return admission;
  const { site, visit, jobs, body } = admission;
  const occasion = { ...asked, visit };
  const coordinator = new WorkflowCoordinator({
    occasion,
    site,
    jobs,
    view: [],
    room: INLINE_BYTES,
  });
  progress.entries = coordinator.entries;
  await coordinator.run();
  if (coordinator.isCancelled) return endedWith(CANCELLED);
  const view = coordinator.snapshotsOf(jobs.map(({ path }) => path));
  return await activitiesFor(body, site).conclude({ occasion, view, room: INLINE_BYTES })
    .catch((error) => endedWith(unansweredWork(error, body.write?.note)));
}

/** The next events, few enough that the answer to a query needs no shared folder. */
function pageOf(entries: TimedEvent[], from: number): TimedEvent[] {
  let [end, length] = [from, 0];
  while (end < entries.length && length < INLINE_BYTES / 2) {
    length += JSON.stringify(entries[end++]).length;
  }
  return entries.slice(from, end);
}
