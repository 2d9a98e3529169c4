/** Lists to do work for, and ends to poll for. Workspaces and Plays share these, so that both agree. */
import { RoteError } from "../base/errors.ts";
import { isObject, type Json, type JsonObject, parseArgumentJson } from "../base/json.ts";
import { clip } from "../base/text.ts";
import {
  evaluate,
  evaluateOne,
  type ReferenceScope,
  scopeOn,
  selectInSkipped,
} from "./evaluate.ts";
import { readsStatus } from "./http.ts";
import { enclose, isStream, withJqRoot } from "./syntax.ts";

/** The JSON text of the list that a query gives, as one array or as a stream. A skipped source has no items. */
export async function queryList(
  payload: string,
  query: string,
  { scope, label, source }: { scope: ReferenceScope; label: string; source?: string },
): Promise<string> {
  const whole = isStream(query) ? enclose("[", withJqRoot(query), "]") : query;
  const options = { scope: scopeOn(source, scope), label, asItems: true };
  const isSkipped = source !== undefined && scope.wasSkipped?.(source);
  const list =
    await (isSkipped ? selectInSkipped(whole, options) : evaluateOne(payload, whole, options));
  if (isSkipped && list === "null") return "[]";
  if (list.startsWith("[")) return list;
  throw new RoteError("query_failed", `${label} gives ${clip(list, 80)}, which is no list`, {
    hint: list === "null" ? "end the query with // [] if that means none" : undefined,
  });
}

/** The items of a JSON list, and every field name that any of them has. */
export function iterationItems(list: string): { values: Json[]; fields: string[] } {
  const values = parseArgumentJson(list) as Json[];
  const fields = new Set(values.filter(isObject).flatMap((item) => Object.keys(item)));
  return { values, fields: [...fields] };
}

export function variablesOf(item: Json, at: number): JsonObject {
  return { ...isObject(item) ? item : {}, item, item_index: at };
}

/**
 * Whether an `until` condition is met. Null, as from a field that is not there yet, means "not
 * yet". Any value but a boolean or null is an error: jq would take `"pending"` for true and end the
 * polling.
 */
export async function isReached(
  query: string,
  payload: string,
  scope: ReferenceScope,
): Promise<boolean> {
  // `.state != "pending"` is true of a 404's body, and the thing is not even there yet.
  if (scope.input?.heads && !readsStatus(query)) return false;
  const outputs = await evaluate(payload, query, scope);
  const odd = outputs.find((output) => !["true", "false", "null"].includes(output));
  if (odd === undefined) return outputs.length > 0 && outputs.every((output) => output === "true");
  throw new RoteError("query_failed", `until must give true or false, and gave ${clip(odd, 80)}`);
}
