/** Explains each row of the aligned traces as a node: when it is done, how often, and with which values. */
import { asText, canonicalJson, stringifyJson } from "../../base/json.ts";
import { clip, listOf } from "../../base/text.ts";
import type { AlignedRow } from "../align/match.ts";
import { replaceLiterals } from "../copied_steps.ts";
import { compileError, type Decisions } from "../decisions.ts";
import { type Expr, negated } from "../ir/expression.ts";
import { type Binder, type Branch, loopsAround, type TreeNode, type TreeSlot } from "../ir/tree.ts";
import { type Term, termsIn } from "../ir/walk.ts";
import {
  argumentOf,
  hasRule,
  literalOf,
  type RecordedAction,
  slotName,
} from "../normalize/actions.ts";
import type { Demonstration } from "../normalize/demonstration.ts";
import { isValue } from "../normalize/value_index.ts";
import { typeFor } from "../parameters.ts";
import { missingResponse } from "../sources.ts";
import { askNode, askWhich } from "./asks.ts";
import { branchOf } from "./branches.ts";
import type { ExplainContext } from "./context.ts";
import { perDemonstration } from "./dates.ts";
import { dataAtHand } from "./judgment.ts";
import { adopt, loopOf } from "./loops.ts";
import { MARGIN } from "./ranks.ts";
import { explainQuery } from "./queries.ts";
import { type ExplainedSlot, explainSlots, typedSelection } from "./slots.ts";
import { alternativesOf } from "./alternatives.ts";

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

/** Sets the node's loop and its turns. A demonstration that is in `groups` with no action is one that the loop accounts for. */
function placeTurns(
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

function casesOf({ groups }: TreeNode, absent: Demonstration[]) {
  return [
    ...[...groups].filter(([, actions]) => actions.length > 0).map(([{ root }]) => ({
      scope: root,
      isWanted: true,
    })),
    ...absent.map(({ root }) => ({ scope: root, isWanted: false })),
  ];
}

function branchCost(
  node: TreeNode,
  absent: Demonstration[],
  context: ExplainContext,
): number | undefined {
  return node.model.write ? branchOf(casesOf(node, absent), {}, context)?.cost : undefined;
}

/** A write that some demonstration did not make has a condition. If none is found, the caller is asked. */
function decideWhen(node: TreeNode, slots: ExplainedSlot[], context: ExplainContext): void {
  const absent = context.demos.filter((one) => !node.groups.has(one));
  if (absent.length === 0) return;
  const presence = (one: TreeNode) => String(context.demos.map((demo) => one.groups.has(demo)));
  const opposite = String(context.demos.map((demo) => !node.groups.has(demo)));
  const known = context.nodes.filter((one) => one.branch && !one.model.condition);
  const [same, other] = [presence(node), opposite].map((key) =>
    known.find((one) => presence(one) === key)
  );
  const figures = slots.flatMap(({ value }) =>
    value.kind === "unexplained" ? [] : [...termsIn(value, false)]
  )
    .filter((term) => term.kind === "summary");
  node.branch = same?.branch ?? (other && { test: negated(other.branch!.test), rivals: [] }) ??
    branchOf(casesOf(node, absent), { figures }, context)?.value;
  if (node.branch) return;
  const names = (demos: Demonstration[]) =>
    listOf(demos.map(({ recording }) => recording.workspace), "and");
  const text = `Is this to be done? It was in ${names([...node.groups.keys()])} and not in ${
    names(absent)
  }, and no rule says why.`;
  const answers = new Map(context.demos.map((demo) => [demo.root, node.groups.has(demo)]));
  const ask = askNode(
    { ...node, loop: undefined },
    { text, type: "boolean", data: dataAtHand(undefined, context) },
    answers,
    context,
  );
  node.branch = { test: { kind: "holds", value: ask }, rivals: [] };
}

/** What no rule explains is asked for if it needs judgment or differs between turns, and is else a parameter. */
function settle(
  { slot, value, observations, isPartial }: ExplainedSlot,
  node: TreeNode,
  context: ExplainContext,
): TreeSlot {
  const { path, sent } = slot;
  const isOptional = isPartial && node.model.write;
  const isConfirmed = value.kind === "const" &&
    new Set(observations.map(({ scope }) => scope.demo)).size > 1;
  const isSettled = slot.isSettled || isConfirmed;
  if (value.kind !== "unexplained" && (!isOptional || value.kind === "param")) {
    return { path, sent, value, isSettled };
  }
  const values = perDemonstration(observations.map((one) => one.value), { observations });
  const wanted = slotName(slot, node.model) || "value";
  if (isOptional && (!values || path.length > 1)) {
    node.problem ??= compileError(
      `@${node.model.at} and others like it differ in whether they send ${
        argumentOf(slot)
      }, and nothing says why`,
      "record each kind with its own --for-each or --if, or rote skip those that are no part of the method",
    );
  }
  if (values && (isOptional || (value.kind === "unexplained" && !value.why))) {
    const shown = clip(
      listOf([...new Set([...values.values()].map((one) => stringifyJson(one)))], "and"),
      120,
    );
    const details = isOptional
      ? { isOptional: true }
      : { advice: `it was ${shown}, and no answer or input gives it` };
    return { path, sent, value: { kind: "input", wanted, values, details } };
  }
  const {
    why = "differed from one item to the next, and no rule gives it",
    data = dataAtHand(node.loop, context),
  } = value.kind === "unexplained" ? value : {};
  const example = clip(stringifyJson(observations[0]!.value), 200);
  const question = {
    argument: argumentOf(slot),
    text: `What is ${argumentOf(slot)}? ${example} ${why}.`,
    data,
    type: typeFor(observations[0]!.value),
  };
  const answers = new Map(observations.map((one) => [one.scope, one.value]));
  return { path, sent, value: askNode(node, question, answers, context) };
}

/** A read that was made only where a later write was has that write's condition, if that can be known by then. */
function shareBranches(context: ExplainContext): void {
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
