/** Writes the conditions of a step as the one query that `--if` takes. */
import { isNumberLiteral, type Json, stringifyJson, typeOf } from "../../base/json.ts";
import type { Condition, Operator } from "../../plays/format/play.ts";
import { EXPRESSION } from "../../query/references.ts";
import { enclose } from "../../query/syntax.ts";
import type { Lowering } from "./lowering.ts";

const SIGNS: Record<Operator, string> = {
  eq: "==",
  ne: "!=",
  gt: ">",
  gte: ">=",
  lt: "<",
  lte: "<=",
};
/** A condition reads text as the number or boolean that it is compared with. */
const AS_VALUE = "(tostring | . as $text | try fromjson catch $text)";

export function conditionQuery(conditions: Condition[], lowering: Lowering): string {
  const whole = conditions.length === 1 ? conditions[0]! : { all: conditions };
  if ("compare" in whole && "step" in whole.compare.left) {
    const { left: { step, path = "." }, op, right } = whole.compare;
    const query = `${enclose("(", path, ")")} | ${testOf(op, right, lowering)}`;
    return lowering.addressed(step, query);
  }
  return lowering.addressed(EXPRESSION, queryOf(whole, lowering));
}

function queryOf(condition: Condition, lowering: Lowering): string {
  if ("not" in condition) return `(${queryOf(condition.not, lowering)} | not)`;
  if ("compare" in condition) {
    const { left, op, right } = condition.compare;
    const value = "param" in left
      ? `$${left.param}`
      : enclose(`@${left.step}{`, left.path ?? ".", "}");
    return `(${value} | ${testOf(op, right, lowering)})`;
  }
  const [parts, joint, none] = "all" in condition
    ? [condition.all, " and ", "true"]
    : [condition.any, " or ", "false"];
  return `(${parts.map((part) => queryOf(part, lowering)).join(joint) || none})`;
}

function testOf(op: Operator, right: Json, lowering: Lowering): string {
  // To jq null is less than anything, and to a condition it is in no order.
  const test = (value: string) =>
    `${op === "eq" || op === "ne" ? "" : ". != null and "}. ${SIGNS[op]} ${value}`;
  if (typeof right !== "string") {
    const isScalar = ["number", "boolean"].includes(typeOf(right));
    return `${isScalar ? `${AS_VALUE} | ` : ""}${test(stringifyJson(right))}`;
  }
  const value = lowering.expressionOf(right);
  const isPlainText = value === JSON.stringify(right) && !isNumberLiteral(right) &&
    !/^(true|false)$/.test(right);
  if (isPlainText) return test(value);
  const asValues = `${AS_VALUE} | ${test(`(${value} | ${AS_VALUE})`)}`;
  return `if type == (${value} | type) then ${test(value)} else ${asValues} end`;
}
