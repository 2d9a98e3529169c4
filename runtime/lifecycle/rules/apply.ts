/** Puts the stated rules of a recording into the form that the compiler reads. */
import { asText } from "../../base/json.ts";
import type { Home } from "../../base/home.ts";
import { compileError, type Recording } from "../../compiler/decisions.ts";
import { Expressions, referenceTo } from "../../compiler/expressions.ts";
import { leavesOf } from "../../compiler/normalize/actions.ts";
import { queryList } from "../../query/iteration.ts";
import type { StatedRule } from "../../workspace/trace.ts";
import { scopeAsItWas } from "../compile/recording.ts";
import { secondsAt } from "./state.ts";
import { requestsOf } from "./targets.ts";

/**
 * Gives a copy, since a Play keeps the decisions of its recordings: a rule that stood among them
 * could never be removed. The flags of a compile come last, and so overrule a rule.
 */
export async function withRulesApplied(recording: Recording, home: Home): Promise<Recording> {
  const responses = new Map(recording.responses.map((one) => [one.id, one]));
  const rules = recording.rules.flatMap((rule) => {
    const skipped = rule.targets.filter((id) => responses.get(id)!.skipped);
    if (skipped.length === rule.targets.length) return [];
    if (skipped.length > 0 && rule.kind === "for_each") {
      throw compileError(
        `rule ${rule.id} of ${recording.workspace} has an item for @${
          skipped[0]
        }, which is skipped`,
        `state it again without that item, or take it back with rote rule --remove ${rule.id}`,
      );
    }
    return { ...rule, targets: rule.targets.filter((id) => !skipped.includes(id)) };
  });
  const ruleItems = new Map<number, string>();
  const [bind, constants] = [[] as string[], [] as string[]];
  for (const rule of rules) {
    const targets = rule.targets.map((id) => responses.get(id)!);
    if (rule.kind === "for_each") {
      const now = secondsAt(targets.reduce((a, b) => a.id < b.id ? a : b));
      const scope = { ...scopeAsItWas({ home }, recording, rule.reads), now };
      const options = { scope, source: String(rule.response), label: `rule ${rule.id}` };
      const payload = recording.payloads.get(rule.response) ?? "null";
      ruleItems.set(rule.id, await queryList(payload, rule.query, options));
    } else if (rule.kind === "bind") {
      const reference = referenceOf(rule, recording);
      bind.push(...rule.targets.map((id) => `@${id}.${rule.argument}=${reference}`));
    } else if (rule.kind === "const") {
      for (const { id, template } of targets.flatMap(requestsOf)) {
        const names = [...leavesOf(template)].map(([path]) => path.join("."))
          .filter((name) => `${name}.`.startsWith(`${rule.argument}.`));
        constants.push(...names.map((name) => `@${id}.${name}`));
      }
    }
  }
  const said = recording.decisions;
  const decisions = {
    ...said,
    bind: [...bind, ...said.bind],
    constants: [...constants, ...said.constants],
  };
  return { ...recording, rules, ruleItems, decisions };
}

/** A variable that a query saved becomes that query. One that was set by hand stays a name. */
function referenceOf(rule: StatedRule & { kind: "bind" }, recording: Recording): string {
  const byHand = recording.bindings.filter(({ query }) => query === null).map(({ name }) => name);
  const slots = new Expressions(recording, byHand).slots({ value: rule.reference }, {}, rule);
  return slots[0]!.pieces.map((piece) =>
    piece.kind === "selection"
      ? referenceTo(piece)
      : piece.kind === "parameter"
      ? `$${piece.name}`
      : piece.kind === "constant"
      ? asText(piece.value)
      : ""
  ).join("");
}
