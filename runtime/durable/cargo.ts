/** What a node's parcel holds. A response has a number only within one record, so it travels with its handle. */
import type { Json, JsonObject } from "../base/json.ts";
import type { RunEnding } from "../engine/runs/history.ts";
import type { ResponseNote, RunNote, RunRow } from "../engine/runs/store.ts";

export interface Carried {
  note: ResponseNote;
  payload: string;
  /** This work has made it. Any other came with an earlier node too. */
  isOwn?: boolean;
}

export interface Cargo {
  /** Its numbers are places among the responses, from 1. */
  handle?: Json;
  responses: Carried[];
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
