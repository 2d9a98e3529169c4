/** What each of jq's functions reads of its input, and where its output comes from. */
import type { JsonType } from "../base/json.ts";
import {
  type Absence,
  type AbstractValues,
  COMPUTED,
  DECODED,
  EACH,
  edited,
  LEAVES,
  listFrom,
  readMember,
  readsIn,
} from "./reads.ts";

/** A query that notes what it would read, in place of running. */
export type QueryReader = (input: AbstractValues) => AbstractValues;

type Builtin = (input: AbstractValues, ...given: QueryReader[]) => AbstractValues;

export function mayBeAbsent(values: AbstractValues, absence: Absence): AbstractValues {
  for (const reads of readsIn(values)) reads.mayBeAbsent(absence);
  return values;
}

export function expectType(values: AbstractValues, type: JsonType): AbstractValues {
  for (const reads of readsIn(values)) reads.wants.add(type);
  return [];
}

/** For a value that decides a branch, where null counts as false. */
export function readAsCondition(values: AbstractValues): AbstractValues {
  mayBeAbsent(values, "tested");
  return [];
}

const each = (input: AbstractValues) => readMember(input, EACH);

function count(input: AbstractValues): AbstractValues {
  for (const reads of readsIn(input)) reads.isCollection = reads.isCounted = true;
  return [];
}

function anyType(input: AbstractValues): AbstractValues {
  for (const reads of readsIn(input)) reads.isAnyType = true;
  return mayBeAbsent(input, "tested");
}

function eachBy(input: AbstractValues, key?: QueryReader): AbstractValues {
  key?.(each(input));
  return each(input);
}

/** A function of its input whose arguments read that input too. */
const taking = (type?: JsonType): Builtin => (input, ...given) => {
  for (const argument of given) argument(input);
  return type ? expectType(input, type) : [];
};

const objectWith = (
  name: string,
  values: AbstractValues,
): AbstractValues => [{ kind: "object", members: new Map([[name, values]]) }];

const GROUPS: [names: string, builtin: Builtin][] = [
  ["select", (input, condition) => [...readAsCondition(condition?.(input) ?? []), ...input]],
  ["map", (input, change) => listFrom(change?.(each(input)) ?? [])],
  ["map_values", (input, change) => edited(listFrom(change?.(each(input)) ?? []))],
  ["sort sort_by unique unique_by reverse", (input, key) => listFrom(eachBy(input, key))],
  ["group_by", (input, key) => listFrom(listFrom(eachBy(input, key)))],
  ["min max min_by max_by", eachBy],
  ["sum avg join", (input) => edited(each(input))],
  ["add", (input, values) => edited(values?.(input) ?? each(input))],
  ["flatten", (input) => listFrom(readMember(input, LEAVES))],
  ["first", (input, values) => values?.(input) ?? readMember(input, 0)],
  ["last", (input, values) => values?.(input) ?? readMember(input, -1)],
  ["limit skip nth", (input, _count, values) => values?.(input) ?? each(input)],
  ["any all", (input, ...given) => {
    const values = given.length === 2 ? given[0]!(input) : each(input);
    return readAsCondition(given.at(-1)?.(values) ?? values);
  }],
  ["length keys keys_unsorted with_entries", count],
  ["to_entries", (input) => listFrom(objectWith("value", each(input)))],
  ["has", (input, key) => {
    const [name] = key?.(input) ?? [];
    const isName = name?.kind === "literal" && typeof name.value === "string";
    return isName ? readAsCondition(readMember(input, name.value!)) : [];
  }],
  ["fromjson", (input) => [...expectType(input, "string"), ...readMember(input, DECODED)]],
  ["not", readAsCondition],
  ["values nulls", (input) => mayBeAbsent(input, "defaulted")],
  ["arrays objects iterables scalars strings numbers booleans", anyType],
  ["type", (input) => readAsCondition(anyType(input))],
  ["del delpaths", edited],
  ["debug stderr", (input) => input],
  ["pick", (input, paths) => [...taking()(input, ...paths ? [paths] : []), ...edited(input)]],
  ["INDEX", (input, ...given) => {
    const values = given.length === 2 ? given[0]!(input) : each(input);
    given.at(-1)?.(values);
    return objectWith(COMPUTED, values);
  }],
  ["from_entries", (input) => {
    const built = each(input).filter(({ kind }) => kind === "object");
    return objectWith(COMPUTED, readMember(built, "value"));
  }],
  ["IN isempty range error contains inside index indices in getpath", taking()],
  [
    "test match capture scan split splits sub gsub startswith endswith ltrimstr rtrimstr trim " +
    "ltrim rtrim ascii_downcase ascii_upcase explode fromdate fromdateiso8601 strptime",
    taking("string"),
  ],
  ["floor ceil round fabs abs sqrt todate", taking("number")],
  ["true false", () => [{ kind: "literal", type: "boolean" }]],
  ["null", () => [{ kind: "literal", type: "null" }]],
];

/** An unknown function gives unknown values, so what follows it is not checked. */
export const BUILTINS = new Map(
  GROUPS.flatMap(([names, builtin]) => names.split(" ").map((name) => [name, builtin])),
);
