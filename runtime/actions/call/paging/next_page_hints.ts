/** Finds what a page hands out for the next one: a token, a number or an address. */
import { isObject, type Json, type JsonObject } from "../../../base/json.ts";
import {
  argumentValue,
  isNumeric,
  isPosition,
  type PagingArgument,
  withValue,
} from "./paging_arguments.ts";
import type { ListPage, PageField } from "./page.ts";
import { countIn, isNothing, saysMore } from "./page_metadata.ts";

/** `next`, `nextPageToken`, `paging.next.after`. Not `next_billing_date` or `nextSyncToken`. */
const NEXT = new RegExp(
  "(^|\\.)(odata|links?|cursor|page)?next(page|paging|pagination|records|results?|continuation|forward)?" +
    "\\.?(token|cursor(mark|str)?|marker|url|uri|link|href|path|offset|start|startat|index|key|id|number|num|" +
    "batch|after|page|position|maxid|startingafter|bookmark|skip|params|range)?$|(^|\\.)(endcursor|lastevaluated\\w+)$",
);
/** Names that also point to the next page, unless their value only repeats the request's. */
const TOKEN = new RegExp(
  "(^|\\.)(cursor|(cursors?\\.|page)?after(cursor|url)?|continue|continuation(token|uri)?|marker|bookmark|" +
    "scroll(id|param)|(page|paging|pagination)(token|key|state)|offset)$",
);

export interface NextPageHints {
  /** The arguments of the next page. */
  arguments?: JsonObject;
  address?: string;
  /** The label of a field that points to the next page, even if no argument can take it. */
  named?: string;
  /** The page has a field for the next one, and it is empty. */
  isEmpty: boolean;
  /** The field's name says "next", so it cannot be a mere echo of the request. */
  isAnnounced: boolean;
}

export function nextPageHints(
  page: ListPage,
  controls: PagingArgument[],
  sent: JsonObject,
): NextPageHints {
  // `nextFileName` is about pages if there is a `startFileName` to send it as.
  const starts = controls.flatMap(({ name }) => name.startsWith("start") ? stemOf(name) : []);
  const announced = page.fields.filter(({ path, value }) =>
    (NEXT.test(path) || (/^next\w+$/.test(path) && starts.includes(stemOf(path)))) && value !== true
  );
  const isAnnounced = announced.some(({ value }) => !isNothing(value));
  const mayMove = !isAnnounced && saysMore(page) === true;
  const tokens = page.fields.filter((field) => isToken(field, { controls, sent, mayMove }))
    .filter(({ value }) =>
      !isAnnounced || !controls.some((one) => argumentValue(one, sent) === value)
    );
  // Where `next` is null, a `cursor` beside it is only the place of this page.
  const places = announced.length > 0 ? announced : tokens;
  const isEmpty = places.length > 0 && places.every(({ value }) => isNothing(value));
  const full = (isEmpty ? [] : [...announced, ...tokens]).filter(({ value }) => !isNothing(value));
  const addresses = full.map(({ value }) => value).filter(isAddress);
  const address = addresses.find((one) => one.startsWith("http")) ?? addresses[0];
  const values = full.filter(({ value }) => !isAddress(value));
  const pairs = isEmpty ? [] : pairsByName(page, values, controls);
  const cursor = controls.find(({ role }) => role === "cursor") ??
    controls.find(({ role, name }) => role === "item" && name.includes("after")) ??
    controls.find((one) => isPosition(one) && !isNumeric(one));
  const token = values.find(({ value }) => typeof value !== "object" && typeof value !== "boolean");
  // Sending a token to a cursor of another name is a guess, so an address is preferred.
  if (pairs.length === 0 && address === undefined && cursor && token) pairs.push([cursor, token]);
  let next: JsonObject | undefined;
  for (const [to, { value }] of pairs) next = withValue(next ?? sent, to, asTaken(value, to));
  return { arguments: next, address, named: full[0]?.label, isEmpty, isAnnounced };
}

function isToken(
  { path, value }: PageField,
  { controls, sent, mayMove }: { controls: PagingArgument[]; sent: JsonObject; mayMove: boolean },
): boolean {
  const namesake = controls.find((one) => stemOf(one.name) === stemOf(path));
  const isNamedLikeCursor = namesake?.role === "cursor" &&
    (!path.startsWith("header.") || namesake.in === "header");
  if (!TOKEN.test(path) && !isNamedLikeCursor && !(namesake && path.endsWith("offset"))) {
    return false;
  }
  if (typeof value === "boolean" || (isObject(value) && !namesake?.types.includes("object"))) {
    return false;
  }
  const echo = namesake && argumentValue(namesake, sent);
  // An `offset` is where this page began, unless it is a token or, as HubSpot's, has moved on.
  if (path.endsWith("offset") && namesake?.role !== "cursor") {
    const count = countIn(value);
    if (count === undefined) return typeof value === "string" && value !== "";
    return mayMove && namesake !== undefined && count > (countIn(echo) ?? 1);
  }
  // A null cursor marks the end only if one was sent. On the first page it may just be an echo.
  return isNothing(value) ? echo !== undefined : true;
}

/**
 * Pairs a page's fields with the arguments of the same name: `next_offset` with `page[offset]`, or
 * Route 53's `NextRecordName` with `StartRecordName`.
 */
function pairsByName(page: ListPage, hints: PageField[], controls: PagingArgument[]) {
  const others = page.fields.filter(({ path, value }) =>
    /(^|\.)(next|continue\.)\.?\w+$/.test(path) && !path.startsWith("header.") &&
    !isNothing(value) && !isAddress(value) && typeof value !== "boolean"
  );
  const pairs = controls.flatMap((control): [PagingArgument, PageField][] => {
    const mayLead = isPosition(control) ||
      /^start|marker$|continue$|^(after|from|since)$/.test(control.name);
    const field = [...hints, ...others].find(({ path, value }) =>
      stemOf(path) === stemOf(control.name) &&
      (!isObject(value) || control.types.includes("object"))
    );
    return mayLead && field ? [[control, field]] : [];
  });
  // A server that offers a cursor and a page number takes one or the other.
  const uncounted = pairs.filter(([{ role }]) => role !== "number" && role !== "offset");
  return uncounted.length > 0 ? uncounted : pairs.slice(0, 1);
}

function stemOf(path: string): string {
  return path.split(".").at(-1)!
    .replace(/^(next|exclusivestart|lastevaluated|start(?!ing)|xms)(?=.)/, "")
    .replace(/^page(?=.)/, "");
}

function asTaken(value: Json, { types }: PagingArgument): Json {
  return typeof value === "number" && types.join() === "string" ? String(value) : value;
}

function isAddress(value: Json): value is string {
  // A token in Base64 may start with a slash too, but has no question mark and seldom more slashes.
  return typeof value === "string" &&
    /^(https?:\/\/|[\w./-]*\?\S*=|(\/[\w.~%-]+){2,}\/?$)/.test(value);
}
