/** Brings the record of a run on Temporal up to date: once, or until the run has ended. */
import {
  ApplicationFailure,
  isGrpcServiceError,
  type WorkflowExecutionDescription,
  WorkflowFailedError,
  type WorkflowHandle,
  WorkflowNotFoundError,
} from "@temporalio/client";
import { delay } from "../../../../runtime/base/time/delay.ts";
import { reasonOf, RoteError } from "../../../../runtime/base/errors.ts";
import { isLocked } from "../../../../runtime/base/store/file_lock.ts";
import { findRun, type PastRun } from "../../../../runtime/engine/runs/history.ts";
import { RunRecord } from "../../../../runtime/engine/runs/record.ts";
import { runLockFile, runStore } from "../../../../runtime/engine/runs/store.ts";
import type { TemporalConnection } from "./connection.ts";
import {
  PLAY_WORKFLOW,
  PROGRESS_QUERY,
  type TimedEvent,
  type WorkflowReport,
} from "../messages.ts";
import { RecordCopier, type RunListener } from "./record_copier.ts";
import type { WorkflowMemo } from "./workflow_input.ts";
import { readWorkflowRequest } from "../request.ts";
import { StallWatch } from "./stall_watch.ts";

const POLL_MILLISECONDS = 1000;
/** Only a worker can answer a query, and there may be none. */
const QUERY_MILLISECONDS = 3000;
/** The status of gRPC for a server that is away. */
const UNAVAILABLE = 14;

export async function follow(
  record: RunRecord,
  temporal: TemporalConnection,
  listener: RunListener,
): Promise<void> {
  const handle = handleOf(findRun(temporal.gateway.home, record.id), temporal);
  const copier = new RecordCopier(record, temporal, listener);
  const ended = new AbortController();
  const watch = new StallWatch(record.id, temporal, (message) => listener.warn?.(message));
  const reporting = awaitReport(handle, ended.signal).finally(() => ended.abort());
  const polling = (async () => {
    while (!ended.signal.aborted) {
      const isAnswered = await catchUp(copier, { handle, temporal, signal: ended.signal });
      if (!ended.signal.aborted) await watch.check(isAnswered);
      await Promise.try(delay, POLL_MILLISECONDS, ended.signal).catch(() => {});
    }
  })();
  const [report] = await Promise.all([reporting, polling]).finally(() => ended.abort());
  await end(copier, report, { handle, temporal });
}

/** The run by its whole id, even if it was started in another home or by a schedule. */
export async function refresh(
  id: string,
  temporal: TemporalConnection,
  warn: (message: string) => void,
): Promise<PastRun> {
  const { home } = temporal.gateway;
  const isKnown = runStore(home).get("SELECT 1 FROM runs WHERE id = ?", id) !== undefined;
  const known = isKnown ? findRun(home, id) : undefined;
  if (known && (known.row.status || isLocked(home, runLockFile(id)))) return known;
  const handle = known ? handleOf(known, temporal) : temporal.client.workflow.getHandle(id);
  const found = await describeWorkflow(handle);
  if (!known && found?.type !== PLAY_WORKFLOW) {
    throw new RoteError(
      "not_found",
      `there is no run ${id} in the namespace ${temporal.target.namespace}`,
    );
  }
  using record = known ? RunRecord.reopen(home, known.row) : adopt(found!, temporal);
  const copier = new RecordCopier(record, temporal, {});
  if (!found) copier.end(cutShort("Temporal does not have the run, or has it no longer"));
  else if (found.status.name !== "RUNNING") {
    await end(copier, await reportOf(handle), { handle, temporal, at: found.closeTime });
  } else if (!await catchUp(copier, { handle, temporal })) {
    warn("no worker answers, so this may be out of date");
  }
  return findRun(home, id);
}

export function handleOf({ row, given }: PastRun, { client }: TemporalConnection): WorkflowHandle {
  return client.workflow.getHandle(row.id, given.temporal!.execution);
}

export function describeWorkflow(
  handle: WorkflowHandle,
): Promise<WorkflowExecutionDescription | undefined> {
  return handle.describe().catch((error) => {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  });
}

function adopt(
  found: WorkflowExecutionDescription,
  { gateway, target, shared }: TemporalConnection,
): RunRecord {
  const { subject, given, request } = found.memo as unknown as WorkflowMemo;
  const { values, kept } = readWorkflowRequest(shared.unwrap(request));
  const temporal = { ...target, queue: found.taskQueue, execution: found.runId, before: 0 };
  return RunRecord.create(gateway.home, subject, {
    id: found.workflowId,
    startedAt: found.startTime,
    parameters: { ...kept, ...values },
    given: { ...given, temporal },
  });
}

/** A workflow that was terminated has no report, but a worker can still say how far it came. */
async function end(
  copier: RecordCopier,
  report: WorkflowReport | string,
  { handle, temporal, at }: { handle: WorkflowHandle; temporal: TemporalConnection; at?: Date },
): Promise<void> {
  if (typeof report !== "string") return copier.end(report, at);
  await catchUp(copier, { handle, temporal });
  copier.end(cutShort(`its workflow was ended: ${report}`), at);
}

/** Says whether a worker has answered. */
async function catchUp(
  copier: RecordCopier,
  { handle, temporal, signal = new AbortController().signal }: {
    handle: WorkflowHandle;
    temporal: TemporalConnection;
    signal?: AbortSignal;
  },
): Promise<boolean> {
  while (true) {
    const limit = AbortSignal.any([signal, AbortSignal.timeout(QUERY_MILLISECONDS)]);
    const entries = await temporal.client
      .withAbortSignal(
        limit,
        () => handle.query<TimedEvent[], [number]>(PROGRESS_QUERY, copier.length),
      )
      .catch(() => undefined);
    if (!entries?.length) return entries !== undefined;
    copier.add(entries);
  }
}

/** A run outlasts a restart of the server, and so does the wait for it. */
async function awaitReport(
  handle: WorkflowHandle,
  signal: AbortSignal,
): Promise<WorkflowReport | string> {
  while (true) {
    try {
      return await reportOf(handle);
    } catch (error) {
      const { cause } = error as Error;
      if (!isGrpcServiceError(cause) || cause.code !== UNAVAILABLE) throw error;
      await delay(POLL_MILLISECONDS, signal);
    }
  }
}

/** The report of a workflow that has ended, or the reason that it has none. */
async function reportOf(handle: WorkflowHandle): Promise<WorkflowReport | string> {
  try {
    return await handle.result();
  } catch (error) {
    if (!(error instanceof WorkflowFailedError)) throw error;
    const report = error.cause instanceof ApplicationFailure && error.cause.details?.[0];
    return report as WorkflowReport || reasonOf(error);
  }
}

/** Steps may have run that the record knows nothing of, so a resume must not pass in silence. */
function cutShort(message: string): WorkflowReport {
  const note = {
    kind: "result",
    node: "/@workflow",
    action: "whatever ran after the last event here",
    write: true,
    problem: "no answer",
    outcomeUnknown: true,
  };
  const ending = { status: "interrupted", error: { code: "temporal_failed", message } };
  const responses = [{ note, payload: "null", isOwn: true }];
  return { entries: [], ending: { text: JSON.stringify({ responses, ending }) } };
}
