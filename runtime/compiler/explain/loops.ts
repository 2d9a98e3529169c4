/** Explains repeated actions as a loop over a list, which may lie within the turns of another loop. */
import { asText, type Json } from "../../base/json.ts";
import type { PathKey } from "../../query/paths.ts";
import type { AlignedRow } from "../align/match.ts";
import { ordered, valueOf } from "../ir/evaluate.ts";
import {
  EVERY,
  type Expr,
  keyOf,
  literal,
  pathOf,
  type Predicate,
  type Reading,
} from "../ir/expression.ts";
import type { Binder, TurnScope } from "../ir/tree.ts";
import { leavesOf, type RecordedAction, valueAt } from "../normalize/actions.ts";
import { affinity, FITS } from "../normalize/affinity.ts";
import type { Demonstration } from "../normalize/demonstration.ts";
import { patternOf, sightingsOf } from "../normalize/sightings.ts";
import { isUnlikelyCoincidence, type ValueLocation } from "../normalize/value_index.ts";
import { branchOf } from "./branches.ts";
import type { ExplainContext, PickExpr } from "./context.ts";
import { pickOf } from "./picks.ts";
import { COST, type Ranked } from "./ranks.ts";
import { type ListCase, readingsOf } from "./selections.ts";

export interface FoundLoop {
  loop: Binder;
  turns: Map<TurnScope, RecordedAction>;
  /** The demonstrations in which it accounts for all that was done, or not done. */
  demos: Demonstration[];
  /** The loops and picks that it adds. */
  added: { loops: Binder[]; picks: PickExpr[] };
  cost: number;
}

/** One field of the elements of one list, with the places in it that each action's value has. */
interface Column {
  location: ValueLocation;
  demo: Demonstration;
  places: Map<RecordedAction, ValueLocation[]>;
  cost: number;
}

/** An action, the scope that it has been placed in so far, and the path of its value. */
type Placed = { action: RecordedAction; scope: TurnScope; location: ValueLocation };

/** Gives the test that an item is among those which the caller names by `field`. */
export type AskWhich = (list: Expr, cases: ListCase[], field: PathKey[]) => Predicate;

const MOST_COLUMNS = 8;
/** The position of each turn's item in its list. */
const POSITIONS = new WeakMap<TurnScope, number>();

/**
 * `absent` are the demonstrations that did none of it, which the loop must account for too. It
 * gives the list in `unruled` if the actions go over some of one and no rule says which.
 */
export function loopOf(
  row: AlignedRow,
  absent: Demonstration[],
  context: ExplainContext,
  ask?: AskWhich,
): { best?: FoundLoop; unruled?: Expr } {
  const stated = statedLoop(row, context);
  if (stated) return { best: stated };
  const columns = columnsOf(row, context);
  const tried = (ask ? columns.slice(0, 1) : columns).map((column) =>
    loopOver(column, { row, absent, ask }, context)
  );
  const [best] = tried.filter((one) => one !== undefined && "turns" in one).sort((a, b) =>
    a.cost - b.cost
  );
  return { best, unruled: tried.find((one) => one !== undefined && "kind" in one) };
}

export function adopt({ added, loop }: FoundLoop, context: ExplainContext): void {
  context.loops.push(...added.loops);
  context.picks.push(...added.picks.map((pick) => ({ pick, loop: loop.parent })));
}

/** What `rote rule --for-each` said has no rival. */
function statedLoop(row: AlignedRow, context: ExplainContext): FoundLoop | undefined {
  const [demo, actions] = [...row][0]!;
  const stated = demo.statedLoops.find((one) => one.actions === actions);
  const list = stated && context.rootOf(stated.list, demo);
  if (!list) return undefined;
  const items = stated.list.value as Json[];
  const known = context.loops.find((one) => !one.parent && keyOf(one.list) === keyOf(list));
  const cases = [{ scope: demo.root, list: items, chosen: [...items.keys()] }];
  const loop = known ?? newLoop({ list, cases, readings: [{ tests: [] }] }, context);
  const turns = new Map(
    loop.scopes.filter((one) => one.demo === demo).map((scope, at) => [scope, actions[at]!]),
  );
  return { loop, turns, demos: [demo], added: { loops: known ? [] : [loop], picks: [] }, cost: 0 };
}

function columnsOf(row: AlignedRow, context: ExplainContext): Column[] {
  const columns = new Map<string, Column>();
  const [home, own] = [...row][0]!;
  for (const [demo, actions] of row) {
    for (const action of actions) {
      for (const slot of action.slots) {
        for (const location of sightingsOf(demo, { slot, action })) {
          const { document, path } = location;
          const node = context.nodeOf(document.action);
          if (!node?.groups.has(home) || (!node.loop && !patternOf(path).includes(EVERY))) continue;
          const key = `${slot.path} ${node.id} ${document.prefix} ${patternOf(path)}`;
          const column = columns.getOrInsertComputed(key, () => {
            const text = asText(valueAt(document.value, path) ?? null);
            const fit = slot.pieces[0]!.kind === "selection"
              ? FITS + 1
              : affinity({ slot, action }, location);
            const isWhole = text === asText(slot.sent ?? null);
            const cost = (fit >= FITS ? 0 : COST.otherName) *
                (isUnlikelyCoincidence(text) ? 0.25 : isWhole ? 1 : 2) +
              (document.decides ? document.isPeek ? COST.peeked : COST.shown : 0) -
              document.order / 1e9;
            return { location, demo, places: new Map(), cost };
          });
          column.places.getOrInsert(action, []).push(location);
        }
      }
    }
  }
  const fitting = [...columns.values()].filter(({ places }) =>
    own.every((action) => places.has(action)) && !isSameForAll(own.map((one) => places.get(one)!))
  ).sort((a, b) => a.cost - b.cost);
  // Small numbers stand in many fields, and a simple rule over a wrong one is no reason to prefer it.
  const isByChance = (one: Column) =>
    one.cost >= COST.otherName - 0.01 && fitting[0]!.cost <= COST.fittingName &&
    !one.location.document.decides;
  return fitting.filter((one) => !isByChance(one)).slice(0, MOST_COLUMNS);
}

/**
 * The `owner` that every item has, and every turn sends, pairs no turn with an item. Only a number
 * can, where each turn of an outer loop has its own issue 1.
 */
function isSameForAll(places: ValueLocation[][]): boolean {
  const texts = new Set(
    places.map(([one]) => asText(valueAt(one!.document.value, one!.path) ?? null)),
  );
  const documents = new Set(places.flat().map(({ document }) => document));
  return places.length > 1 && texts.size === 1 &&
    (documents.size === 1 || !/^\d+$/.test([...texts][0]!));
}

/** Goes from the answer down to the field, with a pick or a loop for each list on the way. */
function loopOver(
  column: Column,
  { row, absent, ask }: { row: AlignedRow; absent: Demonstration[]; ask?: AskWhich },
  context: ExplainContext,
): FoundLoop | Expr | undefined {
  const root = context.rootOf(column.location.document, column.demo) as Expr & { kind: "result" };
  const isKnown = (demo: Demonstration) => valueOf(root, demo.root) !== undefined;
  const demos = [...row.keys(), ...absent].filter(isKnown);
  if (!absent.every(isKnown)) return undefined;
  const placed = place(column, demos.flatMap((demo) => row.get(demo) ?? []), root);
  if (!placed) return undefined;
  const found = {
    demos,
    added: { loops: [] as Binder[], picks: [] as PickExpr[] },
    cost: column.cost,
  };
  let loop = root.view?.isAggregate ? undefined : root.node.loop;
  let [value, from]: [Expr, number] = [root, 0];
  const scopesOf = () =>
    loop?.scopes.filter(({ demo }) => demos.includes(demo)) ?? demos.map(({ root }) => root);
  const pattern = patternOf(column.location.path);
  for (const at of [...pattern.keys()].filter((at) => pattern[at] === EVERY)) {
    const [list, taken] = [pathOf(value, pattern.slice(from, at)), pattern.slice(at + 1)];
    const positionOf = ({ location }: Placed) => location.path[at] as number;
    const byScope = Map.groupBy(placed, ({ scope }) => scope);
    const cases = scopesOf().map((scope): ListCase => {
      const elements = valueOf(list, scope);
      const chosen = [...new Set(byScope.get(scope)?.map(positionOf))].sort((a, b) => a - b);
      return { scope, list: Array.isArray(elements) ? elements : [], chosen };
    });
    from = at + 1;
    if (cases.every(({ chosen }) => chosen.length === 1)) {
      const pick = pickOf({ list, cases, taken, hole: { loop } }, context);
      if (!pick) return list;
      found.added.picks.push(value = pick.value);
      found.cost += pick.cost;
      continue;
    }
    const inner = ask && !loop && !taken.includes(EVERY)
      ? {
        value: newLoop({ list, cases, readings: [{ tests: [ask(list, cases, taken)] }] }, context),
        cost: 0,
      }
      : loopFor({ list, cases, parent: loop, taken }, context);
    if (!inner) return list;
    loop = inner.value;
    value = { kind: "item", loop };
    found.cost += inner.cost;
    if (!context.loops.includes(loop)) found.added.loops.push(loop);
    const children = Map.groupBy(loop.scopes, ({ parent }) => parent);
    const byPosition = new Map(
      [...children].map((
        [parent, own],
      ) => [parent, new Map(own.map((one) => [POSITIONS.get(one), one]))]),
    );
    for (const one of placed) one.scope = byPosition.get(one.scope)!.get(positionOf(one))!;
  }
  if (!loop) return undefined;
  const turns = new Map(placed.map(({ scope, action }) => [scope, action]));
  const visited = scopesOf().filter((scope) => turns.has(scope));
  if (turns.size < placed.length) return undefined;
  if (visited.length === scopesOf().length) {
    return { ...found, loop, turns: new Map(visited.map((scope) => [scope, turns.get(scope)!])) };
  }
  const cases = scopesOf().map((scope) => ({ scope, isWanted: turns.has(scope) }));
  const branch = branchOf(cases, { loop }, context);
  if (!branch) return value.kind === "item" ? value.loop.list : root;
  const some: Binder = { id: context.newId(), parent: loop, branch: branch.value, scopes: [] };
  some.scopes = visited.map((parent) => ({ demo: parent.demo, parent, loop: some }));
  found.added.loops.push(some);
  const inSome = new Map(some.scopes.map((scope) => [scope, turns.get(scope.parent!)!]));
  return { ...found, loop: some, turns: inSome, cost: found.cost + branch.cost };
}

/** A loop that there is already, if it has these turns, or else a new one. */
function loopFor(
  { list, cases, parent, taken }: {
    list: Expr;
    cases: ListCase[];
    parent?: Binder;
    taken: PathKey[];
  },
  context: ExplainContext,
): Ranked<Binder> | undefined {
  const total = cases.reduce((sum, { chosen }) => sum + chosen.length, 0);
  const isOuter = taken.includes(EVERY);
  for (
    const known of context.loops.filter((one) =>
      one.parent === parent && keyOf(one.list) === keyOf(list)
    ).reverse()
  ) {
    const turns = Map.groupBy(known.scopes, (one) => one.parent);
    const visited = cases.map(({ scope }) =>
      new Set(turns.get(scope)?.map((one) => POSITIONS.get(one)))
    );
    if (!cases.every(({ chosen }, which) => chosen.every((at) => visited[which]!.has(at)))) {
      continue;
    }
    const isSame = visited.reduce((sum, { size }) => sum + size, 0) === total;
    // What was read in each turn may be what decided between the turns.
    const hasReads = context.nodes.some((node) => node.loop === known && !node.model.write);
    if (isSame || hasReads || isOuter) return { value: known, cost: -0.5 };
  }
  const readings = readingsOf({ list, cases, loop: parent, isPick: false, taken }, context);
  // An outer element may have had no turn only because its own list was empty.
  if (isOuter && readings[0]?.cost !== 0) {
    const all = cases.map((one) => ({ ...one, chosen: [...one.list.keys()] }));
    return {
      value: newLoop({ list, cases: all, parent, readings: [{ tests: [] }] }, context),
      cost: 0,
    };
  }
  if (readings.length === 0) return undefined;
  const value = newLoop(
    { list, cases, parent, readings: readings.map((one) => one.value) },
    context,
  );
  return { value, cost: readings[0]!.cost };
}

function newLoop(
  { list, cases, parent, readings }: {
    list: Expr;
    cases: ListCase[];
    parent?: Binder;
    readings: Reading[];
  },
  context: ExplainContext,
): Binder {
  const loop: Binder = {
    id: context.newId(),
    parent,
    list,
    reading: readings[0]!,
    rivals: readings.slice(1),
    scopes: [],
  };
  loop.scopes = cases.flatMap(({ scope, list, chosen }) =>
    ordered(
      list,
      chosen,
      { ...readings[0]!, count: literal(chosen.length), allBut: undefined },
      scope,
    ).map((at) => {
      const turn = { demo: scope.demo, parent: scope, loop, item: list[at]! };
      POSITIONS.set(turn, at);
      return turn;
    })
  );
  return loop;
}

/**
 * Gives each action an element of its own. Issue 1 is in the list of every repository, so the
 * element is the one that the action's other values fit best, or else the one that was read last.
 */
function place(
  column: Column,
  actions: RecordedAction[],
  root: Expr & { kind: "result" },
): Placed[] | undefined {
  const scopes = Map.groupBy(root.node.turns, ([, action]) => action);
  const taken = new Map<TurnScope, Set<string>>();
  function claim(action: RecordedAction): Placed[] {
    const open = (column.places.get(action) ?? []).flatMap((location) =>
      (scopes.get(location.document.action) ?? [])
        .map(([scope]) => ({
          action,
          location,
          scope: root.view?.isAggregate ? scope.demo.root : scope,
        }))
    ).filter(({ scope, location }) => !taken.get(scope)?.has(String(location.path)));
    const [best] = open.length < 2
      ? open
      : open.map((one) => ({ ...one, fit: fitOf(one) })).sort((a, b) => b.fit - a.fit);
    if (best) taken.getOrInsert(best.scope, new Set()).add(String(best.location.path));
    return best ? [best] : [];
  }
  // A reference names its element, so a pasted value that fits several must not take that one.
  const choices = (action: RecordedAction) => column.places.get(action)?.length ?? 0;
  const claimed = new Map(
    actions.toSorted((a, b) => Number(choices(a) > 1) - Number(choices(b) > 1)).map((
      one,
    ) => [one, claim(one)]),
  );
  const once = actions.flatMap((action) => claimed.get(action)!);
  // Elements can share a value, and then a turn looks like the repeat of an earlier one.
  const again = actions.flatMap((action) =>
    Array.from({ length: action.repeats }, () => claim(action)).flat()
  );
  return once.length === actions.length ? [...once, ...again] : undefined;
}

function fitOf({ action, location: { document, path } }: Placed): number {
  const element = valueAt(
    document.value,
    path.slice(0, path.findLastIndex((key) => typeof key === "number") + 1),
  );
  const around = [
    ...leavesOf(element ?? null),
    ...leavesOf(document.action.exchanges[0]?.sent ?? null),
  ]
    .map(([, value]) => asText(value));
  const sent = action.slots.map((slot) => asText(slot.sent ?? null));
  const shared = new Set(
    around.filter((text) =>
      sent.some((own) => own === text || (text.length > 3 && own.includes(text)))
    ),
  );
  return shared.size + document.order / 1e9;
}
