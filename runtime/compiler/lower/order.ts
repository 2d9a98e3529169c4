/** Finds what each step waits for, and keeps the lists that the steps read whole. */
import { stringifyJson } from "../../base/json.ts";
import { REDACTION_MARK } from "../../query/sealed_marks.ts";
import { compileError } from "../decisions.ts";
import {
  changeSelections,
  NO_SOURCE,
  type PlaySelection,
  type RecordedAction,
} from "../normalize/actions.ts";
import { isBrowsing } from "../normalize/browser.ts";
import { mapSelections, selectionsIn } from "../sources.ts";
import { followLists } from "./whole_lists.ts";

export interface OrderedAction extends RecordedAction {
  /** The actions that must complete first. */
  needs: number[];
  /** Those that must only be over, since a condition may skip them. */
  after: number[];
  mayBeSkipped: boolean;
}

export function ordered(actions: RecordedAction[], results: PlaySelection[]) {
  const places = new Map(actions.map(({ id }, at) => [id, at]));
  for (const action of actions) refuseUnsound(action, { actions, places });
  const uses = [
    ...actions.flatMap((action) => selectionsOf({ ...action, ask: undefined })),
    ...results.flatMap(selectionsIn),
  ];
  const overItems = followLists(actions, uses, actions.flatMap(checksOf));
  const change = (selection: PlaySelection) => mapSelections(selection, overItems);
  for (const action of actions) changeSelections(action, change);
  return { steps: order(actions), results: results.map(change) };
}

/** What a step reads to do its work. */
export function selectionsOf(action: RecordedAction): PlaySelection[] {
  const { slots, forEach = [], condition = [], until, ask } = action;
  const pieces = [...slots.flatMap(({ pieces }) => pieces), ...ask?.data.flat() ?? []];
  const polled = until
    ? [{ kind: "selection", source: NO_SOURCE, query: until.query } as const]
    : [];
  return [...pieces.filter((one) => one.kind === "selection"), forEach, condition, polled].flat()
    .flatMap(selectionsIn);
}

/** What its expectations read. */
export function checksOf({ expectations = [] }: RecordedAction): PlaySelection[] {
  return expectations.flatMap(({ that }) => selectionsIn(that));
}

function refuseUnsound(
  action: RecordedAction,
  { actions, places }: { actions: RecordedAction[]; places: Map<number, number> },
): void {
  const requests = action.exchanges.map(({ sent }) => sent);
  if (stringifyJson([action.slots, requests]).includes(REDACTION_MARK)) {
    const hint = `repeat it without that, then rote skip @${action.at}`;
    throw compileError(`the arguments of @${action.at} held a secret`, hint);
  }
  const later = selectionsOf(action).map(({ source }) => places.get(source)!).find((at) =>
    at >= places.get(action.id)!
  );
  if (later === undefined) return;
  const hint = "take the value from an earlier response";
  throw compileError(
    `@${action.at} would read @${actions[later]!.at}, which does not come before it`,
    hint,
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
    const sources = [...selectionsOf(action), ...checksOf(action)].map(({ source }) => source)
      .filter((source) => source !== action.id);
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
    // A step that was skipped reads as null. Only a page or a copied step is skipped along with it.
    const goesAlong = Boolean(copied) || isBrowsing(action);
    const after = (goesAlong ? waits : waits.union(inputs)).intersection(skippable);
    if (
      action.condition || copied?.step.condition || (goesAlong && !inputs.isDisjointFrom(skippable))
    ) {
      skippable.add(action.id);
    }
    for (const id of inputs.union(waits)) loose.delete(id);
    loose.add(action.id);
    // What was waited for must be over before anything that came after it.
    if (action.write || (action.until && !copied)) {
      lastWrites = copied ? [...lastWrites, action.id] : [action.id];
    }
    const needs = sorted(inputs.union(waits).difference(after));
    return { ...action, needs, after: sorted(after), mayBeSkipped: skippable.has(action.id) };
  });
}
