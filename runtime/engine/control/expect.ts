/** Checks what a Play or a step expects, and words the stop if it does not hold. */
import { RoteError } from "../../base/errors.ts";
import { asText, parseJson } from "../../base/json.ts";
import { clip, oneLine } from "../../base/text.ts";
import type { Expectation } from "../../plays/format/play.ts";
import { evaluate, type ReferenceScope } from "../../query/evaluate.ts";
import type { QueryInput } from "../../query/http.ts";
import { variablesIn } from "../../query/syntax.ts";
import { redactParameter } from "../bodies/presentation_input.ts";
import type { PlayScope } from "../play_scope.ts";

const LONGEST_FOUND = 300;

/** What is expected of the answer to a step, or with no step of a Play's parameters. */
interface ExpectationSubject {
  step?: string;
  /** JSON text. */
  input: string;
  about?: QueryInput;
}

/** The stop for the first expectation that does not hold. */
export async function stopFor(
  expectations: Expectation[],
  frame: PlayScope,
  subject: ExpectationSubject,
): Promise<RoteError | undefined> {
  const scope = scopeOf(frame, subject);
  for (const expectation of expectations) {
    const outputs = await outputsOf(expectation.that, subject.input, scope);
    if (String(outputs) === "true") continue;
    const found = await foundIn(expectation, frame, subject);
    return stopError(expectation, frame, { step: subject.step, found, oddity: oddityOf(outputs) });
  }
}

/** An optional parameter with no value is null, as in a condition. The step can be named, though it has not completed. */
function scopeOf(frame: PlayScope, { step, input, about }: ExpectationSubject): ReferenceScope {
  const absent = frame.play.parameters.map(({ name }) => [name, "null"]);
  const scope = frame.scope(Object.fromEntries(absent));
  return {
    ...scope,
    open: (source, query) =>
      source === step ? { payload: input, query } : scope.open(source, query),
    inputOf: (source) => source === step ? about : scope.inputOf?.(source),
    input: about,
    allowsMissing: true,
  };
}

async function outputsOf(query: string, input: string, scope: ReferenceScope) {
  try {
    return await evaluate(input, query, scope);
  } catch (error) {
    if (error instanceof RoteError) return error;
    throw error;
  }
}

/** Why a query has not held, unless it simply gave false. */
function oddityOf(outputs: string[] | RoteError): string | undefined {
  if (outputs instanceof RoteError) return outputs.message;
  if (outputs.length !== 1) return `it gives ${outputs.length} values, and not one`;
  return outputs[0] === "false" ? undefined : `it gives ${outputs[0]}, and not true or false`;
}

/** What the `found` query gives. Without one it is the answer, or the parameters that were tested. */
async function foundIn(
  { that, found }: Expectation,
  frame: PlayScope,
  subject: ExpectationSubject,
): Promise<string> {
  const [scope, { step, input }] = [scopeOf(frame, subject), subject];
  // A query can encode what it reads, so a secret must be gone before it runs.
  const variable = (name: string) =>
    redactParameter(scope.variable(name), frame.setting.gateway.vault.redactor);
  const outputs = found === undefined ? [] : await outputsOf(found, input, { ...scope, variable });
  if (Array.isArray(outputs) && outputs.length > 0) {
    return outputs.map((output) => asText(parseJson(output))).join(", ");
  }
  const values = [...new Set(variablesIn(that))].filter(scope.hasVariable)
    .map((name) => `${name}=${variable(name)}`);
  if (step !== undefined) return values.length > 0 ? `${values.join(", ")} and ${input}` : input;
  return values.join(", ") || `the time ${frame.run.record.clock.toISOString()}`;
}

function stopError(
  { that, shown }: Expectation,
  frame: PlayScope,
  seen: { step?: string; found: string; oddity?: string },
): RoteError {
  const { play, setting: { gateway: { vault: { redactor } } } } = frame;
  // Redaction comes before the cut, which could leave the start of a secret unrecognised.
  const short = (text: string) => clip(oneLine(redactor.text(text)), LONGEST_FOUND);
  const step = (seen.step === undefined ? frame.prefix : frame.pathOf(seen.step)).slice(1) || null;
  const place = seen.step === undefined ? "before its first step" : `at the step ${step}`;
  const found = short(seen.found);
  const lines = [
    `${play.name} stopped ${place}: this is not a case that it was shown`,
    ...shown === undefined ? [] : [`shown: ${short(shown)}`],
    `found: ${found}`,
    `expected: ${short(that)}${seen.oddity ? ` (${short(seen.oddity)})` : ""}`,
  ];
  return new RoteError("not_demonstrated", lines.join("\n  "), {
    hint: play.package
      ? undefined
      : `if the Play is right for this case too, delete that expectation from ${play.entry}`,
    details: redactor.value({ step, that, shown: shown ?? null, found }),
  });
}
