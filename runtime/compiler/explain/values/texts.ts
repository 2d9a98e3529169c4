/** Explains a text as built from parts: fixed words, inputs, values of answers, dates and figures. */
import { asText } from "../../../base/json.ts";
import { valueOf } from "../../ir/evaluate.ts";
import { type Expr, literal } from "../../ir/expression.ts";
import { isDay } from "../../ir/scalars.ts";
import { isValue } from "../../normalize/value_index.ts";
import { standsAt } from "../../normalize/words.ts";
import type { ExplainContext, Hole } from "../context.ts";
import { datesIn } from "./dates.ts";
import { textsWithin } from "./edits.ts";
import { figuresIn } from "./figures.ts";
import { inputsWithin } from "./inputs.ts";
import { originsOf, type ValueCandidate } from "./origins.ts";
import { MARGIN } from "../ranks.ts";
import { bestOf } from "./values.ts";

export interface BuiltText {
  value: Expr;
  leftovers: Leftovers;
}

/** What stays fixed of a text, and the lists that it quotes an element of with no rule. */
export interface Leftovers {
  texts: string[];
  unruled: Expr[];
  hasFigures?: boolean;
}

/** The candidates that give the same word in every observation. */
interface Word {
  texts: string[];
  candidates: ValueCandidate[];
  isCaseless?: boolean;
}

/** Nothing if no one template gives every observation its text. */
export function builtText(hole: Hole, context: ExplainContext): BuiltText | undefined {
  const texts = hole.observations.map(({ value }) => asText(value));
  const { found, unruled } = originsOf(hole, context, true);
  const figures = figuresIn(hole, context, { isWhole: false });
  const slugs = context.itemsIn(hole.loop).flatMap((item) => slugsOf(item, hole));
  const candidates = [
    ...inputsWithin(hole, context),
    ...answersWithin(hole, context),
    ...found,
    ...textsWithin(hole, context),
    ...slugs,
    ...datesIn(hole, context),
    ...figures,
  ];
  const parts = template(texts, wordsOf(candidates, hole));
  if (!parts) return undefined;
  const pieces = parts.filter((part) => part !== "").map((part) =>
    typeof part === "string" ? literal(part) : bestOf(
      part.candidates,
      new Set(part.texts).size === 1 ? literal(part.texts[0]!) : undefined,
    )
  );
  const [only] = pieces;
  // A number that is all of a text must be sent as text.
  const isWhole = pieces.length === 1 &&
    typeof valueOf(only!, hole.observations[0]!.scope) === "string";
  const hasFigures = parts.some((part) =>
    typeof part !== "string" && part.candidates.some((one) => figures.includes(one))
  );
  return {
    value: isWhole ? only! : { kind: "concat", parts: pieces },
    leftovers: { texts: parts.filter((part) => typeof part === "string"), unruled, hasFigures },
  };
}

/** What the caller was asked for already, as the version within "Release v2.3.5". */
function answersWithin({ loop }: Hole, context: ExplainContext): ValueCandidate[] {
  return context.nodes.filter((node) => node.ask?.argument && (!node.loop || node.loop === loop))
    .map((node) => ({ value: { kind: "result", node }, cost: 0 }));
}

/** The title "Fix login" within the name of a branch, `fix-login`. */
function slugsOf(item: Expr, { observations: [first] }: Hole): ValueCandidate[] {
  return ["title", "name", "subject", "summary"].flatMap((key): ValueCandidate[] => {
    const of: Expr = { kind: "path", of: item, path: [key] };
    const isPhrase = /\S\s+\S/.test(asText(valueOf(of, first!.scope) ?? ""));
    return isPhrase ? [{ value: { kind: "convert", of, by: "slug" }, cost: 2 * MARGIN }] : [];
  });
}

/** The longest first, so that a title is taken whole and not for an input within it. */
function wordsOf(
  candidates: (ValueCandidate & { isCaseless?: boolean })[],
  { observations }: Hole,
): Word[] {
  const spelled = candidates.flatMap((candidate) => {
    const values = candidate.texts ??
      observations.map(({ scope }) => valueOf(candidate.value, scope));
    if (values.some((value) => value === undefined || !isValue(value))) return [];
    return { candidate, texts: values.map((value) => asText(value)) };
  });
  const words = Map.groupBy(
    spelled,
    ({ texts, candidate }) => JSON.stringify([texts, candidate.isCaseless]),
  );
  const length = ({ texts }: Word) => texts.reduce((sum, text) => sum + text.length, 0);
  return [...words.values()].map((same) => ({
    texts: same[0]!.texts,
    isCaseless: same[0]!.candidate.isCaseless,
    candidates: same.map(({ candidate }) => candidate),
  })).sort((a, b) =>
    length(b) - length(a) || Number(a.isCaseless ?? 0) - Number(b.isCaseless ?? 0)
  );
}

/** Reads all the texts at once: at each place a word that stands in all of them, or else a character that they share. */
function template(texts: string[], words: Word[]): (string | Word)[] | undefined {
  const tried = new Set<string>();
  function from(start: number[]): (string | Word)[] | undefined {
    if (tried.has(String(start))) return undefined;
    tried.add(String(start));
    for (let fixed = 0;; fixed++) {
      const before = () => texts[0]!.slice(start[0], start[0]! + fixed);
      const characterOf = (which: number) => texts[which]![start[which]! + fixed];
      if (texts.every((_, which) => characterOf(which) === undefined)) return [before()];
      for (const word of words) {
        if (!texts.every((text, which) => stands(word, which, text, start[which]! + fixed))) {
          continue;
        }
        const rest = from(start.map((at, which) => at + fixed + word.texts[which]!.length));
        if (rest) return [before(), word, ...rest];
      }
      if (texts.some((_, which) => characterOf(which) !== characterOf(0))) return undefined;
    }
  }
  return from(texts.map(() => 0));
}

function stands({ texts, isCaseless }: Word, which: number, text: string, at: number): boolean {
  const word = texts[which]!;
  const found = text.slice(at, at + word.length);
  if (isCaseless ? found.toLowerCase() !== word.toLowerCase() : found !== word) return false;
  if (isDay(word) && /^T\d\d:/.test(text.slice(at + word.length, at + word.length + 4))) {
    return true;
  }
  return standsAt(text, found, at) && !isInAddress(text, at, at + word.length);
}

/** `ada` is a part of ada.lovelace@example.com, and the address of another name cannot be built from that. */
function isInAddress(text: string, start: number, end: number): boolean {
  const [before, after] = [text.slice(Math.max(0, start - 2), start), text.slice(end, end + 80)];
  return /^[._-]\p{L}[\w.-]*@\w/u.test(after) ||
    (/\p{L}[._-]$/u.test(before) && /^@\w/.test(after));
}
