import type { ProcessBody } from "../../../sdk/ts/process.ts";
import { RoteError } from "../../base/errors.ts";
import { asText, isObject, type Json, mapScalars } from "../../base/json.ts";
import { type ReferenceScope, substitute } from "../../query/evaluate.ts";
import { REDACTION_MARK } from "../../query/sealed_marks.ts";
import type { StreamName } from "../../sandbox/run_process.ts";
import type { ProcessTemplate } from "../../workspace/trace.ts";
import type { Invocation } from "./execute.ts";

const WHOLE_STREAM = /^@([\w-]+)\{\s*\$?\.(stdout|stderr)(?:\.text)?\s*\}$/;

/** With no scope, `$name` and `@N{…}` stay as they are typed. */
export async function resolveInvocation(
  template: ProcessTemplate & { timeoutMs: number },
  scope: ReferenceScope | undefined,
): Promise<Invocation> {
  const { stdin, secrets, okExit, plainOutput, timeoutMs } = template;
  const settings = { secrets, okExit, plainOutput, timeoutMs };
  const resolve = <T extends Json>(value: T) => scope ? resolveTexts(value, scope) : value;
  const input = async (given: NonNullable<typeof stdin>) => {
    if ("file" in given) return await resolve(given);
    return scope ? await inputFrom(given.from, scope) : { text: given.from };
  };
  const argv = await resolve(template.argv);
  const env = await resolve(template.env);
  const capture = await resolve(template.capture);
  return { argv, env, capture, stdin: stdin && await input(stdin), ...settings };
}

/** Replaces each string of a value with the text of what it resolves to. */
async function resolveTexts<T extends Json>(value: T, scope: ReferenceScope): Promise<T> {
  const texts: Json[] = [];
  mapScalars(value, (text) => texts.push(text));
  const resolved = await substitute(texts, scope) as Json[];
  return mapScalars(value, () => asText(resolved.shift())) as T;
}

/** Standard input from a template. The whole stream of another process arrives byte for byte. */
async function inputFrom(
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
