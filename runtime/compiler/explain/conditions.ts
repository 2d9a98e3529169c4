/** Gives a condition to each node that only some of the demonstrations have. */
import { canonicalJson } from "../../base/json.ts";
import { listOf } from "../../base/text.ts";
import { holds } from "../ir/evaluate.ts";
import { compare, lengthOf, literal, negated } from "../ir/expression.ts";
import type { Branch, TreeNode } from "../ir/tree.ts";
import { type Term, termsIn } from "../ir/walk.ts";
import type { Demonstration } from "../normalize/demonstration.ts";
import { askNode } from "./asks.ts";
import { type BranchCase, branchOf } from "./branches.ts";
import type { ExplainContext } from "./context.ts";
import { dataAtHand } from "./values/judgment.ts";
import type { ExplainedSlot } from "./slots.ts";

function casesOf({ groups }: TreeNode, absent: Demonstration[]) {
  return [
    ...[...groups].filter(([, actions]) => actions.length > 0).map(([{ root }]) => ({
      scope: root,
      isWanted: true,
    })),
    ...absent.map(({ root }) => ({ scope: root, isWanted: false })),
  ];
}

export function branchCost(
  node: TreeNode,
  absent: Demonstration[],
  context: ExplainContext,
): number | undefined {
  return node.model.write ? branchOf(casesOf(node, absent), {}, context)?.cost : undefined;
}

/** A write that some demonstration did not make has a condition. If none is found, the caller is asked. */
export function decideWhen(node: TreeNode, slots: ExplainedSlot[], context: ExplainContext): void {
  const absent = context.demos.filter((one) => !node.groups.has(one));
  if (absent.length === 0) return;
  const presence = (one: TreeNode) => String(context.demos.map((demo) => one.groups.has(demo)));
  const opposite = String(context.demos.map((demo) => !node.groups.has(demo)));
  const known = context.nodes.filter(({ branch }) => branch);
  const [same, other] = [presence(node), opposite].map((key) =>
    known.find((one) => presence(one) === key)
  );
  const terms = slots.flatMap(({ value }) =>
    value.kind === "unexplained" ? [] : [...termsIn(value, false)]
  );
  const [figures, cases] = [terms.filter((term) => term.kind === "summary"), casesOf(node, absent)];
  node.branch = same?.branch ?? (other && { test: negated(other.branch!.test), rivals: [] }) ??
    whereItHasItems(terms, cases) ?? branchOf(cases, { figures }, context)?.value;
  if (node.branch) return;
  const names = (demos: Demonstration[]) =>
    listOf(demos.map(({ recording }) => recording.workspace), "and");
  const text = `Is this to be done? It was in ${names([...node.groups.keys()])} and not in ${
    names(absent)
  }, and no rule says why.`;
  const answers = new Map(context.demos.map((demo) => [demo.root, node.groups.has(demo)]));
  const data = dataAtHand(undefined, context);
  const ask = askNode(
    { ...node, loop: undefined },
    { text, type: "boolean", data, rules: [{ kind: "if", node, reads: data }] },
    answers,
    context,
  );
  node.branch = { test: { kind: "holds", value: ask }, rivals: [] };
}

/** A batch, or a text with a line for each item, that would have been empty is not sent. */
function whereItHasItems(terms: Term[], cases: BranchCase[]): Branch | undefined {
  const test = terms.flatMap((term) => term.kind === "map" && !term.loop.parent ? term.loop : [])
    .flatMap(({ list, ...loop }) =>
      list && "reading" in loop ? lengthOf({ kind: "select", list, reading: loop.reading }) : []
    )
    .map((count) => compare(count, ">", literal(0)))
    .find((one) => cases.every(({ scope, isWanted }) => holds(one, scope) === isWanted));
  return test && { test, rivals: [] };
}

/** A read that was made only where a later write was has that write's condition, if that can be known by then. */
export function shareBranches(context: ExplainContext): void {
  const { nodes, demos } = context;
  const presence = ({ groups }: TreeNode) => canonicalJson(demos.map((demo) => groups.has(demo)));
  for (const [at, node] of nodes.entries()) {
    if (node.branch || node.model.write || node.groups.size === demos.length) continue;
    const earlier = nodes.slice(0, at);
    const write = nodes.find((other) =>
      other.branch && other.model.write && presence(other) === presence(node) &&
      context.nodesIn([other.branch.test]).every((source) => earlier.includes(source))
    );
    const isShared = nodes.some((other) =>
      !other.branch && other.model.write &&
      context.nodesIn(other.slots.map(({ value }) => value)).includes(node)
    );
    if (!isShared) node.branch = write?.branch;
  }
}
