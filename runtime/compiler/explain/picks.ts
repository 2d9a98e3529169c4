/** Explains which element of each list a value was taken from. */
import type { Json } from "../../base/json.ts";
import type { PathKey } from "../../query/paths.ts";
import { followPath, valueOf } from "../ir/evaluate.ts";
import { EVERY, type Expr, keyOf, pathOf, type Reading } from "../ir/expression.ts";
import { termsIn } from "../ir/walk.ts";
import type { ExplainContext, Hole, Observation, PickExpr } from "./context.ts";
import { COST, type Ranked } from "./ranks.ts";
import { type ListCase, readingsOf } from "./selections.ts";

export type Accepts = (value: Json, observation: Observation) => boolean;

/** The expressions that lead from `root` to an accepted value in every observation that can tell. */
export function reach(
  root: Expr,
  pattern: PathKey[],
  goal: { hole: Hole; accepts: Accepts; mayPick: boolean },
  context: ExplainContext,
): Ranked<Expr>[] {
  const { hole, accepts, mayPick } = goal;
  const at = pattern.indexOf(EVERY);
  if (at < 0) {
    const value = pathOf(root, pattern);
    const verdicts = hole.observations.map((one) => {
      const found = valueOf(value, one.scope);
      return found === undefined ? undefined : accepts(found, one);
    });
    return verdicts[0] && !verdicts.includes(false) ? [{ value, cost: 0 }] : [];
  }
  const [list, rest] = [pathOf(root, pattern.slice(0, at)), pattern.slice(at + 1)];
  const key = keyOf(list);
  const known = context.itemsIn(hole.loop).filter((item) =>
    keyOf(item.kind === "item" ? item.loop.list : (item as PickExpr).list) === key
  ).flatMap((item) => reach(item, rest, goal, context));
  if (known.length > 0 || !mayPick) return known;
  // A list within a list is also read as one list, in which only the inner element is chosen.
  const inner = rest.lastIndexOf(EVERY);
  const ways = [
    [list, rest],
    ...inner < 0
      ? []
      : [[pathOf(list, [EVERY, ...rest.slice(0, inner + 1)]), rest.slice(inner + 1)]],
  ] as [Expr, PathKey[]][];
  return ways.flatMap(([list, rest]) => {
    const cases = hole.observations.flatMap((one): ListCase[] => {
      const elements = valueOf(list, one.scope);
      if (elements === undefined) return [];
      const all = Array.isArray(elements) ? elements : [];
      const has = (element: Json) =>
        [followPath(element, rest)].flat().some((value) => accepts(value, one));
      return [{
        scope: one.scope,
        list: all,
        chosen: [...all.keys()].filter((at) => has(all[at]!)),
      }];
    });
    const pick = cases.length > 0 && cases.every(({ chosen }) => chosen.length > 0) &&
      pickOf({ list, cases, taken: rest, hole }, context);
    return pick
      ? reach(pick.value, rest, goal, context).map((one) => ({
        ...one,
        cost: one.cost + pick.cost,
      }))
      : [];
  });
}

export function pickOf(
  { list, cases, taken, hole }: {
    list: Expr;
    cases: ListCase[];
    taken: PathKey[];
    hole: Pick<Hole, "loop">;
  },
  context: ExplainContext,
): Ranked<PickExpr> | undefined {
  const [best, ...others] = readingsOf(
    { list, cases, taken, loop: hole.loop, isPick: true },
    context,
  );
  if (!best) return undefined;
  // A text may quote several items, and a reading that finds another of them is no rival for this one.
  const gives = (reading: Reading) =>
    keyOf(
      cases.map(({ scope }) =>
        valueOf(pathOf({ kind: "pick", list, reading, rivals: [] }, taken), scope)
      ),
    );
  const rivals = others.filter(({ value }) => gives(value) === gives(best.value));
  const all: Expr = { kind: "select", list, reading: best.value };
  const isSeveral = cases.some(({ scope }) => (valueOf(all, scope) as Json[]).length > 1);
  const takes = (reading: Reading) =>
    keyOf(cases.map(({ scope }) => valueOf({ ...all, reading }, scope)));
  const isAny = isSeveral || rivals.some(({ value }) => takes(value) !== takes(best.value));
  if (isAny && taken.includes(EVERY)) return undefined;
  const value: PickExpr = {
    kind: "pick",
    list,
    reading: best.value,
    rivals: rivals.map((one) => one.value),
    ...isAny && { agreeOn: taken },
  };
  return { value, cost: best.cost + (isSeveral ? COST.shared : 0) };
}

/** Lets later values take other fields of the elements that this one picked. */
export function rememberPicks(
  value: Expr,
  { loop }: Pick<Hole, "loop">,
  context: ExplainContext,
): void {
  const terms = [...termsIn(value, false)];
  if (terms.some(({ kind }) => kind === "map")) return;
  for (const pick of terms.filter((term) => term.kind === "pick").reverse()) {
    const isInLoop = [...termsIn(pick)].some((term) =>
      term.kind === "item" || (term.kind === "result" && term.node.loop)
    );
    if (!context.picks.some((one) => one.pick === pick)) {
      context.picks.push({ pick, loop: isInLoop ? loop : undefined });
    }
  }
}
