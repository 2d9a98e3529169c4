/** The tests that compare one field with a constant: a flag, a word, a part of a text or a bound. */
import { asText, canonicalJson, type Json } from "../../base/json.ts";
import type { PathKey } from "../../query/paths.ts";
import {
  compare,
  type Comparison,
  type Expr,
  literal,
  negated,
  type Predicate,
} from "../ir/expression.ts";
import { DAY_SECONDS, MOMENT_FORMAT, numberOf, timeOf } from "../ir/scalars.ts";
import { isNaming, isState } from "../normalize/affinity.ts";
import { isValue } from "../normalize/value_index.ts";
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

/** The first word of a name with the sign after it, and the last with the sign before it. */
const AFFIXES = { start: /^\W?\p{L}{2,}[^\p{L}\p{N}]/u, end: /[^\p{L}\p{N}]\p{L}{2,}\W?$/u };
export const LONGEST_NAME = 100;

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
        value: { kind: "affix", text: of, side, part: literal(part) },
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
      value: { kind: "affix", text: of, side: "start", part: literal(part) },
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
