/** Gives the steps of a Play the numbers that they have in a workspace, and rewrites references to match. */
import { type Json, type JsonObject, mapScalars, stringifyJson } from "../../base/json.ts";
import type { Condition, Operator, Play, Step } from "../../plays/format/play.ts";
import { withSources } from "../../query/edges.ts";
import { EXPRESSION, parseTemplate, splitQuery } from "../../query/references.ts";
import { enclose } from "../../query/syntax.ts";
import type { RuleRecord } from "../../workspace/trace.ts";

const SIGNS: Record<Operator, string> = {
  eq: "==",
  ne: "!=",
  gt: ">",
  gte: ">=",
  lt: "<",
  lte: "<=",
};

export interface NumberedStep {
  id: number;
  step: Step;
  /** The values that it sends, with `@2{.id}` for `@list{.id}`. */
  template: JsonObject;
  /** Nothing if it has no `for_each`, condition or `until`. */
  rule?: Omit<RuleRecord, "held">;
}

/** Each step comes after those that it needs, and otherwise in the order that they are written. */
export function numberSteps({ steps }: Play): NumberedStep[] {
  const ordered = new Set<Step>();
  function visit(step: Step): void {
    if (ordered.has(step)) return;
    steps.filter(({ name }) => step.needs.includes(name)).forEach(visit);
    ordered.add(step);
  }
  steps.forEach(visit);
  const ids = new Map([...ordered].map(({ name }, at) => [name, at + 1]));
  const hasSource = (source: string) => ids.has(source) || source === EXPRESSION;
  const names = { hasVariable: () => false, hasSource };
  const renamed = (text: string, split = splitQuery) =>
    withSources(split(text, names), names, (source) => String(ids.get(source) ?? source));
  const over = (source: string, query: string) => ({
    response: ids.get(source) ?? 0,
    query: renamed(query),
  });
  return [...ordered].map((step) => {
    const { name, forEach, condition, until } = step;
    const template = mapScalars(
      templateOf(step),
      (value) => typeof value === "string" ? renamed(value, parseTemplate) : value,
    ) as JsonObject;
    const rule = (forEach ?? condition ?? until) && {
      forEach: forEach && over(forEach.source, forEach.query),
      condition: condition && over(...testOf(condition)),
      until: until && { query: renamed(until.query), timeoutMs: until.timeoutMs },
    };
    return { id: ids.get(name)!, step, template, rule };
  });
}

function templateOf(step: Step): JsonObject {
  if (step.kind === "adapter.auth.ensure") return { adapter: step.adapter };
  if (step.kind === "ask") return { question: step.question, data: step.data };
  if (step.kind === "agent") return { prompt: step.prompt, inputs: step.inputs };
  if (step.kind !== "process.exec") return step.arguments;
  const { argv, env, capture, stdin, cwd } = step;
  return { argv, env, capture, ...stdin && { stdin }, ...cwd !== undefined && { cwd } };
}

/** The source and query of a condition. Any but `PATH == true` is spelled out for a reader. */
function testOf(condition: Condition): [source: string, query: string] {
  const { left, op, right } = "compare" in condition ? condition.compare : {} as never;
  return op === "eq" && right === true && "step" in left
    ? [left.step, left.path ?? "."]
    : [EXPRESSION, conditionText(condition)];
}

function conditionText(condition: Condition): string {
  if ("not" in condition) return `(${conditionText(condition.not)} | not)`;
  if ("all" in condition) return `(${condition.all.map(conditionText).join(" and ")})`;
  if ("any" in condition) return `(${condition.any.map(conditionText).join(" or ")})`;
  const { left, op, right } = condition.compare;
  const value = "param" in left
    ? `$${left.param}`
    : enclose(`@${left.step}{`, left.path ?? ".", "}");
  return `${value} ${SIGNS[op]} ${operandText(right)}`;
}

function operandText(value: Json): string {
  return typeof value === "string" && /^[$@]/.test(value) ? value : stringifyJson(value);
}
