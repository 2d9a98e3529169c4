/** The last payload that was parsed, since the answer check and the body both need it. */
import { type Json, parseShared } from "../base/json.ts";
import type { RunLog } from "./runs/record.ts";

const lastParsed = new WeakMap<RunLog, { response: number; value: Json }>();

/** The value is shared, and must not be changed. */
export function parsedPayload(record: RunLog, response: number): Json {
  const last = lastParsed.get(record);
  if (last?.response === response) return last.value;
  const value = parseShared(record.payload(response));
  lastParsed.set(record, { response, value });
  return value;
}
