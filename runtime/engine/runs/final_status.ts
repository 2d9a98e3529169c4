/** How a run has ended, once its steps and its body are over. */
import { RoteError } from "../../base/errors.ts";
import type { BodyRun } from "../bodies/body.ts";
import type { BodyOutput } from "../bodies/broker.ts";
import type { PlayScope } from "../play_scope.ts";
import { stepError } from "./step_reports.ts";
import type { RunStatus } from "./store.ts";

export interface FinalStatus {
  status: RunStatus;
  output?: BodyOutput;
  error?: RoteError;
}

type OutputCheck = false | undefined | ((output?: BodyOutput) => RoteError | undefined);

export function finalStatus(
  frame: PlayScope,
  done: BodyRun,
  checkOutput: OutputCheck,
): FinalStatus {
  const { warn, gateway: { vault } } = frame.setting;
  const error = stepError(frame) ?? done.error ?? verdictOf(frame, done, checkOutput);
  // A body's error is no news if it only tried to read the step that failed.
  if (done.error && error !== done.error && !done.error.message.includes("cannot read the step")) {
    warn(done.error.message);
  }
  if (error) error.message = vault.redactor.text(error.message);
  const { output } = done;
  return { status: error ? "failed" : output?.status ?? "succeeded", output, error };
}

function verdictOf(
  { play }: PlayScope,
  { output, wasWithheld }: BodyRun,
  checkOutput: OutputCheck,
): RoteError | undefined {
  if (output?.status === "failed") {
    return new RoteError("body_failed", `${play.name} says that it failed`);
  }
  return checkOutput && !wasWithheld ? checkOutput(output) : undefined;
}
