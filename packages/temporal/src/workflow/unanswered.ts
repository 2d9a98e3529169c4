/** What a workflow records for work that no worker has answered for. */
import { isCancellation, rootCause, TimeoutFailure } from "@temporalio/workflow";
import type { NodeFailure } from "../../../../runtime/engine/play_scope.ts";
import type { ResponseNote } from "../../../../runtime/engine/runs/store.ts";
import type { NodeResult } from "../node_result.ts";
import type { PayloadRef, WorkflowEnding } from "../messages.ts";

interface UnansweredWork {
  failure: NodeFailure;
  responses: NodeResult["responses"];
}

export const CANCELLED: UnansweredWork = {
  failure: failureOf("the run was cancelled"),
  responses: [],
};

/** `write` is what the work may have changed. */
export function unansweredWork(error: unknown, write?: ResponseNote): UnansweredWork {
  if (isCancellation(error)) return CANCELLED;
  const cause = (error as Error).cause;
  const timeout = cause instanceof TimeoutFailure ? cause.timeoutType : undefined;
  if (timeout === "SCHEDULE_TO_START") {
    return { failure: failureOf("the worker that has the run's files is gone"), responses: [] };
  }
  const reason = timeout ? "its worker was lost" : rootCause(error) ?? String(error);
  if (!write) return { failure: failureOf(reason), responses: [] };
  const note = { ...write, write: true, problem: "no answer", outcomeUnknown: true };
  return {
    failure: {
      ...failureOf(`${reason}, and the outcome of its write is unknown`),
      code: "outcome_unknown",
      hint: "find out whether it happened; a resume then takes --assume-done or --force-resume",
    },
    responses: [{ note, payload: "null", isOwn: true }],
  };
}

export function failedWith({ failure, responses }: UnansweredWork): PayloadRef {
  return inlined({ handle: failure, responses });
}

export function endedWith(work: UnansweredWork): WorkflowEnding {
  const { failure: { code, message, hint }, responses } = work;
  const status = work === CANCELLED ? "interrupted" : "failed";
  const error = { code, message, hint: hint ?? undefined };
  return { ending: inlined({ responses, ending: { status, error } }), failure: { code, message } };
}

function failureOf(message: string): NodeFailure {
  return { duration: 0, code: "temporal_failed", message, hint: null };
}

function inlined(result: NodeResult): PayloadRef {
  return { text: JSON.stringify(result) };
}
