/** Where no one explanation fits all turns, finds the condition under which each kind was done. */
import { asText, canonicalJson } from "../../base/json.ts";
import type { AlignedRow } from "../align/match.ts";
import { negated } from "../ir/expression.ts";
import type { Branch, TreeNode, TurnScope } from "../ir/tree.ts";
import type { RecordedAction } from "../normalize/actions.ts";
import { isQuotable } from "../normalize/value_index.ts";
import { splitAtWords } from "../normalize/words.ts";
import { branchOf } from "./branches.ts";
import type { ExplainContext, Observation } from "./context.ts";
import { loopOf } from "./loops.ts";
import { COST } from "./ranks.ts";
import type { ExplainedSlot } from "./slots.ts";

type Turn = [TurnScope, RecordedAction];
type Alternative = { row: AlignedRow; branch?: Branch };

const MOST_KINDS = 4;

/** "ed has no orders" and "ada is a customer" are two writes, each with its condition, and no parameter. */
export function alternativesOf(
  node: TreeNode,
  open: ExplainedSlot[],
  context: ExplainContext,
): Alternative[] | undefined {
  const turns = [...node.turns];
  if (turns.length < 2 || node.branch || node.forEach) return undefined;
  const known = byEarlierBranch(node, open, context);
  if (known || open.some(({ value }) => value.kind === "unexplained" && value.why)) return known;
  const formOf = ([scope]: Turn) =>
    canonicalJson(
      open.map(({ observations }) => outline(observations.find((one) => one.scope === scope))),
    );
  const kinds = [...Map.groupBy(turns, formOf).values()];
  if (kinds.length < 2 || kinds.length > MOST_KINDS || (!node.model.write && !node.loop)) {
    return undefined;
  }
  const rows = kinds.map(rowOf);
  if (node.loop) {
    const loops = rows.map((row) =>
      loopOf(row, [...node.groups.keys()].filter((demo) => !row.has(demo)), context).best
    );
    const isRuled = loops.every((one) =>
      one && one.cost < COST.threshold && (!one.loop.list || !one.loop.reading.order)
    );
    return kinds.length < turns.length && isRuled ? rows.map((row) => ({ row })) : undefined;
  }
  const branches = rows.map((row) => {
    const cases = context.demos.map((demo) => ({ scope: demo.root, isWanted: row.has(demo) }));
    return branchOf(cases, { isCautious: true }, context)?.value;
  });
  const isEither = rows.length === 2 && turns.length === context.demos.length;
  const given = isEither ? branches.findIndex(Boolean) : -1;
  if (given >= 0) {
    branches[1 - given] = {
      test: negated(branches[given]!.test),
      rivals: branches[1 - given]?.rivals ?? [],
    };
  }
  return branches.includes(undefined)
    ? undefined
    : rows.map((row, at) => ({ row, branch: branches[at] }));
}

/** The id of a label came from its creation where it was missing, and from the list where it was not. */
function byEarlierBranch(
  node: TreeNode,
  open: ExplainedSlot[],
  context: ExplainContext,
): Alternative[] | undefined {
  const didRun = ({ groups }: TreeNode, [{ demo }]: Turn) =>
    groups.get(demo)?.some(({ record }) => record.rule?.held !== false) ?? false;
  const seen = open.flatMap(({ observations }) => observations)
    .flatMap(({ scope, action, value }) => scope.demo.index.before(action, value));
  const source = seen.map(({ document }) => context.nodeOf(document.action)).find((one) =>
    one?.branch
  );
  if (!source) return undefined;
  const sides = [true, false].map((side) =>
    [...node.turns].filter((turn) => didRun(source, turn) === side)
  );
  const branches = [source.branch!, { test: negated(source.branch!.test), rivals: [] }];
  const isWhole = node.groups.size === context.demos.length;
  return isWhole && sides.every(({ length }) => length > 0)
    ? sides.map((turns, at) => ({ row: rowOf(turns), branch: branches[at] }))
    : undefined;
}

function rowOf(turns: Turn[]): AlignedRow {
  return new Map(
    [...Map.groupBy(turns, ([{ demo }]) => demo)].map((
      [demo, own],
    ) => [demo, own.map(([, action]) => action)]),
  );
}

/** A value with its inputs, quotations and numbers blanked out. */
function outline(observation: Observation | undefined): string | null {
  if (!observation) return null;
  const { scope: { demo }, action, value } = observation;
  if (typeof value !== "string") return canonicalJson(value);
  const words = [
    ...demo.index.within(action, value).filter((word) => isQuotable(word) || /^\p{Lu}/u.test(word)),
    ...demo.parameters.given().map(({ recorded }) => asText(recorded)),
  ];
  return splitAtWords(value, words.filter((word) => word !== value)).filter((part) =>
    typeof part === "string"
  ).join("…").replace(/…([,;\s]|and)+(?=…)/g, "").replace(/\d+/g, "0");
}
