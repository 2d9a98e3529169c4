/** Finds the calls that ask for a list, and joins those that fetched one page by page. */
import { canonicalJson, type Json, stringifyJson } from "../../base/json.ts";
import {
  controlsOf,
  isPosition,
  isSizeName,
  type PagingArgument,
  startsAtTop,
} from "../../actions/call/paging/controls.ts";
import { declaredArguments } from "../../actions/call/paging/declared.ts";
import { showsMore } from "../../actions/call/paging/first_page.ts";
import { factsOf, findList } from "../../actions/call/paging/page.ts";
import { signsOfMore } from "../../actions/call/paging/unannounced.ts";
import { hasRule, kindOf, literalOf, type RecordedAction, type Slot, valueAt } from "./acts.ts";
import { refusal } from "../decisions.ts";

export interface JoinedPages {
  acts: RecordedAction[];
  /** For each later page, the act that has it now and how many items come before it. */
  laterPages: Map<number, { first: number; offset: number }>;
}

export function joinPages(all: RecordedAction[]): JoinedPages {
  const joined: JoinedPages = { acts: [], laterPages: new Map() };
  const open = new Map<string, { first: RecordedAction; last: RecordedAction }>();
  for (const act of all) {
    if (act.write) open.clear();
    const list = listOf(act);
    const asked = act.slots.filter((slot) => !isPlace(slot, act));
    const key = list && canonicalJson([kindOf(act), asked.map(({ path, sent }) => [path, sent])]);
    const run = key === undefined ? undefined : open.get(key);
    if (list && isAtTop(act)) {
      act.pages = { list, fetched: [act.id] };
      open.set(key!, { first: act, last: act });
    } else if (list && run && follows(act, run)) {
      const items = itemsOf(run.first);
      joined.laterPages.set(act.id, { first: run.first.id, offset: items.length });
      for (const item of (valueAt(act.value, list) ?? []) as Json[]) items.push(item);
      run.first.pages!.fetched.push(act.id);
      // A reference on any page says what the same value meant on the first.
      for (const slot of run.first.slots.filter((one) => literalOf(one) !== undefined)) {
        slot.pieces = asked.find(({ path }) => String(path) === String(slot.path))?.pieces ??
          slot.pieces;
      }
      run.last = act;
      continue;
    }
    joined.acts.push(act);
  }
  return joined;
}

export function itemsOf({ value, pages }: RecordedAction): Json[] {
  return valueAt(value, pages!.list) as Json[];
}

/** Whether a slot says which page is wanted. */
export function isPlace({ path }: Slot, act: RecordedAction): boolean {
  return controlsIn(act).some((one) => one.key === path[0] && !one.within && isPosition(one));
}

export function isSize({ path }: Slot): boolean {
  return isSizeName(String(path.at(-1)));
}

/**
 * How much of a list the recording saw.
 *
 * - `whole`: nothing shows that there is more.
 * - `chosen`: the part that it asked for, by a size that was filled or by the number of a page.
 * - `cut`: a part that the server chose, such as 50 of 80 items for `limit: 100`.
 */
export function extentOf(act: RecordedAction): "whole" | "chosen" | "cut" {
  const { record, pages, slots, value } = act;
  if (pages!.fetched.length > 1) return "whole";
  const items = itemsOf(act);
  const size = sizeOf(act);
  const isFilled = size !== undefined && Number(size.sent) <= items.length;
  const page = { items, facts: factsOf(value, items) };
  const more = showsMore(page, record.kind === "call" ? record : {});
  if (more) return isFilled || (!size && slots.some((one) => isPlace(one, act))) ? "chosen" : "cut";
  if (hasVaryingSize(act)) return "chosen";
  return isFilled && more === undefined ? "chosen" : "whole";
}

/** A size that is a parameter is a cap that the runner chooses, and the server's may be lower. */
export function hasVaryingSize(act: RecordedAction): boolean {
  const size = sizeOf(act);
  return size !== undefined && literalOf(size) === undefined;
}

function sizeOf(act: RecordedAction): Slot | undefined {
  const sizes = controlsIn(act).filter(({ role }) => role === "size")
    .map(({ key, within = [] }) => String([key, ...within]));
  return act.slots.find(({ path }) => sizes.includes(String(path)));
}

export function firstPageRefusal({ at }: RecordedAction): Error {
  return refusal(
    `@${at} is only the first page of its list, and the Play would take it for all`,
    `repeat it with --all-pages, then rote skip @${at}; to mean the first page, give a size that the server fills, or the page's number`,
  );
}

/** Whether there is nothing but a size, so that a run cannot ask for a second page. */
export function hasOnlySize(act: RecordedAction): boolean {
  const isLinked = act.record.kind === "call" &&
    (act.record.more ?? act.record.total) !== undefined;
  const items = itemsOf(act);
  return !isLinked && !controlsIn(act).some(isPosition) &&
    showsMore({ items, facts: factsOf(act.value, items) }, {}) === undefined;
}

export function listOf(act: RecordedAction): string[] | undefined {
  const { record, operation, value } = act;
  if (record.kind !== "call" || act.write || record.paging || hasRule(act) || !operation) {
    return undefined;
  }
  try {
    const list = findList(value);
    const isPaged = controlsIn(act).some(({ role }) => role) ||
      (record.more ?? record.total) !== undefined || (list && speaksOfPages(value, list));
    return isPaged ? list : undefined;
  } catch {
    // A page with several lists does not say which of them goes on.
    return undefined;
  }
}

/**
 * With no argument for pages, only plain words make an answer a page. An order with `total: 20`,
 * `done: false` or `comments: {has_more: true}` beside its `items` is none.
 */
function speaksOfPages(value: Json, list: string[]): boolean {
  const parent = valueAt(value, list.slice(0, -1))!;
  const leadsOn = signsOfMore(parent, list.slice(-1))?.some(({ name, saysMore }) =>
    saysMore &&
    /^next(page|records|results|token|cursor)|^continuationtoken|more|^islastpage/.test(name)
  );
  if (leadsOn) return true;
  return factsOf(parent, valueAt(value, list) as Json[]).some(({ path, value }) => {
    const name = path.replace(/^(pageinfo|meta|paging|pagination|links)\./, "");
    const isAddress = value === null || (typeof value === "string" && value.includes("?"));
    return /^(hasmore|hasnextpage|(is)?truncated|incompleteresults)$/.test(name) ||
      (/^(odata)?next(link|url|page)?$/.test(name) && isAddress);
  });
}

const CONTROLS = new WeakMap<object, PagingArgument[]>();

function controlsIn({ operation, exchanges: [exchange] }: RecordedAction): PagingArgument[] {
  if (!operation || !exchange) return [];
  return CONTROLS.getOrInsertComputed(exchange, () => {
    const listed = operation.arguments.map((one) => ({
      ...one,
      name: one.key,
      in: operation.contract.includes(`{${one.key}}`) ? "path" : undefined,
    }));
    return controlsOf(declaredArguments({ arguments: listed, schema: {} }, exchange.sent));
  });
}

export function isAtTop(act: RecordedAction): boolean {
  const places = act.slots.filter((slot) => isPlace(slot, act));
  return places.every((slot) => literalOf(slot) !== undefined) &&
    startsAtTop(controlsIn(act), act.exchanges[0]!.sent);
}

/** The next number, the next offset, or a cursor that the last page held. */
function follows(
  act: RecordedAction,
  { first, last }: { first: RecordedAction; last: RecordedAction },
): boolean {
  const places = act.slots.filter((slot) => isPlace(slot, act));
  return places.some(({ path, sent }) => {
    const before = valueAt(last.exchanges[0]!.sent, path);
    const numbers = [
      Number(before ?? 1) + 1,
      itemsOf(first).length,
      before === undefined ? 1 : NaN,
    ];
    const text = typeof sent === "string" ? sent : stringifyJson(sent);
    if (/^\d+$/.test(text) && numbers.includes(Number(text))) return true;
    return text.length > 1 && !/^\d{1,3}$/.test(text) &&
      last.exchanges[0]!.payload.includes(JSON.stringify(text).slice(1, -1));
  });
}
