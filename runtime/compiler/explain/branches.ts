/** Explains why something was done in some demonstrations or turns, and not in the others. */
import { arrayAt, objectAt } from "../../base/json.ts";
import { queryPath } from "../../query/paths.ts";
import { holds, valueOf } from "../ir/evaluate.ts";
import { allOf, compare, type Expr, literal, pathOf, type Predicate } from "../ir/expression.ts";
import {
  type Binder,
  type Branch,
  loopsAround,
  scopeOf,
  type TreeNode,
  type TurnScope,
} from "../ir/tree.ts";
import { isProse } from "../normalize/affinity.ts";
import type { IndexedDocument } from "../normalize/value_index.ts";
import { type ExplainContext, fieldsOf } from "./context.ts";
import { COST, type Ranked, survivors } from "./ranks.ts";
import { testSetting, testsOn } from "./tests.ts";
import { seenAmong } from "./visibility.ts";

export interface BranchCase {
  scope: TurnScope;
  isWanted: boolean;
}

const MOST_PAIRED = 20;

/**
 * With `isCautious`, the alternative is a parameter, and so only what has no other use can be the
 * reason: a read that nothing takes a value from, a query of the agent's, or an idle input.
 * `figures` are the counts and sums that the write reports, which may be what it went by.
 */
export function branchOf(
  cases: BranchCase[],
  { loop, isCautious, figures = [] }: { loop?: Binder; isCautious?: boolean; figures?: Expr[] },
  context: ExplainContext,
): Ranked<Branch> | undefined {
  const around = loopsAround(loop);
  const answers = context.recent().filter(({ node }) =>
    loop ? around.includes(node.loop!) : !node.loop && !node.model.write
  );
  const subjects = [
    ...answers.filter(({ look, value }) => !look || !hasGap(look, value, cases)).map((
      { node, value, look },
    ) => ({
      value: look && unprojected(look, node) || value,
      isIdle: look !== undefined || !context.used.has(node),
    })),
    ...context.itemsIn(loop).filter(({ kind }) => (kind === "item") === (loop !== undefined))
      .map((value) => ({ value, isIdle: loop !== undefined })),
  ];
  const tests = [
    ...subjects.flatMap(({ value, isIdle }) =>
      testsOnAnswer(value, cases, { loop, context })
        .filter(({ cost }) => isIdle || !isCautious || cost <= COST.emptiness)
        // Any two lists differ in length.
        .filter(({ cost, value }) =>
          !isCautious || cost < COST.threshold || value.kind !== "compare" ||
          value.left.kind !== "summary"
        )
        .filter((test) => !isLengthByChance(test, cases, context))
        .map((test) => ({ ...test, cost: test.cost + (isIdle ? 0 : COST.usedAnswer) }))
    ),
    ...figures.flatMap((figure) => testsOnAnswer(figure, cases, { loop, context })),
    ...onStatuses(answers, cases),
    ...loop ? [] : onIdleInputs(cases, context),
  ].filter(({ value }) => cases.every(({ scope, isWanted }) => !isWanted || holds(value, scope)))
    .sort((a, b) => a.cost - b.cost);
  const others = cases.filter(({ isWanted }) => !isWanted);
  const excluded = (test: Predicate) =>
    others.filter(({ scope }) => holds(test, scope) === false).length;
  const single = tests.filter(({ value }) => excluded(value) === others.length);
  const partial = single.length > 0 || isCautious
    ? []
    : tests.filter(({ value, cost }) => cost <= COST.sharedValue && excluded(value) > 0).slice(
      0,
      MOST_PAIRED,
    );
  const pairs = partial.flatMap((a, at) =>
    partial.slice(at + 1).map((b) => ({ value: allOf([a.value, b.value]), cost: a.cost + b.cost }))
  ).filter(({ value }) => excluded(value) === others.length);
  const [best, ...rivals] = survivors([...single, ...pairs]);
  return best &&
    { value: { test: best.value, rivals: rivals.map(({ value }) => value) }, cost: best.cost };
}

/** A test on `.checks | map({name, status})` is the same test on `.checks`. */
function unprojected({ prefix }: IndexedDocument, node: TreeNode): Expr | undefined {
  const [found, start = "."] = /^(?:([.\w]+)\s*\|\s*)?map\(\{[\w\s,]+\}\)$/.exec(prefix) ?? [];
  const path = found ? queryPath(start) : undefined;
  return path && pathOf({ kind: "result", node }, path);
}

/** A condition may not read a missing field, as `{due: .milestone.due}` may have done. The answer itself says as much. */
function hasGap(look: IndexedDocument, value: Expr, cases: BranchCase[]): boolean {
  return look.prefix.startsWith("{") &&
    cases.some(({ scope }) => Object.values(objectAt(valueOf(value, scope))).includes(null));
}

/** Of two threads one is the longer, though the agent went by what was said in them. */
function isLengthByChance(
  { value: test, cost }: Ranked<Predicate>,
  cases: BranchCase[],
  context: ExplainContext,
): boolean {
  if (cost < COST.threshold || test.kind !== "compare" || test.left.kind !== "summary") {
    return false;
  }
  const wanted = cases.filter(({ isWanted }) => isWanted).length;
  const list = test.left.of;
  const items = cases.flatMap(({ scope }) => arrayAt(valueOf(list, scope)).slice(0, 100));
  return Math.min(wanted, cases.length - wanted) < 2 &&
    seenAmong(fieldsOf(items, 1), list, context).some(([key]) => isProse(String(key)));
}

function testsOnAnswer(
  subject: Expr,
  cases: BranchCase[],
  { loop, context }: { loop?: Binder; context: ExplainContext },
) {
  const values = cases.map((one) => ({ ...one, value: valueOf(subject, one.scope)! }));
  if (values.some(({ value }) => value === undefined)) return [];
  const setting = testSetting(subject, { loop, scope: cases[0]!.scope }, context);
  return testsOn(subject, values, { ...setting, isBranch: subject.kind !== "item" })
    // That the body of a 404 is no data is said by its status.
    .filter(() =>
      subject.kind !== "result" || !values.some(({ value }) => value === null) ||
      !subject.node.model.exchanges[0]?.status
    );
}

/** A lookup that found nothing in some demonstrations. */
function onStatuses(
  answers: ReturnType<ExplainContext["recent"]>,
  cases: BranchCase[],
): Ranked<Predicate>[] {
  return answers.filter(({ node, look }) =>
    !look && cases.some(({ scope }) => node.turns.get(scopeOf(scope, node.loop)!)?.okStatus)
  )
    .flatMap(({ node }) =>
      (["==", "!="] as const).map((operator) => (
        { value: compare({ kind: "status", node }, operator, literal(404)), cost: COST.equalsInput }
      ))
    );
}

/** An input that no request has, such as `mode=close`, may be what chose between two ways. */
function onIdleInputs(cases: BranchCase[], context: ExplainContext): Ranked<Predicate>[] {
  const wanted = cases.find(({ isWanted }) => isWanted)!;
  return context.inputs().filter((input) => context.isIdle(input.name))
    .flatMap((input) => {
      const value = valueOf(input, wanted.scope);
      const isWord = typeof value === "boolean" ||
        (typeof value === "string" && /^\D+$/.test(value));
      return isWord
        ? { value: compare(input, "==", literal(value)), cost: COST.severalValues }
        : [];
    });
}
