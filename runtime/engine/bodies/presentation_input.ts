/** What a body is told about its run, in the shapes of the Play format. */
import type {
  Diagnostic,
  PresentationInput,
  StepOutcome,
  StepView,
} from "../../../sdk/ts/messages.ts";
import { type Json, mapValues, parseArgumentJson, stringifyJson } from "../../base/json.ts";
import { endpointOf, type Step } from "../../plays/format/play.ts";
import type { NodeFailure, NodeSuccess, PlayScope } from "../play_scope.ts";
import type { Redactor } from "../../vault/redaction.ts";
import type { RunSetting } from "../step_kind.ts";
import { blockersOf } from "../runs/step_reports.ts";
import { isErrorAnswer } from "../answers/step_input.ts";
import { parsedPayload } from "../parsed_payload.ts";
import { readsOnlyByQuery } from "./query_only.ts";

export function presentationInput(frame: PlayScope): PresentationInput {
  const { play, run: { record }, setting: { gateway } } = frame;
  const redactor = redactorFor({ play, gateway });
  const redacted = (value: Json) =>
    parseArgumentJson(redactParameter(stringifyJson(value), redactor));
  const hasBodies = !readsOnlyByQuery(play);
  const failed = play.steps.some(({ name }) => frame.node(name).status === "failed");
  return {
    flow: { name: play.name, description: play.description },
    run: {
      run_id: record.id,
      started_at: record.clock.toISOString(),
      total_duration: Date.now() - record.startedAt.getTime(),
      status: failed ? "failed" : "succeeded",
    },
    params: mapValues(frame.inputs.parameters, redacted),
    steps: Object.fromEntries(play.steps.map((step) => [
      step.name,
      { definition: definitionOf(step), outcome: outcomeOf(frame, step, hasBodies) },
    ])),
  };
}

function definitionOf(step: Step): StepView["definition"] {
  const common = { kind: step.kind, depends_on: step.needs };
  if (step.kind === "ask") return common;
  if (step.kind === "play") return { ...common, play: step.play };
  if (step.kind === "agent") return { ...common, timeout_ms: step.timeoutMs };
  if (step.kind === "browser") {
    return { ...common, kind: `browser.${step.op}`, timeout_ms: step.timeoutMs };
  }
  if (step.kind === "process.exec") {
    return { ...common, argv: step.argv, timeout_ms: step.timeoutMs };
  }
  const endpoint = endpointOf(step.adapter);
  if (step.kind === "adapter.auth.ensure") return { ...common, endpoint };
  return { ...common, endpoint, method: step.operation, timeout_ms: step.timeoutMs };
}

function outcomeOf(frame: PlayScope, step: Step, hasBodies: boolean): StepOutcome {
  const node = frame.node(step.name);
  const { status, handle } = node;
  if (status === "failed") {
    const { message, duration, details: { response_id, exit, stderr } = {} } =
      handle as NodeFailure;
    const diagnostic = response_id ? { response_id, exit, stderr } as Diagnostic : undefined;
    return { status, output: { message, duration, diagnostic } };
  }
  if (status === "blocked") {
    const blockers = blockersOf(node, frame.run.state);
    return { status, output: { reason: "upstream_failed", blocked_by: blockers } };
  }
  if (status !== "completed") {
    const reason = handle ? "condition_false" : "upstream_skipped";
    return { status: "skipped", output: { reason } };
  }
  const success = handle as NodeSuccess;
  if ("withheld" in success) return { status: "skipped", output: { reason: "rehearsal" } };
  const { duration } = success;
  const ended = success.restored ? "restored" : "completed";
  const bodyOf = (response: number) =>
    !hasBodies || isErrorAnswer(step, response, frame.run.record)
      ? null
      : parsedPayload(frame.run.record, response);
  if ("response" in success) {
    const [response_id, body] = [success.response, bodyOf(success.response)];
    return { status: ended, output: { shape: "single", response_id, duration, body } };
  }
  const body = success.items.map(bodyOf);
  const shape = body.length > 0 ? "fan_out" : "empty_fan_out";
  const items = body.map((one) => ({ body: one }));
  return { status: ended, output: { shape, duration, body, items } };
}

/**
 * Redacts a parameter's JSON text. With the password `postgres`, the value `postgres` is redacted,
 * and `postgres test` is ordinary data.
 */
export function redactParameter(json: string, redactor: Redactor): string {
  const redacted = redactor.json(json);
  return /^"\[redacted:[^\]]+\]"$/.test(redacted) ? redacted : redactor.forData.json(json);
}

/** A script does the work, so it gets the secret values that it was given. A presentation gets none. */
export function redactorFor({ play, gateway }: Pick<RunSetting, "play" | "gateway">): Redactor {
  return play.body === "presentation" ? gateway.vault.redactor : gateway.vault.namedRedactor;
}
