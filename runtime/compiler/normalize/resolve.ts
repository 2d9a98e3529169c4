/** Keeps what the result and the writes need, and finds what each step waits for. */
import { stringifyJson } from "../../base/json.ts";
import { REDACTION_MARK } from "../../query/sealed_marks.ts";
import type { PlaySelection, RecordedAction } from "./actions.ts";
import { isBrowsing } from "./browser.ts";
import { compileError, type Omission } from "../decisions.ts";
import { mapSelections, selectionsIn, type Sources } from "../sources.ts";
import { followLists } from "./whole_lists.ts";

export interface ResolvedSteps {
  steps: OrderedAction[];
  result?: PlaySelection;
  unused: Omission[];
}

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
): ResolvedSteps {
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
  const ids = unused.flatMap((action) => action.members ?? action).flatMap(({ at, pages }) =>
    pages?.fetched.length! > 1 ? pages!.fetched : at
  );
  return {
    steps: order(kept),
    result: result && mapSelections(result, overItems),
    unused: [...new Set(ids)].map((id) => ({ id, reason: "unused" })),
  };
}

export function selectionsOf(action: RecordedAction): PlaySelection[] {
  const { slots, forEach = [], condition = [], until } = action;
  const own = [
    ...slots.flatMap(({ pieces }) => pieces.filter((piece) => piece.kind === "selection")),
    forEach,
    condition,
  ].flat();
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

/** A read before a write may be what the agent decided by, and a Play without it would write blindly. */
function refuseUnexplainedReads(unused: RecordedAction[], kept: RecordedAction[]): void {
  const lastWrite = Math.max(
    0,
    ...kept.filter(({ write }) => write).flatMap((action) => action.members ?? action).map((
      { order },
    ) => order),
  );
  // Looking at a page is how an agent finds what to click, and the locator keeps what it found.
  const early = unused.filter((action) => action.order < lastWrite && !isBrowsing(action)).flatMap((
    action,
  ) => action.members ?? action);
  const suspects = [
    ...new Set(
      early.flatMap(({ at, pages }) => pages && pages.fetched.length > 1 ? pages.fetched : at),
    ),
  ].map((id) => `@${id}`);
  if (suspects.length === 0) return;
  throw compileError(
    `nothing uses ${suspects.join(", ")}, yet a write follows and may have been decided by it`,
    `--keep ${suspects.join(",")} keeps it as a check; rote skip ${
      suspects.join(" ")
    } drops it; --if and --for-each record such a decision`,
  );
}

function refuseUnsound(action: RecordedAction, byId: Map<number, RecordedAction>): void {
  if (
    stringifyJson([action.slots, action.exchanges.map(({ sent }) => sent)]).includes(REDACTION_MARK)
  ) {
    throw compileError(
      `the arguments of @${action.at} held a secret`,
      `repeat it without that, then rote skip @${action.at}`,
    );
  }
  const later = selectionsOf(action).map(({ source }) => byId.get(source)!).find(({ order }) =>
    order >= action.order
  );
  if (!later) return;
  throw compileError(
    `@${action.at} would read @${later.at}, which does not come before it`,
    "take the value from an earlier response",
  );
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
    const inputs = new Set([
      ...selectionsOf(action).map(({ source }) => source),
      ...copied?.inputs ?? [],
    ]);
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
    return {
      ...action,
      needs: sorted(inputs.union(waits).difference(after)),
      after: sorted(after),
      mayBeSkipped: skippable.has(action.id),
    };
  });
}
