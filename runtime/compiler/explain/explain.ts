/** Explains each row of the aligned traces as a node: when it is done, how often, and with which values. */
import { asText } from "../../base/json.ts";
import type { AlignedRow } from "../align/match.ts";
import { replaceLiterals } from "../copied_steps.ts";
import type { Decisions } from "../decisions.ts";
import type { Expr } from "../ir/expression.ts";
import { type Branch, loopsAround, type TreeNode } from "../ir/tree.ts";
import { type Term, termsIn } from "../ir/walk.ts";
import { hasRule, literalOf, type RecordedAction } from "../normalize/actions.ts";
import type { Demonstration } from "../normalize/demonstration.ts";
import { isValue } from "../normalize/value_index.ts";
import { missingResponse } from "../sources.ts";
import type { ExplainContext } from "./context.ts";
import { explainQuery } from "./queries.ts";
import { type ExplainedSlot, explainSlots } from "./slots.ts";
import { alternativesOf } from "./alternatives.ts";
import { decideWhen, shareBranches } from "./conditions.ts";
import { placeTurns } from "./turns.ts";
import { settle } from "./unexplained.ts";

export function explain(rows: AlignedRow[], context: ExplainContext, decisions: Decisions): void {
  for (
    const action of rows.flatMap((row) =>
      [...row.values()].filter(({ length }) => length > 1).flat()
    )
  ) context.folded.add(action);
  for (const row of rows) {
    for (const [demo, [action]] of row) {
      if (!action!.copied) continue;
      replaceLiterals(action!, decisions);
      const missing = action!.copied.needs.find((id) => !demo.actionOf(id));
      if (missing !== undefined) throw missingResponse(missing, demo.filtered.omitted);
    }
    explainRow(withRuleFirst(row), context);
  }
  shareBranches(context);
}

/** The demonstration that stated a rule is the model, since a rule has no rival. */
function withRuleFirst(row: AlignedRow): AlignedRow {
  const stated = [...row].find(([demo, actions]) =>
    hasRule(actions[0]!) || actions[0]!.condition ||
    demo.statedLoops.some((one) => one.actions === actions)
  );
  return stated ? new Map([stated, ...row]) : row;
}

function explainRow(
  row: AlignedRow,
  context: ExplainContext,
  given?: { branch?: Branch },
  isSingle = false,
): void {
  const [[demo, [model]]] = [...row] as [[Demonstration, [RecordedAction]]];
  const node: TreeNode = {
    id: context.newId(),
    model,
    demo,
    groups: new Map(row),
    turns: new Map(),
    slots: [],
    expectations: [],
    problem: model.problem,
  };
  const before = { loops: context.loops.length, picks: context.picks.length };
  const absent = context.demos.filter((one) => !row.has(one) && !given?.branch);
  node.branch = given?.branch;
  placeTurns(node, { absent, isSingle }, context);
  if (node.problem || node.turns.size === 0) return context.add(node);
  const slots = model.copied ? copiedSlots(model) : explainSlots(node.turns, node.loop, context);
  const forget = () => [context.loops.length, context.picks.length] = [before.loops, before.picks];
  if (context.loops.length > before.loops && isLoopByChance(node, slots)) {
    forget();
    return explainRow(row, context, given, true);
  }
  const isOpen = ({ value, isPartial }: ExplainedSlot) =>
    value.kind === "unexplained" || (isPartial && model.write);
  const alternatives = !given && slots.some(isOpen) &&
    alternativesOf(node, slots.filter(isOpen), context);
  if (alternatives) {
    forget();
    for (const { row, branch } of alternatives) explainRow(row, context, { branch });
    return;
  }
  if (model.write && !node.branch) decideWhen(node, slots, context);
  const length = ({ observations }: ExplainedSlot) => asText(observations[0]?.value ?? "").length;
  const asked = context.nodes.length;
  // The shortest first, since a longer text may hold its answer.
  const settled = new Map(
    slots.toSorted((a, b) => length(a) - length(b)).map((one) => {
      const value =
        one.value.kind === "unexplained" && context.nodes.length > asked && one.again?.() ||
        one.value;
      return [one, settle({ ...one, value }, node, context)];
    }),
  );
  node.slots = slots.map((one) => settled.get(one)!);
  if (model.until) {
    const query = explainQuery(
      model.until.query,
      { demo, action: model, order: model.order },
      context,
    );
    node.until = { kind: "typed", source: 0, query };
  }
  context.add(node);
  for (const [at, { slot }] of slots.entries()) {
    const { value } = node.slots[at]!;
    const isOfItem = model.forEach && literalOf(slot) === undefined;
    const isSteady = !node.loop || (value.kind === "const");
    if (slot.sent === undefined || !isValue(slot.sent) || isOfItem || !isSteady) continue;
    context.precedents.getOrInsert(asText(slot.sent), []).push({ node, slot, value });
  }
}

/** It was never done twice, and takes nothing from the item that it would be done for. */
function isLoopByChance({ loop, groups, demo, model }: TreeNode, slots: ExplainedSlot[]): boolean {
  const around = loopsAround(loop);
  const isOfTurn = (term: Term) =>
    term.kind === "item" || ("node" in term && around.includes(term.node.loop!));
  return around.length === 1 && [...groups.values()].every(({ length }) => length <= 1) &&
    !demo.statedLoops.some(({ actions }) => actions[0] === model) &&
    slots.every(({ value }) =>
      value.kind !== "unexplained" && ![...termsIn(value, false)].some(isOfTurn)
    );
}

function copiedSlots({ slots }: RecordedAction): ExplainedSlot[] {
  return slots.map((slot) => {
    const parts = slot.pieces.map((piece): Expr => ({ kind: "piece", piece }));
    return {
      slot,
      value: parts.length === 1 ? parts[0]! : { kind: "concat", parts },
      observations: [],
      isPartial: false,
    };
  });
}
