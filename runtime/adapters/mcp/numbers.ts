/**
 * The SDK reads and writes JSON with doubles. So a number that a double would round passes through
 * it as a marked string, and becomes a number again on the other side.
 */
import { randomHex } from "../../base/hash.ts";
import { JSON_STRING, parseNumber } from "../../base/json.ts";

/** Random, so that no text from a server or a caller holds it. */
const MARK = `number-${randomHex(12)}:`;
const MARKED = new RegExp(`"${MARK}([^"]+)"`, "g");
const MAY_LOSE_DIGITS = /\d[\d.]{15}|\d[eE][+-]?\d{3}/;
const SCALAR = new RegExp(`${JSON_STRING.source}|-?\\d+(?:\\.\\d+)?(?:[eE][+-]?\\d+)?`, "g");

/** Takes JSON text, or any whole lines of it. */
export function wrapNumbers(json: string): string {
  if (!MAY_LOSE_DIGITS.test(json)) return json;
  const isSafe = (text: string) => text.startsWith('"') || typeof parseNumber(text) === "number";
  return json.replace(SCALAR, (literal) => isSafe(literal) ? literal : `"${MARK}${literal}"`);
}

export function unwrapNumbers(json: string): string {
  return json.replace(MARKED, "$1");
}

/** Unwraps a number that the SDK has repeated in a header. */
export function unwrapHeader(value: string): string {
  return value.replace(MARK, "");
}
