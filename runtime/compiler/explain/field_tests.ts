/** The tests on one field: against an input, the clock, a constant, a bound or another list. */
import { arrayAt, asText, canonicalJson, isObject, type Json } from "../../base/json.ts";
import { wordsOf } from "../../base/text.ts";
import type { PathKey } from "../../query/paths.ts";
import { followPath, valueOf } from "../ir/evaluate.ts";
import {
  compare,
  type Comparison,
  EVERY,
  type Expr,
  literal,
  negated,
  pathOf,
  type Predicate,
} from "../ir/expression.ts";
import {
  DAY_SECONDS,
  isDay,
  lowerCase,
  mentions,
  MOMENT_FORMAT,
  numberOf,
  timeOf,
} from "../ir/scalars.ts";
import type { TreeNode, TurnScope } from "../ir/tree.ts";
import { isNaming, isState, namesSameThing, sharesWord } from "../normalize/affinity.ts";
import { isValue } from "../normalize/value_index.ts";
import { fieldsOf } from "./context.ts";
import { COST, MARGIN } from "./ranks.ts";
import type { FieldVisibility } from "./visibility.ts";
import type { RankedTest, TestCase, TestSetting } from "./tests.ts";

export type TestedField = {
  of: Expr;
  path: PathKey[];
  name: string;
  cases: TestCase[];
  visibility: FieldVisibility;
  /** `.assignee.id` is null only where `.assignee` is, and so says no more. */
  isNullWithParent: boolean;
};
export type FieldTest = Omit<RankedTest, "field" | "isNamed"> & { isNamed?: boolean };

const ORDERS: Comparison[] = ["<", "<=", ">", ">="];
/** The first word of a name with the sign after it, and the last with the sign before it. */
const AFFIXES = { start: /^\W?\p{L}{2,}[^\p{L}\p{N}]/u, end: /[^\p{L}\p{N}]\p{L}{2,}\W?$/u };
const LONGEST_NAME = 100;
const UNITS = { minute: 60, hour: 3600, week: 7 * DAY_SECONDS };

/** `.assignee == null`, and `.draft == false`. */
export function onPresence({ of, cases, isNullWithParent }: TestedField): FieldTest[] {
  const values = new Set(cases.map(({ value }) => value));
  const flags = [true, false].filter((flag) => values.has(flag));
  const isNull = compare(of, "==", literal(null));
  return [
    ...flags.map((flag): FieldTest => ({
      value: compare(of, "==", literal(flag)),
      cost: COST.state,
      basis: "state",
    })),
    ...values.has(null) && values.size > 1 && !isNullWithParent
      ? [isNull, negated(isNull)].map((value): FieldTest => ({
        value,
        cost: COST.state,
        basis: "other",
      }))
      : [],
  ];
}

/** `.name == $label`, `.email | mentions($name)`, and `.total > $limit`. */
export function againstKnowns(
  { of, path, name, cases }: TestedField,
  { knowns, isNested }: TestSetting,
): FieldTest[] {
  return knowns.flatMap((known): FieldTest[] => {
    const pairs = cases.filter(({ value }) => isValue(value) || typeof value === "boolean")
      .map(({ value, scope }) => ({ value, other: valueOf(known.value, scope) ?? null }))
      .filter(({ other }) => other !== null && !isObject(other) && !Array.isArray(other));
    if (pairs.length === 0) return [];
    const input = known.value.kind === "param" ? known.value.name : undefined;
    const found = (value: Predicate, cost: number): FieldTest => ({
      value,
      cost,
      basis: input ? "input" : "other",
      input,
    });
    const both = (test: Predicate, cost: number) => [
      found(test, cost),
      ...isNested || !input
        ? []
        : [found(negated(test), Math.max(cost, COST.equalsInput) + COST.negated)],
    ];
    const isSmall = pairs.every(({ other }) => /^(\d{1,3}|true|false)$/.test(asText(other)));
    const isAlike = namesSameThing(path.join(" "), known.name);
    const isOwnId = path.length <= 1 && isNaming(name || "id") &&
      !/_(id|name)$|[a-z](Id|Name)$/.test(name);
    const cost = COST.equalsInput + (isAlike ? -0.25 : isOwnId ? 0 : 0.25) + (input ? 0 : 0.5);
    const scale = timeOf(pairs[0]!.other) !== undefined ? "time" : "number";
    const read = scale === "time" ? timeOf : numberOf;
    const isOrdered = input && !isNaming(name) && !isNaming(known.name) && !known.isId &&
      pairs.every(({ value, other }) => read(value) !== undefined && read(other) !== undefined);
    const orders = isOrdered
      ? ORDERS.map((operator) =>
        found(compare(of, operator, known.value, scale), COST.comparesWithInput)
      )
      : [];
    // A small number that was given for something else equals some field of some item by chance.
    if (isSmall && !(isAlike && (isNaming(name) || known.isIdle)) && (!isOwnId || known.wasAsked)) {
      return orders;
    }
    const some = (fits: (a: string, b: string) => boolean) =>
      pairs.some(({ value, other }) => fits(asText(value), asText(other)));
    const isPlain = pairs.every(({ value, other }) =>
      typeof value === "string" && typeof other === "string" &&
      !/^[-\d.]+$|^(true|false)$/.test(other)
    );
    const isCaseless = some((a, b) => a !== b && lowerCase(a) === lowerCase(b));
    const equal = compare(
      of,
      "==",
      known.value,
      isCaseless ? "caseless" : isPlain ? "json" : "text",
    );
    const isPart = input && !isSmall &&
      some((a, b) =>
        a.length > b.length && a.length < LONGEST_NAME && !a.includes("://") && mentions(a, b)
      );
    return [
      ...isCaseless || some((a, b) => a === b)
        ? both(equal, isSmall && !(isAlike && isNaming(name)) ? COST.equalsNumber : cost)
        : [],
      ...isPart ? both({ kind: "mentions", text: of, part: known.value }, COST.mentionsInput) : [],
      // "crash" is a part of "App crashes", and no word of it.
      ...input && !isSmall &&
          some((a, b) =>
            a.length < LONGEST_NAME && lowerCase(a).includes(lowerCase(b)) && !mentions(a, b)
          )
        ? [
          found(
            { kind: "mentions", text: of, part: known.value, isPart: true },
            COST.mentionsInput,
          ),
        ]
        : [],
      ...orders,
    ];
  });
}

/** `.due < today`, and `.updated < now - $days`. A day that is today may count either way, so both tests are given. */
export function againstClock({ of, cases }: TestedField, { knowns }: TestSetting): FieldTest[] {
  const dates = cases.filter(({ value }) => value !== null);
  if (dates.length === 0 || dates.some(({ value }) => timeOf(value) === undefined)) return [];
  const as = dates.every(({ value }) => isDay(value)) ? "day" : "moment";
  const operators = ORDERS.filter((operator) => as === "day" || ["<", ">="].includes(operator));
  const clock: Expr = { kind: "clock", as };
  const spans = knowns.flatMap(({ value: count, name }) => {
    const seconds = Object.entries(UNITS).find(([unit]) => sharesWord(name, unit))?.[1] ??
      DAY_SECONDS;
    const isSpan = count.kind === "param" && !isNaming(name) &&
      numberOf(valueOf(count, cases[0]!.scope));
    return isSpan
      ? [seconds, -seconds].map((seconds) => ({
        input: count.name,
        end: { kind: "shift", of: clock, count, seconds, format: MOMENT_FORMAT } as const,
      }))
      : [];
  });
  return operators.flatMap((operator): FieldTest[] => [
    { value: compare(of, operator, clock, "time"), cost: COST.clock, basis: "clock" },
    ...spans.map(({ input, end }): FieldTest => ({
      value: compare(of, operator, end, "time"),
      cost: COST.comparesWithInput,
      basis: "input",
      input,
    })),
  ]);
}

/** `.state == "open"`, `.user.login != "bot"`, and `.name == "bug"`. */
export function againstConstants(
  { of, path, name, cases }: TestedField,
  { isBranch, isNested }: TestSetting,
): FieldTest[] {
  const texts = cases.filter(({ value }) => value !== null);
  const isWord = ({ value }: TestCase) =>
    typeof value === "string" && value.length < LONGEST_NAME && timeOf(value) === undefined &&
    !value.includes("://") && !/^[\d.-]+$/.test(value);
  if (
    texts.length === 0 ||
    !texts.every((one) => isWord(one) || (isState(name) && isValue(one.value)))
  ) return [];
  const valuesOf = (
    some: TestCase[],
  ) => [...new Map(some.map(({ value }) => [canonicalJson(value), value])).values()];
  const [wanted, others] = [true, false].map((side) =>
    texts.filter((one) => one.isWanted === side)
  );
  const [mine, theirs] = [valuesOf(wanted!), valuesOf(others!)];
  const equal = (
    values: Json[],
    cost: number,
    basis: FieldTest["basis"] = "constant",
  ): FieldTest[] =>
    values.slice(0, 8).map((value) => ({ value: compare(of, "==", literal(value)), cost, basis }));
  const unequal = (values: Json[], cost: number) =>
    isNested ? [] : equal(values, cost).map((test) => ({ ...test, value: negated(test.value) }));
  const among = (values: Json[]): Predicate => ({
    kind: "member",
    value: of,
    list: literal(values),
  });
  const sets =
    (isNested || mine.length < 2 || theirs.length < 2 ? [] : [among(mine), negated(among(theirs))])
      .map((value): FieldTest => ({ value, cost: COST.severalValues, basis: "constant" }));
  const candidates = isNested ? valuesOf(texts) : mine;
  if (isState(name)) {
    return [
      ...equal(candidates, COST.state, "state"),
      ...unequal(theirs, COST.otherThanState),
      ...sets,
    ];
  }
  const isOwnName = path.length <= 1 && /^(name|slug|key|)$/i.test(name);
  if (isOwnName && isNested) return equal(candidates, isBranch ? COST.sharedValue : COST.state);
  if (mine.length < wanted!.length && !isNested) {
    return [...equal(mine, COST.sharedValue), ...unequal(theirs, COST.severalValues)];
  }
  if (isBranch || isNested) return [];
  const plain = mine.filter((value) => !/[\d@]/.test(asText(value)));
  if (isOwnName && name !== "") {
    // Names are the rule only if every demonstration took them all.
    const isEverywhere = [...Map.groupBy(texts, ({ scope }) => scope).values()]
      .every((own) => valuesOf(own.filter(({ isWanted }) => isWanted)).length === mine.length);
    const several: FieldTest[] = plain.length > 1 && plain.length === mine.length && isEverywhere
      ? [{
        value: { kind: "member", value: of, list: literal(mine), isByName: true },
        cost: COST.threshold + MARGIN,
        basis: "constant",
      }]
      : [];
    return [
      ...equal(plain, COST.fixedName),
      ...several,
      ...theirs.length === 1 ? unequal(theirs, COST.anyValue) : [],
    ];
  }
  const repeats = valuesOf(texts).length < texts.length;
  return repeats ? [...equal(mine, COST.anyValue), ...unequal(theirs, COST.anyValue)] : [];
}

/** `.name | startswith("tmp-")`, and `.path | endswith(".log")`, where several names have that part. */
export function onAffixes(
  { of, path, name, cases }: TestedField,
  { isBranch, isNested }: TestSetting,
): FieldTest[] {
  const isOwnName = path.length <= 1 &&
    (name === "" || /path|ref|file|subject/i.test(name) || isNaming(name));
  const wanted = cases.filter(({ isWanted }) => isWanted);
  const texts = [...new Set(wanted.map(({ value }) => value))];
  const isOfSeveral = texts.length > 1 &&
    new Set(wanted.map(({ scope }) => scope)).size < wanted.length;
  if (isBranch || isNested || !isOwnName || !isOfSeveral) return [];
  if (!texts.every((text) => typeof text === "string") || /id$|sha/i.test(name)) return [];
  return (["start", "end"] as const).flatMap((side): FieldTest[] => {
    const part = AFFIXES[side].exec(texts[0]!)?.[0];
    return part !== undefined && texts.every((text) => text[`${side}sWith`](part))
      ? [{
        value: { kind: "affix", text: of, side, part },
        cost: COST.sharedAffix,
        basis: "constant",
      }]
      : [];
  });
}

/** `.body | startswith("Coverage:")`, where the job writes such a body: it finds its own earlier one. */
export function onMarkers({ of, name, cases }: TestedField, { markers }: TestSetting): FieldTest[] {
  return [...markers.get(name) ?? []].slice(0, 8)
    .filter((part) =>
      cases.some(({ value }) => typeof value === "string" && value.startsWith(part))
    )
    .map((part) => ({
      value: { kind: "affix", text: of, side: "start", part },
      cost: COST.marker,
      basis: "constant",
    }));
}

/**
 * `.comments > 0`, and bounds that only the cases show. If 5 and 9 were wanted and 2 was not, both
 * `>= 5` and `> 2` are given, so that a 3 is found to be open. A time is bounded by its age.
 */
export function againstBounds(
  { of, name, cases }: TestedField,
  { isNested }: TestSetting,
): FieldTest[] {
  const known = cases.filter(({ value }) => value !== null);
  const isTime = known.every(({ value }) => timeOf(value) !== undefined);
  const measure = ({ value, scope }: TestCase) =>
    isTime ? (timeOf(value)! - timeOf(scope.demo.clock)!) / DAY_SECONDS : numberOf(value);
  if (isNested || isNaming(name) || known.some((one) => measure(one) === undefined)) return [];
  const [wanted, others] = [true, false].map((side) =>
    known.filter((one) => one.isWanted === side).map((one) => measure(one)!)
  ) as [number[], number[]];
  if (wanted.length === 0) return [];
  const [least, most] = [Math.min(...wanted), Math.max(...wanted)];
  const below = Math.max(...others.filter((one) => one < least));
  const above = Math.min(...others.filter((one) => one > most));
  const bound = (operator: Comparison, limit: number, cost: number = COST.threshold): FieldTest => {
    // Whole days are what people go by, and are kept wherever they still tell the cases apart.
    const days = operator === ">" || operator === "<=" ? Math.ceil(limit) : Math.floor(limit);
    const right: Expr = isTime
      ? {
        kind: "shift",
        of: { kind: "clock", as: "moment" },
        count: literal(days),
        seconds: DAY_SECONDS,
        format: MOMENT_FORMAT,
      }
      : literal(limit);
    return {
      value: compare(of, operator, right, isTime ? "time" : "number"),
      cost,
      basis: "other",
    };
  };
  // If only 9 was wanted and 0 was not, the bound may be anywhere between.
  const ofLeast = new Set(wanted).size < 3 && least > 1 ? COST.sharedValue : COST.threshold;
  if (!isTime && below === 0) return [bound(">", 0, COST.state), bound(">=", least, ofLeast)];
  if (!isTime && least === 0 && most === 0) return [bound("==", 0, COST.state)];
  if (!isTime && most < 0 && above >= 0) {
    return [bound("<", 0, COST.state), bound("<=", 0, COST.state)];
  }
  // No count lies between 2 and 3.
  const step = of.kind === "summary" && of.by === "length" ? 1 : 0;
  return [
    ...!isTime && least > 0 ? [bound(">", 0, COST.state)] : [],
    ...Number.isFinite(below)
      ? [bound(">=", least), ...below + step < least ? [bound(">", below)] : []]
      : [],
    ...Number.isFinite(above)
      ? [bound("<=", most), ...above - step > most ? [bound("<", above)] : []]
      : [],
  ];
}

/** `.title | IN(@2[].title) | not`, as in copying only what is missing, and `.name | IN(@2[].labels[].name)`. */
export function inOtherLists(
  { of, path, name, cases }: TestedField,
  { lists, sources }: TestSetting,
): FieldTest[] {
  if (path.length > 1 || (path.length === 1 && !isNaming(name))) return [];
  return lists.flatMap((list) => [
    pathOf(list, [EVERY, ...path]),
    ...path.length > 0
      ? [list, ...columnsOfKin(list, { name, scope: cases[0]!.scope, sources })]
      : [],
  ])
    .flatMap((list): FieldTest[] => {
      const overlaps = cases.some(({ value, scope }) =>
        isValue(value) && (valueOf(list, scope) as Json[] | undefined)?.includes?.(value)
      );
      const test: Predicate = { kind: "member", value: of, list };
      return overlaps
        ? [test, negated(test)].map((value) => ({ value, cost: COST.inOtherList, basis: "other" }))
        : [];
    });
}

/** Where the items of another list refer to things of this kind: `.labels[].name`, `.label.name` or `.label_name`. */
function columnsOfKin(
  list: Expr,
  { name, scope, sources }: { name: string; scope: TurnScope; sources: TreeNode[] },
): Expr[] {
  const kind = wordsOf(sources[0]?.model.operation?.operation ?? "").at(-1) ?? "";
  const items = arrayAt(valueOf(list, scope)).slice(0, 100);
  return fieldsOf(items, 1).filter(([key]) => sharesWord(String(key ?? ""), kind)).map((path) => {
    const values = items.map((item) => followPath(item, path));
    const within = values.some(Array.isArray) ? [EVERY] : [];
    return pathOf(list, [EVERY, ...path, ...within, ...values.flat().some(isObject) ? [name] : []]);
  });
}
