/** Explains one value of a request by all that could have given it, and keeps the plausible. */
import { asText, canonicalJson, isObject, typeOf } from "../../../base/json.ts";
import { valueOf } from "../../ir/evaluate.ts";
import { type Expr, literal } from "../../ir/expression.ts";
import { termsIn } from "../../ir/walk.ts";
import { hasRule, slotName } from "../../normalize/actions.ts";
import { affinity, FITS, isNaming, isState } from "../../normalize/affinity.ts";
import { isPagingArgument, wholeSeen } from "../../normalize/sightings.ts";
import { isUnlikelyCoincidence, isValue } from "../../normalize/value_index.ts";
import { type ExplainContext, foundNothing, type Hole, isConstant } from "../context.ts";
import { undatedInput } from "./dates.ts";
import { encodedText, fieldOfItem } from "./edits.ts";
import { figuresIn, sumsWithZero } from "./figures.ts";
import { inputsEqualTo } from "./inputs.ts";
import { judgmentOf, type Unexplained } from "./judgment.ts";
import { originsOf, type ValueCandidate } from "./origins.ts";
import { rememberPicks } from "../picks.ts";
import { COST, survivors } from "../ranks.ts";
import { joinedText } from "./repeated.ts";
import { builtText } from "./texts.ts";

/**
 * A read that found nothing proves nothing about its arguments. If only such reads contradict an
 * explanation, they were right by luck, as is a search for an address that the agent made up.
 */
export function explainValue(hole: Hole, context: ExplainContext): Expr | Unexplained {
  let value = attempt(hole, context);
  const lucky = hole.observations.slice(1).filter(({ action }) =>
    !hole.loop && foundNothing(action)
  );
  if (value.kind === "unexplained" && lucky.length > 0) {
    const observations = hole.observations.filter((one) => !lucky.includes(one));
    const without = attempt({ ...hole, observations }, context);
    if (without.kind !== "unexplained" && (without.kind !== "const" || observations.length > 1)) {
      value = without;
    }
  }
  if (value.kind === "unexplained") return value;
  for (const { scope, action, value: sent } of lucky) {
    const meant = valueOf(value, scope);
    if (meant !== undefined && asText(meant).toLowerCase() === asText(sent).toLowerCase()) continue;
    if (meant === undefined && value.kind !== "path" && value.kind !== "pick") continue;
    const reason = `@${action.at} found nothing for ${slotName(hole.slot, action)} = ${
      asText(sent)
    }, which no other demonstration explains, so it may be right by luck`;
    context.deviations.set(scope.demo, reason);
  }
  rememberPicks(value, hole, context);
  return asSent(value, hole);
}

/** The input "101" was sent as the number 101. Only a contract that declares the type would convert it again. */
function asSent(value: Expr, { slot, action, observations: [first], isPart }: Hole): Expr {
  const [given, sent] = [valueOf(value, first!.scope), typeOf(first!.value)];
  const isDeclared = slot.path.length === 1 &&
    action.operation?.arguments.find(({ key }) => key === slot.path[0])?.types
        .filter((type) => type !== "null").length === 1;
  if (isPart || isDeclared || action.record.kind !== "call" || given === undefined) return value;
  if (typeof given === "string" && (sent === "number" || sent === "boolean")) {
    return { kind: "parse", of: value, as: sent };
  }
  return sent === "string" && typeOf(given) === "number"
    ? { kind: "concat", parts: [value] }
    : value;
}

/** The best of some candidates, with its rivals. */
export function bestOf(candidates: ValueCandidate[], constant?: Expr): Expr {
  const [best, ...others] = survivors(candidates);
  const rivals = [
    ...others.map(({ value }) => value),
    ...best!.orConstant && constant ? [constant] : [],
  ];
  return rivals.length > 0 ? { kind: "agreed", value: best!.value, rivals } : best!.value;
}

function attempt(hole: Hole, context: ExplainContext): Expr | Unexplained {
  const { slot, observations, isPart } = hole;
  const { value } = observations[0]!;
  const constant = isConstant(hole) ? literal(value) : undefined;
  if (
    constant && (slot.isSettled || !(isValue(value) || typeof value === "boolean")) &&
    !isListOrObject(hole)
  ) return constant;
  const inputs = isPart ? [] : inputsEqualTo(hole, context);
  if (inputs.some(({ cost, orConstant }) => cost <= COST.otherCase && !orConstant)) {
    return bestOf(inputs);
  }
  const copied = isListOrObject(hole) && !slot.isSettled && fieldOfItem(hole, context);
  if (copied) return copied;
  if (constant && (isSetting(hole) || !isValue(value))) {
    return inputs.length > 0 ? bestOf(inputs, constant) : constant;
  }
  if (!observations.every((one) => isValue(one.value))) return { kind: "unexplained" };
  const precedent = !isPart && inputs.length === 0 && precedentOf(hole, context);
  if (precedent) return precedent;
  const { found, unruled } = isPart ? { found: [], unruled: [] } : originsOf(hole, context);
  const isRepeated = constant && new Set(observations.map(({ scope }) => scope.demo)).size > 1;
  const isPlainWord = constant && /^[a-z]{1,7}$/.test(asText(value));
  // An agent that typed a rule for this call would have typed a reference too.
  const isMeantAsTyped = isPlainWord && hasRule(hole.action);
  // A state that all of a list are in, such as "closed", is no more copied than any other.
  const isOfState = constant && isState(slotName(slot, hole.action));
  const plausible = found.filter(({ cost, value }) =>
    (!isMeantAsTyped || cost < COST.position) &&
    !(isOfState && isOneOfMany(value))
  );
  const candidates = [
    ...inputs,
    // That two demonstrations took the same item may mean that it is always that one.
    // And a plain word, such as the branch "main", is in some item whether or not it was copied.
    ...plausible.map((one) =>
      isOfStatedItem(one.value, hole)
        ? { ...one, orConstant: false }
        : (isRepeated || isPlainWord || isOneOfMany(one.value)) && one.cost >= COST.position
        ? { ...one, orConstant: true }
        : one
    ),
  ];
  const [best] = survivors(candidates);
  if (best?.orConstant === false || inputs.length > 0) {
    return bestOf([...candidates, ...sumsWithZero(best!, hole, context)], constant);
  }
  if (isMeantAsTyped && candidates.length === 0) return constant;
  const encoded = candidates.length === 0 && encodedText(hole, context);
  if (encoded) return encoded;
  const dated = undatedInput(hole);
  if (dated && candidates.length === 0) return dated;
  if (typeOf(value) === "number") candidates.push(...figuresIn(hole, context, { isWhole: true }));
  const text = typeof value === "string" && (joinedText(hole, context) || builtText(hole, context));
  const isBuilt = text && text.value.kind !== "const";
  if (!isBuilt && candidates.length > 0) return bestOf(candidates, constant);
  const explained = text ? text.value : constant;
  const leftovers = text ? text.leftovers : { texts: [asText(value)], unruled: [] };
  const judgment = !isRepeated &&
    judgmentOf(hole, {
      ...leftovers,
      unruled: [...isBuilt ? [] : unruled, ...leftovers.unruled],
      isBuilt: Boolean(isBuilt),
    }, context);
  return judgment || explained || { kind: "unexplained" };
}

/** `rote rule --for-each` has paired each request with its item by that id. */
function isOfStatedItem(value: Expr, { slot, action, observations: [first] }: Hole): boolean {
  return isNaming(slotName(slot, action)) &&
    [...termsIn(value, false)].some(({ kind }) => kind === "item") &&
    first!.scope.demo.statedLoops.some(({ actions }) => actions.includes(action));
}

/** The first of many items that have the value is no more a reason than that most items have it. */
function isOneOfMany(value: Expr): boolean {
  return [...termsIn(value)].some((term) => term.kind === "pick" && term.agreeOn);
}

function isListOrObject({ observations: [first] }: Hole): boolean {
  const { value } = first!;
  return Array.isArray(value) ? value.length > 0 : isObject(value) && Object.keys(value).length > 0;
}

/** A choice that the contract lists, the size of a page, or the name of a program. */
function isSetting({ slot, action }: Hole): boolean {
  const { record, operation } = action;
  const [part, at] = slot.path;
  if (record.kind === "process" && part === "argv") return at === 0 || at === record.script?.at;
  return isPagingArgument({ slot, action }) ||
    operation?.arguments.find(({ key }) => key === part)?.choices !== undefined;
}

/**
 * What explained the same value when it was sent before. A small number must have been sent under
 * the same name, and may instead come from an answer that was read since.
 */
function precedentOf(hole: Hole, context: ExplainContext): Expr | undefined {
  const { slot, action, observations } = hole;
  const { value, scope: { demo }, pinned } = observations[0]!;
  const text = asText(value);
  if (pinned) return undefined;
  const isSmall = /^\d+$/.test(text) && !isUnlikelyCoincidence(text);
  return context.precedents.get(text)?.findLast(({ node, slot: earlier }) => {
    const sentIn = (one: typeof demo) =>
      node.groups.get(one)?.[0]?.slots.find(({ path }) => String(path) === String(earlier.path))
        ?.sent;
    const agrees = observations.every(({ scope, value }, at) => {
      const sent = sentIn(scope.demo);
      return sent === undefined
        ? at > 0
        : canonicalJson(asText(sent)) === canonicalJson(asText(value));
    });
    if (!agrees || node.problem || !isSmall) return agrees && !node.problem;
    return slotName(earlier, node.model) === slotName(slot, action) &&
      !wholeSeen(demo, hole, value).some((one) =>
        affinity(hole, one) >= FITS && one.document.order >= node.model.order &&
        one.document.action !== node.model
      );
  })?.value;
}
