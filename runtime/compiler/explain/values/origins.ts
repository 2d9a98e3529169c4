/** Explains a value as one that the agent copied from an answer. */
import { asText } from "../../../base/json.ts";
import { converted, followPath, valueOf } from "../../ir/evaluate.ts";
import { EVERY, type Expr, keyOf, pathOf, type TextConversion } from "../../ir/expression.ts";
import { loopsAround } from "../../ir/tree.ts";
import { mentions } from "../../ir/scalars.ts";
import { termsIn } from "../../ir/walk.ts";
import { slotName } from "../../normalize/actions.ts";
import { affinity, FITS, isName, isPerson, isState } from "../../normalize/affinity.ts";
import type { Demonstration } from "../../normalize/demonstration.ts";
import { partsSeen, patternOf, wholeSeen } from "../../normalize/sightings.ts";
import {
  isQuotable,
  isUnlikelyCoincidence,
  isValue,
  type ValueLocation,
} from "../../normalize/value_index.ts";
import { splitAtWords } from "../../normalize/words.ts";
import { atRoot, type ExplainContext, type Hole } from "../context.ts";
import { looksLikeId } from "./judgment.ts";
import { type Accepts, reach } from "../picks.ts";
import { COST, MARGIN, type Ranked } from "../ranks.ts";

export interface ValueCandidate extends Ranked<Expr> {
  /** The match may be chance, so that the value may as well be a constant. */
  orConstant?: boolean;
  /** What it stands for in each observation, where that is not exactly its value. */
  texts?: string[];
}

export interface Origins {
  found: ValueCandidate[];
  /** The lists that evidently hold the value, though no rule says why that element was taken. */
  unruled: Expr[];
}

/** A field, in any element and any demonstration, that had the value. */
interface Place {
  location: ValueLocation;
  demo: Demonstration;
  text: string;
  cut?: TextConversion;
}

const USUAL_NAME = /^(main|master|trunk|develop|default|latest)$/;
const SAMPLE = 3;
const MOST_PLACES = 12;
const SEPARATORS = ["/", "=", ":", "#", " "];

/** With `asParts`, the origins of the words within a text, and not of the whole. */
export function originsOf(hole: Hole, context: ExplainContext, asParts = false): Origins {
  const { observations } = hole;
  const origins: Origins = { found: [], unruled: [] };
  const places = placesOf(hole, context, asParts)
    .map((place) => ({ place, cost: costOf(place, { hole, asParts }, context) }))
    .sort((a, b) => a.cost - b.cost).slice(0, asParts ? 3 * MOST_PLACES : MOST_PLACES);
  // In a loop, a field of the item or of the turn's own answers is a better reason than any pick.
  for (const mayPick of hole.loop ? [false, true] : [true]) {
    for (const { place, cost } of places) {
      if (!asParts && origins.found.some((one) => one.cost + MARGIN <= cost && !one.orConstant)) {
        break;
      }
      const { location, demo, cut } = place;
      // What is the same in every turn was picked once, before the loop.
      const goal = mayPick && hole.observations.length > 1 && atRoot(hole) || hole;
      const root = context.rootOf(location.document, demo) as Expr & { kind: "result" };
      const isOutside = root.node.loop !== undefined && !root.view?.isAggregate &&
        !loopsAround(goal.loop).includes(root.node.loop);
      const pattern = [...isOutside ? [EVERY] : [], ...patternOf(location.path)];
      const accepts: Accepts = (whole, { value }) => {
        const found = cut && typeof whole === "string" ? converted(whole, cut) : whole;
        if (!isValue(found)) return false;
        return asParts
          ? splitAtWords(asText(value), [asText(found)]).length > 1
          : asText(found) === asText(value);
      };
      const reached = reach(root, pattern, { hole: goal, accepts, mayPick }, context);
      const texts = reached.map(({ value }) =>
        observations.map(({ scope }) => valueOf(value, scope))
      );
      for (const [at, { value, cost: picking }] of reached.entries()) {
        const known = texts[at]!.filter((one) => one !== undefined).map((one) => asText(one));
        const evidence = evidenceFor(place, {
          hole,
          asParts,
          picking,
          varies: new Set(known).size > 1,
        });
        const isUsual = known.every((text) => text === known[0] && USUAL_NAME.test(text));
        if (evidence === "none" || (isUsual && isPickedByChance(value))) continue;
        origins.found.push({
          value: cut ? { kind: "convert", of: value, by: cut } : value,
          cost: cost + picking + (known.length < observations.length ? COST.unchecked : 0),
          orConstant: evidence === "weak",
        });
      }
      const isEvident =
        evidenceFor(place, { hole, asParts, picking: Infinity, varies: false }) === "strong";
      if (mayPick && reached.length === 0 && isEvident && pattern.includes(EVERY)) {
        origins.unruled.push(pathOf(root, pattern.slice(0, pattern.indexOf(EVERY))));
      }
    }
    if (!asParts && origins.found.some(({ orConstant }) => !orConstant)) break;
  }
  return origins;
}

/** Some branch of any list is `main`. Only a value that its item was found by says that it was looked up. */
function isPickedByChance(value: Expr): boolean {
  return [...termsIn(value, false)].some((term) =>
    term.kind === "pick" &&
    !term.reading.tests.some((test) =>
      test.kind === "mentions" || test.kind === "affix" ||
      (test.kind === "compare" && test.operator === "==")
    )
  );
}

function placesOf(hole: Hole, context: ExplainContext, asParts: boolean): Place[] {
  const { slot, observations } = hole;
  const pinned = observations.filter((one) => one.pinned);
  const sample = [
    ...Map.groupBy(pinned.length > 0 ? pinned : observations, ({ scope }) => scope.demo).values(),
  ]
    .flatMap((own) => own.slice(0, SAMPLE));
  const home = observations[0]!.scope.demo;
  const places = sample.flatMap(({ scope: { demo }, action, value, pinned }): Place[] => {
    const seen = pinned
      ? [pinned]
      : asParts
      ? partsSeen(demo, action, value)
      : wholeSeen(demo, { slot, action }, value);
    if (seen.length === 0 && !asParts && looksLikeId(asText(value))) {
      return demo.index.around(action, asText(value)).flatMap((location) =>
        cutsOf(location, asText(value))
      )
        .map((place) => ({ ...place, demo }));
    }
    return seen.map((location) => ({
      location,
      demo,
      text: asText(followPath(location.document.value, location.path)),
    }))
      .filter((one) => !asParts || (!isOwn(one.text, demo, context) && !echoesTypedWord(one)));
  });
  const usable = places.filter(({ location }) =>
    context.nodeOf(location.document.action)?.groups.has(home)
  );
  const fieldOf = ({ location: { document, path }, cut }: Place) =>
    keyOf([context.nodeOf(document.action)!.id, document.prefix, patternOf(path), cut]);
  return [...Map.groupBy(usable, fieldOf).values()].map(([first]) => first!);
}

/** The `service` in the answer to `filter: "service=$name"` is the agent's own word. */
function echoesTypedWord({ location: { document }, text }: Place): boolean {
  return /\p{L}/u.test(text) &&
    document.action.slots.some(({ pieces }) =>
      pieces.length > 1 &&
      pieces.some((piece) => piece.kind === "constant" && mentions(piece.value, text))
    );
}

/** Whether the agent had this value before any response did: as an input, or in a request of its own. */
export function isOwn(text: string, demo: Demonstration, context: ExplainContext): boolean {
  const [first] = context.precedents.get(text) ?? [];
  if (first?.value.kind === "const" && demo.index.before(first.node.model, text).length === 0) {
    return true;
  }
  return !/^\d{1,3}$/.test(text) && demo.parameters.withValue(text).length > 0;
}

/** `https://shop.test/orders/ord_77` gives `ord_77` as its last part between slashes. */
function cutsOf(location: ValueLocation, text: string): Omit<Place, "demo">[] {
  const whole = followPath(location.document.value, location.path) as string;
  return SEPARATORS.flatMap((separator) => {
    const parts = whole.split(separator);
    const at = parts.indexOf(text);
    return at < 0
      ? []
      : { location, text, cut: { separator, position: at === 0 ? 0 : at - parts.length } };
  }).slice(0, 1);
}

function costOf(
  { location, text, cut }: Place,
  { hole, asParts }: { hole: Hole; asParts: boolean },
  context: ExplainContext,
): number {
  const { document } = location;
  const fit = asParts ? Number(isName(nameOf(location))) * FITS : affinity(hole, location);
  const byName = fit > FITS
    ? 0
    : fit === FITS
    ? COST.fittingName
    : fit === FITS - 1
    ? COST.relatedName
    : COST.otherName;
  const node = context.nodeOf(document.action)!;
  // A long value is its own evidence, whatever its field is called.
  return byName * (isUnlikelyCoincidence(text) ? 0.4 : 1) +
    (document.decides ? document.isPeek ? COST.peeked : COST.shown : 0) +
    (isUnlikelyCoincidence(text) && !node.model.write && !context.used.has(node)
      ? COST.idleRead
      : 0) +
    (cut ? COST.converted : 0) - document.order / 1e9;
}

/** A query that shows one field does not repeat its name. */
function nameOf({ document, path }: ValueLocation): string {
  const key = path.findLast((one) => typeof one === "string");
  return key ?? (document.decides ? /(\w+)\W*$/.exec(document.prefix)?.[1] ?? "" : "");
}

/**
 * Whether the match is more than chance. An agent that writes `state: "closed"` did not copy it from
 * some closed item of a list, nor did it take the colour of a new label from one that it has no other use for.
 */
function evidenceFor(
  { location, text }: Place,
  { hole, asParts, picking, varies }: {
    hole: Hole;
    asParts: boolean;
    picking: number;
    varies: boolean;
  },
): "strong" | "weak" | "none" {
  const { document, path } = location;
  // Some item of a list has any small number of a text, in each of a few demonstrations too.
  const isSmallPart = asParts && picking > 0 && /^\d{1,3}$/.test(text);
  if ((varies && !isSmallPart) || hole.observations.some(({ pinned }) => pinned)) return "strong";
  const name = nameOf(location);
  const isChosen = picking < COST.position;
  const isNumber = /^-?[\d.]+$/.test(text);
  if (document.prefix !== "" && path.length === 0 && !isNumber && !document.isPeek) return "strong";
  if (isState(name) && !document.decides) {
    return isChosen && !asParts && affinity(hole, location) >= FITS ? "weak" : "none";
  }
  if (asParts ? isQuotable(text) : isUnlikelyCoincidence(text)) {
    return isChosen || isName(name) || name === "" || text.length >= 8 || isNumber
      ? "strong"
      : "none";
  }
  if (asParts) {
    // "#1" is an item's own number, and not the id of its author.
    const isNumbered = isNumber && typeof path.at(-2) !== "string" &&
      /number|index|iid|^id$/i.test(name) &&
      new RegExp(`(#|!|/|\\b(issue|PR|request|no\\.?|order|ticket|number|id):? )${text}\\b`, "i")
        .test(
          asText(hole.observations[0]!.value),
        );
    // The number of what was just created is likely to be told, in whatever words.
    const isNew = isNumber && document.action.write && path.length === 1 &&
      /^(number|iid|id)$/.test(name) &&
      !new RegExp(`\\b${text}\\s?(%|\\p{L})`, "u").test(asText(hole.observations[0]!.value));
    if (isNumber || text.length < 3) return isNumbered ? "strong" : isNew ? "weak" : "none";
    if (!isName(name) && !document.decides) return "none";
    return isChosen || isPerson(name) || /^\p{Lu}/u.test(text) ? "strong" : "weak";
  }
  const fit = affinity(hole, location);
  const isAboutItem = isName(name) || isName(slotName(hole.slot, hole.action));
  if (document.decides && !document.isPeek) {
    return fit >= FITS || (path.length === 0 && Number(text) > 1) ? "strong" : "weak";
  }
  if (fit >= FITS) return isAboutItem || picking === 0 ? "strong" : isChosen ? "weak" : "none";
  return isAboutItem && (fit > 0 || !isNumber) ? "weak" : "none";
}
