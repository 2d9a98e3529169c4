/** Explains a list among the arguments, or the lines of a text, as one part for each item of a list. */
import { asText, canonicalJson, isObject, type Json } from "../../../base/json.ts";
import type { AlignedRow } from "../../align/match.ts";
import { followPath, valueOf } from "../../ir/evaluate.ts";
import { type Expr } from "../../ir/expression.ts";
import { constant, leavesOf, type RecordedAction, type Slot } from "../../normalize/actions.ts";
import { partsSeen, patternOf } from "../../normalize/sightings.ts";
import { splitAtWords } from "../../normalize/words.ts";
import { atRoot, type ExplainContext, type Hole, type Observation } from "../context.ts";
import { loopOf } from "../loops.ts";
import type { BuiltText } from "./texts.ts";
import { explainValue } from "./values.ts";

/** A text as what comes before a run of parts, the parts, and what comes after. */
interface Run {
  before: string;
  parts: string[];
  after: string;
}

const SEPARATORS = ["\n", "; ", ", ", ",", " "];
const NAME = /^\p{L}[\p{L}._-]*$/u;
const MOST_COLUMNS = 4;

/** `[11, 12]` as the ids of a list, or `[{sku, count}, …]` as built from each of its items. */
export function mappedList(whole: Hole, context: ExplainContext): Expr | undefined {
  const hole = atRoot(whole);
  const lists = hole?.observations.map(({ value }) => value);
  const map = lists?.every(Array.isArray) && mapOf(hole!, lists as Json[][], context);
  return map ? inEitherOrder(map).find((one) => givesAll(one, hole!)) : undefined;
}

/** "Open:\n- Slow search by ada\n- Old logo by bo" as a line for each item, and "#3, #5" likewise. */
export function joinedText(whole: Hole, context: ExplainContext): BuiltText | undefined {
  const hole = atRoot(whole);
  if (!hole || whole.isPart) return undefined;
  const quoted = hole.observations.map(quotedColumns);
  const columns = [
    ...new Set(
      quoted.flatMap((own) => [...own].filter(([, texts]) => texts.length > 1).map(([key]) => key)),
    ),
  ];
  for (const column of columns.slice(0, MOST_COLUMNS)) {
    for (const separator of SEPARATORS) {
      const runs = hole.observations.map(({ value }, at) =>
        runIn(
          separator === ", "
            ? withLastComma(asText(value), quoted[at]!.get(column) ?? [])
            : asText(value),
          quoted[at]!.get(column) ?? [],
          separator,
        )
      );
      if (runs.includes(undefined)) continue;
      const around = (side: "before" | "after") => {
        const observations = hole.observations.map((one, at) => ({
          ...one,
          value: runs[at]![side],
        }));
        return explainValue({ ...hole, observations, isPart: true }, context);
      };
      const map = mapOf(hole, runs.map((run) => run!.parts), context);
      const [before, after] = map ? [around("before"), around("after")] : [];
      if (!map || before!.kind === "unexplained" || after!.kind === "unexplained") continue;
      const joins = inEitherOrder(map).flatMap((of) =>
        [undefined, " and "].map((last) => ({ kind: "join", of, separator, last }) as const)
      );
      const textWith = (run: Expr): Expr => ({ kind: "concat", parts: [before!, run, after!] });
      const [first, ...others] = joins.filter((one) => givesAll(textWith(one), hole));
      if (!first) continue;
      // Names that were listed in alphabetical order do not show whether the agent would sort others.
      const isOfNames = runs.every((run) => run!.parts.every((part) => NAME.test(part)));
      const rivals = others.filter(({ last }) => isOfNames && last === first.last);
      const value = textWith(rivals.length > 0 ? { kind: "agreed", value: first, rivals } : first);
      return { value, leftovers: { texts: [], unruled: [] } };
    }
  }
}

/** As the list has them, or else sorted. jq and JavaScript sort objects differently. */
function inEitherOrder(map: Expr): Expr[] {
  const isOfObjects = map.kind === "map" && map.value.kind === "object";
  return isOfObjects ? [map] : [map, { kind: "summary", of: map, by: "sort" }];
}

/** Parts that the agent put in an order of its own are not those of the list. */
function givesAll(value: Expr, { observations }: Hole): boolean {
  return observations.every((one) =>
    canonicalJson(valueOf(value, one.scope) ?? one.value) === canonicalJson(one.value)
  );
}

/** "ada, bo and cy" is read as "ada, bo, cy". */
function withLastComma(text: string, values: string[]): string {
  const last = values.toSorted((a, b) => text.lastIndexOf(b) - text.lastIndexOf(a))[0] ?? "";
  const at = text.lastIndexOf(" and ", text.lastIndexOf(last));
  const isBetween = at >= 0 && !values.some((one) => one.includes(" and ")) &&
    /^\W?$/.test(text.slice(at + 5, text.lastIndexOf(last)));
  return isBetween ? `${text.slice(0, at)}, ${text.slice(at + 5)}` : text;
}

/** The values that a text quotes, by the field of a list that they are from, the longest values first. */
function quotedColumns({ scope, action, value }: Observation): Map<string, string[]> {
  const places = partsSeen(scope.demo, action, value).filter(({ path }) =>
    path.some((key) => typeof key === "number")
  );
  const columns = Map.groupBy(
    places,
    ({ document, path }) =>
      `${document.action.operation?.operation} ${document.prefix} ${patternOf(path)}`,
  );
  const texts = [...columns].map(([key, own]) =>
    [key, [
      ...new Set(own.map(({ document, path }) => asText(followPath(document.value, path)))),
    ]] as [string, string[]]
  );
  return new Map(texts.sort((a, b) => b[1].join("").length - a[1].join("").length));
}

/** The parts that each hold one value must follow one another. Within a line, the first and the last are cut to the form of the rest. */
function runIn(text: string, values: string[], separator: string): Run | undefined {
  const pieces = splitAtWords(text, values.toSorted((a, b) => b.length - a.length));
  const words = values.toSorted((a, b) => b.length - a.length);
  const gaps = pieces.filter((piece) => typeof piece === "string");
  const found = pieces.filter((piece) => typeof piece === "number").map((at) => words[at]!);
  const inner = gaps.slice(1, -1);
  if (found.length === 0 || inner.some((gap) => gap.split(separator).length !== 2)) {
    return undefined;
  }
  const [ends, starts] = [0, 1].map((side) => inner.map((gap) => gap.split(separator)[side]!)) as [
    string[],
    string[],
  ];
  const [head, tail] = [gaps[0]!, gaps.at(-1)!];
  const isLines = separator === "\n";
  const start = isLines ? head.split("\n").at(-1)! : starts[0] ?? "";
  const end = isLines ? tail.split("\n")[0]! : tail.slice(0, lengthLike(ends[0] ?? "", tail));
  if (!head.endsWith(start)) return undefined;
  return {
    before: head.slice(0, head.length - start.length),
    parts: found.map((word, at) => `${[start, ...starts][at]}${word}${[...ends, end][at]}`),
    after: tail.slice(end.length),
  };
}

/** How much of the tail has the form of the model: " (3)" of " (12). Thanks" for " (7)". */
function lengthLike(model: string, tail: string): number {
  const pattern = model.split(/[\p{L}\p{N}]+/u).map(RegExp.escape).join("[\\p{L}\\p{N}]+");
  return new RegExp(`^${pattern}`, "u").exec(tail)?.[0].length ?? 0;
}

/** Each element is treated as an action of its own, so that loops and values are explained as ever. */
function mapOf(hole: Hole, lists: Json[][], context: ExplainContext): Expr | undefined {
  const asAction = (action: RecordedAction, element: Json): RecordedAction => ({
    ...action,
    repeats: 0,
    slots: [...leavesOf(element, hole.slot.path)].map(([path, sent]): Slot => ({
      path,
      sent,
      pieces: [constant(sent)],
    })),
  });
  const all = hole.observations.map(({ scope, action }, at) =>
    [scope.demo, lists[at]!.map((one) => asAction(action, one))] as const
  );
  const row: AlignedRow = new Map(all.filter(([, actions]) => actions.length > 0));
  const absent = all.filter(([, actions]) => actions.length === 0).map(([demo]) => demo);
  const found = row.size > 0 && loopOf(row, absent, context).best;
  if (!found) return undefined;
  const { loop, turns } = found;
  const [[, action]] = [...turns] as [[never, RecordedAction]];
  const keys = action.slots.map(({ path }) => path.slice(hole.slot.path.length));
  if (keys.some(({ length }) => length > 1)) return undefined;
  const values = action.slots.map((slot) => {
    const observations = [...turns].map(([scope, one]) => (
      {
        scope,
        action: one,
        value: one.slots.find(({ path }) => String(path) === String(slot.path))?.sent ?? null,
      }
    ));
    return explainValue({ slot, action, loop, observations, isLine: true }, context);
  });
  if (values.some(({ kind }) => kind === "unexplained")) return undefined;
  const value: Expr = isObject(lists.flat()[0])
    ? { kind: "object", members: keys.map(([key], at) => [String(key), values[at] as Expr]) }
    : values[0] as Expr;
  return { kind: "map", loop, value };
}
