import { RoteError } from "../base/errors.ts";
import type { PerformedProcess } from "../actions/process/action.ts";
import { describeFailure } from "../actions/process/execute.ts";

const DIAGNOSTIC_CHARACTERS = 8192;

/** The error of a process that failed within a run. */
export function processFailure(done: PerformedProcess): RoteError {
  const { body, hint, id, outcomeUnknown } = done;
  const message = describeFailure(done) + (outcomeUnknown ? "; outcome unknown" : "");
  return new RoteError("step_failed", message, {
    hint: hint ?? (body.status.timed_out ? "timeout_ms gives it longer" : undefined),
    details: {
      response_id: id,
      exit: body.status.exit,
      stderr: body.stderr.text.slice(-DIAGNOSTIC_CHARACTERS),
      outcome_unknown: outcomeUnknown,
    },
  });
}
