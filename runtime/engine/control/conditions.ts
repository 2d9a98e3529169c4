/** Decides a step's condition. */
import { RoteError } from "../../base/errors.ts";
import {
  canonicalJson,
  compareText,
  isNumberLiteral,
  type Json,
  parseJson,
  parseNumber,
  stringifyJson,
  typeOf,
} from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import type { Condition, Operand, Operator } from "../../plays/format/play.ts";
import { type ReferenceScope, select, substitute } from "../../query/evaluate.ts";

const ORDERS: Record<Exclude<Operator, "eq" | "ne">, (order: number) => boolean> = {
  gt: (order) => order > 0,
  gte: (order) => order >= 0,
  lt: (order) => order < 0,
  lte: (order) => order <= 0,
};

/** `all` and `any` stop at the first part that settles them, so one part can guard the next. */
export async function holds(condition: Condition, scope: ReferenceScope): Promise<boolean> {
  if ("not" in condition) return !await holds(condition.not, scope);
  if ("compare" in condition) {
    const { left, op, right } = condition.compare;
    return compare(await valueOf(left, scope), op, await substitute(right, scope));
  }
  const settling = "any" in condition;
  for (const part of "any" in condition ? condition.any : condition.all) {
    if (await holds(part, scope) === settling) return settling;
  }
  return !settling;
}

async function valueOf(operand: Operand, scope: ReferenceScope): Promise<Json> {
  if ("param" in operand) {
    return scope.hasVariable(operand.param) ? parseJson(scope.variable(operand.param)) : null;
  }
  const { step, path = "." } = operand;
  return parseJson(await select({ source: step, query: path }, scope));
}

function compare(given: Json, op: Operator, literal: Json): boolean {
  const [left, right] = [readLike(given, literal), readLike(literal, given)];
  // Without this error, `.items` written for `.items != []` would always skip the step.
  if (op === "eq" && literal === true && ![true, false, null, ""].includes(left as boolean)) {
    const found = clip(stringifyJson(left), 80);
    throw new RoteError("query_failed", `a condition must give true or false, and gave ${found}`);
  }
  const order = orderOf(left, right);
  if (op === "eq" || op === "ne") {
    return (order === 0 || canonicalJson(left) === canonicalJson(right)) === (op === "eq");
  }
  if (order !== undefined || left === null) return order !== undefined && ORDERS[op](order);
  const [a, b] = [left, right].map((value) => clip(stringifyJson(value), 80));
  throw new RoteError("step_failed", `its condition cannot tell whether ${a} is ${op} ${b}`);
}

/** Authors quote numbers and booleans, and a process prints them as text. */
function readLike(value: Json, other: Json): Json {
  if (typeof value !== "string") return value;
  const text = value.trim();
  if (typeOf(other) === "number" && isNumberLiteral(text)) return parseNumber(text);
  return typeof other === "boolean" && /^(true|false)$/i.test(text) ? /^t/i.test(text) : value;
}

function orderOf(left: Json, right: Json): number | undefined {
  if (typeof left === "string" && typeof right === "string") return compareText(left, right);
  if (typeOf(left) !== "number" || typeOf(right) !== "number") return undefined;
  const [a, b] = [left as number, right as number];
  return a < b ? -1 : Number(a > b);
}
