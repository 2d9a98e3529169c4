/** The rules by which some elements of a list could have been chosen: filters, positions and extremes. */
import { canonicalJson, type Json } from "../../base/json.ts";
import type { PathKey } from "../../query/paths.ts";
import { followPath, holds, ordered, valueOf } from "../ir/evaluate.ts";
import {
  compare,
  ELEMENT,
  EVERY,
  type Expr,
  literal,
  type Order,
  type Predicate,
  type Reading,
} from "../ir/expression.ts";
import { numberOf, timeOf } from "../ir/scalars.ts";
import type { Binder, TurnScope } from "../ir/tree.ts";
import { isNaming } from "../normalize/affinity.ts";
import { listCoverage } from "../normalize/pages.ts";
import { assumptionsOf } from "./assumptions.ts";
import { type ExplainContext, fieldsOf } from "./context.ts";
import { COST, MARGIN, MOST_FOR_ONE_CHOICE, type Ranked, survivors } from "./ranks.ts";
import { isPositive, type RankedTest, testSetting, testsOn } from "./tests.ts";
import { visibilityOf } from "./visibility.ts";

export interface ListCase {
  scope: TurnScope;
  list: Json[];
  /** The positions that were visited. For a pick, those of which any would have done. */
  chosen: number[];
}

export interface Selecting {
  list: Expr;
  cases: ListCase[];
  loop?: Binder;
  isPick: boolean;
  /** The field that is taken of the element. That it has its own value explains nothing. */
  taken: PathKey[];
}

type RankedOrder = Ranked<Pick<Reading, "order" | "count" | "allBut" | "distinct">>;

const MOST_PAIRED = 25;

/** The plausible readings, the best first. None if no rule gives what was chosen. */
export function readingsOf(selecting: Selecting, context: ExplainContext): Ranked<Reading>[] {
  const { cases } = selecting;
  const tests = compatibleTests(selecting, context);
  const forced = testsOfIdleInputs(tests, context);
  const sortings = sortingsOf(selecting, context);
  const orders = ordersOf(sortings, selecting, context);
  const start = narrowed(cases.map(({ list }) => [...list.keys()]), forced, cases);
  const found: (Ranked<Reading> & { filter: RankedTest[] })[] = [];
  // Some long rule fits any one item by chance.
  const choices = cases.reduce(
    (sum, { chosen }) => sum + (selecting.isPick ? 1 : Math.max(1, chosen.length)),
    0,
  );
  const most = choices > 1 ? Infinity : MOST_FOR_ONE_CHOICE;
  const limit = () => found.reduce((least, { cost }) => Math.min(least, cost + MARGIN), most);
  function tryFilter(filter: RankedTest[]): boolean {
    const cost = filter.reduce((sum, test) => sum + test.cost, 0);
    if (cost >= limit()) return false;
    const kept = narrowed(start, filter, cases);
    if (filter.length > 0 && kept.every((own, at) => own.length === start[at]!.length)) {
      return false;
    }
    for (const order of [...orders, ...allButSome(sortings, kept, selecting, context)]) {
      const reading = { tests: [...forced, ...filter].map(({ value }) => value), ...order.value };
      const isImplied = found.some(({ value, filter: lesser }) =>
        lesser.every((test) => filter.includes(test)) &&
        (value.order ? value.order === reading.order : !value.distinct || reading.distinct)
      );
      if (isImplied || cost + order.cost >= limit() || !fits(reading, kept, selecting)) continue;
      const hasTie = isTied(reading, kept, cases);
      // Items that were made in the same second tie by chance, and one of them was not "the latest".
      if (hasTie && choices === 1) continue;
      found.push({ value: reading, cost: cost + order.cost + (hasTie ? COST.tied : 0), filter });
    }
    return true;
  }
  tryFilter([]);
  const narrowing = tests.filter((test) => !forced.includes(test) && tryFilter([test])).slice(
    0,
    MOST_PAIRED,
  );
  for (const [at, first] of narrowing.entries()) {
    for (const second of narrowing.slice(at + 1)) tryFilter([first, second]);
  }
  const [best, ...rivals] = withTypedPosition(survivors(found), selecting);
  if (!best) return [];
  const assumed = assumptionsOf(best.value, tests, selecting, context);
  // Where no more than one was ever there, each of them and the first of them are the same.
  const isSingle = !selecting.isPick && !best.value.order &&
    cases.every(({ chosen }) => chosen.length <= 1);
  const first = {
    value: { tests: best.value.tests, order: { by: "first" } as const },
    cost: best.cost,
  };
  const looser = forced.length > 0 ? looserReadings(best, tests, selecting) : [];
  const cost = best.cost + (forced.length > 0 ? 0.25 : 0);
  return [
    { value: { ...best.value, assumed }, cost },
    ...isSingle ? [first] : [],
    ...rivals,
    ...looser,
  ];
}

/** Where an input is taken for the start or the end of a name, it may be meant anywhere in it. */
function looserReadings(
  best: Ranked<Reading>,
  tests: RankedTest[],
  selecting: Selecting,
): Ranked<Reading>[] {
  const { cases } = selecting;
  const own = tests.find(({ value }) => best.value.tests.includes(value) && value.kind === "affix");
  return tests.filter((test) =>
    own?.input !== undefined && test.value.kind === "mentions" && test.input === own.input &&
    String(test.field) === String(own.field) && test.cost < own.cost + MARGIN
  ).flatMap((test) => {
    const swapped = best.value.tests.map((one) => one === own!.value ? test.value : one);
    const kept = narrowed(
      cases.map(({ list }) => [...list.keys()]),
      swapped.map((value) => ({ value })),
      cases,
    );
    const value = { ...best.value, tests: swapped };
    return fits(value, kept, selecting) ? { value, cost: best.cost } : [];
  });
}

/** The tests that what was chosen passes, the cheapest first. */
function compatibleTests({ list, cases, loop, isPick, taken }: Selecting, context: ExplainContext) {
  const elements = cases.flatMap(({ scope, list, chosen }) => {
    const wanted = new Set(chosen);
    return list.map((value, at) => ({ scope, value, isWanted: wanted.has(at) }));
  });
  const setting = testSetting(list, { loop, scope: cases[0]!.scope }, context);
  const isSingle = isPick || elements.filter(({ isWanted }) => isWanted).length < 2;
  // Of many items that have the value, some have any other value by chance.
  const isShared = cases.some(({ chosen }) => chosen.length > 1);
  const passes = (test: Predicate, { scope, list, chosen }: ListCase) =>
    chosen[isPick ? "some" : "every"]((at) => holds(test, scope, list[at]) === true);
  // The "home" of `.category == "home"` is the input that has that value.
  const isOfInput = ({ value: test }: RankedTest) =>
    test.kind === "compare" && test.operator === "==" && test.right.kind === "const" &&
    typeof test.right.value === "string" &&
    context.inputs().some((input) =>
      cases.every(({ scope }) => holds(compare(input, "==", test.right), scope))
    );
  return testsOn(ELEMENT, elements, setting).filter((test) => !isOfInput(test))
    .filter(({ basis, field }) =>
      !isPick || (basis !== "constant" && basis !== "state") ||
      (String(field) !== String(taken) && (basis === "state" || !isShared))
    )
    // An address that has the name in it was found by that name, whatever else is true of its item.
    .map((test) =>
      isPick && isPositive(test) && String(test.field) === String(taken)
        ? { ...test, cost: COST.equalsInput }
        : test
    )
    // A bound that leaves one item says no more than that it is the least or the greatest.
    .filter(({ cost }) => !isSingle || cost < COST.threshold)
    .filter(({ value }) => cases.every((one) => passes(value, one)))
    .sort((a, b) => a.cost - b.cost);
}

/**
 * An input that no request or earlier choice has was given for something. With `name=raj`, a reply to a mail from
 * raj.patel@example.com is a reply to a mail from `$name`, even if that was the only mail.
 */
function testsOfIdleInputs(tests: RankedTest[], context: ExplainContext): RankedTest[] {
  const ofIdle = tests.filter((test) =>
    isPositive(test) && context.isIdle(test.input!) && !context.usedInputs.has(test.input!) &&
    test.cost < COST.equalsNumber
  );
  return [...Map.groupBy(ofIdle, ({ input }) => input).values()].map(([best]) => best!);
}

function narrowed(
  positions: number[][],
  tests: { value: Predicate }[],
  cases: ListCase[],
): number[][] {
  return cases.map(({ scope, list }, which) =>
    positions[which]!.filter((at) => tests.every(({ value }) => holds(value, scope, list[at])))
  );
}

function fits(
  reading: Reading,
  kept: number[][],
  { cases, isPick, taken: field }: Selecting,
): boolean {
  return cases.every(({ scope, list, chosen }, which) => {
    const [taken, wanted] = [ordered(list, kept[which]!, reading, scope), new Set(chosen)];
    const values = () => new Set(taken.map((at) => canonicalJson(followPath(list[at]!, field))));
    return (isPick ? values().size === 1 : taken.length === wanted.size) &&
      taken.every((at) => wanted.has(at));
  });
}

function isTied({ order, count }: Reading, kept: number[][], cases: ListCase[]): boolean {
  if (!order || !("field" in order) || count) return false;
  return cases.some(({ list, chosen: [at] }, which) => {
    const valueAt = (position: number) => followPath(list[position]!, order.field);
    return at !== undefined &&
      kept[which]!.some((other) => other !== at && valueAt(other) === valueAt(at));
  });
}

/** The first, the last, and the least and greatest by each field that has an order. */
function sortingsOf({ list, cases, isPick }: Selecting, context: ExplainContext): Ranked<Order>[] {
  // The last of a page that the server cut is not the last of anything.
  const isCut = context.nodesIn([list]).some(({ model }) =>
    model.pages && listCoverage(model) === "cut"
  );
  const sample = cases.flatMap(({ list }) => list.slice(0, 100));
  const fields = fieldsOf(sample);
  const visibility = visibilityOf(context.nodesIn([list]), fields);
  const extremes = fields.flatMap((field) => {
    const values = sample.map((one) => followPath(one, field)).filter((value) => value !== null);
    const scale = values.every((value) => timeOf(value) !== undefined) ? "time" : "number";
    const isOrdered = new Set(values).size > 1 &&
      (scale === "time" || values.every((value) => numberOf(value) !== undefined));
    const cost = isNaming(String(field.at(-1) ?? ""))
      ? COST.greatestId
      : COST.extreme + (field.length - 1) / 4;
    return (isOrdered ? ["least", "greatest"] as const : [])
      .map((by): Ranked<Order> => ({
        value: { by, field, scale },
        cost: cost + visibility.costOf(field),
      }));
  });
  // Where one item of a list needed judgment, the place of another is no rule either.
  const isJudged = isPick && cases.length === 1 &&
    context.nodesIn([list]).some(({ model, demo }) =>
      context.judged.has(`${demo.position} ${model.id}`)
    );
  return isJudged ? [] : [
    ...(isCut ? ["first"] as const : ["first", "last"] as const).map((by): Ranked<Order> => ({
      value: { by },
      cost: COST.position,
    })),
    ...extremes,
  ];
}

/** All that pass, or the leading ones in some order: one, or as many as were taken. */
function ordersOf(
  orders: Ranked<Order>[],
  { cases, isPick, taken }: Selecting,
  context: ExplainContext,
): RankedOrder[] {
  const most = isPick ? 1 : cases.reduce((most, { chosen }) => Math.max(most, chosen.length), 0);
  const given = countingInputs(context).filter((input) =>
    cases.some(({ scope, chosen }) => most > 1 && numberOf(valueOf(input, scope)) === chosen.length)
  );
  const counts: Ranked<Expr | undefined>[] = most <= 1 ? [{ value: undefined, cost: 0 }] : [
    ...given.map((value) => ({ value, cost: COST.equalsInput - COST.position })),
    { value: literal(most), cost: COST.firstFew - COST.position },
  ];
  // Items that were chosen for another reason are often neighbours, so "the last two" must be shown twice.
  const isHabit =
    cases.filter(({ list, chosen }) => chosen.length === most && list.length > most).length > 1;
  return [
    { value: {}, cost: 0 },
    ...most > 1 && !taken.includes(EVERY)
      ? [{ value: { distinct: taken }, cost: COST.distinct }]
      : [],
    ...counts.flatMap((count) =>
      orders.filter((order) => "field" in order.value || count.value?.kind !== "const" || isHabit)
        .map((order) => ({
          value: { order: { ...order.value }, count: count.value },
          cost: order.cost + count.cost,
        }))
    ),
  ];
}

/**
 * "All but the 2 newest", which one list cannot tell from "the 3 oldest". Of other orders it is a
 * reading only where lists of several lengths show it. `kept` are the positions that pass the filter.
 */
function allButSome(
  sortings: Ranked<Order>[],
  kept: number[][],
  { cases, isPick }: Selecting,
  context: ExplainContext,
): RankedOrder[] {
  const left = cases.map(({ chosen }, at) => kept[at]!.length - chosen.length);
  const most = left.reduce((a, b) => Math.max(a, b));
  if (isPick || most <= 0 || cases.every(({ chosen }) => chosen.length < 2)) return [];
  const counts = [
    ...countingInputs(context).filter((input) =>
      cases.some(({ scope }, at) => numberOf(valueOf(input, scope)) === left[at])
    ).map((count) => ({ count, cost: COST.equalsInput - COST.position })),
    { count: literal(most), cost: COST.firstFew - COST.position },
  ];
  const isShownTwice = new Set(cases.map(({ chosen }) => chosen.length).filter(Boolean)).size > 1;
  return sortings.flatMap(({ value: order, cost: ofOrder }) => {
    const isNewest = order.by === "greatest" &&
      (order.scale === "time" || isNaming(String(order.field.at(-1))));
    return order.by === "last" || !(isNewest || isShownTwice)
      ? []
      : counts.map(({ count, cost }) => ({
        value: { order: { ...order }, count, allBut: true as const },
        cost: ofOrder + cost + (isNewest ? 0 : 2 * MARGIN),
      }));
  });
}

/** The inputs that may say how many items are meant. */
function countingInputs(context: ExplainContext): Expr[] {
  return context.inputs().filter(({ name }) => !isNaming(name) && context.isIdle(name));
}

/** An agent that typed `.[0]` of a longer list, in a query or a reference, has said which it means. */
function withTypedPosition<R extends Ranked<Reading>>(
  found: R[],
  { list, isPick }: Selecting,
): R[] {
  const first = found.find(({ value }) => value.order?.by === "first" && value.tests.length === 0);
  const [root, path] = list.kind === "path" ? [list.of, list.path] : [list, []];
  if (!isPick || !first || root.kind !== "result") return found;
  const { demo, model } = root.node;
  const typed = [
    ...demo.looks.filter(({ document }) => document.action === model).map(({ query }) =>
      query.query
    ),
    ...demo.actions.flatMap(({ slots }) => slots).flatMap(({ pieces }) => pieces)
      .flatMap((piece) =>
        piece.kind === "selection" && piece.source === model.id ? piece.query : []
      ),
  ];
  const start = new RegExp(`^\\.${RegExp.escape(path.join("."))}\\[0\\]\\s*(\\.\\w|\\|\\s*[.{])`);
  return typed.some((query) => start.test(query)) ? [{ ...first, cost: 0 }] : found;
}
