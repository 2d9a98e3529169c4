import type { ProcessBody } from "../../../sdk/ts/process.ts";
import { RoteError } from "../../base/errors.ts";
import { asText, isObject } from "../../base/json.ts";
import { type ReferenceScope, substitute } from "../../query/evaluate.ts";
import { REDACTION_MARK } from "../../query/sealed_marks.ts";
import type { StreamName } from "../../sandbox/run_process.ts";
import type { Invocation } from "./execute.ts";

const WHOLE_STREAM = /^@([\w-]+)\{\s*\$?\.(stdout|stderr)(?:\.text)?\s*\}$/;

/** Standard input from a template. The whole stream of another process arrives byte for byte. */
export async function inputFrom(
  template: string,
  scope: ReferenceScope,
): Promise<Invocation["stdin"]> {
  const [, source, name] = WHOLE_STREAM.exec(template) ?? [];
  const body = source && scope.hasSource(source, "") &&
    JSON.parse(scope.open(source, `.${name}`).payload);
  const stream = isProcess(body) ? body[name as StreamName] : undefined;
  // A stream that was redacted is left to the reference, which refuses it.
  if (stream && !stream.text.includes(REDACTION_MARK)) {
    if (stream.truncated) {
      throw new RoteError("step_failed", `only the end of ${template} was kept`);
    }
    return { text: stream.text, base64: stream.base64 };
  }
  return { text: asText(await substitute(template, scope)) };
}

function isProcess(body: unknown): body is ProcessBody {
  return isObject(body) && body.kind === "process.exec";
}
