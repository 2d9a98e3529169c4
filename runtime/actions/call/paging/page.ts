/** Splits one page of a list into its items and the other fields. */
import { orUndefined } from "../../../base/errors.ts";
import { isObject, type Json, objectAt, own } from "../../../base/json.ts";
import { listOf } from "../../../base/text.ts";

const USUAL_LISTS =
  /^(items|data|results?|values?|records|entries|entry|nodes|edges|elements|hits|rows|resources|docs)$/;
const NOT_ITEMS = new RegExp(
  "^(.*links|link|errors?|warnings?|include[ds]|meta(data)?|schemas|sort|defaultreminders|" +
    "facets|aggregations|unreachable|pagination|paging|responsemetadata|lastevaluatedkey)$",
);
const SEARCH_DEPTH = 3;

/** A value outside the items. */
export interface PageField {
  /** As the API spells it: `meta.next_cursor`, or `header x-next-page`. */
  label: string;
  /** Its keys, each as `normalizeName` gives it: `meta.nextcursor`, or `header.nextpage`. */
  path: string;
  value: Json;
}

export interface ListPage {
  /** The key of the list, as `normalizeName` gives it. */
  name?: string;
  items: Json[];
  fields: PageField[];
}

/** A name in lower case with nothing between its words, so that next_page and nextPage are one. */
export function normalizeName(name: string): string {
  return name.toLowerCase().replace(/[^a-z\d]/g, "");
}

/** The keys that lead to the items, or nothing if the page has no list. Throws if it has several. */
export function findList(value: Json): string[] | undefined {
  if (Array.isArray(value)) return [];
  const all = listsWithin(value, []).filter((path) => path.length === 1 || !hasNullList(value));
  const outside = all.filter((path) => !path.some(isAside));
  // Figma keeps its lists under `meta`, and Bitly has a list of `links`.
  const lists = outside.length > 0 ? outside : all.filter((path) => holdsItems(value, path));
  const isUsual = (path: string[]) => USUAL_LISTS.test(normalizeName(path.at(-1)!));
  // An empty list beside the object that has the items is not the answer: Cloudflare's `messages`.
  const isBeside = (path: string[]) =>
    !isUsual(path) && (valueAtPath(value, path) as Json[]).length === 0 &&
    lists.some((other) => other.length > path.length && isUsual(other.slice(0, path.length)));
  const eligible = lists.filter((path) => !isBeside(path));
  const depth = Math.min(...eligible.map(({ length }) => length));
  const nearest = eligible.filter(({ length }) => length === depth);
  const candidates = nearest.some(isUsual) ? nearest.filter(isUsual) : nearest;
  if (candidates.length <= 1) return candidates[0];
  const names = listOf(candidates.map((path) => `.${path.join(".")}`), "and");
  throw new Error(
    `a page that has several lists, ${names}; --items QUERY, or all_pages.items in a Play, chooses one`,
  );
}

/** `{total_count: 0, statuses: null, repository: {topics: […]}}` is empty, and no page of topics. */
function hasNullList(page: Json): boolean {
  const members = Object.entries(objectAt(page)).map(([key, value]) =>
    [normalizeName(key), value] as const
  );
  return members.some(([key, value]) => /^total(count)?$/.test(key) && value === 0) &&
    members.some(([key, value]) =>
      value === null && key.endsWith("s") && !/^prev/.test(key) && !isAside(key)
    );
}

function isAside(key: string): boolean {
  return NOT_ITEMS.test(normalizeName(key));
}

function holdsItems(page: Json, path: string[]): boolean {
  const [list, name] = [valueAtPath(page, path) as Json[], normalizeName(path.at(-1)!)];
  if (name.endsWith("links")) return list.length > 0 && !list.some((one) => relationOf(one));
  return path[0] === "meta" && !path.slice(1).some(isAside) && list.every(isObject);
}

function listsWithin(value: Json, path: string[]): string[][] {
  if (Array.isArray(value)) return [path];
  if (!isObject(value) || path.length > SEARCH_DEPTH) return [];
  return Object.entries(value).flatMap(([key, member]) => listsWithin(member, [...path, key]));
}

export function valueAtPath(value: Json | undefined, path: string[]): Json | undefined {
  return path.reduce((parent, key) => isObject(parent) ? own(parent, key) : undefined, value);
}

/** Every field of a page but its items. An object is listed, and so is each value within it. */
export function pageFields(value: Json, items: Json[], keys: string[] = []): PageField[] {
  if (keys.length > SEARCH_DEPTH + 1) return [];
  // `links: [{rel: "next", href}]` says what `links: {next}` says.
  const members = Array.isArray(value) && value !== items && keys.length > 0
    ? value.flatMap((one) => relationOf(one) ?? [])
    : Object.entries(isObject(value) ? value : {}).map(([key, value]) => ({ key, value }));
  return members.filter(({ value }) => value !== items).flatMap(({ key, value }) => {
    const path = [...keys, key];
    const field = { label: path.join("."), path: path.map(normalizeName).join("."), value };
    return [field, ...pageFields(value, items, path)];
  });
}

function relationOf(link: Json): { key: string; value: Json } | undefined {
  if (!isObject(link)) return undefined;
  const [key, value] = [link.rel ?? link.relation, link.href ?? link.url ?? link.uri];
  return typeof key === "string" && value !== undefined ? { key, value } : undefined;
}

/** Headers as fields. `X-Pagination-Page-Count: 3` is `header.pagecount`, with the number 3. */
export function headerFields(headers: Record<string, string> = {}): PageField[] {
  return Object.entries(headers).flatMap(([label, text]): PageField[] => {
    const name = normalizeName(label.replace(/^(x-)?((ms|wp|cb|opc|pagination|paging)-)?/, ""));
    if (/^(pagination|paging)$/.test(name) && text.startsWith("{")) {
      return orUndefined(() => pageFields({ pagination: JSON.parse(text) }, [])) ?? [];
    }
    const range = name === "contentrange" && !text.startsWith("bytes") && /\/(\d+)$/.exec(text);
    if (range) return [{ label: `header ${label}`, path: "header.totalcount", value: +range[1]! }];
    const value = /^(true|false|null|0|[1-9]\d{0,14})$/i.test(text)
      ? JSON.parse(text.toLowerCase())
      : text;
    return [{ label: `header ${label}`, path: `header.${name}`, value }];
  });
}

/** The fields whose path ends in one of the `names`, which are a regular expression. */
export function fieldsLike({ fields }: ListPage, names: string): PageField[] {
  const pattern = new RegExp(`(^|\\.)(${names})$`);
  return fields.filter(({ path }) => pattern.test(path));
}

const OF_THE_PAGE = /pag|link|meta|cursor|nav|^(header|info|resultinfo|attr|additionaldata)$/;

/** Whether a field is about something other than the list, as `season.next` is beside `items`. */
export function isForeign({ path }: PageField, { fields, items }: ListPage): boolean {
  const keys = path.split(".").slice(0, -1);
  if (keys.length === 0 || keys.some((key) => OF_THE_PAGE.test(key))) return false;
  const holder = fields.find((one) => one.path === keys.join("."));
  return !holder || !listsIn(holder.value).includes(items);
}

/** Every list within a page, other than those inside its items. */
export function listsIn(value: Json): Json[][] {
  if (Array.isArray(value)) return [value];
  return isObject(value) ? Object.values(value).flatMap(listsIn) : [];
}
