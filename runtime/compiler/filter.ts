import type { QueryRecord, Trace } from "../workspace/trace.ts";
import {
  batchRefusal,
  type Decisions,
  type Omission,
  refusal,
  type TracedCall,
} from "./decisions.ts";

export interface Filtered {
  calls: TracedCall[];
  result: QueryRecord;
  omitted: Omission[];
}

/** Drops probes, failures and skipped calls. They stay in the workspace as evidence. */
export function filter(trace: Trace, decisions: Decisions): Filtered {
  const calls: TracedCall[] = [];
  const omitted: Omission[] = [];
  for (const response of trace.responses) {
    const { id } = response;
    if (response.kind === "probe") omitted.push({ id, reason: "probe" });
    else if (response.kind === "flow" || response.kind === "process") {
      if (!response.skipped && response.status === "completed") throw notACall(id, response.kind);
      omitted.push({ id, reason: response.skipped ? "skipped" : "failed" });
    } else if (response.outcomeUnknown && !response.skipped) throw unsettledWrite(id);
    else if (response.kind === "batch" && !response.skipped) {
      if (response.calls.some(({ write, status }) => write && status === "completed")) {
        throw batchRefusal(id);
      }
      omitted.push({ id, reason: "batch" });
    } else if (response.status === "failed") omitted.push({ id, reason: "failed" });
    else if (response.skipped || response.kind === "batch") omitted.push({ id, reason: "skipped" });
    else if (response.uploads) throw uploadRefusal(id);
    else calls.push(response);
  }
  const batches = omitted.filter(({ reason }) => reason === "batch").map(({ id }) => id);
  if (calls.length === 0 && batches.length > 0) throw batchRefusal(batches[0]!);
  if (calls.length === 0) {
    throw refusal(
      `workspace ${trace.workspace} has no successful call`,
      "do the work through rote ID_call, or bring a skipped call back with rote skip --undo @N",
    );
  }
  const result = decisions.result ?? resultOf(trace, calls, batches);
  if (result.isNull) {
    throw refusal(
      `the result would be @${result.response} ${result.query}, which gave null`,
      "choose another with --result '@N QUERY'; to allow null, put the query in an object",
    );
  }
  return { calls, omitted, result };
}

/** The last query, unless that only saved a value for a later call, whose answer is then the point. */
function resultOf(trace: Trace, calls: TracedCall[], batches: number[]): QueryRecord {
  const ids = new Set([...calls.map(({ id }) => id), ...batches]);
  const last = trace.queries.findLast(({ response, reads }) =>
    [response, ...reads.selections.map((one) => one.response)].some((id) => ids.has(id))
  );
  const saved = trace.bindings.find(({ query }) => query === last?.id);
  const fedACall = saved && calls.some(({ reads }) => reads.variables[saved.name] === saved.id);
  if (last && !fedACall) return last;
  const reads = { variables: {}, selections: [] };
  return {
    response: Math.max(calls.at(-1)!.id, ...batches),
    query: ".",
    reads,
    outputs: 1,
    isNull: false,
  };
}

function unsettledWrite(id: number): Error {
  return refusal(
    `the write @${id} may have happened, and the Play would not repeat it`,
    `rote skip @${id} if it is no part of the method, or a later call did its work`,
  );
}

function notACall(id: number, kind: "flow" | "process"): Error {
  return refusal(
    `@${id} is from a ${kind}, and only calls become steps`,
    `rote skip @${id} if it is no part of the method`,
  );
}

function uploadRefusal(id: number): Error {
  return refusal(
    `@${id} uploaded a local file, which the compiler cannot put into a Play`,
    `repeat it with the content as "text" or "base64", then rote skip @${id}`,
  );
}
