import { asText, isObject } from "../base/json.ts";
import { type Scope, substitute } from "../query/evaluate.ts";
import type { Invocation } from "./execute.ts";

const WHOLE_STREAM = /^@([\w-]+)\{\s*\$?\.(stdout|stderr)(?:\.text)?\s*\}$/;

/** Standard input from a template. The whole stream of another process arrives byte for byte. */
export async function inputFrom(template: string, scope: Scope): Promise<Invocation["stdin"]> {
  const [, source, name] = WHOLE_STREAM.exec(template) ?? [];
  const stream = source && await substitute(`@${source}{.${name}}`, scope);
  if (isObject(stream) && typeof stream.text === "string" && "preview_bytes" in stream) {
    return { text: stream.text, base64: stream.base64 as string | undefined };
  }
  return { text: asText(await substitute(template, scope)) };
}
