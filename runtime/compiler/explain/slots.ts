/** Explains the slots of one step. What the agent typed as a reference stays as it is. */
import { asText, canonicalJson, type Json } from "../../base/json.ts";
import { type PathKey, queryPath } from "../../query/paths.ts";
import { valueOf } from "../ir/evaluate.ts";
import { type Expr, literal, pathOf } from "../ir/expression.ts";
import { type Binder, loopsAround, type TurnScope } from "../ir/tree.ts";
import { termsIn } from "../ir/walk.ts";
import {
  constant,
  literalOf,
  type PlaySelection,
  type RecordedAction,
  sentValuesOf,
  type Slot,
  type SlotPiece,
  valueAt,
} from "../normalize/actions.ts";
import type { Demonstration } from "../normalize/demonstration.ts";
import type { ExplainContext, Hole, Observation } from "./context.ts";
import { extendedList } from "./values/edits.ts";
import type { Unexplained } from "./values/judgment.ts";
import { explainQuery } from "./queries.ts";
import { mappedList } from "./values/repeated.ts";
import { explainValue } from "./values/values.ts";

export interface ExplainedSlot {
  slot: Slot;
  value: Expr | Unexplained;
  observations: Observation[];
  /** Some of the turns did not send it. */
  isPartial: boolean;
  /** Tries again, once the caller has been asked for another value that this one may hold. */
  again?(): Expr | Unexplained;
}

type Turns = Map<TurnScope, RecordedAction>;
type Sent = { scope: TurnScope; action: RecordedAction; slot: Slot };

/** The first turn is the model. A write also gets the arguments that only other turns had. */
export function explainSlots(
  given: Turns,
  loop: Binder | undefined,
  context: ExplainContext,
): ExplainedSlot[] {
  const turns = withListsAsReferred(given);
  const [[{ demo }, model]] = [...turns] as [[TurnScope, RecordedAction]];
  const lists = new Map(listsOf(turns, loop, context).map((one) => [String(one.slot.path), one]));
  const inList = ({ path }: Slot) => lists.get(String(listPath(path)));
  const all = [...turns].flatMap(([scope, action]) =>
    action.slots.map((slot) => ({ scope, action, slot }))
  );
  const places = [
    ...Map.groupBy(all.filter(({ slot }) => !inList(slot)), ({ slot }) => String(slot.path))
      .values(),
  ]
    .filter(([first]) => first!.action === model || model.write);
  // A value that stands in one place says which item is meant, and the others then follow it.
  const doubt = ([first]: Sent[]) => demo.index.before(model, first!.slot.sent).length || Infinity;
  const explained = new Map(
    places.toSorted((a, b) => doubt(a) - doubt(b) || 0).map((sent) => [String(sent[0]!.slot.path), {
      slot: sent[0]!.slot,
      value: explainSlot(sent, loop, context),
      observations: sent.map((one) => ({ ...one, value: valueSent(one.slot) })),
      isPartial: sent.length < turns.size,
      again: () => explainSlot(sent, loop, context),
    }]),
  );
  return [
    ...new Set(all.flatMap(({ slot }) => inList(slot) ?? explained.get(String(slot.path)) ?? [])),
  ];
}

/** A list that one turn gave by a reference is one value in the turns that pasted it too. */
function withListsAsReferred(turns: Turns): Turns {
  const slots = [...turns.values()].flatMap(({ slots }) => slots);
  const referred = new Set(
    slots.filter((slot) => literalOf(slot) === undefined).map(({ path }) => String(path)),
  );
  const wholeOf = ({ path }: Slot) =>
    referred.has(String(listPath(path))) ? listPath(path) : undefined;
  if (!slots.some(wholeOf)) return turns;
  return new Map([...turns].map(([scope, action]) => {
    const joined = action.slots.map((slot): Slot => {
      const path = wholeOf(slot);
      const sent = path && valueAt(action.exchanges[0]?.sent, path);
      return path && sent !== undefined ? { path, sent, pieces: [constant(sent)] } : slot;
    });
    return [scope, {
      ...action,
      slots: [...new Map(joined.map((slot) => [String(slot.path), slot])).values()],
    }];
  }));
}

export function typedSelection(
  selection: PlaySelection,
  { demo, action }: { demo: Demonstration; action: RecordedAction },
  context: ExplainContext,
): Expr {
  const source = demo.actionOf(selection.source) ?? action;
  const place = {
    demo,
    action: source,
    order: action.order,
    isInCall: true,
    isCondition: selection === action.condition,
  };
  return {
    kind: "typed",
    source: selection.source,
    query: explainQuery(selection.query, place, context),
  };
}

function listPath(path: PathKey[]): PathKey[] | undefined {
  const at = path.findIndex((key) => typeof key === "number");
  return at < 0 ? undefined : path.slice(0, at);
}

/** The lists among a call's arguments that are explained as a whole, or whose length differs. */
function listsOf(turns: Turns, loop: Binder | undefined, context: ExplainContext): ExplainedSlot[] {
  const actions = [...turns.values()];
  if (actions[0]!.record.kind === "process" || actions[0]!.forEach) return [];
  const open = actions.flatMap(({ slots }) => slots).filter(({ path }) => listPath(path));
  return [...Map.groupBy(open, ({ path }) => String(listPath(path))).values()].flatMap((slots) => {
    const path = listPath(slots[0]!.path)!;
    const observations = [...turns].map(([scope, action]) => ({
      scope,
      action,
      value: valueAt(action.exchanges[0]?.sent, path)!,
    }))
      .filter(({ value }) => Array.isArray(value));
    if (observations.length === 0) return [];
    const lengths = new Set(observations.map(({ value }) => (value as Json[]).length));
    const isOpen = slots.every((slot) => literalOf(slot) !== undefined && !slot.isSettled);
    const slot = { path, sent: observations[0]!.value, pieces: [] };
    const hole: Hole = { slot, action: observations[0]!.action, loop, observations };
    const isPartial = observations.length < turns.size;
    const extended = !slots.some(({ isSettled }) => isSettled) && extendedList(hole, context);
    if (extended) return { slot, value: extended, observations, isPartial };
    if (lengths.size === 1 && !isOpen) return [];
    const whole = explainValue(hole, context);
    const value = whole.kind !== "const" && whole.kind !== "unexplained"
      ? whole
      : (lengths.size > 1 || !lengths.has(1)) && mappedList(hole, context) ||
        (lengths.size > 1 && whole);
    return value ? { slot, value, observations, isPartial } : [];
  });
}

function valueSent(slot: Slot): Json {
  const typed = literalOf(slot);
  return typed !== undefined ? typed : slot.sent ?? null;
}

function explainSlot(
  sent: Sent[],
  loop: Binder | undefined,
  context: ExplainContext,
): Expr | Unexplained {
  const hasReference = ({ slot }: Sent) => literalOf(slot) === undefined;
  // A call that its condition skipped says nothing of what its references gave.
  const shown = sent.filter((one) => one.slot.sent !== undefined || !hasReference(one));
  if (shown.length < sent.length && shown.some(hasReference)) {
    return explainSlot(shown, loop, context);
  }
  const [first] = sent as [Sent];
  // A bind in any demonstration is the author's word, and the proofs hold the others to it.
  const model = sent.find((one) => one.slot.isSettled && hasReference(one)) ??
    (loop ? first : sent.find(hasReference) ?? first);
  const form = ({ slot }: Sent) => String(slot.pieces.map(({ kind }) => kind));
  const alike = [model, ...sent.filter((one) => one !== model && form(one) === form(model))];
  const isMixed = loop && !model.slot.isSettled &&
    sent.some((one) => one.scope.demo === model.scope.demo && !alike.includes(one));
  const asPasted = () => {
    const observations = sent.map((one) => ({
      ...one,
      value: valueSent(one.slot),
      pinned: pinOf(one, 0),
    }));
    const slot = { ...first.slot, isSettled: sent.some((one) => one.slot.isSettled) };
    return explainValue({ slot, action: first.action, loop, observations }, context);
  };
  if (!hasReference(model) || isMixed) return asPasted();
  const parts = model.slot.pieces.map((piece, at) =>
    explainPiece(piece, { at, alike, sent, loop }, context)
  );
  const failed = parts.find((part) => part.kind === "unexplained");
  if (failed) return sent.length > 1 ? asPasted() : failed;
  return parts.length === 1 ? parts[0]! : { kind: "concat", parts: parts as Expr[] };
}

function pinOf({ scope, slot: { pieces } }: Sent, at: number) {
  const piece = pieces[at];
  return piece?.kind === "selection" &&
      (at > 0 || pieces.length === 1 || pieces[1]!.kind === "constant")
    ? scope.demo.index.locate(piece)
    : undefined;
}

function explainPiece(
  piece: SlotPiece,
  { at, alike, sent, loop }: { at: number; alike: Sent[]; sent: Sent[]; loop?: Binder },
  context: ExplainContext,
): Expr | Unexplained {
  const [{ scope: { demo }, action, slot }] = alike as [Sent];
  const isWhole = slot.pieces.length === 1;
  if (piece.kind === "parameter") return { kind: "param", name: piece.name };
  if (piece.kind === "constant") {
    const observations = alike.map((one) => ({
      ...one,
      value: asText((one.slot.pieces[at] as typeof piece).value),
    }));
    return piece.value === ""
      ? literal("")
      : explainValue({ slot, action, loop, observations, isPart: true }, context);
  }
  if (piece.kind !== "selection") return { kind: "piece", piece };
  const source = context.nodeOf(demo.actionOf(piece.source));
  const own = alike.filter(({ scope }) => scope.demo === demo).map((one) =>
    one.slot.pieces[at] as PlaySelection
  );
  const isOfTurn = source?.loop && loopsAround(loop).includes(source.loop) &&
    own.every(({ query }) => query === piece.query);
  if (isOfTurn) {
    const query = explainQuery(
      piece.query,
      { demo, action: source.model, order: action.order },
      context,
    );
    const path = queryPath(piece.query);
    return path
      ? pathOf({ kind: "result", node: source }, path)
      : { kind: "result", node: source, view: { key: piece.query, query } };
  }
  const typed = () => typedSelection(piece, { demo, action }, context);
  const pinned = demo.index.locate(piece);
  const isSteady = own.every((one) => canonicalJson(one) === canonicalJson(piece));
  if (slot.isSettled || !pinned || action.forEach || slot.sent === undefined) {
    return isSteady ? typed() : { kind: "unexplained" };
  }
  const referencesBefore =
    slot.pieces.slice(0, at).filter(({ kind }) => kind !== "constant").length;
  const observations = (isWhole ? [alike[0]!, ...sent.filter((one) => one !== alike[0])] : alike)
    .map((one) => ({
      ...one,
      value: isWhole ? valueSent(one.slot) : sentValuesOf(one.slot)[referencesBefore] ?? null,
      pinned: pinOf(one, at),
    }));
  const root = context.rootOf(pinned.document, demo);
  const isRight = isSteady && root && !source?.loop && observations.every(({ scope, value }) => {
    const found = valueOf(pathOf(root, pinned.path), scope);
    return found === undefined || asText(found) === asText(value);
  });
  const positions = pinned.path.filter((key) => typeof key === "number");
  if (isRight && positions.length === 0) return typed();
  const picks = context.picks.length;
  const pasted = explainValue({ slot, action, loop, observations }, context);
  // A typed position gives way only to an input that names the same item.
  const names = pasted.kind === "unexplained"
    ? []
    : [...termsIn(pasted, false)].flatMap((term) => term.kind === "param" ? term.name : []);
  const isNamed = names.length > 0 && pasted.kind !== "param" &&
    (positions.some((key) => key > 0) || names.some((name) => context.isIdle(name)));
  if (!isRight || isNamed) return pasted;
  context.picks.length = picks;
  return typed();
}
