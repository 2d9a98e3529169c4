/** Decides whether the actions of a node are the turns of a loop, and of which. */
import { clip } from "../../base/text.ts";
import type { AlignedRow } from "../align/match.ts";
import { compileError } from "../decisions.ts";
import type { Expr } from "../ir/expression.ts";
import { type Binder, loopsAround, type TreeNode } from "../ir/tree.ts";
import { hasRule } from "../normalize/actions.ts";
import type { Demonstration } from "../normalize/demonstration.ts";
import { askWhich } from "./asks.ts";
import type { ExplainContext } from "./context.ts";
import { adopt, loopOf } from "./loops.ts";
import { MARGIN } from "./ranks.ts";
import { typedSelection } from "./slots.ts";

import { branchCost } from "./conditions.ts";

/** Sets the node's loop and its turns. A demonstration that is in `groups` with no action is one that the loop accounts for. */
export function placeTurns(
  node: TreeNode,
  { absent, isSingle }: { absent: Demonstration[]; isSingle: boolean },
  context: ExplainContext,
): void {
  const { model, demo, groups } = node;
  const place = { demo, action: model };
  if (model.condition) {
    const value = typedSelection(model.condition, place, context);
    node.branch = { test: { kind: "holds", value }, rivals: [] };
  }
  const single = [...groups].filter(([, [first, second]]) =>
    !second && Boolean(first!.forEach) === Boolean(model.forEach)
  );
  node.turns = new Map(single.map(([one, [action]]) => [one.root, action!]));
  if (model.forEach) {
    node.forEach = typedSelection(model.forEach, place, context);
    for (const one of absent) groups.set(one, []);
  }
  if (isSingle || hasRule(model) || model.record.kind === "browser") return;
  const row: AlignedRow = new Map([...groups].filter(([, [first]]) => !first!.forEach));
  const isRepeated = [...row.values()].some(({ length }) => length > 1) ||
    demo.statedLoops.some(({ actions }) => actions[0] === model);
  const without = loopOf(row, [], context);
  const others = absent.length > 0 && !node.branch ? loopOf(row, absent, context).best : undefined;
  // An empty list says why a read was not made. A longer one says so only of a write.
  const accounts = others && (model.write || others.cost < 1.5) &&
    (isRepeated || others.cost <= (branchCost(node, absent, context) ?? Infinity) + MARGIN);
  const isInLoop = without.best && (isRepeated || without.best.added.loops.length === 0);
  const ruled = accounts ? others : isInLoop ? without.best : undefined;
  const found = ruled ??
    (isRepeated && without.unruled
      ? loopOf(row, [], context, askWhich(node, context)).best
      : undefined);
  if (found) {
    adopt(found, context);
    node.loop = found.loop;
    node.turns = new Map(
      [...found.turns].sort(([a], [b]) => Number(b.demo === demo) - Number(a.demo === demo)),
    );
    for (const one of found.demos) {
      groups.set(
        one,
        [...found.turns].filter(([scope]) => scope.demo === one).map(([, action]) => action),
      );
    }
    // What a query of one demonstration gives in another is left to the proof.
    const [{ list }] = loopsAround(found.loop).slice(-1) as [Binder];
    const isOfQuery = list?.kind === "result" && list.view;
    for (const one of absent) {
      if (isOfQuery && list.node.groups.has(one) && !groups.has(one)) groups.set(one, []);
    }
    node.problem ??= interruption(node, context);
  } else if (isRepeated) node.problem ??= noRule(node, without.unruled, context);
}

function noRule({ groups }: TreeNode, list: Expr | undefined, context: ExplainContext) {
  const [demo, actions] = [...groups].reduce((a, b) => b[1].length > a[1].length ? b : a);
  const targets = [...new Set(actions.map(({ at }) => `@${at}`))].join(" ");
  const source = `@${(list && context.nodesIn([list])[0]?.groups.get(demo)?.[0]?.at) ?? "N"}`;
  const workspace = `-w ${demo.recording.workspace}`;
  return compileError(
    `${clip(targets, 200)} go over some of the items of ${source}, and nothing says why those`,
    `rote rule ${targets} --for-each '${source} QUERY' ${workspace} gives the rule; rote skip ${targets} ${workspace} drops them`,
  );
}

/** A loop is one step, so no write that is not itself in a loop may lie among its turns. */
function interruption(
  { groups, demo, loop }: TreeNode & { loop?: Binder },
  context: ExplainContext,
) {
  const turns = groups.get(demo)!;
  const orders = turns.map(({ order }) => order);
  const [start, end] = [Math.min(...orders), Math.max(...orders)];
  const between = demo.actions.filter((one) =>
    one.write && one.order > start && one.order < end && !turns.includes(one)
  );
  const kinds = Map.groupBy(
    between,
    ({ operation, record }) => operation?.operation ?? record.kind,
  );
  const stranger = between.find((one) =>
    !context.folded.has(one) &&
    kinds.get(one.operation?.operation ?? one.record.kind)!.length < turns.length - 1
  );
  return loop && stranger && compileError(
    `the write @${stranger.at} lies among the turns of the loop that starts at @${turns[0]!.at}`,
    "record the loop with --for-each, before or after that write",
  );
}
