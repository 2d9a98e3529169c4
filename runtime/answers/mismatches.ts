/** Compares an answer with what is expected of it, but only at the places that a Play reads. */
import {
  isJsonText,
  isObject,
  type Json,
  type JsonObject,
  parseJson,
  typeOf,
} from "../base/json.ts";
import { absenceFault, unseenFault } from "./absent_fields.ts";
import { isErrorAnswer } from "./error_answers.ts";
import { DECODED, EACH, LEAVES, type PathStep, type ReadTree } from "./reads.ts";
import { type Expected, expectedOfDecoded, expectedOfField, expectedOfMembers } from "./shape.ts";
import { areAllNull, describeValue, typeFault } from "./wrong_types.ts";

export interface Mismatch {
  /** The keys that lead to the value, or to where it should be. */
  path: (string | number)[];
  /** If the value is in JSON within a string, how many keys of `path` lead to that string. */
  decodedAt?: number;
  /** What is wrong with it, as in "is missing". */
  fault: string;
  /** The answer reports an error, or is text or empty in place of data: its call may have failed. */
  isFailure?: boolean;
}

export interface MismatchOptions {
  /** How many lists lie around the answers: one for a fan-out. Nothing for a piece of an answer. */
  answersAt?: number;
  /** It is the answer to one item of a fan-out, and the other items may have what it lacks. */
  isPart?: boolean;
  /** It had no body, and no status that says so. */
  isEmpty?: boolean;
  /** A null answer may stand for a write that the user confirmed on a resume. */
  mayBeNull?: boolean;
  /** The reads are the names in some code, which may or may not read them. */
  isCode?: boolean;
}

/** A value, with the parent and key that lead to it. */
interface Found<Value extends Json = Json> {
  value: Value;
  within?: Found;
  key?: string | number;
}

/** All values at one place are judged together, since one item may lack what a whole list may not. */
interface Column {
  values: Found[];
  reads: ReadTree;
  expected: Expected;
  depth: number;
}

export function mismatchesIn(
  value: Json,
  { reads, expected }: { reads: ReadTree; expected: Expected },
  terms: MismatchOptions,
): Generator<Mismatch> {
  return judge({ values: [{ value }], reads, expected, depth: 0 }, terms);
}

function* judge(column: Column, terms: MismatchOptions): Generator<Mismatch> {
  const { reads, expected, depth } = column;
  const place = { ...terms, reads, expected, isAnswer: depth === terms.answersAt };
  const containers: Found[] = [];
  for (const found of column.values) {
    const { value } = found;
    const isError = place.isAnswer && isErrorAnswer(value, place);
    const fault = isError
      ? `is ${describeValue(value)}, which reports an error`
      : typeFault(value, place);
    if (fault !== undefined) {
      const isFailure = place.isAnswer && (isError || typeof value === "string" || value === null);
      yield { path: pathOf(found), fault, isFailure };
    } else if (typeof value === "string") yield* judgeDecoded(found, column, terms);
    else if (typeof value === "object" && value !== null) containers.push(found);
  }
  if (containers.length === 0) return;
  const objects = containers.filter((found): found is Found<JsonObject> => isObject(found.value));
  for (const [link, inner] of reads.children) {
    if (link === DECODED) continue;
    if (typeof link === "string") {
      if (objects.length > 0) yield* judgeField(link, { ...column, objects }, terms);
      continue;
    }
    const values = containers.flatMap((found) => membersOf(found, link, reads.isCollection));
    const members = link === LEAVES ? expectedOfLeaves(expected) : expectedOfMembers(expected);
    yield* judge({ values, reads: inner, expected: members, depth: depth + 1 }, terms);
  }
}

function* judgeField(
  name: string,
  { objects, reads, expected, depth }: Column & { objects: Found<JsonObject>[] },
  terms: MismatchOptions,
): Generator<Mismatch> {
  const [inner, field] = [reads.children.get(name)!, expectedOfField(expected, name)];
  const isKnown = Boolean(field.stated ?? field.recorded);
  // Nothing is expected of a field, such as `.error`, that the spec and the recording do not have.
  if (!isKnown && (expected.stated?.size || expected.recorded?.size || terms.isCode)) return;
  const values: Found[] = [];
  const lacking: Found<JsonObject>[] = [];
  for (const found of objects) {
    if (!Object.hasOwn(found.value, name)) lacking.push(found);
    else values.push({ value: found.value[name]!, within: found, key: name });
  }
  const gap = { ...terms, name, reads, expected, lacking: lacking.length, all: objects.length };
  for (const found of lacking) {
    const fault = (isKnown ? absenceFault : unseenFault)(found.value, gap);
    if (fault !== undefined) yield { path: [...pathOf(found), name], fault };
  }
  const place = { ...terms, reads: inner, expected: field, isAnswer: false };
  if (expected.stated?.requires(name) && areAllNull(values.map(({ value }) => value), place)) {
    for (const found of values) {
      yield { path: pathOf(found), fault: "is null, which the spec forbids" };
    }
  }
  yield* judge({ values, reads: inner, expected: field, depth: depth + 1 }, terms);
}

/** What a program printed, or a tool sent as text, is an answer of its own. */
function* judgeDecoded(
  found: Found,
  column: Column,
  { isPart }: MismatchOptions,
): Generator<Mismatch> {
  const reads = column.reads.children.get(DECODED);
  const expected = reads && expectedOfDecoded(column.expected);
  if (!reads || !expected?.recorded || !isJsonText(found.value as string)) return;
  const outer = pathOf(found);
  const terms = { answersAt: 0, isPart: isPart || column.values.length > 1 };
  const decoded = parseJson(found.value as string);
  for (const { path, fault } of mismatchesIn(decoded, { reads, expected }, terms)) {
    yield { path: [...outer, ...path], decodedAt: outer.length, fault };
  }
}

function membersOf(
  within: Found,
  link: Exclude<PathStep, string | typeof DECODED>,
  isCollection: boolean,
): Found[] {
  const { value } = within;
  if (!Array.isArray(value)) {
    const members = link === EACH && isCollection && isObject(value) ? Object.entries(value) : [];
    return members.map(([key, member]) => ({ value: member, within, key }));
  }
  if (typeof link === "number") {
    const key = link < 0 ? value.length + link : link;
    return key in value ? [{ value: value[key]!, within, key }] : [];
  }
  const items = value.map((item, key) => ({ value: item, within, key }));
  if (link === EACH) return items;
  return items.flatMap((item) =>
    typeOf(item.value) === "array" ? membersOf(item, link, true) : item
  );
}

function expectedOfLeaves(expected: Expected, depth = 0): Expected {
  const members = expectedOfMembers(expected);
  const isList = (members.recorded ?? members.stated)?.types.includes("array");
  // A schema can be a list of itself.
  return isList && depth < 8 ? expectedOfLeaves(members, depth + 1) : members;
}

function pathOf({ within, key }: Found): Mismatch["path"] {
  return within ? [...pathOf(within), key!] : [];
}
