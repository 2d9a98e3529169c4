/** Says where a run gets a value that no rule explains. */
import { stringifyJson } from "../../base/json.ts";
import { clip, listOf } from "../../base/text.ts";
import { compileError } from "../decisions.ts";
import type { TreeNode, TreeSlot } from "../ir/tree.ts";
import { argumentOf, slotName } from "../normalize/actions.ts";
import { typeFor } from "../parameters.ts";
import { askNode } from "./asks.ts";
import { type ExplainContext, isConstant } from "./context.ts";
import { perDemonstration } from "./values/dates.ts";
import { dataAtHand } from "./values/judgment.ts";
import type { ExplainedSlot } from "./slots.ts";

/** What no rule explains is asked for if it needs judgment or differs between turns, and is else a parameter. */
export function settle(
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
    isNewEachTime,
  } = value.kind === "unexplained" ? value : {};
  const example = clip(stringifyJson(observations[0]!.value), 200);
  const mayBeFixed = !isNewEachTime && isConstant({ observations });
  const kinds = mayBeFixed ? ["bind", "const"] as const : ["bind"] as const;
  const question = {
    rules: kinds.map((kind) => ({ kind, node, argument: path.join("."), reads: data })),
    argument: argumentOf(slot),
    text: `What is ${argumentOf(slot)}? ${example} ${why}.`,
    data,
    type: typeFor(observations[0]!.value),
  };
  const answers = new Map(observations.map((one) => [one.scope, one.value]));
  return { path, sent, value: askNode(node, question, answers, context) };
}
