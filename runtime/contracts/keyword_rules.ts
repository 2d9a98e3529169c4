/** Judges a change to one keyword of a schema. A keyword with no rule here is never compatible. */
import { canonicalJson, isObject, type Json, own } from "../base/json.ts";
import { clip } from "../base/text.ts";
import {
  combined,
  HARMLESS,
  type LevelByDirection,
  NARROWED,
  RESHAPED,
  UNSURE,
  WIDENED,
} from "./levels.ts";
import { type Schema, typesOf } from "./schema.ts";

type Rule = (old: Schema, now: Schema) => LevelByDirection;

const ALL_TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"];
const WIDER_FORMAT: Record<string, string> = { int32: "int64", uint32: "uint64", float: "double" };
const MATCHES_ANYTHING = /^(\^?\.\*|\.\*\$)?$/;

const RULES: Record<string, Rule> = {
  type: judgeTypes,
  enum: judgeChoices,
  pattern: judgePattern,
  format: judgeFormat,
  multipleOf: judgeMultiple,
  uniqueItems: (_old, now) => now.uniqueItems ? NARROWED : WIDENED,
  readOnly: () => ({ request: "warning", response: "compatible" }),
  writeOnly: () => ({ request: "compatible", response: "warning" }),
  additionalProperties: (_old, now) =>
    now.additionalProperties === false ? { request: "breaking", response: "warning" } : WIDENED,
  not: (old, now) => refusesNull(old) || refusesNull(now) ? judgeNullRefusal(old, now) : UNSURE,
  ...bound(1, -Infinity, "minimum", "exclusiveMinimum"),
  ...bound(-1, Infinity, "maximum", "exclusiveMaximum"),
  ...bound(1, 0, "minLength"),
  ...bound(1, 0, "minItems"),
  ...bound(1, 0, "minProperties"),
  ...bound(-1, Infinity, "maxLength"),
  ...bound(-1, Infinity, "maxItems"),
  ...bound(-1, Infinity, "maxProperties"),
};

export function judgeKeyword(keyword: string, old: Schema, now: Schema): LevelByDirection {
  return own(RULES, keyword)?.(old, now) ?? UNSURE;
}

/** Words for a changed value, or nothing if it is the same. */
export function describeChange(keyword: string, old: unknown, now: unknown): string | undefined {
  const textOf = (value: unknown) => value === undefined ? "none" : canonicalJson(value);
  if (textOf(old) === textOf(now)) return undefined;
  if (keyword !== "enum" || !old || !now) {
    return `${keyword} changed from ${clip(textOf(old), 80)} to ${clip(textOf(now), 80)}`;
  }
  const parts = Object.entries(differenceOf(enumMembers(old as Json[]), enumMembers(now as Json[])))
    .filter(([, values]) => values.size > 0)
    .map(([verb, values]) => `${verb} ${clip([...values].join(", "), 120)}`);
  return `enum ${parts.join(" and ")}`;
}

/** The types that a value may have, where every integer is a number too. */
export function allowedTypes(schema: Schema): Set<string> {
  const types = new Set(schema.type === undefined ? ALL_TYPES : typesOf(schema));
  if (types.has("number")) types.add("integer");
  return types;
}

export function enumMembers(values: Json[]): Set<string> {
  return new Set(values.map((value) => canonicalJson(value)));
}

function differenceOf(old: Set<string>, now: Set<string>) {
  return { lost: old.difference(now), gained: now.difference(old) };
}

function judgeSets(old: Set<string>, now: Set<string>, ifGained: LevelByDirection) {
  const { lost, gained } = differenceOf(old, now);
  return combined([lost.size > 0 ? NARROWED : HARMLESS, gained.size > 0 ? ifGained : HARMLESS]);
}

/** A spec that stops naming a type has not said that there will be another. */
function judgeTypes(old: Schema, now: Schema): LevelByDirection {
  const ifGained = now.type === undefined ? WIDENED : RESHAPED;
  return judgeSets(allowedTypes(old), allowedTypes(now), ifGained);
}

function judgeChoices({ enum: old }: Schema, { enum: now }: Schema): LevelByDirection {
  if (old === undefined) return NARROWED;
  if (now === undefined) return WIDENED;
  return judgeSets(enumMembers(old as Json[]), enumMembers(now as Json[]), WIDENED);
}

function judgePattern(old: Schema, now: Schema): LevelByDirection {
  const isFree = ({ pattern = "" }: Schema) => MATCHES_ANYTHING.test(pattern as string);
  if (isFree(old)) return isFree(now) ? HARMLESS : NARROWED;
  return isFree(now) ? WIDENED : UNSURE;
}

/** Not every server enforces a format, and `binary` decides whether an argument names a file. */
function judgeFormat({ format: old }: Schema, { format: now }: Schema): LevelByDirection {
  if (old === "binary" || now === "binary") return UNSURE;
  if (old === undefined) return { request: "warning", response: "compatible" };
  if (now === undefined || own(WIDER_FORMAT, old as string) === now) return WIDENED;
  return own(WIDER_FORMAT, now as string) === old ? NARROWED : UNSURE;
}

function judgeMultiple({ multipleOf: old }: Schema, { multipleOf: now }: Schema): LevelByDirection {
  if (old === undefined) return NARROWED;
  if (now === undefined) return WIDENED;
  if (!Number.isSafeInteger(old) || !Number.isSafeInteger(now)) return UNSURE;
  const divides = (a: Json, b: Json) => Number(b) % Number(a) === 0;
  const narrowing = divides(now, old) ? HARMLESS : NARROWED;
  return combined([narrowing, divides(old, now) ? HARMLESS : WIDENED]);
}

/** `not: {type: "null"}` is how an untyped value is marked as non-null. */
function refusesNull({ not }: Schema): boolean {
  return isObject(not) && canonicalJson(not) === '{"type":"null"}';
}

function judgeNullRefusal(old: Schema, now: Schema): LevelByDirection {
  if (old.not === undefined) return NARROWED;
  return now.not === undefined ? RESHAPED : UNSURE;
}

/** The rule for the keywords of one bound. `sign` is 1 where a greater value is the stricter. */
function bound(sign: number, unset: number, inclusive: string, exclusive?: string) {
  function limitOf(schema: Schema): { value: number; isOpen: boolean } {
    const closed = sign * Number(schema[inclusive] ?? unset);
    const open = sign * Number((exclusive && schema[exclusive]) ?? unset);
    const isOpen = exclusive !== undefined && exclusive in schema && open >= closed;
    return { value: isOpen ? open : closed, isOpen };
  }
  const rule: Rule = (before, after) => {
    const [old, now] = [limitOf(before), limitOf(after)];
    if (old.value !== now.value) return now.value > old.value ? NARROWED : WIDENED;
    // Two long numbers can differ and still be the same double.
    if (!Number.isSafeInteger(old.value)) return UNSURE;
    if (old.isOpen === now.isOpen) return HARMLESS;
    return now.isOpen ? NARROWED : WIDENED;
  };
  return { [inclusive]: rule, ...exclusive && { [exclusive]: rule } };
}
