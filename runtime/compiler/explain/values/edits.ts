/**
 * Explains what was read, changed and written back whole: a list with one more item, or a page with
 * one more line. To send the recorded value again would delete whatever is there by then.
 */
import { asText, canonicalJson, type Json } from "../../../base/json.ts";
import { wordsOf } from "../../../base/text.ts";
import { converted, valueOf } from "../../ir/evaluate.ts";
import { EVERY, type Expr, pathOf } from "../../ir/expression.ts";
import { loopsAround } from "../../ir/tree.ts";
import { slotName } from "../../normalize/actions.ts";
import { isNaming, sharesWord } from "../../normalize/affinity.ts";
import { type ExplainContext, fieldsOf, type Hole, listsIn, nameOfList } from "../context.ts";
import { dataAtHand, type Unexplained } from "./judgment.ts";
import type { ValueCandidate } from "./origins.ts";
import { COST } from "../ranks.ts";
import { explainValue } from "./values.ts";

/** The index of values finds the shorter texts. */
const LONG_TEXT = 60;

/** `["deno", "tools", "cli"]` after the topics `["deno", "tools"]` were read. */
export function extendedList(hole: Hole, context: ExplainContext): Expr | Unexplained | undefined {
  const { observations, slot, action } = hole;
  if (!action.write) return undefined;
  const { scope } = observations[0]!;
  // A list that is the whole body has no name but its operation's.
  const name = `${slotName(slot, action)} ${
    wordsOf(action.operation?.operation ?? "").at(-1) ?? ""
  }`;
  const columns = readValues(hole, context).flatMap((root) => listsIn(root, scope))
    .filter((list) => sharesWord(name, nameOfList(list, context)))
    .flatMap((list) => [
      list,
      ...fieldsOf(valueOf(list, scope) as Json[], 1).filter(([key]) => isNaming(String(key)))
        .map((path) => pathOf(list, [EVERY, ...path])),
    ]);
  for (const old of columns) {
    const pairs = observations.map(({ scope, value }) => ({
      read: [valueOf(old, scope) ?? []].flat().map(canonicalJson),
      sent: value as Json[],
    }));
    const keepsAll = pairs.every(({ read, sent }) =>
      sent.length > read.length && read.every((one) => sent.map(canonicalJson).includes(one))
    );
    if (!keepsAll || pairs.every(({ read }) => read.length === 0)) continue;
    for (const isAfter of [true, false]) {
      const added = pairs.map(({ read, sent }) => {
        const cut = isAfter ? read.length : sent.length - read.length;
        const [kept, rest] = isAfter
          ? [sent.slice(0, cut), sent.slice(cut)]
          : [sent.slice(cut), sent.slice(0, cut)];
        return String(kept.map(canonicalJson)) === String(read) ? rest : undefined;
      });
      const items = !added.includes(undefined) && itemsOf(added as Json[][], hole, context);
      if (items) return { kind: "append", lists: isAfter ? [old, items] : [items, old] };
    }
    const why = "holds all of a list that was read, and more";
    return { kind: "unexplained", why, data: dataAtHand(hole.loop, context) };
  }
}

function itemsOf(added: Json[][], hole: Hole, context: ExplainContext): Expr | undefined {
  if (added.some(({ length }) => length !== added[0]!.length)) return undefined;
  const items = added[0]!.map((sent, at) => {
    const observations = hole.observations.map((one, which) => ({
      ...one,
      value: added[which]![at]!,
    }));
    const slot = { ...hole.slot, path: [...hole.slot.path, at], sent };
    return explainValue({ ...hole, slot, observations }, context);
  });
  return items.every((one) => one.kind !== "unexplained") ? { kind: "list", items } : undefined;
}

/** A list or an object that was copied whole from the item of the loop. */
export function fieldOfItem(
  { loop, observations }: Hole,
  context: ExplainContext,
): Expr | undefined {
  return context.itemsIn(loop).filter(({ kind }) => kind === "item").flatMap((item) =>
    fieldsOf([valueOf(item, observations[0]!.scope) ?? null], 1).map((path) => pathOf(item, path))
  ).find((field) =>
    observations.every(({ scope, value }) =>
      canonicalJson(valueOf(field, scope) ?? null) === canonicalJson(value)
    )
  );
}

/** The long or encoded texts of an answer that a text holds whole. */
export function textsWithin(hole: Hole, context: ExplainContext): ValueCandidate[] {
  const { scope, value } = hole.observations[0]!;
  if (!hole.action.write) return [];
  return readValues(hole, context).flatMap((root) =>
    fieldsOf([valueOf(root, scope) ?? null]).map((path) => pathOf(root, path))
  ).flatMap((of): ValueCandidate[] => {
    const text = valueOf(of, scope);
    if (typeof text !== "string") return [];
    const decoded = converted(text, "from_base64");
    if (typeof decoded === "string" && asText(value).includes(decoded)) {
      return [{ value: { kind: "convert", of, by: "from_base64" }, cost: COST.converted }];
    }
    return text.length > LONG_TEXT && asText(value).includes(text)
      ? [{ value: of, cost: COST.converted }]
      : [];
  });
}

/** A file's content that the agent encoded itself. Nothing if what it spells is as fixed as it is. */
export function encodedText(hole: Hole, context: ExplainContext): Expr | Unexplained | undefined {
  const observations = hole.observations.map((one) => ({
    ...one,
    value: converted(asText(one.value), "from_base64"),
  }));
  if (hole.isPart || !hole.action.write || observations.some(({ value }) => value === null)) {
    return undefined;
  }
  const of = explainValue({ ...hole, observations, isPart: true }, context);
  if (of.kind === "unexplained") return of.why ? of : undefined;
  return of.kind === "const" ? undefined : { kind: "convert", of, by: "to_base64" };
}

/** The items at hand, and the answers that were read for this turn. */
function readValues({ loop }: Hole, context: ExplainContext): Expr[] {
  const answers = context.recent().filter(({ node, look }) =>
    !look && !node.model.write && (!node.loop || loopsAround(loop).includes(node.loop))
  );
  return [...context.itemsIn(loop), ...answers.map(({ value }) => value)];
}
