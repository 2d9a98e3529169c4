/** Finds the calls that ask for a list, and joins those that fetched one page by page. */
import { arrayAt, canonicalJson, type Json, objectAt, stringifyJson } from "../../base/json.ts";
import {
  isPosition,
  isSizeName,
  type PagingArgument,
  pagingArguments,
  startsAtTop,
} from "../../actions/call/paging/paging_arguments.ts";
import { declaredArguments } from "../../actions/call/paging/declared_arguments.ts";
import { showsMore } from "../../actions/call/paging/first_page.ts";
import { findList, pageFields } from "../../actions/call/paging/page.ts";
import { signsOfMore } from "../../actions/call/paging/signs_of_more.ts";
import {
  actionKind,
  assemble,
  hasRule,
  literalOf,
  type RecordedAction,
  type Slot,
  valueAt,
} from "./actions.ts";
import { compileError } from "../decisions.ts";

export interface JoinedPages {
  actions: RecordedAction[];
  /** For each later page, the action that has it now and how many items come before it. */
  laterPages: Map<number, { first: number; offset: number }>;
}

export function joinPages(all: RecordedAction[]): JoinedPages {
  const joined: JoinedPages = { actions: [], laterPages: new Map() };
  const open = new Map<string, { first: RecordedAction; last: RecordedAction }>();
  for (const action of all) {
    if (action.write) open.clear();
    const list = listLocation(action);
    const asked = action.slots.filter((slot) => !isPlace(slot, action));
    const key = list &&
      canonicalJson([actionKind(action), asked.map(({ path, sent }) => [path, sent])]);
    const run = key === undefined ? undefined : open.get(key);
    if (list && isAtTop(action)) {
      action.pages = { list, fetched: [action.id] };
      open.set(key!, { first: action, last: action });
    } else if (list && run && follows(action, run)) {
      // The parsed answer is shared, so the later pages go into a copy of its list.
      if (run.first === run.last) {
        run.first.value = copiedAlong(run.first.value, run.first.pages!.list);
      }
      const items = listedItems(run.first);
      joined.laterPages.set(action.id, { first: run.first.id, offset: items.length });
      for (const item of (valueAt(action.value, list) ?? []) as Json[]) items.push(item);
      run.first.pages!.fetched.push(action.id);
      // A reference on any page says what the same value meant on the first.
      for (const slot of run.first.slots.filter((one) => literalOf(one) !== undefined)) {
        slot.pieces = asked.find(({ path }) => String(path) === String(slot.path))?.pieces ??
          slot.pieces;
      }
      run.last = action;
      continue;
    }
    joined.actions.push(action);
  }
  return joined;
}

function copiedAlong(value: Json, [key, ...rest]: string[]): Json {
  if (key === undefined) return [...arrayAt(value)];
  return { ...objectAt(value), [key]: copiedAlong(valueAt(value, [key]) ?? null, rest) };
}

/**
 * Puts the items that `--all-pages` gathered where a page has them, so that the trace can be laid
 * beside one that read that list page by page. False if the action is no such call.
 */
export function asOnePage(action: RecordedAction, list: string[]): boolean {
  const { record, value, id } = action;
  if (record.kind !== "call" || !record.paging || hasRule(action)) return false;
  action.record = { ...record, paging: undefined };
  action.value = assemble([[list, value]]);
  action.pages = { list, fetched: [id], wasFollowed: true };
  return true;
}

export function listedItems({ value, pages }: RecordedAction): Json[] {
  return valueAt(value, pages!.list) as Json[];
}

/** Whether a slot says which page is wanted. */
export function isPlace({ path }: Slot, action: RecordedAction): boolean {
  return controlsIn(action).some((one) => one.key === path[0] && !one.within && isPosition(one));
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
export function listCoverage(action: RecordedAction): "whole" | "chosen" | "cut" {
  const { record, pages, slots, value } = action;
  if (pages!.fetched.length > 1 || pages!.wasFollowed) return "whole";
  const items = listedItems(action);
  const size = sizeOf(action);
  const isFilled = size !== undefined && Number(size.sent) <= items.length;
  const page = { items, fields: pageFields(value, items) };
  const more = showsMore(page, record.kind === "call" ? record : {});
  if (more) {
    return isFilled || (!size && slots.some((one) => isPlace(one, action))) ? "chosen" : "cut";
  }
  if (hasVaryingSize(action)) return "chosen";
  return isFilled && more === undefined ? "chosen" : "whole";
}

/** A size that is a parameter is a cap that the runner chooses, and the server's may be lower. */
export function hasVaryingSize(action: RecordedAction): boolean {
  const size = sizeOf(action);
  return size !== undefined && literalOf(size) === undefined;
}

function sizeOf(action: RecordedAction): Slot | undefined {
  const sizes = controlsIn(action).filter(({ role }) => role === "size")
    .map(({ key, within = [] }) => String([key, ...within]));
  return action.slots.find(({ path }) => sizes.includes(String(path)));
}

export function firstPageRefusal({ at }: RecordedAction): Error {
  return compileError(
    `@${at} is only the first page of its list, and the Play would take it for all`,
    `repeat it with --all-pages, then rote skip @${at}; to mean the first page, give a size that the server fills, or the page's number`,
  );
}

/** Whether there is nothing but a size, so that a run cannot ask for a second page. */
export function hasOnlySize(action: RecordedAction): boolean {
  const isLinked = action.record.kind === "call" &&
    (action.record.more ?? action.record.total) !== undefined;
  const items = listedItems(action);
  return !isLinked && !controlsIn(action).some(isPosition) &&
    showsMore({ items, fields: pageFields(action.value, items) }, {}) === undefined;
}

export function listLocation(action: RecordedAction): string[] | undefined {
  const { record, operation, value } = action;
  if (record.kind !== "call" || action.write || record.paging || hasRule(action) || !operation) {
    return undefined;
  }
  try {
    const list = findList(value);
    const isPaged = controlsIn(action).some(({ role }) => role) ||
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
  return pageFields(parent, valueAt(value, list) as Json[]).some(({ path, value }) => {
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
    return pagingArguments(declaredArguments({ arguments: listed, schema: {} }, exchange.sent));
  });
}

export function isAtTop(action: RecordedAction): boolean {
  const places = action.slots.filter((slot) => isPlace(slot, action));
  return places.every((slot) => literalOf(slot) !== undefined) &&
    startsAtTop(controlsIn(action), action.exchanges[0]!.sent);
}

/** The next number, the next offset, or a cursor that the last page held. */
function follows(
  action: RecordedAction,
  { first, last }: { first: RecordedAction; last: RecordedAction },
): boolean {
  const places = action.slots.filter((slot) => isPlace(slot, action));
  return places.some(({ path, sent }) => {
    const before = valueAt(last.exchanges[0]!.sent, path);
    const count = listedItems(first).length;
    const numbers = [Number(before ?? 1) + 1, count, before === undefined ? 1 : NaN];
    const text = typeof sent === "string" ? sent : stringifyJson(sent);
    if (/^\d+$/.test(text) && numbers.includes(Number(text))) return true;
    return text.length > 1 && !/^\d{1,3}$/.test(text) &&
      last.exchanges[0]!.payload.includes(JSON.stringify(text).slice(1, -1));
  });
}
