/** Reads all of a workspace for the compiler, which does no I/O and runs no query itself. */
import { RoteError } from "../../base/errors.ts";
import { own } from "../../base/json.ts";
import { localZone } from "../../base/time/time_zone.ts";
import type { Recording } from "../../compiler/decisions.ts";
import { isWorthRunning } from "../../compiler/normalize/looks.ts";
import { emptyScope, evaluate, type ReferenceScope } from "../../query/evaluate.ts";
import { queryInputOf, type TraceReader } from "../../workspace/query_input.ts";
import { isResponseNumber } from "../../workspace/scope.ts";
import type { CommandReads, QueryRecord, ResponseRecord, Trace } from "../../workspace/trace.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { readReplayedPlay } from "../replay/replayed_play.ts";
import { playsMadeFrom } from "./discovery_cost.ts";

/** The Play that is being compiled, and the responses that its author has asked for by number. */
type Purpose = { name?: string; named?: (number | undefined)[]; held?: HeldPayload };

/** A payload that the caller has read already. It may be too large to hold twice. */
export type HeldPayload = { id: number; payload: string };

export function readRecording(workspace: Workspace, purpose: Purpose = {}): Recording {
  const trace = workspace.trace();
  const kept = trace.responses.filter(({ kind }) => kind !== "probe");
  const replayed = readReplayedPlay(workspace);
  const made = [...playsMadeFrom(workspace), ...replayed ? [replayed.name] : []];
  const byHand = { ...trace, responses: trace.responses.slice(replayed?.steps.length) };
  const payloads = new Map(
    kept.map((
      one,
    ) => [one.id, one.id === purpose.held?.id ? purpose.held.payload : workspace.payload(one)]),
  );
  const decisions = { constants: [], bind: [], keep: [] };
  const trials = trialsIn(byHand, purpose, made);
  return {
    ...trace,
    payloads,
    outputs: new Map(),
    ruleItems: new Map(),
    trials,
    replayed,
    decisions,
    utcOffset: localZone()(Date.parse(trace.responses[0]?.createdAt ?? "") || 0),
  };
}

/** Runs of the workspace's own Plays only try them out, unless another Play builds on one. */
function trialsIn({ responses, queries }: Trace, { name, named = [] }: Purpose, made: string[]) {
  const all = responses.flatMap<ResponseRecord>((one) => one.kind === "batch" ? one.calls : one);
  const read = [...all, ...queries].flatMap((one) => "reads" in one ? one.reads.selections : []);
  const used = new Set([...named, ...[...read, ...queries].map(({ response }) => response)]);
  const trials = responses.filter((one) => one.kind === "play")
    .filter(({ id, play }) => play === name || (made.includes(play) && !used.has(id)));
  return new Set(trials.map(({ id }) => id));
}

/**
 * Runs again the queries that the agent may have gone by. It reads only the recording,
 * since a demonstration that is kept with a Play outlives its workspace.
 */
export async function addOutputs(
  recording: Recording,
  workspace: Pick<Workspace, "home">,
): Promise<void> {
  for (
    const { id, response, query, reads } of recording.queries.filter((one) =>
      isWorthRunning(one, recording)
    )
  ) {
    try {
      const scope = scopeOfQuery(workspace, recording, { response, reads });
      const outputs = await evaluate(recording.payloads.get(response) ?? "null", query, scope);
      recording.outputs.set(id, `[${outputs.join(",")}]`);
    } catch (error) {
      if (!(error instanceof RoteError)) throw error;
    }
  }
}

/** What a query's references read when it ran, whatever the variables have become since. */
export function scopeAsItWas(
  workspace: Pick<Workspace, "home">,
  { bindings, payloads, responses }: Recording,
  reads: CommandReads,
): ReferenceScope {
  const trace: TraceReader = {
    response: (id) => responses.find((one) => one.id === id)!,
    payload: ({ id }) => payloads.get(id) ?? "null",
    bindingById: (id) => bindings.find((one) => one.id === id)!,
  };
  const scope: ReferenceScope = {
    ...emptyScope(workspace.home),
    hasVariable: (name) => Object.hasOwn(reads.variables, name),
    variable: (name) => bindings.find(({ id }) => id === own(reads.variables, name))!.value,
    hasSource: isResponseNumber,
    open(source, typed) {
      const id = Number(source);
      const read = reads.selections.find((one) => one.response === id && one.typed === typed);
      return { payload: payloads.get(id) ?? "null", query: read?.query ?? typed };
    },
    inputOf: (source) => queryInputOf(Number(source), trace, scope),
  };
  return scope;
}

/** The same for a query on a response. It has run once, so the body of an error is not refused. */
export function scopeOfQuery(
  workspace: Pick<Workspace, "home">,
  recording: Recording,
  { response, reads }: Pick<QueryRecord, "response" | "reads">,
): ReferenceScope {
  const scope = scopeAsItWas(workspace, recording, reads);
  return { ...scope, input: { ...scope.inputOf!(String(response))!, heads: undefined } };
}
