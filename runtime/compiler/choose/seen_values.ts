/** Tests that a value is among those that were seen, and words for those. */
import { canonicalJson, type Json, stringifyJson } from "../../base/json.ts";
import { clip, listOf } from "../../base/text.ts";
import { allOf, compare, type Expr, literal, type Predicate } from "../ir/expression.ts";
import { numberOf, timeOf } from "../ir/scalars.ts";

export function oneOf(value: Expr, seen: Json[]): Predicate {
  const all = distinct(seen);
  return all.length === 1
    ? compare(value, "==", literal(all[0]!))
    : { kind: "member", value, list: literal(all) };
}

export function spelled(seen: Json[]): string {
  return clip(listOf(distinct(seen).map((one) => stringifyJson(one)), "or"), 160);
}

export function distinct(values: Json[]): Json[] {
  return [...new Map(values.map((one) => [canonicalJson(one), one])).values()];
}

export function within(value: Expr, seen: Json[], scale: "number" | "time"): Predicate {
  const read = scale === "time" ? timeOf : numberOf;
  const measures = seen.map((one) => read(one)!);
  const [least, most] = [Math.min, Math.max].map((pick) =>
    seen[measures.indexOf(measures.reduce((a, b) => pick(a, b)))]!
  ) as [Json, Json];
  if (least === most) return compare(value, "==", literal(least));
  return allOf([
    compare(value, ">=", literal(least), scale),
    compare(value, "<=", literal(most), scale),
  ]);
}

export function rangeOf(numbers: number[]): string {
  const [least, most] = [Math.min, Math.max].map((pick) => numbers.reduce((a, b) => pick(a, b)));
  return least === most ? String(least) : `from ${least} to ${most}`;
}
