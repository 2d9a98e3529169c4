/** Explains a number as read off an answer, or as counted, summed or calculated by eye. */
import { asText, typeOf } from "../../../base/json.ts";
import { wordsOf } from "../../../base/text.ts";
import { valueOf } from "../../ir/evaluate.ts";
import { keyOf, literal } from "../../ir/expression.ts";
import { termsIn } from "../../ir/walk.ts";
import { slotName } from "../../normalize/actions.ts";
import { isNaming, sharesWord } from "../../normalize/affinity.ts";
import { type ExplainContext, type Hole, isConstant } from "../context.ts";
import { type Figure, figuresAtHand } from "./figures_at_hand.ts";
import type { ValueCandidate } from "./origins.ts";
import { COST, MARGIN } from "../ranks.ts";

/** A number that stands alone, and is no part of a date, a time or a version. */
export const FIGURE = /(?<![\w.:/#-])\d+(?:\.\d+)?(?![\w:/-]|\.\d)/g;
const AMOUNT =
  /amount|total|count|sum|quantity|qty|price|cost|balance|value|points|stock|percent|score/i;
/** What follows a figure that is a span or a time of day. */
export const MEASURE =
  /^\s?(am|pm|o'clock|(second|minute|min|hour|day|week|month|year|business day)s?)\b/i;
const OF_TIME =
  /\b(now|epoch|fromdate|3600|86400|age|times?|duration|elapsed|spent|estimated?|ttl|(second|sec|minute|min|hour|day|week|month|year)s?)\b/;
const SHARE = /\b(\d+) (?:out )?of (\d+)\b/;
const MOST_OPERANDS = 8;

export function figuresIn(
  hole: Hole,
  context: ExplainContext,
  { isWhole }: { isWhole: boolean },
): ValueCandidate[] {
  const { observations, slot, action } = hole;
  const wanted = observations.map(({ value }) => new Set(asText(value).match(FIGURE)?.map(Number)));
  const name = slotName(slot, action);
  const isCode = action.record.kind === "process" && !action.write;
  if (
    wanted.some(({ size }) => size === 0) || isCode ||
    (isWhole && (isNaming(name) || !action.write))
  ) return [];
  if (!isWhole && !/\s/.test(asText(observations[0]!.value)) && !action.write) return [];
  const fits = ({ value }: ValueCandidate) =>
    observations.every(({ scope }, at) => wanted[at]!.has(valueOf(value, scope) as number));
  const exact = figuresAtHand(hole, context);
  const known = [...exact, ...exact.flatMap((one) => rounded(one, wanted[0]!))];
  const read = known.filter((one) =>
    one.value.kind !== "param" && wanted[0]!.has(one.number) && fits(one)
  );
  const isOpen = (number: number) =>
    wanted[0]!.has(number) && !read.some((one) => one.number === number);
  const plain = known.filter(({ cost }) => cost <= COST.figure);
  const operands = plain.length <= MOST_OPERANDS
    ? [...new Set([...read, ...plain])]
    : [...new Set([...read, ...known.filter(({ isShown }) => isShown)])].slice(
      0,
      2 * MOST_OPERANDS,
    );
  const once = calculated(operands, operands, isOpen).filter(fits);
  const isStillOpen = (number: number) =>
    isOpen(number) && !once.some((one) => one.number === number);
  const twice = calculated(operands, once, isStillOpen).filter(fits);
  const all = [...read, ...once, ...twice, ...isWhole ? adjusted(known, hole).filter(fits) : []];
  const others = (one: Figure) =>
    new Set(all.filter(({ number }) => number !== one.number).map(({ number }) => number)).size;
  const share = SHARE.exec(asText(observations[0]!.value))?.slice(1).map(Number) ?? [];
  return all.flatMap((figure) => {
    const varies = new Set(observations.map(({ scope }) => valueOf(figure.value, scope))).size > 1;
    if (!varies && isOtherMeasure(figure, asText(observations[0]!.value))) return [];
    // An agent that typed a reference for one figure of a text might have typed one for the next.
    const isShown = figure.isShown && (slot.pieces.length === 1 || figure.number >= 10);
    // Of a few small figures, one is often the difference of two others by chance.
    const isSure = varies || isShown ||
      (share.includes(figure.number) && others(figure) > 0) ||
      sharesWord(figure.name, isWhole ? name : asText(observations[0]!.value)) ||
      (figure.number >= 10 && (figure.number % 5 !== 0 || others(figure) > 0)) ||
      (others(figure) > 1 && figure.value.kind !== "arithmetic");
    // A setting of 1 or 30 equals some count by chance. An amount of 2 may well be one.
    if (
      isWhole && !isSure && !AMOUNT.test(name) && !(figure.number > 1 && figure.cost <= COST.figure)
    ) return [];
    return { value: figure.value, cost: figure.cost, orConstant: !isSure && isConstant(hole) };
  });
}

/** The 4 of "muted for 4 hours" is no count of alerts, and may be a `.hours_left`. */
function isOtherMeasure({ number, name, value }: Figure, text: string): boolean {
  const units = [...text.matchAll(FIGURE)].filter(([digits]) => Number(digits) === number)
    .map(({ 0: digits, index }) => MEASURE.exec(text.slice(index + digits.length))?.[1]);
  const keys = [...termsIn(value)].map((term) =>
    term.kind === "result"
      ? term.view?.key
      : term.kind === "path"
      ? term.path.at(-1)
      : term.kind === "param"
      ? term.name
      : ""
  );
  return !units.includes(undefined) &&
    !OF_TIME.test(wordsOf(`${name} ${keys.join(" ")}`).join(" "));
}

/** A stock of 3 that is written after stocks of 3 and 0 were read may be their sum. */
export function sumsWithZero(
  copied: ValueCandidate,
  hole: Hole,
  context: ExplainContext,
): ValueCandidate[] {
  const name = slotName(hole.slot, hole.action);
  if (!hole.action.write || typeOf(hole.observations[0]!.value) !== "number" || isNaming(name)) {
    return [];
  }
  return figuresAtHand(hole, context).filter((one) =>
    one.name === name && keyOf(one.value) !== keyOf(copied.value) &&
    hole.observations.every(({ scope }) => valueOf(one.value, scope) === 0)
  ).map(({ value: right }) => ({
    value: { kind: "arithmetic", operator: "+", left: { ...copied.value }, right },
    cost: copied.cost + MARGIN / 2,
  }));
}

/** An average of 87.8333 that was typed as 87.83, 88 or 87. */
function rounded(figure: Figure, wanted: Set<number>): Figure[] {
  if (Number.isInteger(figure.number) || wanted.has(figure.number)) return [];
  const ways = [0, 1, 2, 3].flatMap((places) =>
    (["round", "floor"] as const).map((by): Figure => ({
      ...figure,
      value: { kind: "round", of: figure.value, places, by },
      number: Math[by](figure.number * 10 ** places) / 10 ** places,
    }))
  ).filter(({ number }) => number !== 0 && wanted.has(number));
  return ways.slice(0, 1);
}

/** A revision plus one, or a price times 0.9. One observation fits any such rule, so it takes two that differ. */
function adjusted(known: Figure[], hole: Hole): Figure[] {
  const number = Number(hole.observations[0]!.value);
  return isConstant(hole)
    ? []
    : known.filter(({ name }) => sharesWord(name, slotName(hole.slot, hole.action))).flatMap((
      one,
    ) =>
      ([["+", number - one.number], ["*", Number((number / one.number).toFixed(3))]] as const)
        .filter(([, by]) => Number.isFinite(by) && number !== one.number)
        .map(([operator, by]): Figure => ({
          ...one,
          number,
          cost: one.cost + COST.arithmetic,
          value: { kind: "arithmetic", operator, left: one.value, right: literal(by) },
        }))
    );
}

function calculated(
  lefts: Figure[],
  rights: Figure[],
  isWanted: (number: number) => boolean,
): Figure[] {
  return lefts.flatMap((a, at) =>
    rights.flatMap((b, other) => {
      if (a === b || a.number === 0 || b.number === 0) return [];
      const isOnce = lefts !== rights || at < other;
      const results = [
        ["+", a, b, isOnce ? a.number + b.number : NaN],
        ["*", a, b, isOnce && a.number > 1 && b.number > 1 ? a.number * b.number : NaN],
        ["-", a, b, a.number - b.number],
        ["percent", a, b, a.number <= b.number ? Math.round(100 * a.number / b.number) : NaN],
        ["percent_down", a, b, a.number <= b.number ? Math.floor(100 * a.number / b.number) : NaN],
      ] as const;
      return results.filter(([, , , number]) => isWanted(number)).map((
        [operator, left, right, number],
      ): Figure => ({
        value: { kind: "arithmetic", operator, left: left.value, right: right.value },
        number,
        name: "",
        cost: Math.max(left.cost, right.cost) + COST.arithmetic,
        isShown: left.isShown && right.isShown,
      }));
    })
  );
}
