/** How a run has ended, once its steps and its body are over. */
import { RoteError } from "../../base/errors.ts";
import type { BodyRun } from "../bodies/body.ts";
import type { BodyOutput } from "../bodies/broker.ts";
import type { PlayScope } from "../play_scope.ts";
import { answerCommand, statusAfter } from "./halts.ts";
import { stepError } from "./step_reports.ts";
import type { RunStatus } from "./store.ts";

type OutputCheck = false | undefined | ((output?: BodyOutput) => RoteError | undefined);

export function finalStatus(frame: PlayScope, done: BodyRun, checkOutput: OutputCheck) {
  const { warn, gateway: { vault } } = frame.setting;
  const error = stepError(frame) ?? done.error ?? verdictOf(frame, done, checkOutput);
  // A body's error is no news if it only tried to read the step that failed.
  if (done.error && error !== done.error && !done.error.message.includes("cannot read the step")) {
    warn(done.error.message);
  }
  if (error) error.message = vault.redactor.text(error.message);
  if (error?.code === "answer_needed") error.hint = hintForPause(frame, error);
  const { output } = done;
  const status: RunStatus = error ? statusAfter(error) : output?.status ?? "succeeded";
  return { status, output, error };
}

function hintForPause({ play, setting, run: { record } }: PlayScope, pause: RoteError): string {
  return setting.rehearse
    ? "a rehearsal cannot be resumed: rehearse again, with --answer NAME=VALUE for each question"
    : answerCommand(["play", "run", play.name, "--resume", record.id], pause);
}

function verdictOf({ play }: PlayScope, { output, wasWithheld }: BodyRun, check: OutputCheck) {
  if (output?.status === "failed") {
    return new RoteError("body_failed", `${play.name} says that it failed`);
  }
  return check && !wasWithheld ? check(output) : undefined;
}
