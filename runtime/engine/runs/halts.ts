/** A run that needs its caller has not failed: an expectation has stopped it, or a question paused it. */
import { needsCaller, RoteError } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { shellQuote } from "../../base/text.ts";
import { failureToError } from "../control/loop.ts";
import type { NodeFailure } from "../play_scope.ts";
import type { NodeState } from "../scheduler.ts";
import type { RunQuestion } from "../step_kind.ts";

/** The status of a step, or of a run, that has ended with this error. */
export function statusAfter({ code }: Pick<NodeFailure, "code">): "stopped" | "paused" | "failed" {
  if (code === "not_demonstrated") return "stopped";
  return code === "answer_needed" ? "paused" : "failed";
}

/** Whether a node keeps its Play's body from running. */
export function isHalted({ status, handle }: NodeState): boolean {
  return status === "failed" && needsCaller(handle as NodeFailure);
}

/**
 * The stop or pause among the steps of a Play, or the items of a loop. A stop goes before a plain
 * failure, which may come from the same data, and names that too. Drift, credentials and policy go
 * before it, and a pause comes last.
 */
export function haltAmong(nodes: NodeState[]): RoteError | undefined {
  const failures = nodes.filter(({ status }) => status === "failed")
    .map(({ path, handle }) => ({ path, error: failureToError(handle as NodeFailure) }));
  const stop = failures.find(({ error }) => error.code === "not_demonstrated")?.error;
  const others = failures.filter(({ error }) => !needsCaller(error));
  if (!stop && others.length === 0 && failures.length > 0) {
    return pauseFor(failures.flatMap(({ error }) => questionsIn(error)));
  }
  if (!stop || others.some(({ error }) => error.exitStatus > 2)) return undefined;
  const lines = others.slice(0, 5).map(({ path, error }) =>
    `${path.slice(1)} failed: ${error.message}`
  );
  const { response_id: _response, ...details } = stop.details;
  return new RoteError(stop.code, [stop.message, ...lines].join("\n  "), {
    hint: stop.hint,
    details,
  });
}

/** The data is printed whole, since an answer to a part of it could be wrong. */
export function pauseFor(questions: RunQuestion[]): RoteError {
  const head = questions.length === 1 ? "an answer" : `${questions.length} answers`;
  const lines = questions.map((one) => questionText(one).replace(/^/gm, "  "));
  const message = [`the run is paused, and needs ${head}`, ...lines].join("\n");
  return new RoteError("answer_needed", message, { details: { questions } });
}

export function questionText({ name, question, data, answer_type: type }: RunQuestion): string {
  const values = Object.entries(data).map(([key, value]) => `  ${key}: ${stringifyJson(value)}`);
  return [`${name} (${type}): ${question}`, ...values].join("\n");
}

/** The open questions, if the error is a pause. */
export function questionsIn(error: RoteError | undefined): RunQuestion[] {
  return error?.code === "answer_needed" ? error.details.questions as RunQuestion[] : [];
}

/** The command line that answers the questions of a pause. `words` come after `rote`. */
export function answerCommand(words: string[], pause: RoteError): string {
  const answers = questionsIn(pause).map(({ name }) => `--answer ${name}=VALUE`);
  return ["rote", ...words.map(shellQuote), ...answers].join(" ");
}
