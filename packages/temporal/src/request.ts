/** What a client asks of a run, and what a resumed one has done. Each travels as a `PayloadRef`. */
import type { OutputMode } from "../../../sdk/ts/messages.ts";
import {
  type JsonObject,
  parseArgumentJson,
  parseJson,
  stringifyJson,
} from "../../../runtime/base/json.ts";
import type { ResumeState } from "../../../runtime/engine/play_scope.ts";
import type { PastRun } from "../../../runtime/engine/runs/history.ts";
import { type InlineResponse, renumbered } from "./node_result.ts";

export interface TemporalRunRequest {
  /** As they were given. Each worker checks them, and fills in the rest by the run's clock. */
  values: JsonObject;
  words: string[];
  /** Where a relative path starts. */
  folder: string;
  /** What the run takes for now, if that is not when it started. */
  clock?: string;
  /** The parameters of the first execution, for a resumed run. */
  kept?: JsonObject;
  positionals?: string[];
  /** JSON texts, by the names of the questions. */
  answers?: Record<string, string>;
  mode?: OutputMode;
  maxConcurrency?: number;
  keepGoing?: boolean;
  checkOutput?: boolean;
  tokenBudget?: number;
}

export interface ResumedWork {
  past: ResumeState;
  responses: [number, InlineResponse][];
  tokens: number;
}

const MAPS = ["completed", "expanded", "saved", "failed"] as const;

export function readWorkflowRequest(text: string): TemporalRunRequest {
  return parseArgumentJson(text) as unknown as TemporalRunRequest;
}

/** Holds only the responses that the finished work points to. */
export function resumedWorkText(past: ResumeState, run: PastRun): string {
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

export function readResumedWork(text: string): ResumedWork {
  const earlier = parseJson(text) as unknown as ResumedWork;
  const maps = MAPS.map((key) => [key, new Map<string, unknown>(earlier.past[key])]);
  return { ...earlier, past: { ...earlier.past, ...Object.fromEntries(maps) } };
}
