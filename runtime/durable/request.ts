/** What a client asks of a run, and what a resumed one has done. Each travels as a parcel. */
import type { OutputMode } from "../../sdk/ts/messages.ts";
import { type JsonObject, parseArgumentJson, parseJson, stringifyJson } from "../base/json.ts";
import type { ResumeState } from "../engine/play_scope.ts";
import type { PastRun } from "../engine/runs/history.ts";
import { type Carried, renumbered } from "./cargo.ts";

export interface Request {
  /** As they were given. Each worker checks them, and fills in the rest by the run's clock. */
  values: JsonObject;
  words: string[];
  /** Where a relative path starts. */
  folder: string;
  /** What the first execution of a resumed run had. */
  kept?: JsonObject;
  positionals?: string[];
  mode?: OutputMode;
  maxConcurrency?: number;
  keepGoing?: boolean;
  checkOutput?: boolean;
  tokenBudget?: number;
}

export interface Earlier {
  past: ResumeState;
  responses: [number, Carried][];
  tokens: number;
}

const MAPS = ["completed", "expanded", "saved", "failed"] as const;

export function readRequest(text: string): Request {
  return parseArgumentJson(text) as unknown as Request;
}

/** With only those responses that the past points to. */
export function earlierText(past: ResumeState, run: PastRun): string {
  const needed = new Set(past.failed.values());
  for (
    const handle of [past.completed, past.expanded, past.saved].flatMap((map) => [...map.values()])
  ) {
    renumbered(handle, (number) => needed.add(number).size);
  }
  const responses = run.responses().filter(({ id }) => needed.has(id))
    .map(({ id, ...note }) => [id, { note, payload: run.payload(id) }]);
  const lists = Object.fromEntries(MAPS.map((key) => [key, [...past[key]]]));
  return stringifyJson({ past: { ...past, ...lists }, responses, tokens: run.row.tokens });
}

export function readEarlier(text: string): Earlier {
  const earlier = parseJson(text) as unknown as Earlier;
  const maps = MAPS.map((key) => [key, new Map<string, unknown>(earlier.past[key])]);
  return { ...earlier, past: { ...earlier.past, ...Object.fromEntries(maps) } };
}
