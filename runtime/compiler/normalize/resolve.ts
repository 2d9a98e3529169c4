/** Keeps what the result and the writes need, and finds what each step waits for. */
import { stringifyJson } from "../../base/json.ts";
import { REDACTION_MARK } from "../../query/sealed_marks.ts";
import type { PlaySelection, RecordedAction } from "./actions.ts";
import { isBrowsing } from "./browser.ts";
import { compileError, type Omission } from "../decisions.ts";
import { mapSelections, selectionsIn, type Sources } from "../sources.ts";
import { followLists } from "./whole_lists.ts";

export interface OrderedAction extends RecordedAction {
  /** The actions that must complete first. */
  needs: number[];
  /** Those that must only be over, since a condition may skip them. */
  after: number[];
  mayBeSkipped: boolean;
}

export function resolve(
  actions: RecordedAction[],
  { result, sources, keep }: { result?: PlaySelection; sources: Sources; keep: number[] },
): { steps: OrderedAction[]; result?: PlaySelection; unused: Omission[] } {
  const byId = new Map(actions.map((action) => [action.id, action]));
  const shown = result ? selectionsIn(result) : [];
  const needed = new Set([
    ...shown.map(({ source }) => byId.get(source)!),
    ...keep.flatMap((id) => sources.stepsOf(id)),
    ...actions.filter(({ write, copied }) => write || copied),
  ]);
  const problems: RecordedAction[] = [];
  for (const action of needed) {
    if (action.problem) problems.push(action);
    else changeSelections(action, (selection) => sources.typed(selection));
    for (const { source } of action.problem ? [] : selectionsOf(action)) {
      needed.add(byId.get(source)!);
    }
    if (action.buildsOn !== undefined) needed.add(byId.get(action.buildsOn)!);
    const others = [...action.quotes ?? [], ...action.copied?.needs ?? []];
    for (const other of others.flatMap((id) => sources.stepsOf(id))) needed.add(other);
  }
  if (problems.length > 0) throw problems.reduce((a, b) => a.order < b.order ? a : b).problem;
  const kept = actions.filter((action) => needed.has(action));
  const unused = actions.filter((action) => !needed.has(action));
  refuseUnexplainedReads(unused, kept);
  for (const action of kept) refuseUnsound(action, byId);
  const overItems = followLists(kept, [...kept.flatMap(selectionsOf), ...shown]);
  for (const action of kept) {
    changeSelections(action, (selection) => mapSelections(selection, overItems));
  }
  const ids = responsesOf(unused);
  return {
    steps: order(kept),
    result: result && mapSelections(result, overItems),
    unused: ids.map((id) => ({ id, reason: "unused" })),
  };
}

export function selectionsOf(action: RecordedAction): PlaySelection[] {
  const { slots, forEach = [], condition = [], until } = action;
  const inSlots = slots.flatMap(({ pieces }) => pieces).filter((one) => one.kind === "selection");
  const own = [...inSlots, forEach, condition].flat();
  const polled = until
    ? selectionsIn({ kind: "selection", source: action.id, query: until.query }).slice(1)
    : [];
  return [...own.flatMap(selectionsIn), ...polled];
}

export function changeSelections(
  action: RecordedAction,
  change: (selection: PlaySelection) => PlaySelection,
): void {
  // Pieces can be shared between slots, so none is changed in place.
  for (const slot of action.slots) {
    slot.pieces = slot.pieces.map((piece) => piece.kind === "selection" ? change(piece) : piece);
  }
  action.forEach &&= change(action.forEach);
  action.condition &&= change(action.condition);
}

/** The `@N` of each turn and page that the actions were made from. */
function responsesOf(actions: RecordedAction[]): number[] {
  const turns = actions.flatMap((action) => action.members ?? action);
  const ids = turns.flatMap(({ at, pages }) =>
    pages && pages.fetched.length > 1 ? pages.fetched : at
  );
  return [...new Set(ids)];
}

/** A read before a write may be what the agent decided by, and a Play without it would write blindly. */
function refuseUnexplainedReads(unused: RecordedAction[], kept: RecordedAction[]): void {
  const writes = kept.filter(({ write }) => write).flatMap((action) => action.members ?? action);
  const lastWrite = Math.max(0, ...writes.map(({ order }) => order));
  // Looking at a page is how an agent finds what to click, and the locator keeps what it found.
  const early = unused.filter((action) => action.order < lastWrite && !isBrowsing(action));
  const suspects = responsesOf(early).map((id) => `@${id}`);
  if (suspects.length === 0) return;
  throw compileError(
    `nothing uses ${suspects.join(", ")}, yet a write follows and may have been decided by it`,
    `--keep ${suspects.join(",")} keeps it as a check; rote skip ${suspects.join(" ")} drops it; ` +
      "--if and --for-each record such a decision",
  );
}

function refuseUnsound(action: RecordedAction, byId: Map<number, RecordedAction>): void {
  const requests = action.exchanges.map(({ sent }) => sent);
  if (stringifyJson([action.slots, requests]).includes(REDACTION_MARK)) {
    const hint = `repeat it without that, then rote skip @${action.at}`;
    throw compileError(`the arguments of @${action.at} held a secret`, hint);
  }
  const later = selectionsOf(action).map(({ source }) => byId.get(source)!).find(({ order }) =>
    order >= action.order
  );
  if (!later) return;
  const hint = "take the value from an earlier response";
  throw compileError(`@${action.at} would read @${later.at}, which does not come before it`, hint);
}

/** Reads run together. A write waits for all before it, and all after it wait for the write. */
function order(actions: RecordedAction[]): OrderedAction[] {
  const skippable = new Set<number>();
  /** The last write. Those of a replayed Play keep their own order, so any of them may be last. */
  let lastWrites: number[] = [];
  let lastInBrowser: number | undefined;
  /** The actions since the last write, itself included, that nothing waits for yet. */
  const loose = new Set<number>();
  const places = new Map(actions.map(({ id }, at) => [id, at]));
  const isCopied = new Set(actions.flatMap(({ id, copied }) => copied ? id : []));
  const sorted = (ids: Iterable<number>) =>
    [...ids].sort((a, b) => places.get(a)! - places.get(b)!);
  return actions.map((action) => {
    const { copied } = action;
    const sources = selectionsOf(action).map(({ source }) => source);
    const inputs = new Set([...sources, ...copied?.inputs ?? []]);
    if (isBrowsing(action)) {
      if (lastInBrowser !== undefined && !copied) inputs.add(lastInBrowser);
      lastInBrowser = action.id;
    }
    const follows = (write: number) =>
      [...inputs].some((id) => !isCopied.has(write) && places.get(id)! >= places.get(write)!);
    const waits = new Set(
      copied?.needs ?? (action.write ? loose : lastWrites.filter((write) => !follows(write))),
    ).difference(inputs);
    const after = waits.intersection(skippable);
    if (action.condition || copied?.step.condition || !inputs.isDisjointFrom(skippable)) {
      skippable.add(action.id);
    }
    for (const id of inputs.union(waits)) loose.delete(id);
    loose.add(action.id);
    if (action.write) lastWrites = copied ? [...lastWrites, action.id] : [action.id];
    const needs = sorted(inputs.union(waits).difference(after));
    return { ...action, needs, after: sorted(after), mayBeSkipped: skippable.has(action.id) };
  });
}
