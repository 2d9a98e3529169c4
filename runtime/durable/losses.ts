/** What a workflow records for work that no worker has answered for. */
import { isCancellation, rootCause, TimeoutFailure } from "@temporalio/workflow";
import type { Failure } from "../engine/play_scope.ts";
import type { ResponseNote } from "../engine/runs/store.ts";
import type { Cargo } from "./cargo.ts";
import type { Concluded, Parcel } from "./messages.ts";

interface Loss {
  failure: Failure;
  responses: Cargo["responses"];
}

export const CANCELLED: Loss = { failure: failureOf("the run was cancelled"), responses: [] };

/** `write` is what the work may have changed. */
export function lossOf(error: unknown, write?: ResponseNote): Loss {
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

export function failedWith({ failure, responses }: Loss): Parcel {
  return parcelOf({ handle: failure, responses });
}

export function endedWith(loss: Loss): Concluded {
  const { failure: { code, message, hint }, responses } = loss;
  const status = loss === CANCELLED ? "interrupted" : "failed";
  const error = { code, message, hint: hint ?? undefined };
  return { ending: parcelOf({ responses, ending: { status, error } }), failure: { code, message } };
}

function failureOf(message: string): Failure {
  return { duration: 0, code: "temporal_failed", message, hint: null };
}

function parcelOf(cargo: Cargo): Parcel {
  return { text: JSON.stringify(cargo) };
}
