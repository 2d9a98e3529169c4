/** The result of a node's work. Each record numbers its responses anew, so they travel with the handle. */
import type { Json, JsonObject } from "../../../runtime/base/json.ts";
import type { RunEnding } from "../../../runtime/engine/runs/history.ts";
import type { ResponseNote, RunNote, RunRow } from "../../../runtime/engine/runs/store.ts";

export interface InlineResponse {
  note: ResponseNote;
  payload: string;
  /** Whether this node's work made the response. The others were sent with an earlier node too. */
  isOwn?: boolean;
}

export interface NodeResult {
  /** Its response numbers are positions in `responses`, from 1. */
  handle?: Json;
  responses: InlineResponse[];
  notes?: RunNote[];
  tokens?: number;
  warnings?: string[];
  /** What bodies have written to their standard error. */
  log?: string;
  /** The queue of the worker that has the run's files. */
  site?: string;
  ending?: RunEnding & { status: NonNullable<RunRow["status"]> };
}

/** The same handle, with another number for each response that it points to. */
export function renumbered(handle: Json, change: (response: number) => number): Json {
  const { response, items, list, details } = handle as {
    response?: number;
    items?: number[];
    list?: number;
    details?: { response_id?: number };
  };
  return {
    ...handle as JsonObject,
    ...response !== undefined && { response: change(response) },
    ...items && { items: items.map(change) },
    ...list !== undefined && { list: change(list) },
    ...details?.response_id &&
      { details: { ...details, response_id: change(details.response_id) } },
  };
}
