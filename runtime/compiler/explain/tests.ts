/** The tests that could have told some values from the rest. They serve as filters and as branches. */
import { asText, canonicalJson, isObject, type Json } from "../../base/json.ts";
import type { PathKey } from "../../query/paths.ts";
import { followPath, valueOf } from "../ir/evaluate.ts";
import {
  compare,
  type Comparison,
  ELEMENT,
  EVERY,
  type Expr,
  keyOf,
  lengthOf,
  literal,
  negated,
  pathOf,
  type Predicate,
} from "../ir/expression.ts";
import { DAY_SECONDS, isDay, lowerCase, mentions, numberOf, timeOf } from "../ir/scalars.ts";
import type { Binder, TreeNode, TurnScope } from "../ir/tree.ts";
import { isName, isNaming, isState, namesSameThing, sharesWord } from "../normalize/affinity.ts";
import { isValue } from "../normalize/value_index.ts";
import { type ExplainContext, fieldsOf, listsIn } from "./context.ts";
import { COST, MARGIN, type Ranked } from "./ranks.ts";
import { type Visibility, visibilityOf } from "./visibility.ts";

export interface TestCase {
  scope: TurnScope;
  value: Json;
  isWanted: boolean;
}

export interface RankedTest extends Ranked<Predicate> {
  field: PathKey[];
  basis: "input" | "state" | "clock" | "constant" | "other";
  /** A query of the agent's named its field. */
  isNamed: boolean;
  /** The parameter that it compares with. */
  input?: string;
}

/** What a field can be compared with. */
export interface TestSetting {
  /** Inputs, and the ids and names of the items at hand. */
  knowns: { value: Expr; name: string; wasAsked?: boolean; isIdle?: boolean }[];
  /** Other lists, in which an item may or may not be. */
  lists: Expr[];
  /** The nodes whose answers the values are from. */
  sources: TreeNode[];
  /** For the items of a list within an item, the field that holds it, and what the agent saw. */
  within?: { path: PathKey[]; visibility: Visibility };
  /** The values are whole answers. That one has a certain name says nothing about the others. */
  isBranch?: boolean;
  isNested?: boolean;
}

type Field = { of: Expr; path: PathKey[]; name: string; cases: TestCase[]; visibility: Visibility };
type Found = Omit<RankedTest, "field" | "isNamed"> & { isNamed?: boolean };

const SAMPLE = 100;
const ORDERS: Comparison[] = ["<", "<=", ">", ">="];
const LONGEST_NAME = 100;
const MOMENT_FORMAT = "%Y-%m-%dT%H:%M:%SZ";
const UNITS = { minute: 60, hour: 3600, week: 7 * DAY_SECONDS };

export function testSetting(
  subject: Expr,
  at: { loop?: Binder; scope: TurnScope },
  context: ExplainContext,
): TestSetting {
  const { loop, scope } = at;
  const sources = context.nodesIn([subject.kind === "item" ? subject.loop.list! : subject]);
  // To find an item by another of the same list fits too much by chance.
  const ofItems = context.itemsIn(loop).filter((item) =>
    item.kind !== "pick" || keyOf(item.list) !== keyOf(subject)
  ).flatMap((item) =>
    fieldsOf([valueOf(item, scope) ?? null], 1).filter(([key]) =>
      key === undefined || isName(String(key))
    )
      .map((path) => ({ value: pathOf(item, path), name: String(path[0] ?? "") }))
  );
  return {
    knowns: [
      ...context.inputs().map((value) => {
        const wasAsked = sources.some(({ model, demo }) => context.sends(model, value.name, demo));
        return { value, name: value.name, wasAsked, isIdle: context.isIdle(value.name) };
      }),
      ...subject.kind === "item" ? [] : ofItems,
    ],
    lists: context.recent().filter(({ node, look }) =>
      !look && !node.loop && !sources.includes(node)
    )
      .flatMap(({ value }) => listsIn(value, scope)),
    sources,
  };
}

/** Many of them do not fit the cases. The caller keeps those that do. */
export function testsOn(subject: Expr, all: TestCase[], setting: TestSetting): RankedTest[] {
  const cases = [true, false].flatMap((side) =>
    all.filter((one) => one.isWanted === side).slice(0, SAMPLE)
  );
  // A key such as a day or an id is data, and the next answer has other ones.
  const paths = fieldsOf(cases.map(({ value }) => value)).filter((path) =>
    !path.some((key) => /^\d/.test(String(key)))
  );
  const { path: outer = [], visibility = visibilityOf(setting.sources, paths) } = setting.within ??
    {};
  return paths.flatMap((path) => {
    const field = {
      of: pathOf(subject, path),
      path,
      name: String(path.at(-1) ?? ""),
      visibility,
      cases: cases.map((one) => ({ ...one, value: followPath(one.value, path) })),
    };
    const generators = field.cases.some(({ value }) => Array.isArray(value))
      ? [onList]
      : [onPresence, againstKnowns, againstClock, againstConstants, againstBounds, inOtherLists];
    const whole = [...outer, ...path];
    const [extra, isNamed] = [visibility.costOf(whole), visibility.isNamed(whole)];
    return generators.flatMap((generate) => generate(field, setting))
      .map((test) => ({ isNamed, ...test, field: path, cost: test.cost + extra }));
  });
}

/** `.labels | length == 0`, and `any(.labels[]; .name == "bug")`. */
function onList(field: Field, setting: TestSetting): Found[] {
  const lists = field.cases.map((one) => ({
    ...one,
    value: Array.isArray(one.value) ? one.value : [],
  }));
  const length = lengthOf(field.of);
  const emptiness = (["==", ">"] as const).map((operator): Found => (
    { value: compare(length, operator, literal(0)), cost: COST.emptiness, basis: "other" }
  ));
  if (setting.isNested) return emptiness;
  const lengths = {
    ...field,
    of: length,
    name: "count",
    cases: lists.map((one) => ({ ...one, value: one.value.length })),
  };
  const elements = lists.flatMap((one) => one.value.map((value) => ({ ...one, value })));
  const inner = testsOn(ELEMENT, elements, { ...setting, lists: [], within: field, isNested: true })
    .filter(({ cost }) => cost < COST.severalValues);
  return [
    ...emptiness,
    ...againstKnowns(lengths, setting).filter(({ cost }) => cost === COST.comparesWithInput),
    ...againstBounds(lengths, setting).filter(({ cost }) => cost === COST.threshold),
    ...inner.flatMap((test) => {
      const any: Predicate = { kind: "any", list: field.of, test: test.value };
      return [any, negated(any)].map((value) => ({
        ...test,
        value,
        cost: test.cost + COST.nested,
      }));
    }),
  ];
}

/** `.assignee == null`, and `.draft == false`. */
function onPresence({ of, cases }: Field): Found[] {
  const values = new Set(cases.map(({ value }) => value));
  const flags = [true, false].filter((flag) => values.has(flag));
  const isNull = compare(of, "==", literal(null));
  return [
    ...flags.map((flag): Found => ({
      value: compare(of, "==", literal(flag)),
      cost: COST.state,
      basis: "state",
    })),
    ...values.has(null) && values.size > 1
      ? [isNull, negated(isNull)].map((value): Found => ({
        value,
        cost: COST.state,
        basis: "other",
      }))
      : [],
  ];
}

/** `.name == $label`, `.email | mentions($name)`, and `.total > $limit`. */
function againstKnowns(
  { of, path, name, cases }: Field,
  { knowns, isNested }: TestSetting,
): Found[] {
  return knowns.flatMap((known): Found[] => {
    const pairs = cases.filter(({ value }) => isValue(value) || typeof value === "boolean")
      .map(({ value, scope }) => ({ value, other: valueOf(known.value, scope) ?? null }))
      .filter(({ other }) => other !== null && !isObject(other) && !Array.isArray(other));
    if (pairs.length === 0) return [];
    const input = known.value.kind === "param" ? known.value.name : undefined;
    const found = (value: Predicate, cost: number): Found => ({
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
    const isOrdered = input && !isNaming(name) && !isNaming(known.name) &&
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
function againstClock({ of, cases }: Field, { knowns }: TestSetting): Found[] {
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
  return operators.flatMap((operator): Found[] => [
    { value: compare(of, operator, clock, "time"), cost: COST.clock, basis: "clock" },
    ...spans.map(({ input, end }): Found => ({
      value: compare(of, operator, end, "time"),
      cost: COST.comparesWithInput,
      basis: "input",
      input,
    })),
  ]);
}

/** `.state == "open"`, `.user.login != "bot"`, and `.name == "bug"`. */
function againstConstants(
  { of, path, name, cases }: Field,
  { isBranch, isNested }: TestSetting,
): Found[] {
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
  const equal = (values: Json[], cost: number, basis: Found["basis"] = "constant"): Found[] =>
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
      .map((value): Found => ({ value, cost: COST.severalValues, basis: "constant" }));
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
    const several = plain.length > 1 && plain.length === mine.length
      ? [{ value: among(mine), cost: COST.threshold + MARGIN, basis: "constant" as const }]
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

/**
 * `.comments > 0`, and bounds that only the cases show. If 5 and 9 were wanted and 2 was not, both
 * `>= 5` and `> 2` are given, so that a 3 is found to be open. A time is bounded by its age.
 */
function againstBounds({ of, name, cases }: Field, { isNested }: TestSetting): Found[] {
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
  const bound = (operator: Comparison, limit: number, cost: number = COST.threshold): Found => {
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
  return [
    ...!isTime && least > 0 ? [bound(">", 0, COST.state)] : [],
    ...Number.isFinite(below) ? [bound(">=", least), bound(">", below)] : [],
    ...Number.isFinite(above) ? [bound("<=", most), bound("<", above)] : [],
  ];
}

/** `.title | IN(@2[].title) | not`, as in copying only what is missing. */
function inOtherLists({ of, path, name, cases }: Field, { lists }: TestSetting): Found[] {
  if (path.length > 1 || (path.length === 1 && !isNaming(name))) return [];
  return lists.flatMap((list) => [pathOf(list, [EVERY, ...path]), ...path.length > 0 ? [list] : []])
    .flatMap((list): Found[] => {
      const overlaps = cases.some(({ value, scope }) =>
        isValue(value) && (valueOf(list, scope) as Json[] | undefined)?.includes?.(value)
      );
      const test: Predicate = { kind: "member", value: of, list };
      return overlaps
        ? [test, negated(test)].map((value) => ({ value, cost: COST.inOtherList, basis: "other" }))
        : [];
    });
}

/** Whether a test says that an item has an input's value. */
export function isPositive({ input, value }: RankedTest): boolean {
  const test = value.kind === "any" ? value.test : value;
  return input !== undefined &&
    (test.kind === "mentions" || (test.kind === "compare" && test.operator === "=="));
}
