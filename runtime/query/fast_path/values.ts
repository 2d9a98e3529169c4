/** jq's values and operators, as far as JavaScript is sure to give the same. */
import { isObject, type Json, type JsonObject, typeOf } from "../../base/json.ts";

/** Gives the outputs for one input. */
export type JqFilter = (input: Json) => Json[];

/** Is thrown where jq would fail too, so that each error is in jq's words. */
export const UNSURE = Symbol("unsure");

export function unsure(): never {
  throw UNSURE;
}

export const identity: JqFilter = (input) => [input];

/** So many characters are as much work as one item. */
const CHARACTERS_PER_ITEM = 16;
let workLeft = 0;

/** Nothing can interrupt a query here, so one that goes through more items is left to jq, which has a time limit. */
export function allowWork(items: number): void {
  workLeft = items;
}

export function spend(items: number): void {
  if ((workLeft -= items) < 0) unsure();
}

/** Gives a list or a text that is about to be gone through. */
export function counted<T extends unknown[] | string>(all: T): T {
  spend(typeof all === "string" ? all.length / CHARACTERS_PER_ITEM : all.length);
  return all;
}

export function single(outputs: Json[]): Json {
  return outputs.length === 1 ? outputs[0]! : unsure();
}

export function isTrue(value: Json): boolean {
  return value !== null && value !== false;
}

export const asList = (value: Json): Json[] => Array.isArray(value) ? value : unsure();
export const asString = (value: Json): string =>
  typeof value === "string" ? counted(value) : unsure();
export const asNumber = (value: Json): number => typeof value === "number" ? value : unsure();

/** JavaScript moves integer keys to the front. */
export function keysInOrder(object: JsonObject): string[] {
  const keys = counted(Object.keys(object));
  return /^\d+$/.test(keys[0] ?? "") ? unsure() : keys;
}

export function membersOf(value: Json): Json[] {
  return counted(isObject(value) ? keysInOrder(value).map((key) => value[key]!) : asList(value));
}

/** The two write very large and very small numbers differently, and only jq has a negative zero. */
export function computed(number: number): number {
  const size = Math.abs(number);
  return Object.is(number, 0) || (size >= 1e-4 && size < 1e15) ? number : unsure();
}

const TYPE_ORDER = ["null", "boolean", "number", "string", "array", "object"];
/** jq orders by code point, and JavaScript puts a surrogate pair before these. */
const AFTER_SURROGATES = /[\ue000-\uffff]/;

/** jq's order of all values. */
export function compareValues(a: Json, b: Json): number {
  spend(1);
  if (a === b) return 0;
  if (typeof a === "string" && typeof b === "string") {
    return AFTER_SURROGATES.test(a) || AFTER_SURROGATES.test(b) ? unsure() : a < b ? -1 : 1;
  }
  if (Array.isArray(a) && Array.isArray(b)) {
    for (let at = 0; at < a.length && at < b.length; at++) {
      const order = compareValues(a[at]!, b[at]!);
      if (order !== 0) return order;
    }
    return a.length - b.length;
  }
  if (isObject(a) && isObject(b)) {
    const keys = sortedKeys(a);
    return compareValues(keys, sortedKeys(b)) ||
      compareValues(keys.map((key) => a[key]!), keys.map((key) => b[key]!));
  }
  if (typeof a === "bigint" && typeof b === "bigint") return a < b ? -1 : 1;
  return TYPE_ORDER.indexOf(typeOf(a)) - TYPE_ORDER.indexOf(typeOf(b)) ||
    (typeof a === "boolean" ? a ? 1 : -1 : asNumber(a) - asNumber(b));
}

export function sortedKeys(object: object): string[] {
  return counted(Object.keys(object)).sort(compareValues);
}

export function isEqual(a: Json, b: Json): boolean {
  return typeof a === "string" ? a === b : compareValues(a, b) === 0;
}

export function plus(a: Json, b: Json): Json {
  if (a === null || b === null) return a ?? b;
  if (typeof a === "string") return asString(a) + asString(b);
  if (Array.isArray(a)) return counted(a).concat(counted(asList(b)));
  if (!isObject(a) || !isObject(b)) return computed(asNumber(a) + asNumber(b));
  return Object.fromEntries(counted([...Object.entries(a), ...Object.entries(b)]));
}

/** From the loosest to the tightest. */
export const BINARY_OPERATORS: Record<string, (a: Json, b: Json) => Json>[] = [
  {
    "==": isEqual,
    "!=": (a, b) => !isEqual(a, b),
    "<": (a, b) => compareValues(a, b) < 0,
    "<=": (a, b) => compareValues(a, b) <= 0,
    ">": (a, b) => compareValues(a, b) > 0,
    ">=": (a, b) => compareValues(a, b) >= 0,
  },
  { "+": plus, "-": (a, b) => computed(asNumber(a) - asNumber(b)) },
  {
    "*": (a, b) => computed(asNumber(a) * asNumber(b)),
    "/": (a, b) => computed(asNumber(a) / asNumber(b)),
  },
];
