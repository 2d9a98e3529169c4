/** JSON that keeps every digit. The host and Play code share it, so both sides read a value alike. */

/** A JSON value. An integer past 2^53 is a `bigint`; a longer decimal than a double holds is a {@link LongDecimal}. */
export type Json = null | boolean | number | bigint | LongDecimal | string | Json[] | JsonObject;

/** A JSON object. */
export interface JsonObject {
  [key: string]: Json;
}

const { rawJSON } = JSON as unknown as { rawJSON(text: string): unknown };
/** Only where a value can begin, since hashes and ids within strings are full of digits. */
const MAY_LOSE_DIGITS = /(?:^|[:,[])\s*-?\d(?:[\d.]{15}|[\d.]*[eE][+-]?\d{3})/;

/** Computes as the nearest double, and prints with the digits that it came with. */
export class LongDecimal extends Number {
  readonly #digits: string;

  constructor(digits: string) {
    super(digits);
    this.#digits = digits;
  }

  override toString(): string {
    return this.#digits;
  }

  toJSON(): unknown {
    return rawJSON(this.#digits);
  }
}

/**
 * Reads a JSON number literal as the narrowest type that holds all of it. `asSpelled` keeps even the
 * zero of 1.10, for a value that may yet be turned into text.
 */
export function parseNumber(literal: string, asSpelled = false): number | bigint | LongDecimal {
  const value = Number(literal);
  if (/^-?\d+$/.test(literal)) return Number.isSafeInteger(value) ? value : BigInt(literal);
  const digitsOf = (text: string) =>
    asSpelled ? text : text.replace(/[eE].*|\D/g, "").replace(/^0+|0+$/g, "");
  return digitsOf(String(value)) === digitsOf(literal) ? value : new LongDecimal(literal);
}

/** Like `JSON.parse`, without rounding. */
export function parseJson(text: string): Json {
  // A reviver makes parsing several times slower, so only text with a long number pays for it.
  return MAY_LOSE_DIGITS.test(text) ? revive(text, false) : JSON.parse(text);
}

/** The same for the arguments of a call, whose numbers also keep their spelling. */
export function parseArgumentJson(text: string): Json {
  return revive(text, true);
}

function revive(text: string, asSpelled: boolean): Json {
  return JSON.parse(
    text,
    (_key, value, context?: { source: string }) =>
      typeof value === "number" ? parseNumber(context!.source, asSpelled) : value,
  );
}

/** Like `JSON.stringify`, and writes a `bigint` as its digits. */
export function stringifyJson(value: unknown, indent?: number): string {
  return JSON.stringify(
    value,
    (_key, member) => typeof member === "bigint" ? rawJSON(String(member)) : member,
    indent,
  ) ?? "null";
}

/** A string as it is, and any other value as JSON. */
export function asText(value: unknown, indent?: number): string {
  return typeof value === "string" ? value : stringifyJson(value, indent);
}

/** Throws for a value that `JSON.stringify` would turn into null or {} in silence. */
export function refuseNonJson(value: unknown): void {
  if (value instanceof Map || value instanceof Set || value instanceof Promise) {
    throw new Error(`JSON cannot hold a ${value.constructor.name}`);
  }
  if (typeof value === "number" && !Number.isFinite(value)) {
    throw new Error(`JSON cannot hold ${value}`);
  }
  if (typeof value === "object" && value !== null) Object.values(value).forEach(refuseNonJson);
}
