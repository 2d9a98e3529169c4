/** What was true of an answer in every demonstration, and may be what the agent decided by. */
import {
  asText,
  canonicalJson,
  isObject,
  type Json,
  stringifyJson,
  typeOf,
} from "../../base/json.ts";
import { clip, listOf, wordsOf } from "../../base/text.ts";
import { type PathKey, pathText } from "../../query/paths.ts";
import { dataFieldsOf, type ExplainContext, fieldsOf } from "../explain/context.ts";
import { followPath, holds, valueOf } from "../ir/evaluate.ts";
import {
  allOf,
  compare,
  ELEMENT,
  EVERY,
  type Expr,
  lengthOf,
  literal,
  negated,
  pathOf,
  type Predicate,
} from "../ir/expression.ts";
import { numberOf, timeOf } from "../ir/scalars.ts";
import type { TreeNode, TurnScope } from "../ir/tree.ts";
import type { Term } from "../ir/walk.ts";
import { slotName } from "../normalize/actions.ts";
import { isName, isNaming, isState, sharesWord } from "../normalize/affinity.ts";
import { counted } from "./wording.ts";

export interface Fact {
  test: Predicate;
  shown: (string | Term)[];
  found?: Expr;
  /** It is the very figures that were seen, since the bound that mattered is not known. */
  isExact?: true;
}

interface Subject {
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

const MOST_FACTS = 6;
/** So many items show which fields there are. A fact must hold of them all. */
const SAMPLE = 1000;
const LONGEST_VALUE = 2000;
const LONGEST_WORD = 40;

export function factsOf(value: Expr, subject: Subject): Fact[] {
  const values = subject.scopes.map((scope) => valueOf(value, scope)!);
  if (values.every(Array.isArray)) return listFacts(value, values as Json[][], subject);
  if (!values.every(isObject)) {
    return subject.depth === "emptiness"
      ? []
      : scalarFacts(value, values, { name: undefined, subject });
  }
  const paths = dataFieldsOf(values);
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

export function oneOf(value: Expr, seen: Json[]): Predicate {
  const all = distinct(seen);
  return all.length === 1
    ? compare(value, "==", literal(all[0]!))
    : { kind: "member", value, list: literal(all) };
}

export function spelled(seen: Json[]): string {
  return clip(listOf(distinct(seen).map((one) => stringifyJson(one)), "or"), 160);
}

function distinct(values: Json[]): Json[] {
  return [...new Map(values.map((one) => [canonicalJson(one), one])).values()];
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
  { name, subject }: { name?: string; subject: Subject },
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
  return fact(within(value, numbers, "number"), rangeOf(numbers)).map((one) => ({
    ...one,
    isExact: true,
  }));
}

function within(value: Expr, seen: Json[], scale: "number" | "time"): Predicate {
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

function rangeOf(numbers: number[]): string {
  const [least, most] = [Math.min, Math.max].map((pick) => numbers.reduce((a, b) => pick(a, b)));
  return least === most ? String(least) : `from ${least} to ${most}`;
}

/** That it was empty; or that it lacked the name that was then written, and that its items were in certain states. */
function listFacts(list: Expr, lists: Json[][], subject: Subject): Fact[] {
  const [length, lengths] = [lengthOf(list), lists.map((one) => one.length)];
  const what = list.kind === "path"
    ? `the list ${pathText(list.path)}`
    : subject.node.model.record.kind === "process"
    ? "the output"
    : "the list";
  const found = counted(length, "items");
  if (lengths.every((one) => one === 0)) {
    return [{ test: compare(length, "==", literal(0)), shown: [`${what} was empty`], found }];
  }
  const isFilled = lengths.every((one) => one > 0);
  const filled = isFilled
    ? [{ test: compare(length, ">", literal(0)), shown: [`${what} was not empty`], found }]
    : [];
  if (subject.depth !== "all") return subject.depth === "emptiness" ? filled : [];
  const items = lists.flat();
  const names = nameFacts(list, items, subject);
  const isSpecific = names.some((one) => one.isSpecific);
  const sized = isSpecific || !isFilled ? [] : [{
    test: within(length, lengths, "number"),
    shown: [`${what} had ${rangeOf(lengths)} items`],
    found,
    isExact: true as const,
  }];
  return [
    ...names,
    ...sized,
    ...itemFacts(list, items, { isStrict: !isSpecific, subject }).slice(0, MOST_FACTS),
    ...subject.isWeighed ? weighedFacts(list, items, subject) : [],
  ];
}

/**
 * That the list of labels had none called `$label`, before one was created. Where the list is of
 * another kind than what was written, that is only one of the things that may have mattered.
 */
function nameFacts(
  list: Expr,
  items: Json[],
  { node, scopes, writes, context }: Subject,
): (Fact & { isSpecific: boolean })[] {
  const fields = fieldsOf(items.slice(0, SAMPLE), 1).filter(([key]) =>
    key === undefined || isName(String(key))
  )
    .filter((path) => items.every((one) => typeof followPath(one, path) === "string"));
  const nounOf = ({ model }: TreeNode) =>
    wordsOf(model.operation?.operation ?? "").filter((word) =>
      !/^(list|all|get|search)$/.test(word)
    ).at(-1) ?? "";
  const subject = [nounOf(node), ...node.model.slots.map(({ sent }) => asText(sent ?? ""))].join(
    " ",
  );
  const written = writes.filter(({ loop }) => !loop).flatMap((write) =>
    write.slots.filter(({ value, sent }) =>
      typeof sent === "string" && !node.model.slots.some((one) => one.sent === sent) &&
      (value.kind === "const" || value.kind === "concat" || value.kind === "param")
    )
      .map(({ value, path }) => ({
        value,
        name: slotName({ path, pieces: [], sent: null }, write.model),
        isKin: sharesWord(nounOf(write), nounOf(node)),
      }))
  ).filter(({ name, isKin }) =>
    isKin && (fields[0]?.length === 0 || fields.some(([key]) => key === name))
  );
  const inputs = context.inputs().flatMap((value) =>
    !context.sends(node.model, value.name, node.demo) &&
      /^"\D/.test(stringifyJson(valueOf(value, scopes[0]!) ?? null)) &&
      !written.some((one) => one.value.kind === "param" && one.value.name === value.name)
      ? {
        value,
        name: value.name,
        isKin: sharesWord(value.name, subject) ||
          writes.some((write) => sharesWord(nounOf(write), nounOf(node))),
      }
      : []
  );
  return [...written, ...inputs].flatMap(({ value, name, isKin }) => {
    const has = (path: PathKey[]): Predicate => ({
      kind: "any",
      list,
      test: compare(pathOf(ELEMENT, path), "==", value, "caseless"),
    });
    const present = fields.find((path) => scopes.every((scope) => holds(has(path), scope)));
    if (present) {
      return [{
        test: has(present),
        shown: ["an item was called ", value],
        found: literal("none that is"),
        isSpecific: true,
      }];
    }
    const own = fields.filter(([key]) => key === name);
    return (own.length > 0
      ? own
      : fields.filter(([key]) => !/id$|sha|email/i.test(String(key ?? ""))).slice(0, 2))
      .filter((path) => scopes.every((scope) => holds(has(path), scope) === false))
      .map((path) => ({
        test: negated(has(path)),
        shown: ["no item was called ", value],
        found: literal("one that is"),
        isSpecific: isKin,
      }));
  });
}

/** That the figures of its items had the sum that they had, and their times the same latest one. */
function weighedFacts(list: Expr, items: Json[], { scopes }: Subject): Fact[] {
  return fieldsOf(items.slice(0, SAMPLE), 1).flatMap((field): Fact[] => {
    const values = items.map((one) => followPath(one, field));
    const order = { by: "greatest", field, scale: "time" } as const;
    const [what, found]: [string, Expr?] = values.every((one) => timeOf(one) !== undefined)
      ? ["latest", pathOf({ kind: "pick", list, reading: { tests: [], order }, rivals: [] }, field)]
      : values.every((one) => typeof one === "number") && !isNaming(String(field[0] ?? ""))
      ? ["sum of", { kind: "summary", of: pathOf(list, [EVERY, ...field]), by: "sum" }]
      : [""];
    if (!found) return [];
    const seen = scopes.map((scope) => valueOf(found, scope)!);
    const shown = [`the ${what} ${pathText(field)} was ${spelled(seen)}`];
    return [{ test: oneOf(found, seen), shown, found, isExact: true }];
  }).slice(0, MOST_FACTS);
}

/** The states that its items were in; with `isStrict`, also their labels, figures and dates. */
function itemFacts(
  list: Expr,
  items: Json[],
  { isStrict, subject }: { isStrict: boolean; subject: Subject },
): Fact[] {
  const fields = fieldsOf(items.slice(0, SAMPLE), 1).filter((path) => !isEcho(list, path, subject));
  const facts = fields.flatMap((path) => {
    const [name, field] = [String(path[0] ?? ""), pathOf(ELEMENT, path)];
    const values = items.map((one) => followPath(one, path));
    const column = pathOf(list, [EVERY, ...path]);
    const every = (test: Predicate, was: string, rank: number) => [{
      rank,
      isExact: rank === 2 || undefined,
      test: { kind: "every", list, test } as const,
      shown: [`each item's ${pathText(path)} was ${was}`],
      found: { kind: "summary", of: column, by: "unique" } as const,
    }];
    if (values.every((one) => typeof one === "boolean")) {
      return distinct(values).length > 1 ? [] : every(oneOf(field, values), spelled(values), 1);
    }
    if (isState(name) && values.every((one) => !isObject(one) && !Array.isArray(one))) {
      return every(oneOf(field, values), spelled(values), 0);
    }
    if (!isStrict || isNaming(name)) return [];
    if (/^(labels|tags)$/.test(name) && values.every(Array.isArray)) {
      const tags = (values as Json[][]).flat();
      const key = tags.some(isObject) ? ["name"] : [];
      const seen = tags.map((tag) => followPath(tag, key));
      const test: Predicate = seen.length > 0
        ? { kind: "every", list: field, test: oneOf(pathOf(ELEMENT, key), seen) }
        : compare(lengthOf(field), "==", literal(0));
      return every(test, seen.length > 0 ? `of ${spelled(seen)}` : "empty", 0);
    }
    if (values.every((one) => typeOf(one) === "number")) {
      return every(within(field, values, "number"), rangeOf(values.map(Number)), 2);
    }
    return values.every((one) => timeOf(one) !== undefined)
      ? every(within(field, values, "time"), "within the times that this gives", 2)
      : [];
  });
  return facts.sort((a, b) => a.rank - b.rank);
}

/** All that a search by `due_date` finds have that date, whichever it is. */
function isEcho(list: Expr, field: PathKey[], { node, scopes }: Subject): boolean {
  const slot = node.slots.find(({ path }) => field.length > 0 && path.at(-1) === field[0]);
  if (!slot) return false;
  const test = compare(pathOf(ELEMENT, field), "==", slot.value, "text");
  return scopes.every((scope) => holds({ kind: "every", list, test }, scope));
}
