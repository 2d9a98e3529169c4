/** Whether a value that a Play reads is of another type than it should be. */
import { isObject, type Json, type JsonType, stringifyJson, typeOf } from "../base/json.ts";
import { clip, listOf } from "../base/text.ts";
import type { MismatchOptions } from "./mismatches.ts";
import type { ReadTree } from "./reads.ts";
import type { Expected } from "./shape.ts";

/** One place in an answer. */
export interface AnswerPosition extends MismatchOptions {
  reads: ReadTree;
  expected: Expected;
  /** It is the whole of an answer. */
  isAnswer: boolean;
}

const NAMES: Record<JsonType, string> = {
  null: "null",
  boolean: "true or false",
  number: "a number",
  string: "text",
  array: "a list",
  object: "an object",
};

export function typeFault(value: Json, place: AnswerPosition): string | undefined {
  const { reads, expected: { stated, recorded } } = place;
  const type = typeOf(value);
  if (reads.isAnyType || recorded?.types.includes(type)) return undefined;
  const seen = recorded?.types.filter((one) => one !== "null") ?? [];
  const allowed = stated?.types ?? [];
  const isWrong = value === null
    ? place.isAnswer && isNoAnswer(place, seen)
    : !isWrittenFor(value, reads) &&
      (seen.length > 0 ? breaksRecording(type, seen, place) : breaksSpec(type, place));
  if (!isWrong) return undefined;
  const names = (types: JsonType[]) => listOf(types.map((one) => NAMES[one]), "or");
  let should = `the Play reads it as ${NAMES[reads.isCollection ? "array" : "object"]}`;
  if (seen.length > 0) should = `it was recorded as ${names(seen)}`;
  else if (allowed.length > 0) should = `the spec says ${names(allowed)}`;
  return `is ${place.isEmpty && value === null ? "empty" : describeValue(value)}, and ${should}`;
}

/**
 * Whether a field that the spec requires is null in every object, and the Play relies on it. One
 * null among values is taken for a spec that forgot `nullable`. A null list is an empty one, as Go
 * writes it.
 */
export function areAllNull(
  values: Json[],
  { reads, expected, isPart, isCode }: AnswerPosition,
): boolean {
  const { types = [] } = expected.stated ?? {};
  const mayBeNull = types.length === 0 || types.includes("null") || types.includes("array") ||
    expected.recorded?.types.includes("null");
  return !mayBeNull && !isPart && !reads.absence && isRelied(reads, isCode) &&
    values.every((value) => value === null);
}

export function describeValue(value: Json): string {
  if (value === null || typeof value === "boolean") return String(value);
  return `${NAMES[typeOf(value)]} (${clip(stringifyJson(value), 100)})`;
}

/** A Play that reads `.items` knows that it gets `{"items": […]}`, whatever the spec says. */
function isWrittenFor(value: Json, reads: ReadTree): boolean {
  return reads.wants.has(typeOf(value)) ||
    (isObject(value) && reads.fields.some((name) => Object.hasOwn(value, name)));
}

/** Whether the Play computes with the value, and does not just pass it on. */
function isRelied(reads: ReadTree, isCode = false): boolean {
  return reads.isCollection || reads.wants.size > 0 || (!isCode && reads.children.size > 0);
}

/** A type that the recording lacks is wrong, unless the spec allows both it and a recorded one. */
function breaksRecording(type: JsonType, seen: JsonType[], place: AnswerPosition): boolean {
  const { types } = place.expected.stated ?? {};
  if (types?.length === 0) return place.isAnswer;
  return !types?.includes(type) || !seen.some((one) => types.includes(one));
}

/** Specs are often wrong, so a type that breaks one counts only if the Play relies on the type. */
function breaksSpec(type: JsonType, place: AnswerPosition): boolean {
  const { reads, expected, isAnswer, isCode } = place;
  const { types = [], isDocument } = expected.stated ?? {};
  if (types.length === 0) return isAnswer && reads.isCollection && type === "string" && !isDocument;
  if (types.includes(type) || (type === "array" && reads.isCollection)) return false;
  const holdsValues = types.includes("object") || types.includes("array");
  if (isAnswer && isCode && holdsValues && type !== "array" && type !== "object") return true;
  // To `select(.draft)`, the text "false" is true.
  return isRelied(reads, isCode) || (reads.absence === "tested" && String(types) === "boolean");
}

/**
 * Whether a null answer is a fault. It is not for a list in a spec that requires no fields, since
 * Gitea answers `null` for an empty list. An answer with no body at all gets no such excuse.
 */
function isNoAnswer(place: AnswerPosition, seen: JsonType[]): boolean {
  const { reads, expected: { stated }, isEmpty, isCode, mayBeNull } = place;
  const fields = reads.fields.map((name) => reads.children.get(name)!);
  const isProvidedFor = reads.absence ||
    (!reads.isCollection && fields.length > 0 && fields.every(({ absence }) => absence));
  const isLooseList = stated?.types.includes("array") && !stated.members()?.requiresAny;
  if (mayBeNull || !isEmpty && (isProvidedFor || isLooseList || stated?.types.includes("null"))) {
    return false;
  }
  return seen.length > 0 || (isRelied(reads, isCode) && (isEmpty || Boolean(stated?.types.length)));
}
