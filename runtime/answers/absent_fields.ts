/** Tells a field that is gone or renamed from an optional one that is absent this time. */
import { hasKey, type Json, type JsonObject, type JsonType, typeOf } from "../base/json.ts";
import type { MismatchOptions } from "./mismatches.ts";
import type { ReadTree } from "./reads.ts";
import { type Expected, expectedOfField, knows } from "./shape.ts";

/** A field that is read, and that some of the objects at one place lack. */
interface Gap extends MismatchOptions {
  name: string;
  /** What is read of the objects. */
  reads: ReadTree;
  expected: Expected;
  lacking: number;
  all: number;
}

export function absenceFault(object: JsonObject, gap: Gap): string | undefined {
  const { name, reads, expected, isCode } = gap;
  const { absence } = reads.children.get(name)!;
  if (absence === "allowed" || expected.stated?.isMap) return undefined;
  const unknownKeys = Object.keys(object).filter((key) => !knows(expected, key));
  // A query such as `.state // .status` reads the unknown field too, so it expects this shape.
  if ((absence || !isCode) && unknownKeys.some((key) => reads.children.has(key))) return undefined;
  const known = Object.keys(object).length - unknownKeys.length;
  const other = unknownKeys.find((key) => replaces(key, object, { ...gap, known }));
  if (other !== undefined) return `is missing, and there is a new field ${JSON.stringify(other)}`;
  if (absence === "defaulted") return undefined;
  if (isRequired(gap)) return "is missing, and the spec requires it";
  const isGone = isCountedOn(object, gap) && hasVanished(object, gap);
  return isGone ? "is missing, and was there when recorded" : undefined;
}

/**
 * The fault for a field that all the objects lack, when neither a spec nor a recording describes
 * them. It is one if the Play was compiled from an empty list, and so never saw the field.
 * Otherwise the objects must suggest it: they have a similar name, a list in its place, or explicit
 * nulls.
 */
export function unseenFault(object: JsonObject, gap: Gap): string | undefined {
  const { name, reads, expected, lacking, all, isPart } = gap;
  const inner = reads.children.get(name)!;
  const others = Object.keys(object).filter((key) => !reads.children.has(key));
  if (inner.absence === "allowed" || isPart || lacking < all || others.length === 0) return;
  const isList = (key: string) => Array.isArray(object[key]) && object[key].length > 0;
  const other = others.find((key) =>
    spelling(key) === spelling(name) || (!inner.absence && hasKey(object[key]!, name))
  );
  if (other !== undefined) return `is missing, and there is a field ${JSON.stringify(other)}`;
  if (inner.absence) return undefined;
  if (expected.isUnseen) return "is missing, and the recording had no item that shows it";
  const isGone = (inner.isCollection && others.some(isList)) ||
    (inner.wants.size > 0 &&
      (others.some((key) => isAlike(key, name)) || wouldSpellOut(object, [...inner.wants])));
  return isGone ? "is missing" : undefined;
}

/**
 * Whether the Play relies on the field being there. `select(.draft)` takes a missing flag for
 * false, but an API that writes other flags as `false` would have written this one too.
 */
function isCountedOn(object: JsonObject, { name, reads, expected }: Gap): boolean {
  const { absence } = reads.children.get(name)!;
  const { stated, recorded } = expectedOfField(expected, name);
  const isFlag = String((recorded ?? stated)?.types) === "boolean";
  return !absence || (absence === "tested" && isFlag && Object.values(object).includes(false));
}

/** Whether the spec requires the field. It is not believed if the recording lacked the field. */
function isRequired({ name, reads, expected: { stated, recorded }, lacking, all }: Gap): boolean {
  if (!stated?.requires(name) || (recorded?.size && !recorded.requires(name))) return false;
  return !reads.children.get(name)!.absence || (lacking === all && Boolean(recorded?.size));
}

/**
 * Whether a field that every recorded object had, and none has now, is gone and not just optional.
 * If the spec requires other fields, this one is optional. If it requires none, as Gitea's and
 * Google's do, the field is gone if the API writes out empty values, or if it is a string or number
 * that several objects lack.
 */
function hasVanished(object: JsonObject, gap: Gap): boolean {
  const { name, expected: { stated, recorded }, lacking, all, isPart } = gap;
  if (isPart || lacking < all || !recorded?.requires(name)) return false;
  if (!stated?.field(name)) return true;
  const { types } = recorded.field(name)!;
  const isPlain = types.every((type) => type === "string" || type === "number");
  return !stated.requiresAny && (wouldSpellOut(object, types) || (all > 1 && isPlain));
}

/**
 * Whether the API would write the field even when empty: it does if it writes `null` elsewhere, or,
 * unless the field is an object, `""` or `[]`.
 */
function wouldSpellOut(object: JsonObject, types: JsonType[]): boolean {
  const isEmpty = (value: Json) => value === "" || (Array.isArray(value) && value.length === 0);
  const values = Object.values(object);
  return values.includes(null) || (!types.includes("object") && values.some(isEmpty));
}

/** Whether a field that neither the spec nor the recording knows stands in the place of the missing one. */
function replaces(key: string, object: JsonObject, gap: Gap & { known: number }): boolean {
  const { name, reads, expected, lacking, all, known } = gap;
  const { stated, recorded } = expected;
  const value = object[key]!;
  if (spelling(key) === spelling(name)) return true;
  const { absence } = reads.children.get(name)!;
  // With no spec, `.Go // 0` may well read a map, which is `{"Rust": 9}` this time.
  if (known === 0) return Boolean(stated?.size) || absence !== "defaulted" || hasKey(value, name);
  if (lacking < all) return false;
  if (hasKey(value, name) && recorded?.requires(name)) return true;
  const field = expectedOfField(expected, name);
  const types = [...field.recorded?.types ?? [], ...field.stated?.types ?? []];
  const mayFit = types.includes(typeOf(value)) || types.every((type) => type === "null");
  if (!mayFit || value === null) return false;
  if (recorded?.size) return recorded.requires(name) || isAlike(key, name);
  // With no recording, an unknown field may have been there all along, and needs more evidence.
  const isOtherwiseWhole = known === stated!.size - 1;
  const isDue = !stated!.requiresAny && isCountedOn(object, gap) &&
    (isOtherwiseWhole || wouldSpellOut(object, types));
  return stated!.requires(name) || isDue || isAlike(key, name);
}

/** `created_at` and `createdAt` have one spelling. */
function spelling(name: string): string {
  return name.toLowerCase().replace(/[-_ ]/g, "");
}

/** `state` is like `status` and `issue_state`, and `closed_at` is not like `closed_by`. */
function isAlike(a: string, b: string): boolean {
  const [short = "", long = ""] = [a, b].map(spelling).sort((x, y) => x.length - y.length);
  return short.length >= 4 &&
    (long.endsWith(short) || long.startsWith(short.slice(0, Math.max(4, short.length - 1))));
}
