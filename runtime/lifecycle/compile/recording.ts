/** Reads all of a workspace for the compiler, which does no I/O and runs no query itself. */
import { RoteError } from "../../base/errors.ts";
import { own } from "../../base/json.ts";
import type { Recording } from "../../compiler/decisions.ts";
import { decides } from "../../compiler/explain/shown.ts";
import { emptyScope, evaluate, type ReferenceScope } from "../../query/evaluate.ts";
import { isResponseNumber } from "../../workspace/scope.ts";
import type { CommandReads, ResponseRecord, Trace } from "../../workspace/trace.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { readReplayedPlay } from "../replay/replayed_play.ts";
import { playsMadeFrom } from "./discovery_cost.ts";

/** The Play that is being compiled, and the responses that its author has asked for by number. */
type Purpose = { name?: string; named?: (number | undefined)[] };

export function readRecording(workspace: Workspace, purpose: Purpose = {}): Recording {
  const trace = workspace.trace();
  const kept = trace.responses.filter(({ kind }) => kind !== "probe");
  const replayed = readReplayedPlay(workspace);
  const made = [...playsMadeFrom(workspace), ...replayed ? [replayed.name] : []];
  return {
    ...trace,
    payloads: new Map(kept.map((one) => [one.id, workspace.payload(one)])),
    outputs: new Map(),
    trials: trialsIn({ ...trace, responses: trace.responses.slice(replayed?.steps.length) }, {
      ...purpose,
      made,
    }),
    replayed,
  };
}

/** Runs of the workspace's own Plays only try them out, unless another Play builds on one. */
function trialsIn(
  { responses, queries }: Trace,
  { name, named = [], made }: Purpose & { made: string[] },
): Set<number> {
  const read = [
    ...responses.flatMap<ResponseRecord>((one) => one.kind === "batch" ? one.calls : one),
    ...queries,
  ]
    .flatMap((one) => "reads" in one ? one.reads.selections : []);
  const used = new Set([...named, ...[...read, ...queries].map(({ response }) => response)]);
  return new Set(
    responses.filter((one) =>
      one.kind === "play" && (one.play === name || (made.includes(one.play) && !used.has(one.id)))
    ).map(({ id }) => id),
  );
}

/** Runs again the queries by which the agent may have chosen a value. */
export async function addOutputs(recording: Recording, workspace: Workspace): Promise<void> {
  const last = recording.responses.at(-1)?.id ?? 0;
  for (
    const query of recording.queries.filter((one) =>
      decides(one) && (one.after ?? one.response) < last
    )
  ) {
    try {
      const scope = scopeAsItWas(workspace, recording, query.reads);
      const outputs = await evaluate(
        recording.payloads.get(query.response) ?? "null",
        query.query,
        scope,
      );
      recording.outputs.set(query.id, `[${outputs.join(",")}]`);
    } catch (error) {
      if (!(error instanceof RoteError)) throw error;
    }
  }
}

/** What a query's references read when it ran, whatever the variables have become since. */
export function scopeAsItWas(
  workspace: Workspace,
  { bindings, payloads }: Recording,
  reads: CommandReads,
): ReferenceScope {
  return {
    ...emptyScope(workspace.home),
    hasVariable: (name) => Object.hasOwn(reads.variables, name),
    variable: (name) => bindings.find(({ id }) => id === own(reads.variables, name))!.value,
    hasSource: isResponseNumber,
    open(source, typed) {
      const read = reads.selections.find((one) =>
        one.response === Number(source) && one.typed === typed
      );
      return { payload: payloads.get(Number(source)) ?? "null", query: read?.query ?? typed };
    },
  };
}
