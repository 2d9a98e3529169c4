/** What the command line prints about a run. */
import type { OutputMode } from "../../../../sdk/ts/messages.ts";
import { needsCaller } from "../../../base/errors.ts";
import { duration, table } from "../../../base/format.ts";
import { io } from "../../../base/io.ts";
import { asText, stringifyJson } from "../../../base/json.ts";
import { clip, oneLine, plural, shellQuote } from "../../../base/text.ts";
import type { BodyOutput } from "../../../engine/bodies/broker.ts";
import { layersOf } from "../../../engine/layers.ts";
import type { NodeFailure, NodeSuccess, WithheldWrite } from "../../../engine/play_scope.ts";
import type { Run } from "../../../engine/run_play.ts";
import {
  failureText,
  stepNodes,
  type StepReport,
  stepReport,
} from "../../../engine/runs/step_reports.ts";
import type { SchedulerEvent, SchedulerState } from "../../../engine/scheduler.ts";
import type { RunSetting } from "../../../engine/step_kind.ts";
import type { WorkspaceRun } from "../../../engine/workspace_run.ts";
import type { Outcome } from "../command.ts";
import { log } from "../terminal.ts";

/** `target` is the Play as the user named it. */
export function outcomeOfRun(
  run: WorkspaceRun,
  { play, rehearse, warn }: RunSetting,
  { target, mode, json }: { target: string; mode: OutputMode; json: boolean },
): Outcome {
  const { id, status, steps, withheld, output, error, kept } = run;
  const data = {
    ...kept && { id: kept.id },
    run_id: id,
    status,
    steps,
    result: output?.result ?? null,
    ...rehearse ? { withheld } : json && run.write && { writes: run.writes() },
  };
  if (output && (json || mode !== "human")) log(output.console);
  if (status === "partial") warn(`${play.name} says that it did only a part of its work`);
  if (mode === "json" && !error && output?.result === undefined && withheld.length === 0) {
    warn(`${play.name} sets no result`);
  }
  if (json) return { data, error };
  let text = outputText(run, mode);
  if (rehearse && mode === "human") text = [text ?? [], rehearsalOf(withheld)].flat().join("\n");
  else if (rehearse) log(`${rehearsalOf(withheld)}\n`);
  const failed = Object.entries(steps).filter(([, step]) => step.status === "failed");
  const note = kept &&
    `the ${error ? `${status} run` : "result"} is @${kept.id} of workspace ${kept.workspace}`;
  if (!error || needsCaller(error) || failed.length === 0) return { data, error, text, note };
  // The report has named the other steps.
  error.message = failureText(play.name, failed);
  const hints = rehearse ? [] : [`rote play run ${shellQuote(target)} --resume ${id}`];
  return { data, error, text, note, hints };
}

/** A Play with no body prints the report of its steps. Another logs it, if a step did not complete. */
function outputText({ steps, state, output, error }: Run, mode: OutputMode): string | undefined {
  const reports = Object.values(steps);
  // The report is no answer, so a run that needs its caller prints nothing to standard output.
  if (error && needsCaller(error)) {
    return void (reports.length > 0 && log(`${reportText(state)}\n`));
  }
  if (!output && mode === "human") return reportText(state);
  const hasProblem = reports.some(({ status, degraded }) => status !== "completed" || degraded);
  if (hasProblem || (isWatched() && reports.length > 0)) log(`${reportText(state)}\n`);
  if (mode !== "json") return output ? shownOutput(output, mode) : totalsOf(reports);
  return output?.result === undefined && error ? undefined : stringifyJson(output?.result);
}

/** Whether anyone reads the progress of a run on standard error. */
export function isWatched(): boolean {
  return io.stderr.isTerminal() || wantsProgress();
}

export function wantsProgress(): boolean {
  return Deno.env.get("ROTE_FLOW_PROGRESS") === "1";
}

/** What a body printed for a mode, or else its result. */
export function shownOutput(output: BodyOutput, mode: "human" | "summary"): string | undefined {
  if (output[mode] !== "") return output[mode].replace(/\n$/, "");
  if (output.result !== undefined) return asText(output.result, mode === "human" ? 2 : undefined);
}

/** A line for each step, with its layer, its response and its time, and then the totals. */
export function reportText(state: SchedulerState): string {
  const nodes = stepNodes(state);
  const layers = layersOf(new Map(nodes.map(([, { path, needs }]) => [path, needs])));
  const reports = nodes.map(([name, node]) => ({ name, node, ...stepReport(node, state) }))
    .sort((a, b) => layers.get(a.node.path)! - layers.get(b.node.path)!);
  const rows = reports.map(({ name, node, status, message, degraded }) => {
    const handle = (status === "unfinished" ? {} : node.handle ?? {}) as NodeSuccess | NodeFailure;
    const label = status === "failed" || status === "blocked" ? status.toUpperCase() : status;
    return [
      String(layers.get(node.path)),
      name,
      degraded ? "degraded" : label,
      addressIn(handle),
      handle.duration === undefined || status === "skipped" ? "" : duration(handle.duration),
      node.status === "failed" ? "" : clip(oneLine(degraded ?? message ?? ""), 160),
    ];
  });
  return [table(rows, "  "), totalsOf(reports)].filter(Boolean).join("\n");
}

export function rehearsalOf(withheld: WithheldWrite[]): string {
  const lines = withheld.map((one) => `${one.step}: ${one.request.replaceAll("\n", "\n    ")}`);
  return [`rehearsal: ${plural(withheld.length, "write")} not sent`, ...lines].join("\n  ");
}

export function showProgress(event: SchedulerEvent): void {
  if (event.type === "begun" || event.type === "expanded") return;
  const again = event.type === "failed" && event.retry;
  log(`  ${event.node.path.slice(1)} ${again ? "will be tried again" : event.type}\n`);
}

function addressIn(handle: NodeSuccess | NodeFailure): string {
  if ("items" in handle) return plural(handle.items.length, "item");
  const response = responseIn(handle);
  return response ? `@${response}` : "";
}

/** A step that failed has a response too, if it got as far as an answer. */
export function responseIn(handle: NodeSuccess | NodeFailure) {
  return "response" in handle ? handle.response : (handle as NodeFailure).details?.response_id;
}

function totalsOf(reports: StepReport[]): string {
  const groups = Map.groupBy(reports, ({ status, degraded }) => degraded ? "degraded" : status);
  const counts = [...groups].map(([status, group]) => `${group.length} ${status}`);
  return [plural(reports.length, "step"), counts.join(", ")].filter(Boolean).join(": ");
}
