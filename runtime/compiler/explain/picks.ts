/**
 * Turns a value's position into a query that finds the right item next time: `.[3].id` becomes a
 * `select` by a parameter.
 */
import { asText, type Json, typeOf } from "../../base/json.ts";
import { isNaming, sharesWord } from "./affinity.ts";
import { leavesOf, type RecordedAction, valueAt } from "../normalize/actions.ts";
import { type IndexedDocument, isValue, type ValueLocation } from "./value_index.ts";
import type { CompiledParameter, ParameterSet } from "../parameters.ts";
import { type PathKey, pathText, piped } from "../../query/paths.ts";

/** In the place of a position, stands for all of them. */
export const EVERY = -1;
const DEEPEST_FIELD = 2;

export interface ItemPick {
  query: string;
  /** How each element on the way was chosen. A position past the first is no rule at all. */
  by: ("parameter" | "first" | "position")[];
  /** The list in which that position was taken. */
  counted?: { list: string; position: number };
}

export function pickOf({ document, path }: ValueLocation, parameters: ParameterSet): ItemPick {
  const pick: ItemPick = { query: "", by: [] };
  const stages = [document.prefix];
  let text = "";
  let value: Json | undefined = document.value;
  for (const [depth, key] of path.entries()) {
    const position = key === EVERY ? 0 : key;
    const test = typeof key === "number" && key !== EVERY && Array.isArray(value)
      ? testFor({ list: value, position: key, source: document.action }, parameters)
      : undefined;
    if (typeof key === "number" && key !== EVERY) {
      pick.by.push(test ? "parameter" : key === 0 ? "first" : "position");
      if (!test && (key > 0 || !pick.counted)) {
        pick.counted = { list: piped(...stages, text), position: key };
      }
    }
    const step = key === EVERY || test ? ".[]" : pathText([key]);
    text += text === "" ? step : step.replace(/^\.\[/, "[");
    if (test) {
      stages.push(text, `select(${test})`);
      text = "";
      // Within a stream, a choice of none or of several would go unnoticed. A reference refuses both.
      if (path.indexOf(EVERY) > depth) {
        stages.splice(0, Infinity, `@${document.action.id}{${piped(...stages)}}`);
      }
    }
    value = valueAt(value, [position]);
  }
  return { ...pick, query: piped(...stages, text) };
}

/** How a person would name the list in which a position was taken. */
export function listName({ counted }: ItemPick, { at }: RecordedAction): string {
  return counted!.list === "." ? `@${at}` : `@${at} ${counted!.list}`;
}

/** What the author should confirm about a pick. */
export function notesOn(pick: ItemPick, { action, query, prefix }: IndexedDocument): string[] {
  if (pick.counted) return [`takes the first of ${listName(pick, action)}`];
  return query === undefined ? [] : [`goes by the query @${action.at} ${prefix}`];
}

/** A test that this element passes and no other: one of its fields is a parameter's value. */
function testFor(
  { list, position, source }: { list: Json[]; position: number; source: RecordedAction },
  parameters: ParameterSet,
): string | undefined {
  const tests = elementFields(list[position]!).flatMap(([path, value]) =>
    parameters.withValue(value).map((parameter) => ({ path, value, parameter }))
  ).filter(({ path, value }) =>
    list.every((other, at) =>
      at === position || asText(valueAt(other, path) ?? null) !== asText(value)
    )
  ).map((test) => ({ ...test, weight: weightOf(test, { source, isOnly: list.length === 1 }) }))
    .filter(({ weight }) => weight > (position === 0 ? 1 : 0));
  const [best] = tests.sort((a, b) => b.weight - a.weight);
  return best && comparison(best);
}

/** How likely it is that the element was chosen by this field, and does not merely have it. */
function weightOf(
  { path, value, parameter }: { path: PathKey[]; value: Json; parameter: CompiledParameter },
  { source, isOnly }: { source: RecordedAction; isOnly: boolean },
): number {
  const key = String(path.at(-1) ?? parameter.name);
  const isNamedAlike = sharesWord(key, parameter.name);
  const asked = source.slots.filter(({ sent }) =>
    sent !== undefined && asText(sent) === asText(value)
  );
  // If the request filtered by this value, every element has it, so it does not single one out.
  const isFilter = asked.some((slot) =>
    path.length > 1 || sharesWord(String(slot.path.at(-1)), key)
  );
  const isKnownBy = path.length <= 1 && isNaming(key) && !/_(id|name)$|[a-z](Id|Name)$/.test(key);
  if (isFilter || (isOnly && !isKnownBy)) return 0;
  // A small number that was given for something else equals some field of some element by chance.
  if (typeOf(value) === "number" && !isNamedAlike && (asked.length > 0 || !isKnownBy)) return 0;
  return 1 + Number(isKnownBy || path.length === 0) + Number(isNamedAlike) * 2 +
    Number(key === "name") / 2;
}

/** Values are compared as text unless they are strings, since a parameter's type is settled later. */
export function comparison(
  { path, value, parameter }: { path: PathKey[]; value: Json; parameter: CompiledParameter },
): string {
  const [field, variable] = [pathText(path), `$${parameter.name}`];
  return typeof value === "string" && typeof parameter.recorded === "string" &&
      !/^[-\d.]+$|^(true|false)$/.test(value)
    ? `${field} == ${variable}`
    : `(${field} | tostring) == (${variable} | tostring)`;
}

export function elementFields(element: Json): [PathKey[], Json][] {
  return [...leavesOf(element)].filter(([path, value]) =>
    path.length <= DEEPEST_FIELD && path.every((key) => typeof key === "string") &&
    (isValue(value) || typeof value === "boolean")
  );
}
