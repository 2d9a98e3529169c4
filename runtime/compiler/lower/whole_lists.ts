/** Makes a step follow all pages of a list that was whole in the recording, since it may grow. */
import { isObject, type Json, stringifyJson } from "../../base/json.ts";
import { blankStringsAndComments, enclose } from "../../query/syntax.ts";
import { type PlaySelection, type RecordedAction, valueAt } from "../normalize/actions.ts";
import {
  firstPageRefusal,
  hasOnlySize,
  hasVaryingSize,
  isPlace,
  listCoverage,
  listedItems,
} from "../normalize/pages.ts";
import { pathText, piped, queryPath } from "../../query/paths.ts";
import { checkRuledList } from "./ruled_lists.ts";
import { watchedLists } from "./watched_lists.ts";

const PAGING_FACT = /page|limit|offset|size|cursor|next|prev|more|start/i;

/** An expectation that a list is empty, or is not, is as sure on its first page. */
const EMPTINESS = /^[.\w]*( \| )?\(?length\)? (==|>) 0$|^\([.\w]* \| length\) (==|>) 0$/;

/**
 * Gives the function that rewrites a query on a page into one on the bare items. `checks` are the
 * queries of expectations. They have a list followed where it can be, and are never a reason to refuse.
 */
export function followLists(
  actions: RecordedAction[],
  uses: PlaySelection[],
  checks: PlaySelection[],
): (selection: PlaySelection) => PlaySelection {
  const usesOf = Map.groupBy(uses, ({ source }) => source);
  const checksOf = Map.groupBy(
    checks.filter(({ query }) => !EMPTINESS.test(query)),
    ({ source }) => source,
  );
  const followed = new Map<number, RecordedAction>();
  for (const action of actions) {
    const turns = action.members ?? [action];
    const queries = usesOf.get(action.id)?.map(({ query }) => query) ?? [];
    checkRuledList(action, queries);
    const checked = checksOf.get(action.id)?.map(({ query }) => query) ?? [];
    action.watched = watchedLists(action, queries.length > 0 ? queries : checked);
    if (!turns.every(({ pages }) => pages && String(pages.list) === String(action.pages?.list))) {
      continue;
    }
    const wasPaged = turns.some(({ pages }) => pages!.fetched.length > 1 || pages!.wasFollowed);
    const isFollowed = wasPaged ||
      (queries.every((query) => readsFirst(query, action))
        ? followsForChecks(action, checked, queries)
        : shouldFollow(action, queries, actions));
    if (!isFollowed) continue;
    action.pages = { ...action.pages!, isFollowed: true };
    action.slots = action.slots.filter((slot) => !isPlace(slot, action));
    followed.set(action.id, action);
  }
  return (selection) => {
    const action = followed.get(selection.source);
    return action && action.pages!.list.length > 0
      ? { ...selection, query: overItems(selection.query, action) }
      : selection;
  };
}

/** What was true of a whole list must be true of all of it next time. Of a page that the server cut, only a search for an input goes on. */
function followsForChecks(action: RecordedAction, checks: string[], queries: string[]): boolean {
  const turns = action.members ?? [action];
  const extents = turns.map(listCoverage);
  const isWanted = extents.includes("cut")
    ? queries.length === 0 && checks.some((query) => /\bany\(.*\$\w/.test(query))
    : checks.length > 0;
  if (!isWanted || extents.includes("chosen")) return false;
  const canFollow = !turns.every(hasOnlySize) &&
    [...checks, ...queries].every((query) => pageFor(query, turns[0]!).isExact);
  if (!canFollow && queries.length === 0) action.listKey = "whole_list";
  return canFollow;
}

/** Throws where one page would give a wrong answer and all pages one that was never shown. */
function shouldFollow(action: RecordedAction, queries: string[], actions: RecordedAction[]) {
  const turns = action.members ?? [action];
  const extents = turns.map(listCoverage);
  if (extents.includes("chosen")) {
    if (turns.some(hasVaryingSize)) action.listKey = "up_to_size";
    action.notes.push(
      "reads only the first page of its list; record it with --all-pages for them all",
    );
    return false;
  }
  const ofAllItems = queries.filter((query) => readsAllItems(query, action));
  const canFollow = !turns.every(hasOnlySize) &&
    queries.every((query) => pageFor(query, turns[0]!).isExact);
  if (!extents.includes("cut")) {
    // A page that is passed on as it is must be whole too, since none of its fields may show a cut.
    const isNeeded = ofAllItems.length > 0 || queries.includes(".");
    if (!canFollow && isNeeded) action.listKey = "whole_list";
    if (isNeeded && turns.every(hasOnlySize)) {
      action.notes.push(
        "takes only a size, so a run stops unless its page, its spec or the adapter's paging setting shows that the list is whole",
      );
    }
    return canFollow;
  }
  if (ofAllItems.length === 0) return false;
  const isLooped = actions.some(({ forEach }) => forEach?.source === action.id);
  if (canFollow && !isLooped && ofAllItems.every(looksUp)) return true;
  throw firstPageRefusal(action);
}

/**
 * Whether a query reads every item. `.total_count`, `.items[2].id` and `.items[:5]` do not, nor
 * does one that passes the page on as it is.
 */
function readsAllItems(query: string, { pages, members }: RecordedAction): boolean {
  const { list } = pages!;
  if (list.length > 0 && !blankStringsAndComments(query).includes(list.at(-1)!)) return false;
  const rest = query.replace(/^\[/, "").slice(pathText(list).length);
  return members !== undefined || !/^\[(\d+|0?:\d+)\]/.test(rest) || /\blength\b/.test(rest);
}

/** `.[] | select(.name == "a") | .id` finds the same item in all pages as in the first. */
function looksUp(query: string): boolean {
  const code = blankStringsAndComments(query);
  const takesOne = /\[0\]|\bfirst\b/.test(code) || !/^\[|\bmap\b/.test(code);
  return /\bselect\(/.test(code) && takesOne &&
    !/\b(length|last|sort|sort_by|reverse)\b/.test(code);
}

/** In `.items[] | .kind`, `kind` is that of an item, though the page has one too. */
function readsOnlyList(query: string, list: string[]): boolean {
  const start = `^\\[?${RegExp.escape(pathText(list))}(\\[[-\\d:]*\\]|\\.\\w+)*\\]?\\s*(\\||$)`;
  return new RegExp(start).test(query) && !/\bas\b/.test(blankStringsAndComments(query));
}

function readsFirst(query: string, { pages, members }: RecordedAction): boolean {
  return !members && queryPath(query)?.[pages!.list.length] === 0;
}

function overItems(query: string, action: RecordedAction): string {
  const list = pathText(action.pages!.list);
  const [, opening, rest] =
    new RegExp(`^(\\[?)${RegExp.escape(list)}(?!\\w)(.*)$`, "s").exec(query) ?? [];
  const page = pageFor(query, action.members?.[0] ?? action);
  const isShort = rest !== undefined && !rest.includes(list);
  if (!action.members && isShort && !page.hasFacts) {
    return `${opening}.${rest}`.replace(/^\. \| /, "");
  }
  const ofPages = action.members ? `map(${page.text})` : page.text;
  return piped(ofPages, query === "." ? "" : enclose("(", query, ")"));
}

/** A query that builds, from all the items, as much of a page as another query reads. */
function pageFor(query: string, action: RecordedAction) {
  const { list } = action.pages!;
  const found = { isExact: true, hasFacts: false };
  const isRead = (key: string) =>
    readsOnlyList(query, list)
      ? list.includes(key)
      : new RegExp(`\\b${RegExp.escape(key)}\\b`).test(blankStringsAndComments(query));
  function factOf(key: string, value: Json): string | undefined {
    if (value === listedItems(action).length && /total|count/i.test(key)) return "length";
    const isFixed = !value || (typeof value === "number" && PAGING_FACT.test(key));
    return isFixed ? stringifyJson(value) : undefined;
  }
  function build(depth: number): string {
    const level = valueAt(action.value, list.slice(0, depth));
    if (depth === list.length || !isObject(level)) return ".";
    const members = Object.entries(level).flatMap(([key, value]) => {
      const isList = key === list[depth];
      if (!isList && !isRead(key) && isRead(list[depth]!)) return [];
      const text = isList ? build(depth + 1) : factOf(key, value);
      found.hasFacts ||= !isList;
      found.isExact &&= text !== undefined;
      return text === undefined
        ? []
        : `${/^[A-Za-z_]\w*$/.test(key) ? key : JSON.stringify(key)}: ${text}`;
    });
    return `{${members.join(", ")}}`;
  }
  return { text: build(0), ...found };
}
