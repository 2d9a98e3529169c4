/** Tells from a recorded call whether its answer is only the start of a list. */
import { orUndefined } from "../../../base/errors.ts";
import { type Json, parseJson } from "../../../base/json.ts";
import type { CallRecord } from "../../../workspace/trace.ts";
import { isPosition, pagingArguments } from "./paging_arguments.ts";
import { nextPageHints } from "./next_page_hints.ts";
import { findList, type ListPage, pageFields, valueAtPath } from "./page.ts";
import { saysMore, totalOf, truncationField } from "./page_metadata.ts";

/** False if the call names a page or an offset, since its author then knows that there are more. */
export function isFirstOfMore(call: CallRecord, payload: string): boolean {
  if (call.write || call.paging || call.rule || call.status === "failed") return false;
  const value = parseJson(payload);
  const list = listIn(value);
  const named = Object.keys(call.arguments).map((key) => ({ key, types: [], description: "" }));
  if (!list || pagingArguments(named).some(isPosition)) return false;
  return showsMore({ items: list.items, fields: pageFields(value, list.items) }, call) ?? false;
}

/** Whether a first page shows that the list goes on, or that it ends. Nothing if it shows neither. */
export function showsMore(
  page: ListPage,
  { more, total = totalOf(page) }: Pick<CallRecord, "more" | "total">,
): boolean | undefined {
  if (more || truncationField(page, false) || (total ?? 0) > page.items.length) return true;
  const { named, isEmpty } = nextPageHints(page, [], {});
  return saysMore(page) ?? more ??
    (named ? true : isEmpty || total !== undefined ? false : undefined);
}

/** The one list of a response. Undefined if it has several, since a guess could be wrong. */
export function listIn(value: Json): { path: string[]; items: Json[] } | undefined {
  const path = orUndefined(() => findList(value));
  return path && { path, items: valueAtPath(value, path) as Json[] };
}
