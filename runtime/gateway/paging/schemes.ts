/** The ways in which APIs lead from one page to the next. The first page decides which one applies. */
import type { Argument } from "../../adapters/arguments.ts";
import type { Outgoing, Reply } from "../../adapters/protocol.ts";
import { canonicalJson, isObject, type Json, type JsonObject, own } from "../../base/json.ts";
import { factsLike, type Page, plain, saysMore, totalOf } from "./page.ts";

/** A page as it arrived. */
export interface Arrival extends Page {
  reply: Reply;
  /** How many items have come so far, these included. */
  count: number;
}

/** The request for the next page: one that the server gave, or arguments to change. */
export type Next = { outgoing: Outgoing } | {
  arguments: JsonObject;
  /** The page may turn out to be the first one again, and is then left out. */
  mayRepeat?: boolean;
  /** Gives those of the page's items that have not come before. */
  sift?(items: Json[]): Json[];
};

/** Gives the next request, or nothing after the last page. */
export type Scheme = (page: Arrival) => Next | undefined;

interface Setting {
  first: Arrival;
  arguments: Argument[];
  given: JsonObject;
}

/** In order of preference. The last two are cursors only where the server says what comes next. */
const CURSOR_ARGUMENTS = (
  "pagetoken nextpagetoken cursor nextcursor startcursor pagecursor nexttoken paginationtoken " +
  "continuationtoken continuation continue marker startingafter after afterid offset page"
).split(" ");
const NEXT_FACT = /next(?!.*(limit|size|count)$|sync|delta)|(^|\.)endcursor$/;
const NUMBER_ARGUMENTS = ["page", "pagenumber", "pagenum", "pageno", "pageindex"];
const OFFSET_ARGUMENTS = ["offset", "skip", "startat", "startindex"];
export const SIZE_ARGUMENTS = ["limit", "perpage", "pagesize", "maxresults"];
const CURSOR_FACT =
  /(^|\.)(cursor|after|aftercursor|continue|continuation|continuationtoken|lastid|offset)$/;

export function chooseScheme(setting: Setting): Scheme {
  const { first } = setting;
  if (first.reply.next !== undefined) {
    return ({ reply }) => reply.next ? { outgoing: reply.next } : undefined;
  }
  const isLast = saysMore(first) === false;
  const leading = [byCursor(setting), byAddress].find((scheme) => !isLast && scheme(first));
  if (leading) return leading;
  const saysNoNext = saysMore(first) === undefined &&
    factsLike(first, NEXT_FACT).some((value) => !value) &&
    !factsLike(first, NEXT_FACT).some(Boolean);
  if (isLast || saysNoNext) return () => undefined;
  const counting = byNumber(setting) ?? byOffset(setting);
  if (!counting && isCutOff(setting)) {
    throw new Error("a full page that does not say how to ask for the next");
  }
  return counting ?? (() => undefined);
}

/** A bare list has no place to say that it ends, so one that fills the page may well go on. */
function isCutOff({ first, arguments: all, given }: Setting): boolean {
  const size = named(all, SIZE_ARGUMENTS);
  return first.facts.size === 0 && first.reply.total === undefined && size !== undefined &&
    named(all, ["after", "afterid", "before", "since", "sinceid"]) !== undefined &&
    Number(own(given, size.key)) === first.items.length;
}

export function isPosition({ name }: Pick<Argument, "name">): boolean {
  return [...CURSOR_ARGUMENTS, ...NUMBER_ARGUMENTS, ...OFFSET_ARGUMENTS].includes(plain(name));
}

export function takesPages(all: Pick<Argument, "name">[]): boolean {
  return all.some(isPosition);
}

/** Whether the call asks for the list from its first item, so that a total can be checked. */
export function startsAtTop(all: Pick<Argument, "key" | "name">[], given: JsonObject): boolean {
  return all.filter(isPosition).every(({ key, name }) => {
    const value = String(own(given, key) ?? "");
    return value === "" || value === "0" ||
      (value === "1" && NUMBER_ARGUMENTS.includes(plain(name)));
  });
}

/** Whether a page holds a token or an address for another. */
export function hasLead(page: Page): boolean {
  return factsLike(page, NEXT_FACT).some((value) => typeof value === "string" && value !== "");
}

function named(all: Argument[], names: string[]): Argument | undefined {
  return names.flatMap((name) => all.filter((one) => plain(one.name) === name))[0];
}

function isAddress(value: Json): value is string {
  return typeof value === "string" && /^(https?:\/\/|\/[^?]*\?|\?)/.test(value);
}

function byCursor({ arguments: all }: Setting): Scheme {
  const argument = named(all, CURSOR_ARGUMENTS);
  return (page) => {
    if (!argument || saysMore(page) === false) return undefined;
    const name = plain(argument.name);
    const isToken = (value: Json) => value !== "" && value !== null && typeof value !== "boolean";
    // A bare "offset" that is a number is where this page began, and not a cursor.
    const echoed = name === "page"
      ? []
      : factsLike(page, CURSOR_FACT).filter((value) => typeof value === "string");
    const announced = factsLike(page, NEXT_FACT).filter((value) => typeof value !== "boolean");
    const tokens = (announced.length > 0 ? announced : echoed).filter((value) =>
      isToken(value) && !isAddress(value)
    );
    const last = page.items.at(-1);
    const lastId = saysMore(page) && name.includes("after") && isObject(last) ? last.id : undefined;
    const cursor = tokens[0] ?? lastId;
    const isOver = cursor === undefined || (cursor === 0 && saysMore(page) === undefined);
    return isOver ? undefined : { arguments: { [argument.key]: cursor } };
  };
}

const byAddress: Scheme = (page) => {
  const addresses = factsLike(page, NEXT_FACT).filter(isAddress);
  const address = addresses.find((one) => one.startsWith("http")) ?? addresses[0];
  if (address === undefined || saysMore(page) === false) return undefined;
  return page.reply.follow && { outgoing: page.reply.follow(address) };
};

/** Counting ends at an empty page, at one shorter than the first, or where the server says. */
function isEnd(page: Arrival, size: number): boolean {
  const more = saysMore(page);
  if (page.items.length === 0 || more !== undefined) return page.items.length === 0 || !more;
  const total = totalOf(page);
  // A total no larger than the first page may be only that page's count.
  if (total !== undefined && total > size) return page.count >= total;
  return page.items.length < size;
}

function byNumber({ first, arguments: all, given }: Setting): Scheme | undefined {
  const argument = named(all, NUMBER_ARGUMENTS);
  if (!argument) return undefined;
  const [echoed] = factsLike(first, /(^|\.)(page|currentpage|pagenumber)$/).filter(
    Number.isInteger,
  );
  const known = own(given, argument.key) ?? echoed;
  // Pages count from 0 or from 1. Asking for page 1 shows which, where nothing else does.
  let number = Number(known ?? 0);
  let size = first.items.length;
  const onFirst = new Set(first.items.map(keyOf));
  const isNew = (item: Json) => !onFirst.has(keyOf(item));
  // Without a page number some servers send more than a page, and the pages then overlap that answer.
  const sift = (items: Json[]) => {
    if (number === 1 && items.length > 0 && !items.some(isNew)) size = items.length;
    return size < first.items.length ? items.filter(isNew) : items;
  };
  return (page) => {
    const [pages] = factsLike(page, /(^|\.)(totalpages|pagecount|pages|lastpage)$/).filter(
      Number.isInteger,
    );
    const wasLast = pages !== undefined && page.count >= Number(pages) * first.items.length;
    // A server that filters after it has cut the pages leaves short and empty ones on the way.
    const isEarly = number < Number(pages) - (Number(known) === 1 ? 0 : 1);
    if (!isEarly && (isEnd(page, size) || wasLast)) return undefined;
    return {
      arguments: { [argument.key]: ++number },
      mayRepeat: known === undefined && number === 1,
      sift: known === undefined ? sift : undefined,
    };
  };
}

function byOffset({ first, arguments: all, given }: Setting): Scheme | undefined {
  const counting = all.filter(({ types }) => types.includes("integer") || types.includes("number"));
  const argument = named(counting, OFFSET_ARGUMENTS);
  if (!argument) return undefined;
  // SCIM counts from 1, and says so.
  const [echoed] = factsLike(first, /^startindex$/).filter(Number.isInteger);
  const start = Number(own(given, argument.key) ?? echoed ?? 0);
  const skipped = echoed === undefined ? start : Math.max(start - 1, 0);
  return (page) =>
    isEnd({ ...page, count: skipped + page.count }, first.items.length)
      ? undefined
      : { arguments: { [argument.key]: start + page.count } };
}

/** What tells one page from another, even if a count or a time within its items has moved on. */
export function identityOf({ items }: Page): string {
  return items.map(keyOf).join();
}

function keyOf(item: Json): string {
  return canonicalJson(isObject(item) ? item.id ?? item : item);
}
