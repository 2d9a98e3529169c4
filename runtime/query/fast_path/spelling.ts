/**
 * Reads and prints JSON as jq does. jq keeps the spelling of a number (`1.0`, `1e2`), and JavaScript
 * does not. So an input may have such numbers, and a query may count or compare them, but an output
 * with one is left to jq.
 */
import {
  type Json,
  JSON_STRING,
  LongDecimal,
  parseShared,
  stringifyJson,
} from "../../base/json.ts";
import { counted, membersOf, unsure } from "./values.ts";

/** Finds quickly whether a text needs a closer look. */
const UNUSUAL = new RegExp(
  [
    /[\d.]{16}/, // 12345678901234567890
    /(\d[eE][+-]?\d+|\.\d*0|-0)\s*([,\]}]|$)/, // 1e2, 1.50, -0
    /\.0{6}/, // 0.0000001, which JavaScript prints as 1e-7
    /"\d+"\s*:|\\u003\d/, // an integer key, also with an escaped digit
    /\\u[dD][89a-fA-F]/, // half of an emoji
  ].map(({ source }) => source).join("|"),
);
const SCALAR = new RegExp(`${JSON_STRING.source}|-?\\d[\\d.eE+-]*`, "g");

/** The oddly spelled numbers that the current query has read. Unset while all its texts were usual. */
let oddNumbers: Set<number> | undefined;
/** What `oddNumbersIn` gave for the text of each value. A large one is shared by many queries. */
const scanned = new WeakMap<object, Set<number> | undefined>();

export function forgetSpellings(): void {
  oddNumbers = undefined;
}

export function readJson(text: string): Json {
  // First, since looking for strings is quadratic in a text that does not close them.
  const value = parseShared(text);
  const odd = value && typeof value === "object"
    ? scanned.getOrInsertComputed(value, () => oddNumbersIn(text))
    : oddNumbersIn(text);
  if (odd) oddNumbers ??= new Set();
  for (const number of odd ?? []) oddNumbers!.add(number);
  return value;
}

function oddNumbersIn(text: string): Set<number> | undefined {
  if (!text.isWellFormed()) unsure();
  if (!UNUSUAL.test(text)) return undefined;
  const odd = new Set<number>();
  for (const [scalar] of text.matchAll(SCALAR)) {
    if (scalar.startsWith('"')) {
      if (/\\ud/i.test(scalar) && !JSON.parse(scalar).isWellFormed()) unsure();
    } else if (/[eE][+-]?\d{3}/.test(scalar)) unsure();
    else if (/[eE]|\.0{6}/.test(scalar) || String(Number(scalar)) !== scalar) {
      odd.add(Number(scalar));
    }
  }
  return odd;
}

export function printJson(value: Json): string {
  requirePrintable(value);
  // Only an unusual text can hold a bigint.
  return (oddNumbers ? stringifyJson(value) : JSON.stringify(value)).replaceAll("\x7f", "\\u007f");
}

function requirePrintable(value: Json): void {
  if (typeof value === "string") counted(value);
  else if (value instanceof LongDecimal || oddNumbers?.has(value as number)) unsure();
  else if (value && typeof value === "object") membersOf(value).forEach(requirePrintable);
}

export function printText(value: Json): string {
  return typeof value === "string" ? counted(value) : printJson(value);
}
