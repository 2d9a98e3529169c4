/** Explains a value, or a word of a text, as an input that the agent typed out. */
import { asText, canonicalJson, type Json } from "../../../base/json.ts";
import { converted, valueOf } from "../../ir/evaluate.ts";
import type { Expr } from "../../ir/expression.ts";
import { slotName } from "../../normalize/actions.ts";
import { namesSameThing } from "../../normalize/affinity.ts";
import { isPagingArgument } from "../../normalize/sightings.ts";
import { isValue } from "../../normalize/value_index.ts";
import type { CompiledParameter } from "../../parameters.ts";
import { type ExplainContext, type Hole, isConstant } from "../context.ts";
import type { ValueCandidate } from "./origins.ts";
import { COST, MARGIN } from "../ranks.ts";

const SMALL = /^(-?\d{1,3}|true|false)$/;

export function inputsEqualTo(hole: Hole, context: ExplainContext): ValueCandidate[] {
  const { observations, slot, action } = hole;
  const { parameters } = observations[0]!.scope.demo;
  return parameters.given().flatMap((parameter): ValueCandidate[] => {
    const input: Expr = { kind: "param", name: parameter.name };
    const pairs = observations.map(({ scope, value }) => ({
      sent: value,
      given: valueOf(input, scope)!,
    }))
      .filter(({ given }) => given !== undefined);
    const spell = (value: Json) => isValue(value) ? asText(value) : canonicalJson(value);
    const all = (same: (sent: string, given: string) => boolean) =>
      pairs.every(({ sent, given }) => same(spell(sent), spell(given)));
    if (!all((sent, given) => sent.toLowerCase() === given.toLowerCase())) return [];
    const isAlike = namesSameThing(parameter.name, slotName(slot, action));
    if (!all((sent, given) => sent === given)) {
      const by = (["lower", "upper"] as const).find((by) =>
        all((sent, given) => sent === converted(given, by))
      );
      return [{ value: by ? { kind: "convert", of: input, by } : input, cost: COST.otherCase }];
    }
    const isSmall = pairs.every(({ sent }) => SMALL.test(spell(sent))) &&
      new Set(pairs.map(({ sent }) => sent)).size < 3;
    if (isSmall && !isAlike) return smallInput(parameter, hole, context);
    return [{ value: input, cost: COST.parameter - (isAlike ? MARGIN : 0) }];
  });
}

/**
 * With `count=1`, neither `page: 1` nor an id of 1 is that input if another argument is called
 * count. Where nothing says which of several arguments it is, each may as well be a constant.
 */
function smallInput(
  { name, from, recorded, isInput }: CompiledParameter,
  hole: Hole,
  context: ExplainContext,
): ValueCandidate[] {
  const { demo } = hole.observations[0]!.scope;
  const holders = demo.actions.flatMap((action) =>
    action.slots.filter((slot) =>
      asText(slot.sent ?? null) === asText(recorded) && !isPagingArgument({ slot, action })
    )
      .map((slot) => ({
        name: slotName(slot, action),
        isTyped: slot.pieces.some((piece) => piece.kind === "parameter" && piece.name === name),
      }))
  );
  const own = slotName(hole.slot, hole.action);
  const better = holders.filter((one) => one.isTyped || namesSameThing(one.name, name));
  const value: Expr = { kind: "param", name };
  if (from === "literal") {
    return [{
      value,
      cost: better.length > 0 ? COST.otherName : 2 * COST.otherCase,
      orConstant: false,
    }];
  }
  if (!isConstant(hole) && better.length > 0 && !better.some((one) => one.name === own)) {
    return [{ value, cost: COST.otherName, orConstant: false }];
  }
  if (!isConstant(hole) || better.some((one) => one.name === own)) {
    return [{ value, cost: 2 * COST.otherCase, orConstant: false }];
  }
  if (
    isInput || better.length > 0 ||
    (isPagingArgument(hole) && (holders.length > 0 || !/limit|size|count|max|top|^n$/.test(name)))
  ) return [];
  const isAlone = holders.every((one) => one.name === own) && typeof recorded !== "boolean";
  return [{ value, cost: 2 * COST.otherCase, orConstant: !isAlone && !context.isIdle(name) }];
}

/** The inputs that could stand within a text: as they are, in one letter case, or as a slug. */
export function inputsWithin(
  hole: Hole,
  context: ExplainContext,
): (ValueCandidate & { isCaseless?: boolean })[] {
  const { parameters } = hole.observations[0]!.scope.demo;
  const folders = parameters.all.filter(({ isFolder, recorded }) => isFolder && recorded !== "/");
  return [...new Set([...parameters.given(), ...folders])].flatMap(({ name, recorded, from }) => {
    const value: Expr = { kind: "param", name };
    const text = asText(recorded);
    if (!isValue(recorded)) return [];
    const varies = new Set(hole.observations.map(({ scope }) => valueOf(value, scope))).size > 1;
    // A small number may as well be a count, even in each of a few demonstrations.
    if (from !== "literal" && SMALL.test(text)) {
      return [{ value, cost: COST.figure, orConstant: !varies && !context.isIdle(name) }];
    }
    if (from !== "literal" && !varies && text.length < 2) return [];
    const spellings = typeof recorded === "string" && /\p{L}{3}/u.test(text)
      ? [
        ...(["lower", "upper", "slug"] as const).map((by): ValueCandidate => (
          { value: { kind: "convert", of: value, by }, cost: COST.otherCase + MARGIN }
        )).filter((one, at) => at < 2 || /[^\w-]/.test(text) && one),
        { value, cost: COST.otherCase + 2 * MARGIN, isCaseless: true },
      ]
      : [];
    return [{ value, cost: COST.parameter - MARGIN }, ...spellings];
  });
}
