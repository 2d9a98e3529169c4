/**
 * A text with a figure in it may have been written because of that figure.
 *
 * "2 critical alerts" was filed after two were counted by eye, and no trace says that one or none
 * would be filed too. After "3 of 5 tasks done", none says what is done at five. "Weekly report: 2
 * critical alerts" is written whatever its figures are.
 */
import { asText } from "../../base/json.ts";
import { valueOf } from "../ir/evaluate.ts";
import { compare, type Expr, literal } from "../ir/expression.ts";
import type { TreeExpectation, TreeNode, TreeSlot } from "../ir/tree.ts";
import { termsIn } from "../ir/walk.ts";
import { isNaming } from "../normalize/affinity.ts";
import { endsOf } from "./seen_values.ts";

const TOO_LITTLE = /\b(low|only|below|too (few|little)|running out|expires|expiring)\b/i;
const TOO_MUCH =
  /\b(critical|urgent|overdue|fail(ed|ing|ures?)|errors?|alerts?|alarm|warning|incident|down|broken|unhealthy|stuck|stale|expired|block(ed|ers?)|exceed(s|ed)|above|too (many|much|high))\b/i;
const PROGRESS = /\bof\b.*\b(done|complete|completed|finished|closed|merged|passed|approved)\b/i;
const REPORT =
  /\b(report|summary|digest|status|recap|stand-?up|totals?|(dai|week|month|hour)ly)\b/i;

/** A number that the compiler has found within a text, with its value in each turn. */
type WrittenFigure = { slot: TreeSlot; figure: Expr; seen: number[] };

export function expectSuchFigures(node: TreeNode): TreeExpectation[] {
  const { model, slots, turns, loop, branch } = node;
  // With a condition, the demonstrations or the author have said when it is done.
  if (!model.write || branch || loop?.branch || loop?.reading?.tests.length) return [];
  const words = slots.flatMap(({ value }) => partsOf(value))
    .flatMap((part) => part.kind === "const" ? asText(part.value) : []).join("");
  const figures = slots.filter(isPastedText).flatMap((slot) =>
    partsOf(slot.value).filter(isReadOff).map((figure) => (
      { slot, figure, seen: [...turns.keys()].map((scope) => valueOf(figure, scope)) }
    ))
  ).filter((one): one is WrittenFigure => one.seen.every((value) => typeof value === "number"));
  const limit = figures.length > 0 && !REPORT.test(words) &&
    (limitOfWarning(figures, words) ?? limitOfProgress(figures, words));
  if (!limit) return [];
  const [{ test, was }, { slot, figure }] = [limit, figures[0]!];
  const argument = slot.path.join(".");
  return [{
    test,
    loop,
    shown: [`the figure in ${argument} was ${was}, which may be why it was written`],
    found: figure,
    answers: [
      ...loop ? [] : [{ kind: "if", node, test } as const],
      { kind: "bind", node, argument, value: slot.value },
    ],
  }];
}

function limitOfWarning(figures: WrittenFigure[], words: string) {
  if (new Set(figures.map(({ seen }) => String(seen))).size > 1) return undefined;
  const { figure, seen } = figures[0]!;
  const [least, most] = endsOf(seen);
  if (TOO_LITTLE.test(words)) {
    return {
      test: compare(figure, "<=", literal(most), "number"),
      was: `never more than ${most}`,
    };
  }
  return TOO_MUCH.test(words) && least > 0
    ? { test: compare(figure, ">=", literal(least), "number"), was: `never less than ${least}` }
    : undefined;
}

function limitOfProgress([part, whole, ...others]: WrittenFigure[], words: string) {
  const isUnfinished = whole && others.length === 0 && PROGRESS.test(words) &&
    part!.seen.every((number, at) => number < whole.seen[at]!);
  return isUnfinished
    ? { test: compare(part!.figure, "<", whole.figure, "number"), was: "always short of the total" }
    : undefined;
}

function partsOf(value: Expr): Expr[] {
  if (value.kind === "agreed") return partsOf(value.value);
  return value.kind === "concat" ? value.parts.flatMap(partsOf) : [value];
}

function isPastedText({ value, isSettled }: TreeSlot): boolean {
  return value.kind === "concat" && !isSettled &&
    !partsOf(value).some(({ kind }) => kind === "typed");
}

/** The compiler found it in an answer, and it is no id. An agent that typed a reference would have typed `--if` too. */
function isReadOff(part: Expr): boolean {
  const terms = [...termsIn(part, false)];
  return !(part.kind === "path" && isNaming(String(part.path.at(-1)))) &&
    !terms.some((term) => term.kind === "typed" || (term.kind === "result" && term.node.ask)) &&
    terms.some(({ kind }) => kind === "result" || kind === "item");
}
