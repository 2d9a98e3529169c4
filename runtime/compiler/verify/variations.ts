/**
 * Changes the lists that the Play chooses from, to confirm that its jq either stops or takes what
 * every surviving reading does. The readings were found by `ir/evaluate.ts`, and a run has only the jq.
 */
import { canonicalJson, isObject, type Json, type JsonObject } from "../../base/json.ts";
import type { PathKey } from "../../query/paths.ts";
import { variablesIn } from "../../query/syntax.ts";
import type { ExplainContext, PickExpr } from "../explain/context.ts";
import { followPath, valueOf } from "../ir/evaluate.ts";
import { EVERY, type Expr, literal, type Reading } from "../ir/expression.ts";
import { loopsAround, type TreeNode, type TurnScope } from "../ir/tree.ts";
import { termsIn, termsOf } from "../ir/walk.ts";
import type { Lowering } from "../lower/lower.ts";
import { assemble } from "../normalize/actions.ts";

export interface Variation {
  /** The `@N` whose list is changed. */
  at: number;
  /** Changed answers, as JSON, and a query that gives for each null if the Play stops, or else the items that it takes. */
  answers: Json[];
  query: string;
  variables: JsonObject;
  clock: string;
  isRight(taken: Json[], which: number): boolean;
}

type Choice = Pick<PickExpr, "list" | "reading" | "rivals" | "agreeOn"> & { isPick: boolean };

const MOST_ITEMS = 12;
const MOST_CHOICES = 20;

/** Covers the choices with rivals that read one answer and the inputs, in steps that are always done. */
export function variationsOf(
  nodes: TreeNode[],
  lowering: Lowering,
  context: ExplainContext,
): Variation[] {
  const always = nodes.filter(({ branch }) => !branch);
  const picks = new Set(
    always.flatMap((node) => termsOf(node, false)).flatMap((term) => [...termsIn(term, false)])
      .filter((term) => term.kind === "pick"),
  );
  const loops = new Set(always.flatMap(({ loop }) => loopsAround(loop)));
  const choices: Choice[] = [
    ...[...picks].map((pick) => ({ ...pick, isPick: true })),
    ...[...loops].flatMap((loop) => loop.list ? { ...loop, isPick: false } : []),
  ];
  return choices.filter(({ rivals }) => rivals.length > 0).slice(0, MOST_CHOICES)
    .flatMap((choice) => variationOf(choice, { nodes, lowering, context }) ?? []);
}

function variationOf(
  choice: Choice,
  { nodes, lowering, context }: { nodes: TreeNode[]; lowering: Lowering; context: ExplainContext },
): Variation | undefined {
  const { list, reading, rivals } = choice;
  const [root, path] = list.kind === "path" ? [list.of, list.path] : [list, []];
  if (root.kind !== "result" || root.view || root.node.loop || path.includes(EVERY)) {
    return undefined;
  }
  const { node } = root;
  const selections = [reading, ...rivals].map((one): Expr => ({
    kind: "select",
    list,
    reading: one,
  }));
  const isAlone = (term: Parameters<typeof termsIn>[0]) =>
    context.nodesIn([term]).every((one) => one === node) &&
    ![...termsIn(term, false)].some(({ kind }) =>
      ["item", "status", "input", "typed"].includes(kind)
    );
  const { demo: { root: scope, parameters, clock } } = node;
  const elements = valueOf(list, scope);
  if (!selections.every(isAlone) || !Array.isArray(elements)) return undefined;
  const printed = (term: Parameters<Lowering["selection"]>[0]) =>
    `(${lowering.printer.selection(term, { host: node.id }).query})`;
  // One that is void while a loop over another answer has no turn is tried as if that had some.
  const guards = nodes.flatMap(({ expectations }) => expectations).filter(({ loop }) => !loop)
    .map(({ test }) => test.kind === "or" && !isAlone(test) ? test.tests.at(-1)! : test)
    .filter(isAlone);
  const query = `map(try (if ${["true", ...guards.map(printed)].join(" and ")} then ${
    printed(selections[0]!)
  } else null end) catch null)`;
  const taken = (valueOf(selections[0]!, scope) as Json[]).slice(0, MOST_ITEMS);
  const lists = changed(
    elements.length <= MOST_ITEMS
      ? elements
      : [...new Set([...elements.slice(0, MOST_ITEMS), ...taken])],
    taken[0],
  );
  return {
    at: node.model.at,
    answers: lists.map((one) => path.length > 0 ? assemble([[path, one]]) : one),
    query,
    variables: Object.fromEntries(
      variablesIn(query).flatMap((name) => {
        const value = parameters.valueOf(name);
        return value === undefined ? [] : [[name, value]];
      }),
    ),
    clock,
    isRight: (items, which) =>
      [reading, ...rivals].every((one) =>
        agrees(items, one, { ...choice, list: literal(lists[which]!) }, scope)
      ),
  };
}

/** Reversed, empty, without the chosen item, with a copy of it, and with each of its flags flipped. */
function changed(list: Json[], chosen: Json | undefined): Json[][] {
  if (!isObject(chosen)) {
    return [list.toReversed(), [], list.slice(1), [...list, ...list.slice(0, 1)]];
  }
  const other = list.find((one) => one !== chosen);
  const edits = Object.entries(chosen).slice(0, MOST_ITEMS).flatMap(([key, value]) => {
    const next = typeof value === "boolean" ? !value : isObject(other) ? other[key] : undefined;
    return next === undefined
      ? []
      : [list.map((one) => one === chosen ? { ...chosen, [key]: next } : one)];
  });
  return [list.toReversed(), [], list.filter((one) => one !== chosen), [...list, {
    ...chosen,
    decoy: true,
  }], ...edits];
}

/** An item that ties for the least is the least, and items with the same `agreeOn` are the same. */
function agrees(
  items: Json[],
  reading: Reading,
  { list, isPick, agreeOn }: Choice,
  scope: TurnScope,
): boolean {
  const meant = valueOf({ kind: "select", list, reading }, scope) as Json[];
  const { order } = reading;
  const keys: PathKey[][] = [
    [],
    ...isPick && order && "field" in order ? [order.field] : [],
    ...agreeOn ? [agreeOn] : [],
  ];
  const valuesOf = (some: Json[], key: PathKey[]) =>
    String([...new Set(some.map((one) => canonicalJson(followPath(one, key))))].sort());
  return keys.some((key) => valuesOf(items, key) === valuesOf(meant, key));
}
