/** Finds the arguments of an operation that say where a page starts and how long it is. */
import { isObject, type Json, type JsonObject, own } from "../../../base/json.ts";
import { normalizeName, valueAtPath } from "./page.ts";

/**
 * - `cursor`: a token that the server hands out.
 * - `number`, `offset`: a count of pages or of items.
 * - `item`: the id of an item, after or before which the page starts.
 * - `unknown`: it has to do with pages, and its name does not say how.
 */
export type PagingRole = "cursor" | "number" | "offset" | "item" | "size" | "unknown";

export interface DeclaredArgument {
  key: string;
  name?: string;
  in?: string;
  /** JSON Schema type names; none means any. */
  types: string[];
  description: string;
  /** The keys within an argument that is an object, as in `{"page": {"cursor": …}}`. */
  within?: string[];
  /** The larger of the default and the maximum that the spec gives it. */
  most?: number;
}

export interface PagingArgument extends DeclaredArgument {
  /** As `normalizeName` gives it. */
  name: string;
  role?: PagingRole;
}

const CURSOR = new RegExp(
  "cursor|continu(e|ation)(token|from)?$|^(key|versionid)?marker$|bookmark$|^scroll(id|param)$|" +
    "(page|paging|pagination|next|start|skip)(token|key|marker|state|handle)$|^(next|nextpage|pageinfo|searchafter|lastevaluatedkey)$",
);
const NUMBER =
  /^(p|pg|page(number|num|no|nr|nbr|index|idx)?|cur(rent)?page|startpage|seite|pagina|strona|sayfa)$/;
const OFFSET =
  /^((page|result|row|start|record)?offset|skip(count)?|start(at|index|position|row|record)|firstresult)$/;
const SIZE = new RegExp(
  "^((page|result|row|sysparm)?limit|(items|results|hits|records|num|count)?perpage|page(size|len|length|count)|" +
    "(max|num|numberof)(results?|items|records|rows|keys|count|entries|pagesize|hits|resultcount)|" +
    "(result)?recordcount|max(numberof\\w+|\\w+count)|batchsize|top|take)$",
);
const ITEM =
  /^((page|starting|start|ending)(after|before)(id)?|(after|before|since|max|min|from|until|start|last)id|id(after|before|gt|lt))$/;
/** These are also the names of filters, as in `?since=2024-01-01` or `?size=large`. */
const LOOSE_SIZE = /^(count|size|max|rows|num|n|first|last|length|per)$/;
const LOOSE_OFFSET = /^(start|from|first|begin|(?!.*(utc|tz|time|zone|day))\w+offset)$/;
const LOOSE_ITEM = /^(after|before|since|until|from|start|last|latest|oldest)$/;
const PAGING_OBJECT = /^(page|paging|pagination|pager|pageable|pagerequest)$/;

const OF_TOKENS = /token|cursor|opaque|next.?page|(previous|prior|last) (response|request|call)/i;
const OF_TIMES = /\b(date|time|timestamp|datetime|epoch|unix|iso.?8601|rfc.?3339)\b/i;
const OF_PAGES =
  /\bpag(inat|ing)|\bper page\b|\b(next page|page (number|size))\b|\bnumber of \w+ to (return|skip|fetch|retrieve)\b/i;

/** All the arguments, each with its role if it has one. */
export function pagingArguments(declared: DeclaredArgument[]): PagingArgument[] {
  const all = declared.map((one) => ({ ...one, name: normalizeName(one.name ?? one.key) }));
  const controls = all.map((one): PagingArgument => ({ ...one, role: roleByName(one) }));
  const has = (...roles: PagingRole[]) => controls.some(({ role }) => role && roles.includes(role));
  const assign = (role: PagingRole, fits: (one: PagingArgument) => boolean) => {
    for (const one of controls) if (!one.role && one.in !== "path" && fits(one)) one.role = role;
  };
  // Beside `pageToken`, Cloud Storage's `startOffset` is a filter on names.
  for (const one of has("cursor") ? controls : []) {
    if (one.role === "offset" && one.name !== "offset" && !isNumeric(one)) one.role = undefined;
  }
  // Keycloak's `first` is an offset beside `max`, and that of a GraphQL connection is a size.
  if (!has("size")) {
    const isSize = (one: PagingArgument) => LOOSE_SIZE.test(one.name) && mayCount(one);
    const hasMax = controls.some(({ name }) => name === "max");
    assign("size", (one) => isSize(one) && !(hasMax && one.name === "first"));
  }
  if (!has("number", "offset")) {
    const isAlone = !has("cursor");
    const mayLead = (one: PagingArgument) => isAlone && !OF_TIMES.test(one.description);
    // MyBatis and Ant Design page by `current` and a size.
    assign("number", (one) => isAlone && has("size") && one.name === "current" && isNumeric(one));
    assign("offset", (one) => mayLead(one) && LOOSE_OFFSET.test(one.name) && isNumeric(one));
    assign("item", (one) =>
      mayLead(one) && !has("offset") && LOOSE_ITEM.test(one.name) &&
      (has("size") || one.name === "after" || OF_TOKENS.test(one.description)));
  }
  if (!has("cursor", "number", "offset", "item")) {
    assign("unknown", (one) => !one.types.includes("boolean") && OF_PAGES.test(one.description));
  }
  return controls;
}

function roleByName(one: PagingArgument): PagingRole | undefined {
  const { name, types, description } = one;
  if (types.length === 1 && types[0] === "boolean") return undefined;
  if (types.includes("object") && PAGING_OBJECT.test(name)) return "unknown";
  if (SIZE.test(name)) return "size";
  // A path parameter is a position only if it is a number: `/list/{page}`, but not `/sites/{page}`.
  if (one.in === "path" && !(isNumeric(one) && (NUMBER.test(name) || OFFSET.test(name)))) return;
  if (CURSOR.test(name)) return "cursor";
  if (ITEM.test(name)) return "item";
  const counts = NUMBER.test(name) ? "number" : OFFSET.test(name) ? "offset" : undefined;
  if (name === "p" && !isNumeric(one)) return undefined;
  // Asana's `offset` is "an offset token returned from a previous query".
  return counts && !isNumeric(one) && OF_TOKENS.test(description) ? "cursor" : counts;
}

export function isSizeName(name: string): boolean {
  return SIZE.test(normalizeName(name));
}

export function isNumeric({ types }: DeclaredArgument): boolean {
  return types.includes("integer") || types.includes("number");
}

function mayCount(one: DeclaredArgument): boolean {
  return isNumeric(one) || one.types.length === 0;
}

export function isPosition({ role }: PagingArgument): boolean {
  return role !== undefined && role !== "size" && role !== "unknown";
}

/** Whether a call asks for the list from its first item. */
export function startsAtTop(controls: PagingArgument[], given: JsonObject): boolean {
  return controls.filter(isPosition).every((control) => {
    const value = String(argumentValue(control, given) ?? "");
    return ["", "0", "*"].includes(value) || (value === "1" && control.role === "number");
  });
}

export function argumentValue({ key, within = [] }: PagingArgument, given: JsonObject) {
  return valueAtPath(given, [key, ...within]);
}

export function withValue(given: JsonObject, { key, within = [] }: PagingArgument, value: Json) {
  const put = (parent: Json | undefined, [name, ...rest]: string[]): JsonObject => {
    const object = isObject(parent) ? parent : {};
    return { ...object, [name!]: rest.length > 0 ? put(own(object, name!), rest) : value };
  };
  return put(given, [key, ...within]);
}
