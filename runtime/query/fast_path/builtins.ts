/** The functions that agents and the compiler use most, of jq's own and of `../functions.ts`. */
import { isObject, type Json, own, typeOf } from "../../base/json.ts";
import { characterCount } from "../../base/text.ts";
import { printText, readJson } from "./spelling.ts";
import {
  asList,
  asNumber,
  asString,
  compareValues,
  computed,
  counted,
  identity,
  isEqual,
  isTrue,
  type JqFilter,
  keysInOrder,
  membersOf,
  plus,
  single,
  sortedKeys,
  unsure,
} from "./values.ts";

const itemsOf = (list: Json) => counted(asList(list));

/** Those that take no argument and give one value. */
const OF_INPUT: Record<string, (input: Json) => Json> = {
  true: () => true,
  false: () => false,
  null: () => null,
  not: (input) => !isTrue(input),
  type: typeOf,
  length: (input) =>
    typeof input === "string"
      ? characterCount(counted(input))
      : (isObject(input) ? counted(Object.keys(input)) : asList(input ?? [])).length,
  keys: (input) => isObject(input) ? sortedKeys(input) : unsure(),
  to_entries: (input) =>
    isObject(input)
      ? keysInOrder(input).map((key) => ({ key, value: input[key]! }))
      : itemsOf(input).map((value, key) => ({ key, value })),
  first: (input) => asList(input)[0] ?? null,
  last: (input) => asList(input).at(-1) ?? null,
  reverse: (input) => itemsOf(input).toReversed(),
  sort: (input) => sortedBy(input, identity).map(({ item }) => item),
  unique: (input) => groupsBy(input, identity).map(([first]) => first!),
  min: (input) => extremeBy(input, identity, "least"),
  max: (input) => extremeBy(input, identity, "greatest"),
  any: (input) => membersOf(input).some(isTrue),
  all: (input) => membersOf(input).every(isTrue),
  add: (input) => totalOf(membersOf(input)),
  sum: (input) => sumOf(itemsOf(input)),
  avg: (input) =>
    asList(input).length === 0 ? null : computed(sumOf(itemsOf(input)) / asList(input).length),
  floor: (input) => computed(Math.floor(asNumber(input))),
  // JavaScript rounds a negative half upwards.
  round: (input) => asNumber(input) >= 0 ? computed(Math.round(input as number)) : unsure(),
  tostring: printText,
  tonumber: (input) =>
    typeof input === "string" && /^-?[\d.]+$/.test(input) ? readJson(input) : asNumber(input),
  fromjson: (input) => readJson(asString(input)),
  ascii_downcase: (input) => asString(input).replace(/[A-Z]+/g, (run) => run.toLowerCase()),
  ascii_upcase: (input) => asString(input).replace(/[a-z]+/g, (run) => run.toUpperCase()),
  epoch: (input) => epochOf(asString(input)),
};

/** Those that take one value. */
const OF_VALUE: Record<string, (input: Json, value: Json) => Json> = {
  has: (input, key) => isObject(input) ? Object.hasOwn(input, asString(key)) : unsure(),
  startswith: (input, start) => asString(input).startsWith(asString(start)),
  endswith: (input, end) => asString(input).endsWith(asString(end)),
  contains: (input, part) => asString(input).includes(asString(part)),
  mentions: (input, words) =>
    typeof input === "string" && words !== null && words !== "" &&
    mentions(counted(input), printText(words)),
  split: (input, separator) =>
    input && separator ? asString(input).split(asString(separator)) : unsure(),
  join: (input, separator) =>
    itemsOf(input).map((item) =>
      item === null ? "" : typeof item === "object" ? unsure() : printText(item)
    )
      .map((text) => asString(separator) + text).join("").slice(asString(separator).length),
};

/** Those that take a filter and give one value. */
const OF_FILTER: Record<string, (input: Json, filter: JqFilter) => Json> = {
  map: (input, filter) => membersOf(input).flatMap((item) => filter(item)),
  any: (input, test) => membersOf(input).some((item) => test(item).some(isTrue)),
  all: (input, test) => membersOf(input).every((item) => test(item).every(isTrue)),
  IN: (input, values) => counted(values(input)).some((value) => isEqual(value, input)),
  sort_by: (input, key) => sortedBy(input, key).map(({ item }) => item),
  group_by: groupsBy,
  unique_by: (input, key) => groupsBy(input, key).map(([first]) => first!),
  min_by: (input, key) => extremeBy(input, key, "least"),
  max_by: (input, key) => extremeBy(input, key, "greatest"),
};

export function builtin(name: string, [first, second, ...more]: JqFilter[]): JqFilter {
  if (!first) {
    if (name === "empty") return () => [];
    const ofInput = own(OF_INPUT, name) ?? unsure();
    return (input) => [ofInput(input)];
  }
  if (second) {
    if (more.length > 0 || (name !== "any" && name !== "all")) unsure();
    return (input) => [OF_FILTER[name]!(first(input), second)];
  }
  if (name === "select") return (input) => first(input).filter(isTrue).map(() => input);
  if (name === "first") return (input) => first(input).slice(0, 1);
  const ofValue = own(OF_VALUE, name);
  if (ofValue) return (input) => [ofValue(input, single(first(input)))];
  const ofFilter = own(OF_FILTER, name) ?? unsure();
  return (input) => [ofFilter(input, first)];
}

function keyed(list: Json, key: JqFilter) {
  return itemsOf(list).map((item) => ({ item, key: single(key(item)) }));
}

function sortedBy(list: Json, key: JqFilter) {
  return keyed(list, key).sort((a, b) => compareValues(a.key, b.key));
}

function groupsBy(list: Json, key: JqFilter): Json[][] {
  const groups: Json[][] = [];
  sortedBy(list, key).forEach(({ item, key }, at, all) => {
    if (at > 0 && isEqual(key, all[at - 1]!.key)) groups.at(-1)!.push(item);
    else groups.push([item]);
  });
  return groups;
}

/** Of several with one key, jq takes the first for the least and the last for the greatest. */
function extremeBy(list: Json, key: JqFilter, end: "least" | "greatest"): Json {
  const all = keyed(list, key);
  if (all.length === 0) return null;
  const isLeast = end === "least";
  return all.reduce((best, one) => (compareValues(one.key, best.key) < 0) === isLeast ? one : best)
    .item;
}

function sumOf(numbers: Json[]): number {
  return numbers.reduce((sum: number, one) => computed(sum + asNumber(one)), 0);
}

/** To add lists or objects one by one would copy the total each time. */
function totalOf(items: Json[]): Json {
  if (items.length > 0 && items.every(Array.isArray)) {
    return (items as Json[][]).map(counted).flat();
  }
  return items.some((item) => item && typeof item === "object")
    ? unsure()
    : items.reduce(plus, null);
}

const DATE =
  /^(\d{4}-\d\d-\d\d)(?:[T ]((?:[01]\d|2[0-3]):[0-5]\d)(:[0-5]\d)?(\.\d+)? ?(?:Z|([+-])(\d\d):?(\d\d))?)?$/;

function epochOf(text: string): number {
  const [, day, time = "00:00", second = ":00", fraction = "", sign, hours = "0", minutes = "0"] =
    DATE.exec(text) ?? unsure();
  const whole = Date.parse(`${day}T${time}${second}Z`);
  // JavaScript takes the 30th of February for a day in March.
  if (!(whole >= 0) || new Date(whole).getUTCDate() !== Number(day!.slice(-2))) unsure();
  const offset = (Number(hours) * 60 + Number(minutes)) * (sign === "-" ? -60 : 60);
  return computed(whole / 1000 + Number(`0${fraction}`) - offset);
}

/** The two differ on letters and letter case outside ASCII. */
function mentions(text: string, words: string): boolean {
  if (/[^ -~\t\r\n]/.test(text + words)) unsure();
  return new RegExp(`(?<![a-z\\d])${RegExp.escape(words)}(?![a-z\\d])`, "i").test(text);
}
