/** The refusals for a value whose origin is in doubt. Each shows the flags that settle it. */
import { clip, shellQuote } from "../../base/text.ts";
import { argumentOf, type RecordedAction, type Slot } from "../normalize/actions.ts";
import { compileError } from "../decisions.ts";
import type { ValueLocation } from "./value_index.ts";
import type { ParameterSet } from "../parameters.ts";
import { pathText, piped } from "../../query/paths.ts";
import { type ItemPick, listName, pickOf } from "./picks.ts";
import type { SlotInAction } from "./recover.ts";

const CANDIDATES_SHOWN = 6;

/** How `--bind` would say that a value comes from there. */
export function bindReference(found: ValueLocation, parameters: ParameterSet): string {
  const { document: { action, prefix }, path } = found;
  const { query, by } = pickOf(found, parameters);
  const within = action.inBatch === undefined ? [] : ["results", action.inBatch, "result"];
  const start = within.length > 0 ? pathText(within) : "";
  const literal = piped(prefix, pathText([...within, ...path]));
  return `@${action.at}{${by.includes("parameter") ? piped(start, query) : literal}}`;
}

export function originDoubt(
  { slot, action }: SlotInAction,
  doubt: { text: string; reason: string; candidates: ValueLocation[] },
  parameters: ParameterSet,
): Error {
  const references = [...new Set(doubt.candidates.map((one) => bindReference(one, parameters)))];
  const lines = references.slice(0, CANDIDATES_SHOWN);
  if (references.length > lines.length) lines.push(`and ${references.length - lines.length} more`);
  const target = `@${action.at}.${argumentOf(slot)}`;
  const text = clip(doubt.text, 80);
  return compileError(
    [`${target} is ${text}, which was seen before, and ${doubt.reason}`, ...lines].join("\n  "),
    `--bind ${shellQuote(`${target}=${references[0]}`)} takes it from there; ` +
      `--const ${argumentOf(slot)} keeps it; --param NAME=${shellQuote(text)} makes it an input`,
  );
}

export function countedDoubt(
  { action, slot }: { action: RecordedAction; slot?: Slot },
  pick: ItemPick,
  { document }: ValueLocation,
  text?: string,
): Error {
  const source = `@${document.action.at}`;
  const target = `@${action.at}${slot ? `.${argumentOf(slot)}` : ""}`;
  const subject = `${target} ${text === undefined ? "reads" : `is ${clip(text, 80)}, from`}`;
  const place = `position ${pick.counted!.position} of ${listName(pick, document.action)}`;
  const keep = slot ? `; --const ${argumentOf(slot)} keeps the value` : "";
  return compileError(
    `${subject} ${place}, and nothing says why that one`,
    `--param NAME=VALUE picks it by a field with that value; --bind '${target}=${source} QUERY' gives the rule; --for-each records a loop over some of a list${keep}`,
  );
}

/** The refusal for a value within a longer text. Only the author knows how it was cut out. */
export function partDoubt(
  { slot, action }: SlotInAction,
  { text, around }: { text: string; around: ValueLocation },
  parameters: ParameterSet,
): Error {
  const target = `@${action.at}.${argumentOf(slot)}`;
  return compileError(
    `${target} is ${clip(text, 80)}, which is a part of ${bindReference(around, parameters)}`,
    `--bind '${target}=@${around.document.action.at} QUERY' says how to cut it out; ` +
      `--const ${argumentOf(slot)} keeps it; --param NAME=${clip(text, 80)} makes it an input`,
  );
}

export function comparisonDoubt(
  text: string,
  origin: ValueLocation,
  parameters: ParameterSet,
): Error {
  const [value, reference] = [shellQuote(clip(text, 80)), bindReference(origin, parameters)];
  const hint =
    `repeat the query with a reference in its place; --const ${value} keeps it; --param NAME=${value} makes it an input`;
  return compileError(`a query compares with ${value}, which was pasted from ${reference}`, hint);
}
