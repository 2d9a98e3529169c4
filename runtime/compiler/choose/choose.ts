/** Keeps the nodes that the Play needs, and gives each the conditions under which its explanations agree. */
import { RoteError } from "../../base/errors.ts";
import type { ExplainContext } from "../explain/context.ts";
import type { Expr } from "../ir/expression.ts";
import type { TreeExpectation, TreeNode } from "../ir/tree.ts";
import { type Term, termsIn, termsOf, typedQueryOf } from "../ir/walk.ts";
import { makersOf } from "../lower/uploads.ts";
import { agreementsIn, agreementsOf } from "./agreements.ts";
import { noteCorrections } from "./corrections.ts";
import { expectDecisions } from "./decision_reads.ts";
import { inputExpectations } from "./fixed_inputs.ts";

export interface ChosenTree {
  nodes: TreeNode[];
  /** Those of the result and of the inputs, which belong to no node. */
  expectations: TreeExpectation[];
}

/** `shown` is what the Play gives back. With `wasQueried`, the agent said so by a query. */
export function choose(
  context: ExplainContext,
  { shown, wasQueried }: { shown: Expr[]; wasQueried: boolean },
): ChosenTree {
  const wanted = [
    ...context.nodesIn(shown, true),
    ...context.demos.flatMap((demo) =>
      demo.recording.decisions.keep.flatMap((id) => context.nodesAt(demo, id))
    ),
    ...context.nodes.filter(({ model }) => model.write || model.copied || model.until),
  ];
  const deciding = expectDecisions(context, {
    needed: closure(wanted, context, false),
    shown,
    wasQueried,
  });
  const needed = closure([...wanted, ...deciding], context, true);
  const nodes = context.nodes.filter((node) => needed.has(node));
  refuseProblems(nodes, shown);
  noteCorrections(nodes);
  const seen = new Set<object>();
  for (const node of nodes) node.expectations.push(...agreementsOf(node, { seen, context }));
  const ofResult = shown.flatMap((one) => agreementsIn(one, { seen }));
  return { nodes, expectations: [...inputExpectations(nodes, shown, context), ...ofResult] };
}

function closure(start: TreeNode[], context: ExplainContext, rivals: boolean): Set<TreeNode> {
  const needed = new Set(start);
  for (const node of needed) {
    const { model: { buildsOn, copied }, demo } = node;
    const earlier = [
      buildsOn ?? [],
      makersOf(node.model, demo.actions).map(({ id }) => id),
      copied?.needs ?? [],
    ].flat().flatMap((id) => context.nodesAt(demo, id));
    const terms = [...termsOf(node, rivals), ...node.expectations.map(({ test }) => test)];
    for (const other of [...earlier, ...context.nodesIn(terms, rivals)]) needed.add(other);
  }
  return needed;
}

/** Names all that stands in the way at once, so that one round of answers is enough. */
function refuseProblems(nodes: TreeNode[], shown: Term[]): void {
  const inQueries = [...nodes.flatMap((node) => termsOf(node)), ...shown].flatMap((
    term,
  ) => [...termsIn(term)])
    .map(typedQueryOf);
  const all = [...nodes, ...inQueries].flatMap((one) => one?.problem ?? []);
  const problems = [...new Map(all.map((one) => [one.message, one])).values()];
  if (problems.length === 1) throw problems[0];
  if (problems.length === 0) return;
  const reasons = problems.map(({ message }) => message.replace(/^cannot compile: /, ""));
  throw new RoteError("cannot_compile", ["cannot compile:", ...reasons].join("\n  "), {
    hint: problems.flatMap(({ hint }) => hint ?? []).join("\n"),
  });
}
