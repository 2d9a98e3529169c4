/** Tests that a value is among those that were seen, and words for those. */
import { canonicalJson, type Json, stringifyJson } from "../../base/json.ts";
import { clip, listOf } from "../../base/text.ts";
import { allOf, compare, type Expr, literal, type Predicate } from "../ir/expression.ts";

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
  return [...new Map(values.values().map((one) => [canonicalJson(one), one])).values()];
}

export function within(value: Expr, seen: number[]): Predicate {
  const [least, most] = endsOf(seen);
  if (least === most) return compare(value, "==", literal(least));
  return allOf([
    compare(value, ">=", literal(least), "number"),
    compare(value, "<=", literal(most), "number"),
  ]);
}

export function rangeOf(numbers: number[]): string {
  const [least, most] = endsOf(numbers);
  return least === most ? String(least) : `from ${least} to ${most}`;
}

/** The least and the greatest. There may be too many to spread into `Math.min`. */
export function endsOf(numbers: number[]): [number, number] {
  return [numbers.reduce((a, b) => Math.min(a, b)), numbers.reduce((a, b) => Math.max(a, b))];
}
