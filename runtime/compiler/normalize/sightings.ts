/** Where the agent could have seen a value that it sent. */
import { asText, type Json } from "../../base/json.ts";
import { EVERY } from "../ir/expression.ts";
import type { PathKey } from "../../query/paths.ts";
import { leavesOf, literalOf, type RecordedAction, type Slot, slotName } from "./actions.ts";
import { affinity, FITS } from "./affinity.ts";
import type { Demonstration } from "./demonstration.ts";
import { isPlace, isSize } from "./pages.ts";
import { AS_LINE, AS_LINES, isUnlikelyCoincidence, type ValueLocation } from "./value_index.ts";

export interface SlotInAction {
  slot: Slot;
  action: RecordedAction;
}

/** The places that a typed reference names; else those that hold the value, or failing that a part of it. */
export function sightingsOf(demo: Demonstration, subject: SlotInAction): ValueLocation[] {
  const { slot, action } = subject;
  const value = literalOf(slot);
  if (value === undefined) {
    return slot.pieces.flatMap((piece) => {
      const source = piece.kind === "selection" && demo.actionOf(piece.source);
      if (piece.kind === "constant") return partsSeen(demo, action, piece.value);
      return source
        ? demo.index.locate(piece) ?? { document: demo.index.of(source), path: [] }
        : [];
    });
  }
  if (slot.isSettled || isPagingArgument(subject)) return [];
  const whole = wholeSeen(demo, subject, value);
  return (whole.length > 0 ? whole : partsSeen(demo, action, value)).map(asListed);
}

/** A process that printed one line printed a list of one. */
function asListed(location: ValueLocation): ValueLocation {
  const { document } = location;
  return document.prefix === AS_LINE && document.decides === undefined
    ? { document: { ...document, prefix: AS_LINES, value: [document.value] }, path: [0] }
    : location;
}

/**
 * A value that a response only echoes from its own request is no origin.
 *
 * `listTasks({project: 1})` → `[{id: 1, project: 1}]`: `.[0].id` can be the origin of a later
 * `task_id: 1`, since its name fits and the request had no argument of that name.
 */
export function wholeSeen(
  demo: Demonstration,
  subject: SlotInAction,
  value: Json,
): ValueLocation[] {
  const text = asText(value);
  const seen = demo.index.before(subject.action, value);
  const nameFor = (one: ValueLocation) =>
    !isUnlikelyCoincidence(text) && affinity(subject, one) >= FITS
      ? slotName(subject.slot, subject.action)
      : undefined;
  const fresh = seen.filter((one) =>
    !sends(one.document.action, text) ||
    (nameFor(one) && !sends(one.document.action, text, nameFor(one)))
  );
  return fresh.length > 0 ? fresh : seen;
}

export function partsSeen(
  demo: Demonstration,
  action: RecordedAction,
  text: Json,
): ValueLocation[] {
  if (typeof text !== "string") return [];
  return demo.index.within(action, text).flatMap((part) => demo.index.before(action, part));
}

/** The size or number of a page is in a response only by chance. */
export function isPagingArgument({ slot, action }: SlotInAction): boolean {
  return isSize(slot) || (isPlace(slot, action) && typeof slot.sent === "number");
}

/** A path with `EVERY` for each of its positions. */
export function patternOf(path: PathKey[]): PathKey[] {
  return path.map((key) => typeof key === "number" ? EVERY : key);
}

/** Whether an action's request had this value. With `name`, only that argument counts. */
function sends({ exchanges }: RecordedAction, text: string, name?: string): boolean {
  return exchanges.length === 1 &&
    [...leavesOf(exchanges[0]!.sent)].some(([path, value]) =>
      asText(value) === text && (name === undefined || path.includes(name))
    );
}
