/** Finds what the agent worked out from an answer in a way that no rule repeats, so that it must be asked for. */
import { asText, type Json, objectAt, typeOf } from "../../../base/json.ts";
import { inlineCodeAt } from "../../../sandbox/scripts.ts";
import { followPath, valueOf } from "../../ir/evaluate.ts";
import { EVERY, type Expr, keyOf, pathOf } from "../../ir/expression.ts";
import { DATE, numberOf, timeOf } from "../../ir/scalars.ts";
import { type Binder, loopsAround, type TurnScope } from "../../ir/tree.ts";
import { slotName } from "../../normalize/actions.ts";
import { isNaming, sharesWord } from "../../normalize/affinity.ts";
import { isQuotable, isUnlikelyCoincidence } from "../../normalize/value_index.ts";
import { type ExplainContext, fieldsOf, type Hole, isConstant, listsIn } from "../context.ts";
import { FIGURE, MEASURE } from "./figures.ts";
import { isOwn } from "./origins.ts";
import type { Leftovers } from "./texts.ts";

/** With `why`, it needs judgment. Without, it only differs from one observation to the next. */
export interface Unexplained {
  kind: "unexplained";
  why?: string;
  data?: Expr[];
  /** No reading has it as a part of the method, as with a summary or the next version. */
  isNewEachTime?: true;
}

const VERSION = /(?<![\w.])v?\d+\.\d+(?:\.\d+)?(?![\d.]\d)/g;
const WITH_UNIT = /(?<![\w.:/#-])\d+(\.\d+)?([dhmskx]|min|ms|hrs?|[kmgt]i?b)(\b|\d)/i;
const SUMMARY = /^\W*(summary|tl;?dr|recap|in short)\b/i;
const MOST_DATA = 3;
const MOST_READ = 200;
const MOST_STRINGS = 5000;

export function looksLikeId(text: string): boolean {
  return /^(?=.*\d)[\w-]{6,}$/.test(text) && isUnlikelyCoincidence(text) && !text.match(DATE);
}

/** What the agent last looked at. Of a read that it queried, that is what the query showed. */
export function dataAtHand(loop: Binder | undefined, context: ExplainContext): Expr[] {
  const around = loopsAround(loop);
  const reads = context.recent().filter(({ node }) => !node.model.write);
  const shown = reads.filter(({ node, look }) =>
    look || !reads.some((one) => one.look && one.node === node)
  )
    .filter(({ node }) =>
      !loop || (node.loop ? around.includes(node.loop) : !context.used.has(node))
    );
  const items = around.filter(({ list }) => list).map((one): Expr => ({ kind: "item", loop: one }));
  return [...items, ...shown.slice(0, MOST_DATA).map(({ value }) => value).reverse()];
}

export function judgmentOf(
  hole: Hole,
  leftovers: Leftovers & { isBuilt: boolean },
  context: ExplainContext,
): Unexplained | undefined {
  const { action, loop, observations: [first] } = hole;
  const { scope, value } = first!;
  const ask = (why: string, data = dataAtHand(loop, context)): Unexplained => ({
    kind: "unexplained",
    why,
    data,
  });
  const askAnew = (why: string): Unexplained => ({ ...ask(why), isNewEachTime: true });
  const lists = [...new Map(leftovers.unruled.map((list) => [keyOf(list), list])).values()];
  // A later turn's text is in the answer to an earlier one.
  const earliest = hole.observations.filter((one) => one.scope.demo === scope.demo)
    .reduce((a, b) => b.action.order < a.action.order ? b : a).action;
  const quotes = leftovers.texts.flatMap((text) => scope.demo.index.within(earliest, text))
    .filter((text) =>
      (lists.length > 0 || (isQuotable(text) && text.length > 11)) &&
      !isOwn(text, scope.demo, context)
    );
  if (lists.length > 0 && (quotes.length > 0 || !leftovers.isBuilt)) {
    for (const { demo, model } of context.nodesIn(lists)) {
      context.judged.add(`${demo.position} ${model.id}`);
    }
    return ask("was taken from a list, and nothing says why that item", lists.slice(0, MOST_DATA));
  }
  const text = asText(value);
  if (!leftovers.isBuilt && looksLikeId(text) && scope.demo.index.around(action, text).length > 0) {
    return ask("was cut out of a longer text");
  }
  const reads = context.recent().filter(({ node, look }) => !look && !node.model.write);
  if (!action.write || reads.length === 0 || isCode(hole)) return undefined;
  const answers = reads.map((one) => valueOf(one.value, scope) ?? null);
  const strings = answers.flatMap(leadingStrings).slice(0, MOST_STRINGS);
  if (leftovers.texts.some((part) => followsOn(part, strings))) {
    return askAnew("follows on from one that was read");
  }
  if (typeOf(value) === "number") {
    if (isNextNumber(hole, reads.flatMap((one) => listsIn(one.value, scope)))) {
      return askAnew("is one more than the greatest that was read");
    }
    return isChanged(hole, [...context.itemsIn(loop), ...reads.map((one) => one.value)])
      ? ask("is not the number that was read, and may have been worked out from it")
      : undefined;
  }
  if (
    timeOf(value) !== undefined &&
    leftovers.texts.some((part) => /\d\d:\d\d/.test(part) && !/00:00:00|23:59/.test(part))
  ) {
    const isFree = reads.some(({ node }, at) =>
      !context.used.has(node) && leadingStrings(answers[at]!).some((one) => /\d\d:\d\d/.test(one))
    );
    return isFree ? ask("is a time that was chosen after other times were read") : undefined;
  }
  if (!/\S\s+\S/.test(text)) return undefined;
  const outlines = new Set(hole.observations.map((one) => asText(one.value).replace(FIGURE, "0")));
  if (!leftovers.isBuilt && !isConstant(hole) && outlines.size === 1) {
    return ask("holds a figure that may have been worked out from an answer");
  }
  if (quotes.length > 0 && isConstant(hole)) return ask("quotes an answer");
  const longest = Math.max(
    0,
    ...reads.flatMap((one) => listsIn(one.value, scope)).map((list) =>
      (valueOf(list, scope) as Json[]).length
    ),
  );
  const hasOthers = leftovers.hasFigures || sawOnlyNumbers(scope, context);
  if (leftovers.texts.some((part) => hasFigure(part, { longest, hasOthers }))) {
    return ask("holds a figure that may have been worked out from an answer");
  }
  const unread = reads.flatMap(({ node }, at) =>
    context.used.has(node) ? [] : leadingStrings(answers[at]!)
  );
  // Among all the items of a list, most common words occur somewhere.
  const read = [
    ...context.itemsIn(loop).map((item) => valueOf(item, scope) ?? null),
    ...answers.filter((one) => !Array.isArray(one)),
  ];
  return isSummary(leftovers.texts.join(" "), {
      strings: [...read.flatMap(leadingStrings), ...unread],
      unread,
    })
    ? askAnew("is written in the words of an answer, like a summary")
    : undefined;
}

/** Nobody has read all of a long list. */
function leadingStrings(value: Json): string[] {
  if (typeof value === "string") return [value];
  return (Array.isArray(value) ? value.slice(0, MOST_READ) : Object.values(objectAt(value)))
    .flatMap(leadingStrings);
}

function isCode({ slot, action: { record } }: Hole): boolean {
  return record.kind === "process" && slot.path[0] === "argv" &&
    slot.path[1] === inlineCodeAt(record.argv);
}

/** `v2.3.5` after `v2.3.4` was read, or `Sprint 13` after `Sprint 12`. */
function followsOn(text: string, strings: string[]): boolean {
  const shapeOf = (version: string) => version.replace(/\d+/g, "0").replace(/^v/, "");
  const shapes = (text.match(VERSION) ?? []).filter((one) => /^v|\..*\./.test(one)).map(shapeOf);
  if (
    strings.some((one) =>
      one.length < 80 && one.match(VERSION)?.some((version) => shapes.includes(shapeOf(version)))
    )
  ) return true;
  const [, stem, digits] = /^(\D{2,40})(\d{1,9})$/.exec(text) ?? [];
  return stem !== undefined &&
    strings.includes(stem + String(Number(digits) - 1).padStart(digits!.length, "0"));
}

/** Document 104 is written after 101, 102 and 103 were listed. */
function isNextNumber({ slot, action, observations: [first] }: Hole, lists: Expr[]): boolean {
  const name = slotName(slot, action);
  return lists.some((list) => {
    const numbers = (valueOf(pathOf(list, [EVERY, name]), first!.scope) as Json[]).flatMap((one) =>
      numberOf(one) ?? []
    );
    return numbers.length > 0 && numbers.reduce((a, b) => Math.max(a, b)) + 1 === first!.value;
  });
}

/** A stock of 12 was read, and one of 11 is written. */
function isChanged(hole: Hole, values: Expr[]): boolean {
  const { scope, value } = hole.observations[0]!;
  const name = slotName(hole.slot, hole.action);
  if (
    isNaming(name) || [0, 1].includes(value as number) ||
    (hole.observations.length > 1 && isConstant(hole))
  ) return false;
  return values.map((one) => valueOf(one, scope) ?? null).some((item) =>
    fieldsOf([item], 1).some((path) =>
      sharesWord(String(path[0] ?? ""), name) && typeOf(followPath(item, path)) === "number"
    )
  );
}

/** An agent that has a query show it a list of figures, and nothing else, is about to calculate. */
function sawOnlyNumbers(scope: TurnScope, context: ExplainContext): boolean {
  return context.recent().some(({ look, value }) => {
    const shown = look && !isNaming(look.prefix) && valueOf(value, scope);
    return Array.isArray(shown) && shown.length > 0 &&
      shown.every((one) => typeof one === "number");
  });
}

/** "Closing in 30 days" has none, nor has "Top 100" after a list of five. */
function hasFigure(
  text: string,
  { longest, hasOthers }: { longest: number; hasOthers?: boolean },
): boolean {
  if (hasOthers && WITH_UNIT.test(text)) return true;
  return [...text.matchAll(FIGURE)].some(({ 0: digits, index }) => {
    const [number, after] = [Number(digits), text.slice(index + digits.length)];
    if (MEASURE.test(after) && !hasOthers || /^(19|20)\d\d$/.test(digits)) return false;
    return hasOthers || number <= longest || after.startsWith("%") ||
      (number > 10 && number % 5 !== 0);
  });
}

/** Most of its long words are an answer's, or it takes up a text that was read for nothing else. */
function isSummary(
  text: string,
  { strings, unread }: { strings: string[]; unread: string[] },
): boolean {
  const stemsOf = (prose: string) =>
    (prose.toLowerCase().match(/\p{L}{4,}/gu) ?? []).map((word) => word.slice(0, 5));
  const own = [...new Set(stemsOf(text))];
  const read = new Set(strings.filter((one) => /\s/.test(one)).flatMap(stemsOf));
  const shared = own.filter((stem) => read.has(stem)).length;
  const isLong = (prose: string) => prose.split(/\s+/).length >= 8;
  const prose = unread.filter((one) => /\S\s+\S+\s+\S/.test(one));
  const ofProse = new Set(prose.flatMap(stemsOf));
  const isRetold = own.filter((stem) => ofProse.has(stem)).length >= 3 ||
    (prose.length > 0 && own.length >= 4 && SUMMARY.test(text));
  return isRetold || (shared >= 3 && shared > own.length * 0.6) ||
    (shared >= 2 && unread.some(isLong)) ||
    (shared >= 6 && shared > own.length / 4);
}
