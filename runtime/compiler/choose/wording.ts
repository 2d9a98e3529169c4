/** The words in which an expectation says what was shown and what a run has found. */
import { pathText } from "../../query/paths.ts";
import { type Expr, literal, type Predicate, type Reading } from "../ir/expression.ts";
import type { Term } from "../ir/walk.ts";

export function counted(count: Expr, noun: string): Expr {
  return { kind: "concat", parts: [count, literal(` ${noun}`)] };
}

/** "items with .state == "open"", "the first", or "the 3 with the greatest .size". */
export function describeReading(
  { tests, order, count, allBut, distinct }: Reading,
  isOne = false,
): (string | Term)[] {
  const filter = tests.flatMap((test: Predicate, at) => [at === 0 ? " with " : " and ", test]);
  if (distinct) return [`first items of each ${pathText(distinct)}`, ...filter];
  if (!order) return [isOne ? "the only one" : "items", ...filter];
  const number = count ? [" ", count] : [];
  const among = filter.length > 0 ? [" of those", ...filter] : [];
  const article = allBut ? "items other than the " : isOne ? "the " : "";
  return "field" in order
    ? [
      `${article}${count ? "" : "one"}`,
      ...number.slice(1),
      ` with the ${order.by} ${pathText(order.field)}`,
      ...among,
    ]
    : [`${article}${order.by}`, ...number, ...among];
}
