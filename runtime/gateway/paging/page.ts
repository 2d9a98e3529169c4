/** Reads one page of a list: its items, and what it says about the rest. */
import { isObject, type Json } from "../../base/json.ts";
import { listOf } from "../../base/text.ts";

const USUAL_LISTS =
  /^(items|data|results?|values?|records|entries|nodes|edges|elements|hits|rows)$/;
const NOT_ITEMS =
  /^(_?links|errors?|warnings?|included|meta(data)?|schemas|sort|defaultreminders)$/;
const SEARCH_DEPTH = 3;

export interface Page {
  items: Json[];
  /** Each scalar outside the items, under its path in plain letters: "meta.nextcursor". */
  facts: Map<string, Json>;
}

/** A name in lower case with nothing between its words, so that next_page and nextPage are one. */
export function plain(name: string): string {
  return name.toLowerCase().replace(/[^a-z]/g, "");
}

/** The keys that lead to the items, or nothing if the page has no list. Throws if it has several. */
export function findList(value: Json): string[] | undefined {
  let level = [{ path: [] as string[], value }];
  for (let depth = 0; depth <= SEARCH_DEPTH && level.length > 0; depth++) {
    const lists = level.filter((one) => Array.isArray(one.value)).map(({ path }) => path);
    const usual = lists.filter((path) => USUAL_LISTS.test(plain(path.at(-1) ?? "")));
    const candidates = usual.length > 0 ? usual : lists;
    if (candidates.length === 1) return candidates[0];
    if (candidates.length > 1) {
      const names = listOf(candidates.map((path) => `.${path.join(".")}`), "and");
      throw new Error(
        `a page that has several lists, ${names}; --items QUERY, or all_pages.items in a Play, chooses one`,
      );
    }
    level = level.flatMap(({ path, value }) =>
      Object.entries(isObject(value) ? value : {})
        .filter(([key]) => !NOT_ITEMS.test(key.toLowerCase()))
        .map(([key, member]) => ({ path: [...path, key], value: member }))
    );
  }
}

export function factsOf(
  value: Json,
  prefix = "",
  facts = new Map<string, Json>(),
): Map<string, Json> {
  for (const [key, member] of Object.entries(isObject(value) ? value : {})) {
    const path = prefix + plain(key);
    if (isObject(member) && prefix.split(".").length < SEARCH_DEPTH) {
      factsOf(member, `${path}.`, facts);
    } else if (!isObject(member) && !Array.isArray(member)) facts.set(path, member);
  }
  return facts;
}

/** The values of the facts whose path fits. */
export function factsLike(page: Page, pattern: RegExp): Json[] {
  return [...page.facts].filter(([path]) => pattern.test(path)).map(([, value]) => value);
}

/** Whether the page says in so many words that more follow, or that none do. */
export function saysMore(page: Page): boolean | undefined {
  const flag = (pattern: RegExp) =>
    factsLike(page, pattern).find((value) => typeof value === "boolean");
  const last = flag(/(^|\.)(islast|last|lastpage|islastpage|endofstream)$/);
  return flag(/(^|\.)(hasmore|hasnext|hasnextpage|more|istruncated)$/) ??
    (last === undefined ? undefined : !last);
}

/** How many items there are in all, if the page says. */
export function totalOf(page: Page): number | undefined {
  const totals = factsLike(
    page,
    /(^|\.)(total|totalcount|totalitems|totalelements|totalresults|totalsize|odatacount)$/,
  );
  return totals.find((value) => typeof value === "number");
}

/** Every list within a page, other than those inside its items. */
export function listsIn(value: Json): Json[][] {
  if (Array.isArray(value)) return [value];
  return isObject(value) ? Object.values(value).flatMap(listsIn) : [];
}
