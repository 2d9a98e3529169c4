import {
  type Json,
  type JsonObject,
  LongDecimal,
  parseJson,
  stringifyJson,
} from "../../sdk/ts/json.ts";
import { orUndefined } from "./errors.ts";

export * from "../../sdk/ts/json.ts";

/** The names that JSON Schema and jq give to the kinds of value. */
export type JsonType = "null" | "boolean" | "number" | "string" | "array" | "object";

export function typeOf(value: Json): JsonType {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  if (typeof value === "bigint" || value instanceof LongDecimal) return "number";
  return typeof value as JsonType;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && typeOf(value as Json) === "object";
}

export function hasKey(value: Json | undefined, key: string): boolean {
  return isObject(value) && Object.hasOwn(value, key);
}

/** Reads a key that came from outside, where `constructor` must not find the prototype's. */
export function own<T>(object: Record<string, T>, key: string): T | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

export function filterValues<T>(
  object: Record<string, T>,
  keeps: (value: T, key: string) => boolean,
): Record<string, T> {
  return Object.fromEntries(Object.entries(object).filter(([key, value]) => keeps(value, key)));
}

export function mapValues<T, U>(
  object: Record<string, T>,
  change: (value: T, key: string) => U,
): Record<string, U> {
  return Object.fromEntries(
    Object.entries(object).map(([key, value]) => [key, change(value, key)]),
  );
}

/** Copies a value, replacing each scalar in it. Keys are left alone. */
export function mapScalars(value: Json, change: (scalar: Json) => Json): Json {
  if (Array.isArray(value)) return value.map((item) => mapScalars(item, change));
  if (isObject(value)) return mapValues(value, (member) => mapScalars(member, change));
  return change(value);
}

/** Every string in a value, at any depth. Keys are left out. */
export function stringsIn(value: Json): string[] {
  if (typeof value === "string") return [value];
  return Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(stringsIn) : [];
}

/** Orders by code unit, so that no locale changes a hash or a generated file. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function sortKeys<T>(object: Record<string, T>): Record<string, T> {
  return Object.fromEntries(Object.entries(object).sort(([a], [b]) => compareText(a, b)));
}

/** JSON text that is equal for equal values, whatever their key order. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (!isObject(value)) return stringifyJson(value);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`).join(",")}}`;
}

/** Whether two values have the same `canonicalJson`, without making that text. */
export function isSameJson(a: Json, b: Json): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length &&
      a.every((one, at) => isSameJson(one, b[at]!));
  }
  if (!isObject(a)) return typeOf(a) === typeOf(b) && stringifyJson(a) === stringifyJson(b);
  const keys = Object.keys(a);
  return isObject(b) && keys.length === Object.keys(b).length &&
    keys.every((key) => Object.hasOwn(b, key) && isSameJson(a[key]!, b[key]!));
}

/** Whether the text is exactly one JSON number. */
export function isNumberLiteral(text: string): boolean {
  return /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/.test(text);
}

/** Matches each string literal of a JSON text. */
export const JSON_STRING: RegExp = /"[^"\\]*(?:\\.[^"\\]*)*"/g;

export function isJsonText(text: string): boolean {
  return orUndefined(() => JSON.parse(text)) !== undefined;
}

/** The value if it is an object, else `{}`: real specs have wrong types in any field. */
export function objectAt(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}

export function arrayAt(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

/** From this length on, a text is worth sparing a copy of. */
export const LARGE_TEXT = 2 ** 18;
const MOST_SHARED = 4;

/** The large values that were asked for last. Nothing here keeps one of them, or its text, alive. */
let recent: WeakRef<object>[] = [];
const texts = new WeakMap<object, string>();

/** Gives all who parse one large text the same value, which must not be changed. */
export function parseShared(text: string): Json {
  return sharedValueOf(text) ?? share(text, parseJson(text));
}

function sharedValueOf(text: string): Json | undefined {
  if (text.length < LARGE_TEXT) return undefined;
  const known = recent.map((one) => one.deref()).find((one) => one && texts.get(one) === text);
  // Of two copies of one text, the older can then go.
  if (known) texts.set(known, text);
  recent.sort((a, b) => Number(b.deref() === known) - Number(a.deref() === known));
  return known as Json | undefined;
}

function share(text: string, value: Json): Json {
  if (text.length < LARGE_TEXT || typeof value !== "object" || value === null) return value;
  if (!texts.has(value)) recent = [new WeakRef(value), ...recent].slice(0, MOST_SHARED);
  texts.set(value, text);
  return value;
}
