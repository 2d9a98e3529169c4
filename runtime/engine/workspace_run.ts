/** A run within a workspace: its values can be references, and its result takes the next `@N`. */
import { reasonOf, RoteError } from "../base/errors.ts";
import type { Home } from "../base/home.ts";
import { type JsonObject, mapValues } from "../base/json.ts";
import { clip, oneLine } from "../base/text.ts";
import { isInstalled } from "../plays/library/names.ts";
import type { Play, PlayParameter } from "../plays/format/play.ts";
import { findPulls, uriOf } from "../plays/library/pulls.ts";
import { substitute } from "../query/evaluate.ts";
import { parseTemplate } from "../query/references.ts";
import { workspaceScope } from "../workspace/scope.ts";
import type { ArgumentSummary, CommandReads, PlayRecord } from "../workspace/trace.ts";
import { workspaceUsage } from "../workspace/usage.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { hasOwnWords } from "./inputs.ts";
import type { Run, Runner, RunRequest, RunStart } from "./run_play.ts";
import { sealValues } from "./secret_values.ts";
import type { RunSetting } from "./step_kind.ts";

/** The values of a run as they were typed and as they came out, and what that read. */
export interface TypedValues {
  template: JsonObject;
  values: JsonObject;
  reads: CommandReads;
}

interface WorkspaceRunRequest extends Omit<RunRequest, "values"> {
  workspace: Workspace;
  given: TypedValues;
  /** Gives each of its calls and processes an `@N` too, before that of its result. */
  keepsResponses?: boolean;
}

export interface WorkspaceRun extends Run {
  /** Its `@N` and what that holds. A rehearsal has none. */
  kept?: { workspace: string; id: number; payload: string };
}

/**
 * Resolves the values that are one whole reference. `$name` within a longer value stays text, since
 * the command may have been typed with no workspace in mind.
 */
export async function resolveValues(
  workspace: Workspace,
  template: JsonObject,
  { literal = false } = {},
): Promise<TypedValues> {
  const scope = workspaceScope(workspace);
  const values = { ...template };
  for (const [name, value] of literal ? [] : Object.entries(template)) {
    const [only, ...rest] = typeof value === "string" ? parseTemplate(value, scope) : [];
    if (only && only.kind !== "text" && rest.length === 0) {
      values[name] = await substitute(value, scope);
    }
  }
  return { template, values, reads: scope.reads() };
}

export async function runPlayInWorkspace(
  setting: RunSetting,
  runner: Runner,
  { workspace, given: asked, keepsResponses, ...request }: WorkspaceRunRequest,
): Promise<WorkspaceRun> {
  const { play, gateway: { vault: { redactor } } } = setting;
  const { values, words, marks } = await sealValues(setting, { ...asked, words: request.words });
  const { reads } = asked;
  const template = mapValues(
    asked.template,
    (typed, name) => typed === asked.values[name] ? values[name]! : typed,
  );
  workspace.sealVariables(marks);
  const { model, provider } = workspaceUsage(workspace);
  const usual = model === null || request.labels?.model
    ? {}
    : { model, ...provider && { provider } };
  const labels = { ...usual, ...request.labels };
  let started: RunStart | undefined;
  let reserved: number | undefined;
  let paused: PlayRecord | undefined;
  let hasWritten = false;

  function store(run: RunStart, outcome: RunOutcome, payload = "null"): number {
    const given = request.resume ? { ...run.parameters, ...values } : values;
    const record: PlayRecord = {
      ...playRecordHead(workspace.home, play),
      status: outcome.problem ? "failed" : "completed",
      run: run.id,
      ...outcome,
      template: redactor.value<JsonObject>({ ...given, ...template }),
      arguments: redactor.value(given),
      reads,
      hasOwnWords: hasOwnWords(play, request.words) || undefined,
      ...paused && { template: paused.template, arguments: paused.arguments, reads: paused.reads },
    };
    return workspace.record(record, payload, { id: reserved });
  }

  const run = await runner({
    ...request,
    values,
    words,
    labels,
    onStart(run) {
      started = run;
      for (const one of request.resume && !keepsResponses ? workspace.responses() : []) {
        if (one.kind === "play" && one.run === run.id && one.isPaused) {
          [paused, reserved] = [one, one.id];
        }
      }
      request.onStart?.(run);
    },
    // Like any write, a run is in the trace before it acts, unless its responses must come first.
    onFirstWrite() {
      hasWritten = !setting.rehearse;
      if (hasWritten && !keepsResponses) reserved = store(started!, failed("no end", true));
    },
  }).catch((error) => {
    const cause = setting.signal?.aborted ? "an interruption" : redactor.text(reasonOf(error));
    if (hasWritten) store(started!, failed(cause, true));
    throw error;
  });
  try {
    if (keepsResponses) (await import("./runs/responses.ts")).keepResponses(workspace, run.id);
    if (setting.rehearse) return run;
    const payload = run.payload();
    const cause = run.error?.message.replace(`${play.name} failed\n`, "");
    const outcome = cause === undefined ? { write: run.write } : failed(cause, run.write);
    const isPaused = run.status === "paused" || undefined;
    const id = store(run, { ...outcome, isPaused }, payload);
    return { ...run, kept: { workspace: workspace.name, id, payload } };
  } catch (error) {
    if (!(error instanceof RoteError)) throw error;
    setting.warn(`the result is only in the record of ${run.id}: ${error.message}`);
    return run;
  }
}

type RunOutcome = Pick<PlayRecord, "write" | "problem" | "outcomeUnknown" | "isPaused">;

function failed(cause: string, write: boolean): RunOutcome {
  return { write, problem: clip(oneLine(cause), 200), outcomeUnknown: write || undefined };
}

/** Which Play was run, be it by hand or as a step of a replay. */
export function playRecordHead(home: Home, play: Play) {
  const parameters = play.parameters.map(summaryOf);
  const target = targetOf(home, play);
  return { kind: "play", play: play.name, target, summary: play.description, parameters } as const;
}

function targetOf(home: Home, play: Play): string {
  if (isInstalled(home, play)) return play.name;
  const pulls = play.package ? findPulls(home, { digest: play.package.digest }) : [];
  const pull = pulls.find(({ source }) => source.startsWith("http"));
  return pull ? uriOf(pull) : play.entry;
}

function summaryOf({ name, type, description, choices }: PlayParameter): ArgumentSummary {
  return { key: name, types: [type], description, choices };
}
