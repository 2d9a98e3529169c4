/** Keeps what the result and the writes need, and finds what each step waits for. */
import { stringifyJson } from "../../base/json.ts";
import { REDACTION_MARK } from "../../query/sealed_marks.ts";
import type { PlaySelection, RecordedAction } from "./acts.ts";
import { isBrowsing } from "./browser.ts";
import { type Omission, refusal } from "../decisions.ts";
import { mapSelections, selectionsIn, type Sources } from "../sources.ts";
import { followLists } from "./whole_lists.ts";

export interface ResolvedSteps {
  steps: OrderedAction[];
  result: PlaySelection;
  unused: Omission[];
}

export interface OrderedAction extends RecordedAction {
  /** The acts that must complete first. */
  needs: number[];
  /** Those that must only be over, since a condition may skip them. */
  after: number[];
  mayBeSkipped: boolean;
}

export function resolve(
  acts: RecordedAction[],
  { result, sources, keep }: { result: PlaySelection; sources: Sources; keep: number[] },
): ResolvedSteps {
  const byId = new Map(acts.map((act) => [act.id, act]));
  const needed = new Set([
    ...selectionsIn(result).map(({ source }) => byId.get(source)!),
    ...keep.flatMap((id) => sources.stepsOf(id)),
    ...acts.filter(({ write }) => write),
  ]);
  const problems: RecordedAction[] = [];
  for (const act of needed) {
    if (act.problem) problems.push(act);
    else changeSelections(act, (selection) => sources.typed(selection));
    for (const { source } of act.problem ? [] : selectionsOf(act)) needed.add(byId.get(source)!);
    if (act.buildsOn !== undefined) needed.add(byId.get(act.buildsOn)!);
    for (const quoted of act.quotes?.flatMap((id) => sources.stepsOf(id)) ?? []) needed.add(quoted);
  }
  if (problems.length > 0) throw problems.reduce((a, b) => a.order < b.order ? a : b).problem;
  const kept = acts.filter((act) => needed.has(act));
  const unused = acts.filter((act) => !needed.has(act));
  refuseUnexplainedReads(unused, kept);
  for (const act of kept) refuseUnsound(act, byId);
  const overItems = followLists(kept, [...kept.flatMap(selectionsOf), ...selectionsIn(result)]);
  for (const act of kept) changeSelections(act, (selection) => mapSelections(selection, overItems));
  const ids = unused.flatMap((act) => act.members ?? act).flatMap(({ at, pages }) =>
    pages?.fetched.length! > 1 ? pages!.fetched : at
  );
  return {
    steps: order(kept),
    result: mapSelections(result, overItems),
    unused: [...new Set(ids)].map((id) => ({ id, reason: "unused" })),
  };
}

export function selectionsOf(act: RecordedAction): PlaySelection[] {
  const { slots, forEach = [], condition = [], until } = act;
  const own = [
    ...slots.flatMap(({ pieces }) => pieces.filter((piece) => piece.kind === "selection")),
    forEach,
    condition,
  ].flat();
  const polled = until
    ? selectionsIn({ kind: "selection", source: act.id, query: until.query }).slice(1)
    : [];
  return [...own.flatMap(selectionsIn), ...polled];
}

export function changeSelections(
  act: RecordedAction,
  change: (selection: PlaySelection) => PlaySelection,
): void {
  // Pieces can be shared between slots, so none is changed in place.
  for (const slot of act.slots) {
    slot.pieces = slot.pieces.map((piece) => piece.kind === "selection" ? change(piece) : piece);
  }
  act.forEach &&= change(act.forEach);
  act.condition &&= change(act.condition);
}

/** A read before a write may be what the agent decided by, and a Play without it would write blindly. */
function refuseUnexplainedReads(unused: RecordedAction[], kept: RecordedAction[]): void {
  const lastWrite = Math.max(
    0,
    ...kept.filter(({ write }) => write).flatMap((act) => act.members ?? act).map(({ order }) =>
      order
    ),
  );
  // Looking at a page is how an agent finds what to click, and the locator keeps what it found.
  const early = unused.filter((act) => act.order < lastWrite && !isBrowsing(act)).flatMap((act) =>
    act.members ?? act
  );
  const suspects = [
    ...new Set(
      early.flatMap(({ at, pages }) => pages && pages.fetched.length > 1 ? pages.fetched : at),
    ),
  ].map((id) => `@${id}`);
  if (suspects.length === 0) return;
  throw refusal(
    `nothing uses ${suspects.join(", ")}, yet a write follows and may have been decided by it`,
    `--keep ${suspects.join(",")} keeps it as a check; rote skip ${
      suspects.join(" ")
    } drops it; --if and --for-each record such a decision`,
  );
}

function refuseUnsound(act: RecordedAction, byId: Map<number, RecordedAction>): void {
  if (stringifyJson([act.slots, act.exchanges.map(({ sent }) => sent)]).includes(REDACTION_MARK)) {
    throw refusal(
      `the arguments of @${act.at} held a secret`,
      `repeat it without that, then rote skip @${act.at}`,
    );
  }
  const later = selectionsOf(act).map(({ source }) => byId.get(source)!).find(({ order }) =>
    order >= act.order
  );
  if (!later) return;
  throw refusal(
    `@${act.at} would read @${later.at}, which does not come before it`,
    "take the value from an earlier response",
  );
}

/** Reads run together. A write waits for all before it, and all after it wait for the write. */
function order(acts: RecordedAction[]): OrderedAction[] {
  const skippable = new Set<number>();
  let lastWrite: RecordedAction | undefined;
  let lastInBrowser: number | undefined;
  /** The acts since the last write, itself included, that nothing waits for yet. */
  const loose = new Set<number>();
  const places = new Map(acts.map(({ id }, at) => [id, at]));
  const sorted = (ids: Iterable<number>) =>
    [...ids].sort((a, b) => places.get(a)! - places.get(b)!);
  return acts.map((act) => {
    const inputs = new Set(selectionsOf(act).map(({ source }) => source));
    if (isBrowsing(act)) {
      if (lastInBrowser !== undefined) inputs.add(lastInBrowser);
      lastInBrowser = act.id;
    }
    const followsWrite = !lastWrite ||
      [...inputs].some((id) => places.get(id)! >= places.get(lastWrite!.id)!);
    const waits = new Set(act.write ? loose : followsWrite ? [] : [lastWrite!.id]).difference(
      inputs,
    );
    const after = waits.intersection(skippable);
    if (act.condition || !inputs.isDisjointFrom(skippable)) skippable.add(act.id);
    for (const id of inputs.union(waits)) loose.delete(id);
    loose.add(act.id);
    if (act.write) lastWrite = act;
    return {
      ...act,
      needs: sorted(inputs.union(waits).difference(after)),
      after: sorted(after),
      mayBeSkipped: skippable.has(act.id),
    };
  });
}
