/** Resolves the references in an action. A value stays a value within an address or a selector. */
import type { BrowserOp } from "../../../sdk/ts/browser.ts";
import { RoteError } from "../../base/errors.ts";
import { asText, type Json, type JsonObject, mapScalars } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { type ReferenceScope, substitute } from "../../query/evaluate.ts";
import { EXPRESSION, parseTemplate } from "../../query/references.ts";

const TEXTS = ["url", "ref", "text", "key", "gone"];
const SELECTORS = ["what", "within"];

export async function resolveArguments(
  op: BrowserOp,
  template: JsonObject,
  scope: ReferenceScope,
): Promise<JsonObject> {
  const resolved: JsonObject = {};
  for (const [key, typed] of Object.entries(template)) {
    const isAddress = key === "url" && op === "navigate";
    if (key === "code" || key === "secret") resolved[key] = typed;
    else if (isAddress) resolved[key] = await joined(typed, scope, inAddress);
    else if (SELECTORS.includes(key)) resolved[key] = await joined(typed, scope, inSelector);
    else resolved[key] = shaped(key, await substitute(typed, scope));
  }
  if (op === "navigate") resolved.url = withScheme(resolved.url as string);
  return resolved;
}

/** The address in full, which must be one on the web. */
export function webAddress(typed: string, base: string): string {
  const url = URL.parse(typed, base)?.href ?? "";
  if (/^https?:/.test(url)) return url;
  throw new RoteError("usage", `${clip(typed, 200)} is no http or https address`);
}

function shaped(key: string, value: Json): Json {
  if (TEXTS.includes(key)) return asText(value);
  if (key === "options" || key === "columns") return [value].flat(2).map((one) => asText(one));
  if (key === "target") {
    const { within: { levels } = {} } = value as { within?: { levels?: number } };
    const target = mapScalars(value, (scalar) => asText(scalar)) as { within: JsonObject };
    if (levels !== undefined) target.within.levels = levels;
    return target;
  }
  if (key !== "ms") return value;
  if (/^\d{1,7}$/.test(asText(value))) return Number(asText(value));
  const got = clip(asText(value), 60);
  throw new RoteError("usage", `the time to wait must be whole milliseconds, got ${got}`);
}

/** `escape` is given each value with the text before it. */
async function joined(
  typed: Json,
  scope: ReferenceScope,
  escape: (value: string, before: string) => string,
): Promise<string> {
  let text = "";
  for (const segment of parseTemplate(asText(typed), scope)) {
    if (segment.kind === "text") {
      text += segment.text;
      continue;
    }
    const reference = segment.kind === "variable"
      ? `$${segment.name}`
      : `@${segment.source}{${segment.query}}`;
    const value = asText(await substitute(reference, scope));
    // This is how a Play quotes its own text.
    const isQuoted = segment.kind === "selection" && segment.source === EXPRESSION &&
      /^"([^"\\]|\\[^(])*"$/.test(segment.query);
    text += isQuoted || text === "" ? value : escape(value, text);
  }
  return text;
}

/** Escapes a value for its place in a URL: not at all in the host, all but slashes in the path. */
function inAddress(value: string, before: string): string {
  if (/[?#]/.test(before)) return encodeURIComponent(value);
  if (!before.replace(/^\w+:\/\//, "").includes("/")) return value;
  const segments = value.split("/");
  if (!segments.includes("..") && !segments.includes(".")) {
    return segments.map(encodeURIComponent).join("/");
  }
  const message = `${JSON.stringify(value)} would lead out of its place in the address`;
  throw new RoteError("invalid_arguments", message);
}

/** Escapes a value for CSS, within quotes or outside them. A number stays, for `:nth-child(N)`. */
function inSelector(value: string): string {
  if (/^\d+$/.test(value)) return value;
  const escape = (character: string) => `\\${character.codePointAt(0)!.toString(16)} `;
  return value.replace(/[^\w\u0080-\u{10ffff}-]/gu, escape);
}

function withScheme(typed: string): string {
  const url = typed.trim();
  if (/^(localhost|127\.[\d.]+|\[::1\])(:\d+)?([/?#]|$)/i.test(url)) return `http://${url}`;
  return /^[\w-]+(\.[\w-]+)+(:\d+)?([/?#]|$)/.test(url) ? `https://${url}` : url;
}
