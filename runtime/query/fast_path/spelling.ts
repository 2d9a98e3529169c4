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
import { keysInOrder, unsure } from "./values.ts";

/** What may be a long or oddly spelled number, an integer key, or an escaped surrogate. */
const UNUSUAL =
  /[\d.]{16}|\d[eE][+-]?\d+\s*(?:[,\]}]|$)|\.\d*0\s*(?:[,\]}]|$)|\.0{6}|-0\s*(?:[,\]}]|$)|"\d+"\s*:|\\u[dD][89a-fA-F]|\\u003\d/;
const SCALAR = new RegExp(`${JSON_STRING.source}|-?\\d[\\d.eE+-]*`, "g");

/** For each unusual text that the current query has read, the numbers that it spells oddly. */
let oddNumbers = new Set<Set<number>>();
/** The same by a text's value. A large one is shared, and takes longer to scan than to query. */
const scanned = new WeakMap<object, Set<number> | undefined>();

export function forgetSpellings(): void {
  oddNumbers = new Set();
}

export function readJson(text: string): Json {
  // First, since looking for strings is quadratic in a text that does not close them.
  const value = parseShared(text);
  const odd = value && typeof value === "object"
    ? scanned.getOrInsertComputed(value, () => oddNumbersIn(text))
    : oddNumbersIn(text);
  if (odd) oddNumbers.add(odd);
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
  if (oddNumbers.size > 0) requirePrintable(value);
  return (oddNumbers.size > 0 ? stringifyJson(value) : JSON.stringify(value))
    .replaceAll("\x7f", "\\u007f");
}

function requirePrintable(value: Json): void {
  if (typeof value === "number") {
    for (const odd of oddNumbers) if (odd.has(value)) unsure();
  } else if (value instanceof LongDecimal) unsure();
  else if (Array.isArray(value)) value.forEach(requirePrintable);
  else if (value && typeof value === "object") {
    for (const key of keysInOrder(value)) requirePrintable(value[key]!);
  }
}

export function printText(value: Json): string {
  return typeof value === "string" ? value : printJson(value);
}
