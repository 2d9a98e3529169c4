/**
 * A warning with a figure in it may have been raised because of that figure.
 *
 * "2 critical alerts" was filed after two were counted by eye, and no trace says that one or none
 * would be filed too. "Weekly report: 2 critical alerts" and "2 of 5 failed" are written whatever
 * their figures are.
 */
import { asText } from "../../base/json.ts";
import { valueOf } from "../ir/evaluate.ts";
import { compare, type Expr, literal } from "../ir/expression.ts";
import type { TreeExpectation, TreeNode, TreeSlot } from "../ir/tree.ts";
import { termsIn } from "../ir/walk.ts";
import { isNaming } from "../normalize/affinity.ts";

const TOO_LITTLE = /\b(low|only|below|too (few|little)|running out|expires|expiring)\b/i;
const TOO_MUCH =
  /\b(critical|urgent|overdue|fail(ed|ing|ures?)|errors?|alerts?|alarm|warning|incident|down|broken|unhealthy|stuck|stale|expired|block(ed|ers?)|exceed(s|ed)|above|too (many|much|high))\b/i;
const REPORT =
  /\b(report|summary|digest|status|recap|stand-?up|totals?|(dai|week|month|hour)ly)\b/i;

export function expectCauseOfAlarm(node: TreeNode): TreeExpectation[] {
  const { model, slots, turns, loop, branch } = node;
  // With a condition, the demonstrations or the author have said when it is done.
  if (!model.write || branch || loop?.branch || loop?.reading?.tests.length) return [];
  const words = slots.flatMap(({ value }) => partsOf(value))
    .flatMap((part) => part.kind === "const" ? asText(part.value) : []).join(" ");
  const operator = TOO_LITTLE.test(words) ? "<=" : TOO_MUCH.test(words) ? ">=" : undefined;
  if (!operator || REPORT.test(words)) return [];
  const scopes = [...turns.keys()];
  const figures = slots.filter(isPastedText).flatMap((slot) =>
    partsOf(slot.value).filter(isReadOff).map((figure) => ({
      slot,
      figure,
      seen: scopes.map((scope) => valueOf(figure, scope)),
    }))
  ).filter(({ seen }) => seen.every((one) => typeof one === "number"));
  if (new Set(figures.map(({ seen }) => String(seen))).size !== 1) return [];
  const { slot, figure, seen } = figures[0]!;
  const bound = (seen as number[]).reduce((a, b) =>
    operator === ">=" ? Math.min(a, b) : Math.max(a, b)
  );
  if (operator === ">=" && bound <= 0) return [];
  const test = compare(figure, operator, literal(bound), "number");
  const side = operator === ">=" ? "less" : "more";
  return [{
    test,
    loop,
    shown: [
      `the figure in ${slot.path.join(".")} was never ${side} than ${bound}, `,
      "which may be why it was written",
    ],
    found: figure,
    answers: [
      ...loop ? [] : [{ kind: "if", node, test } as const],
      { kind: "bind", node, argument: slot.path.join("."), value: slot.value },
    ],
  }];
}

function partsOf(value: Expr): Expr[] {
  if (value.kind === "agreed") return partsOf(value.value);
  return value.kind === "concat" ? value.parts.flatMap(partsOf) : [value];
}

function isPastedText({ value, isSettled }: TreeSlot): boolean {
  return value.kind === "concat" && !isSettled;
}

/** The compiler found it in an answer, and it is no id. An agent that typed a reference would have typed `--if` too. */
function isReadOff(part: Expr): boolean {
  const terms = [...termsIn(part, false)];
  return !(part.kind === "path" && isNaming(String(part.path.at(-1)))) &&
    !terms.some((term) => term.kind === "typed" || (term.kind === "result" && term.node.ask)) &&
    terms.some(({ kind }) => kind === "result" || kind === "item");
}
