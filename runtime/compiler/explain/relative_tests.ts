/** The tests that compare one field with something that changes: an input, the clock or another list. */
import { arrayAt, asText, isObject, type Json } from "../../base/json.ts";
import { wordsOf } from "../../base/text.ts";
import { followPath, valueOf } from "../ir/evaluate.ts";
import {
  compare,
  type Comparison,
  EVERY,
  type Expr,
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
import { isNaming, namesSameThing, sharesWord } from "../normalize/affinity.ts";
import { isValue } from "../normalize/value_index.ts";
import { fieldsOf } from "./context.ts";
import { COST, MARGIN } from "./ranks.ts";
import type { TestSetting } from "./tests.ts";

import { type FieldTest, LONGEST_NAME, type TestedField } from "./field_tests.ts";

const ORDERS: Comparison[] = ["<", "<=", ">", ">="];
const UNITS = { minute: 60, hour: 3600, week: 7 * DAY_SECONDS };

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
      ...input && !isSmall
        ? atEitherEnd(pairs, known).map(({ side, cost }) =>
          found({ kind: "affix", text: of, side, part: known.value }, cost)
        )
        : [],
      ...orders,
    ];
  });
}

/** `area/` starts the label `area/ui`, and may not be meant of `sub-area/ui`. Its name or its last sign can say so. */
function atEitherEnd(pairs: { value: Json; other: Json }[], { name }: { name: string }) {
  const texts = pairs.map(({ value, other }) => [asText(value), asText(other)] as const)
    .filter(([whole, part]) => whole.length > part.length);
  const ends = [
    { side: "start", word: /prefix/i, sign: /[^\p{L}\p{N}]$/u },
    {
      side: "end",
      word: /suffix|ext(ension)?$|domain/i,
      sign: /^[^\p{L}\p{N}]/u,
    },
  ] as const;
  return ends.flatMap(({ side, word, sign }) => {
    const own = texts.filter(([whole, part]) => whole[`${side}sWith`](part));
    const isSaid = word.test(name) || own.some(([, part]) => sign.test(part));
    // A person's name starts their address by custom.
    if (!own.some(([whole]) => isSaid || !/[\s@]/.test(whole))) return [];
    return { side, cost: COST.mentionsInput - (isSaid ? MARGIN : COST.nested) };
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
