/** Has each list that was whole in the recording followed to its end, however it grows. */
import { isObject, type Json, stringifyJson } from "../base/json.ts";
import { codeOf, enclose } from "../query/syntax.ts";
import { type Act, type Selection, valueAt } from "./acts.ts";
import { isPlace, itemsOf, wasWhole } from "./pages.ts";
import { pathIn, pathText, piped } from "./paths.ts";

const PAGING_FACT = /page|limit|offset|size|cursor|next|prev|more|start/i;

/** Gives the function that rewrites a query on a page into one on the bare items. */
export function followLists(acts: Act[], uses: Selection[]): (selection: Selection) => Selection {
  const usesOf = Map.groupBy(uses, ({ source }) => source);
  const followed = new Map<number, Act>();
  for (const act of acts) {
    const turns = act.members ?? [act];
    const queries = usesOf.get(act.id)?.map(({ query }) => query) ?? [];
    if (!turns.every(({ pages }) => pages && String(pages.list) === String(act.pages?.list))) {
      continue;
    }
    const wasPaged = turns.some(({ pages }) => pages!.fetched.length > 1);
    if (!wasPaged && queries.every((query) => readsFirst(query, act))) continue;
    if (
      !turns.every(wasWhole) ||
      (!wasPaged && queries.some((query) => !pageFor(query, turns[0]!).isExact))
    ) {
      act.notes.push(
        "reads only the first page of its list; record it with --all-pages for them all",
      );
      continue;
    }
    act.pages = { ...act.pages!, isFollowed: true };
    act.slots = act.slots.filter((slot) => !isPlace(slot, act));
    followed.set(act.id, act);
  }
  return (selection) => {
    const act = followed.get(selection.source);
    return act && act.pages!.list.length > 0
      ? { ...selection, query: overItems(selection.query, act) }
      : selection;
  };
}

function readsFirst(query: string, { pages, members }: Act): boolean {
  return !members && pathIn(query)?.[pages!.list.length] === 0;
}

function overItems(query: string, act: Act): string {
  const list = pathText(act.pages!.list);
  const [, opening, rest] =
    new RegExp(`^(\\[?)${RegExp.escape(list)}(?!\\w)(.*)$`, "s").exec(query) ?? [];
  const [page, isShort] = [
    pageFor(query, act.members?.[0] ?? act),
    rest !== undefined && !rest.includes(list),
  ];
  if (!act.members && isShort && !page.hasFacts) return `${opening}.${rest}`.replace(/^\. \| /, "");
  return piped(
    act.members ? `map(${page.text})` : page.text,
    query === "." ? "" : enclose("(", query, ")"),
  );
}

/** A query that builds, from all the items, as much of a page as another query reads. */
function pageFor(query: string, act: Act): { text: string; isExact: boolean; hasFacts: boolean } {
  const { list } = act.pages!;
  const found = { isExact: true, hasFacts: false };
  const isRead = (key: string) => new RegExp(`\\b${RegExp.escape(key)}\\b`).test(codeOf(query));
  function factOf(key: string, value: Json): string | undefined {
    if (value === itemsOf(act).length && /total|count/i.test(key)) return "length";
    const isFixed = !value || (typeof value === "number" && PAGING_FACT.test(key));
    return isFixed ? stringifyJson(value) : undefined;
  }
  function build(depth: number): string {
    const level = valueAt(act.value, list.slice(0, depth));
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
