/** The activities of a worker. A failure of the work is an answer, so that Temporal retries only for a worker's faults. */
import { ApplicationFailure, cancellationDetails } from "@temporalio/activity";
import { asRoteError, RoteError } from "../../../../runtime/base/errors.ts";
import { stringifyJson } from "../../../../runtime/base/json.ts";
import { clip } from "../../../../runtime/base/text.ts";
import type { NodeFailure } from "../../../../runtime/engine/play_scope.ts";
import type { SchedulerEvent } from "../../../../runtime/engine/scheduler.ts";
import type { WorkerConfig } from "./approval.ts";
import type { NodeResult } from "../node_result.ts";
import type { PayloadRef, RunActivities, WorkflowEnding } from "../messages.ts";
import type { WorkerSession } from "./session.ts";
import type { SessionCache } from "./session_cache.ts";
import { withLimitedFanOut } from "./fan_out_limit.ts";

const REFUSAL_INLINE_BYTES = 64 * 1024;

export function activitiesOf(
  sessions: SessionCache,
  { shared }: WorkerConfig,
  say: (line: string) => void,
): RunActivities {
  const wrap = (result: NodeResult, room: number): PayloadRef =>
    shared.wrap(stringifyJson(result), room);

  function concluded(id: string, result: NodeResult, room: number): WorkflowEnding {
    const { status, error } = result.ending!;
    const failure = error && { code: error.code, message: clip(error.message, 1000) };
    say(`${id} ${status}${failure ? `: ${failure.message}` : ""}`);
    return { ending: wrap(result, room), failure };
  }

  return {
    async admit(occasion) {
      try {
        const admission = await sessions.use(occasion, (session) => session.admit());
        say(`${occasion.id} of ${occasion.name} has begun`);
        return admission;
      } catch (error) {
        return concluded(occasion.id, endingOf(error), REFUSAL_INLINE_BYTES);
      }
    },

    async work(task) {
      const { occasion, node, room } = task;
      const failed = (error: unknown, session?: WorkerSession) => {
        const handle = failureOf(error, session);
        const result = session?.pack(node.path, handle) ?? { handle, responses: [] };
        return { event: { type: "failed", node, handle: null } as const, result };
      };
      const { event, result } = await sessions
        .use(occasion, (session) => session.work(task).catch((error) => failed(error, session)))
        .catch((error) => failed(error));
      if (event.type === "failed") leaveToAnother(result);
      return withLimitedFanOut({ ...event, handle: wrap(result, room) } as SchedulerEvent, task);
    },

    async conclude(task) {
      const conclude = (session: WorkerSession) =>
        session.conclude(task).catch((error) => endingOf(error, session));
      const result = await sessions.use(task.occasion, conclude, { isLast: true }).catch((error) =>
        endingOf(error)
      );
      if (result.ending!.error) leaveToAnother(result);
      return concluded(task.occasion.id, result, task.room);
    },
  };
}

/** A read that this worker's shutdown has cut short is retried elsewhere. */
function leaveToAnother({ responses }: NodeResult): void {
  if (cancellationDetails()?.workerShutdown && !responses.some(({ note }) => note.write)) {
    throw ApplicationFailure.retryable("its worker was stopped");
  }
}

function failureOf(thrown: unknown, session?: WorkerSession): NodeFailure {
  const { code, message, hint = null, details } = (thrown as Error)?.name === "AbortError"
    ? new RoteError("temporal_failed", "it was cancelled")
    : asRoteError(thrown);
  return { duration: 0, code, message: session?.redact(message) ?? message, hint, details };
}

function endingOf(thrown: unknown, session?: WorkerSession): NodeResult {
  const { code, message, hint, details } = failureOf(thrown, session);
  const status = cancellationDetails()?.cancelRequested ? "interrupted" : "failed";
  const error = { code, message, hint: hint ?? undefined, details };
  return { responses: [], ...session?.pack(""), ending: { status, error } };
}
