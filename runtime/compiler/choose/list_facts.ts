/** What was true of a list and its items in every demonstration. */
import { asText, isObject, type Json, stringifyJson } from "../../base/json.ts";
import { wordsOf } from "../../base/text.ts";
import { type PathKey, pathText } from "../../query/paths.ts";
import { fieldsOf } from "../explain/context.ts";
import { seenAmong } from "../explain/visibility.ts";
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
import { DAY_SECONDS, MOMENT_FORMAT, timeOf } from "../ir/scalars.ts";
import type { TreeNode } from "../ir/tree.ts";
import { slotName } from "../normalize/actions.ts";
import { isName, isNaming, isProse, isState, sharesWord } from "../normalize/affinity.ts";
import type { Fact, FactSubject } from "./facts.ts";
import { distinct, endsOf, oneOf, rangeOf, spelled, within } from "./seen_values.ts";
import { counted } from "./wording.ts";

export const MOST_FACTS = 6;
/** So many items show which fields there are. A fact must hold of them all. */
const SAMPLE = 1000;

/** That it was empty; or that it lacked the name that was then written, and that its items were in certain states. */
export function listFacts(list: Expr, lists: Json[][], subject: FactSubject): Fact[] {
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
    test: within(length, lengths),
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
  { node, scopes, writes, context }: FactSubject,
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
function weighedFacts(list: Expr, items: Json[], { scopes }: FactSubject): Fact[] {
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

/** The states that its items were in; with `isStrict`, also their labels, texts, figures and dates. */
function itemFacts(
  list: Expr,
  items: Json[],
  { isStrict, subject }: { isStrict: boolean; subject: FactSubject },
): Fact[] {
  const fields = seenAmong(fieldsOf(items.slice(0, SAMPLE), 1), list, subject.context).filter((
    path,
  ) => !isEcho(list, path, subject));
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
    if (!isStrict) return [];
    if (/^(labels|tags)$/.test(name) && values.every(Array.isArray)) {
      const tags = (values as Json[][]).flat();
      const key = tags.some(isObject) ? ["name"] : [];
      const seen = tags.map((tag) => followPath(tag, key));
      const test: Predicate = seen.length > 0
        ? { kind: "every", list: field, test: oneOf(pathOf(ELEMENT, key), seen) }
        : compare(lengthOf(field), "==", literal(0));
      return every(test, seen.length > 0 ? `of ${spelled(seen)}` : "empty", 0);
    }
    if (isProse(name) && values.every((one) => one === null || typeof one === "string")) {
      return [{ rank: 1, ...sameTexts(column, path, subject) }];
    }
    if (isNaming(name)) return [];
    if (values.every((one) => typeof one === "number")) {
      return every(within(field, values), rangeOf(values), 2);
    }
    return values.every((one) => timeOf(one) !== undefined)
      ? every(ofSuchAge(field, column, subject), "as far from now as this allows", 2)
      : [];
  });
  return facts.sort((a, b) => a.rank - b.rank);
}

/** All that a search by `due_date` finds have that date, whichever it is. */
function isEcho(list: Expr, field: PathKey[], { node, scopes }: FactSubject): boolean {
  const slot = node.slots.find(({ path }) => field.length > 0 && path.at(-1) === field[0]);
  if (!slot) return false;
  const test = compare(pathOf(ELEMENT, field), "==", slot.value, "text");
  return scopes.every((scope) => holds({ kind: "every", list, test }, scope));
}

/** The ages that were seen, widened to whole days, or hours or minutes for what was younger. */
function ofSuchAge(field: Expr, column: Expr, { scopes }: FactSubject): Predicate {
  const [earliest, latest] = endsOf(scopes.flatMap((scope) => {
    const [times, now] = [valueOf(column, scope) as Json[], timeOf(scope.demo.clock)!];
    return times.length > 0 ? endsOf(times.map((one) => timeOf(one)! - now)) : [];
  }));
  const fromNow = (span: number, round: (count: number) => number): Expr => {
    const seconds = [DAY_SECONDS, 3600].find((unit) => Math.abs(span) >= unit) ?? 60;
    const [of, count] = [
      { kind: "clock", as: "moment" } as const,
      literal(round(span / seconds) || 0),
    ];
    return { kind: "shift", of, count, seconds, format: MOMENT_FORMAT };
  };
  return allOf([
    compare(field, ">=", fromNow(earliest, Math.floor), "time"),
    compare(field, "<=", fromNow(latest, Math.ceil), "time"),
  ]);
}

/** No rule says what a reader makes of other texts. Their length stands for them, since they may be private. */
function sameTexts(column: Expr, path: PathKey[], { scopes }: FactSubject): Fact {
  const size = lengthOf({ kind: "join", of: column, separator: "" });
  const seen = scopes.map((scope) => valueOf(size, scope)!);
  return {
    test: oneOf(size, seen),
    shown: [`each item's ${pathText(path)} could be read, ${spelled(seen)} characters in all`],
    found: literal("other texts"),
    isExact: true,
  };
}
