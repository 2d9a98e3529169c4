/** What was true of an answer in every demonstration, and may be what the agent decided by. */
import { isObject, type Json, stringifyJson, typeOf } from "../../base/json.ts";
import { type PathKey, pathText } from "../../query/paths.ts";
import { dataFieldsOf, type ExplainContext } from "../explain/context.ts";
import { seenAmong } from "../explain/visibility.ts";
import { followPath, holds, valueOf } from "../ir/evaluate.ts";
import { compare, type Expr, lengthOf, pathOf, type Predicate } from "../ir/expression.ts";
import { numberOf, timeOf } from "../ir/scalars.ts";
import type { TreeNode, TurnScope } from "../ir/tree.ts";
import type { Term } from "../ir/walk.ts";
import { isNaming, isState } from "../normalize/affinity.ts";
import { listFacts, MOST_FACTS } from "./list_facts.ts";
import { distinct, oneOf, rangeOf, spelled, within } from "./seen_values.ts";
import { counted } from "./wording.ts";

export interface Fact {
  test: Predicate;
  shown: (string | Term)[];
  found?: Expr;
  /** It is the very figures that were seen, since the bound that mattered is not known. */
  isExact?: true;
}

export interface FactSubject {
  node: TreeNode;
  scopes: TurnScope[];
  /** The writes that followed. */
  writes: TreeNode[];
  /** How much is expected: all that could matter, only states and what was empty, or only whether it was. */
  depth: "all" | "looks" | "emptiness";
  /** Its figures were weighed by eye against an input, so that any change to them may matter. */
  isWeighed: boolean;
  context: ExplainContext;
}

const LONGEST_VALUE = 2000;
const LONGEST_WORD = 40;

export function factsOf(value: Expr, subject: FactSubject): Fact[] {
  const values = subject.scopes.map((scope) => valueOf(value, scope)!);
  if (values.every(Array.isArray)) return listFacts(value, values as Json[][], subject);
  if (!values.every(isObject)) {
    return subject.depth === "emptiness"
      ? []
      : scalarFacts(value, values, { name: undefined, subject });
  }
  const isOfQuery = value.kind === "result" && value.view;
  const paths = isOfQuery
    ? dataFieldsOf(values)
    : seenAmong(dataFieldsOf(values), value, subject.context);
  const isList = (path: PathKey[]) => values.every((one) => Array.isArray(followPath(one, path)));
  // The page around a list says nothing that the list does not.
  const lists = paths.filter((path) => path.length === 1 && isList(path));
  if (
    subject.depth === "emptiness" ||
    (lists.length === 1 && /^(items|data|results|values?|nodes|records)$/.test(String(lists[0])))
  ) {
    return lists.flatMap((path) => factsOf(pathOf(value, path), subject));
  }
  if (paths.some(([key]) => /^\d/.test(String(key)))) {
    return subject.depth === "all" ? tableFacts(value, values) : [];
  }
  const scalars = paths.filter((path) => !isList(path)).flatMap((path) => {
    const own = values.map((one) => followPath(one, path));
    return scalarFacts(pathOf(value, path), own, { name: String(path.at(-1)), subject }).map((
      fact,
    ) => ({ fact, path }));
  });
  const ofLists = paths.filter(isList).flatMap((path) => factsOf(pathOf(value, path), subject))
    .slice(0, MOST_FACTS);
  if (scalars.length <= MOST_FACTS) return [...scalars.map(({ fact }) => fact), ...ofLists];
  const fields: Expr = { kind: "fields", of: value, paths: scalars.map(({ path }) => path) };
  const test = oneOf(fields, subject.scopes.map((scope) => valueOf(fields, scope)!));
  return [
    {
      test,
      shown: ["its states and figures were as this lists them"],
      found: fields,
      isExact: true,
    },
    ...ofLists,
  ];
}

/** Figures by day or by id, which were compared in some way by eye. */
function tableFacts(value: Expr, values: Json[]): Fact[] {
  const shown = ["it had the figures that this lists"];
  if (stringifyJson(values).length <= LONGEST_VALUE) {
    return [{ test: oneOf(value, values), shown, found: value, isExact: true }];
  }
  const summary: Expr = {
    kind: "list",
    items: [lengthOf(value), { kind: "summary", of: value, by: "sum" }],
  };
  const sums = values.map((one) => Object.values(one as object)).map((
    own,
  ) => [own.length, own.reduce((sum, one) => sum + (numberOf(one) ?? 0), 0)]);
  const isWhole = sums.flat().every(Number.isInteger) &&
    values.every((one) =>
      Object.values(one as object).every((member) => typeof member === "number")
    );
  return [{
    test: isWhole ? oneOf(summary, sums) : oneOf(lengthOf(value), sums.map(([length]) => length!)),
    shown,
    found: counted(lengthOf(value), "entries"),
    isExact: true,
  }];
}

/** `name` is that of its field, or nothing if it is all that a query or a process gave. */
function scalarFacts(
  value: Expr,
  values: Json[],
  { name, subject }: { name?: string; subject: FactSubject },
): Fact[] {
  const what = value.kind === "path"
    ? pathText(value.path)
    : value.kind === "result" && value.view && subject.node.model.record.kind !== "process"
    ? value.view.key
    : "it";
  const isStrict = subject.depth === "all";
  const isWord = (one: Json) =>
    typeof one === "string" && one.length <= LONGEST_WORD && timeOf(one) === undefined &&
    (name === undefined ? isStrict || isState(what) : isState(name));
  const fact = (
    test: Predicate,
    was = spelled(values),
  ) => [{ test, shown: [`${what} was ${was}`], found: value }];
  if (values.every((one) => typeof one === "boolean")) {
    return distinct(values).length > 1 ? [] : fact(oneOf(value, values));
  }
  if (values.every((one) => isWord(one) || (one === null && isStrict))) {
    return fact(oneOf(value, values));
  }
  if (!values.every((one) => typeOf(one) === "number") || isNaming(name ?? what)) return [];
  const numbers = values.map(Number);
  if (numbers.every((one) => one === 0)) {
    return name === undefined || isStrict ? fact(oneOf(value, values)) : [];
  }
  if (!isStrict) return [];
  const bounds = subject.context.inputs().filter((input) =>
    input.kind === "param" && subject.context.isIdle(input.name)
  )
    .filter((input) => numberOf(valueOf(input, subject.scopes[0]!)) !== undefined)
    .flatMap((input) =>
      (["<", ">"] as const).map((operator) => compare(value, operator, input, "number"))
    )
    .filter((test) => subject.scopes.every((scope) => holds(test, scope)));
  if (name === undefined && bounds.length === 1) {
    return [{ test: bounds[0]!, shown: ["it had ", bounds[0]!], found: value }];
  }
  return fact(within(value, numbers), rangeOf(numbers)).map((one) => ({
    ...one,
    isExact: true,
  }));
}
