/** Turns the scheduler's state into what the caller is told about each step. */
import { needsCaller, RoteError } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import type { BodyOutput } from "../bodies/broker.ts";
import { failureToError } from "../control/loop.ts";
import type { NodeFailure, NodeSuccess, PlayScope } from "../play_scope.ts";
import { haltAmong, isHalted, statusAfter } from "./halts.ts";
import type { NodeState, SchedulerState } from "../scheduler.ts";

/** How one step of a run ended. */
export interface StepReport {
  /** `restored` completed before a resume. Only a run that has not ended has steps `unfinished`. */
  status:
    | "completed"
    | "restored"
    | "failed"
    | "stopped"
    | "paused"
    | "blocked"
    | "skipped"
    | "unfinished";
  /** Why it failed, or was blocked or skipped. */
  message?: string;
  /** Why it did only a part of its work, though it completed. */
  degraded?: string;
}

/** The nodes of the steps of a run's own Play, by name and in the order that they were written. */
export function stepNodes(state: SchedulerState): [name: string, node: NodeState][] {
  return Object.values(state.nodes).filter(({ parent }) => parent === null)
    .map((node) => [node.path.slice(1), node]);
}

export function reportSteps(state: SchedulerState): Record<string, StepReport> {
  return Object.fromEntries(
    stepNodes(state).map(([name, node]) => [name, stepReport(node, state)]),
  );
}

export function reportsIn(frame: PlayScope): [name: string, report: StepReport][] {
  return frame.play.steps.map(({ name }) => [name, stepReport(frame.node(name), frame.run.state)]);
}

/** A Play's result as JSON text, or for a Play with only steps the body of each by name. */
export function resultPayload(frame: PlayScope, output: BodyOutput | undefined): string {
  if (output) return stringifyJson(output.result);
  const done = reportsIn(frame)
    .filter(([, { status }]) => status === "completed" || status === "restored");
  return `{${done.map(([name]) => `${JSON.stringify(name)}:${frame.body(name)}`).join(",")}}`;
}

export function stepReport(node: NodeState, state: SchedulerState): StepReport {
  const { status, handle } = node;
  const needed = () => blockersOf(node, state).join(", ");
  if (status === "failed") {
    const failure = handle as NodeFailure;
    const message = failure.code === "answer_needed" ? "it needs an answer" : failure.message;
    return { status: statusAfter(failure), message };
  }
  if (status === "blocked") {
    const isItem = node.locks?.some(({ name }) => name === node.parent);
    const cause = isItem
      ? "another item had failed, or the run had stopped"
      : "the run had stopped";
    return { status, message: needed() ? `it needs ${needed()}` : cause };
  }
  if (status === "skipped") {
    return { status, message: handle ? "its condition is false" : `it needs ${needed()}` };
  }
  if (status !== "completed") return { status: "unfinished" };
  const success = handle as NodeSuccess;
  if ("withheld" in success) {
    return { status: "skipped", message: `rehearsal: ${success.withheld}` };
  }
  const report: StepReport = { status: success.restored ? "restored" : "completed" };
  return success.warning === undefined ? report : { ...report, degraded: success.warning };
}

/** The steps whose failure blocked it, or that it was skipped along with. */
export function blockersOf(node: NodeState, state: SchedulerState): string[] {
  const causes = node.status === "blocked" ? ["failed", "blocked"] : ["skipped"];
  return node.needs.filter((need) => node.status === "blocked" || !node.after?.includes(need))
    .filter((need) => causes.includes(state.nodes[need]!.status))
    .map((need) => need.split("/").at(-1)!);
}

/** The error of a Play in which a step failed. Drift, credentials and policy keep their exit status. */
export function stepError(frame: PlayScope): RoteError | undefined {
  const nodes = frame.play.steps.map(({ name }) => frame.node(name));
  const failures = nodes.filter(({ status }) => status === "failed")
    .map(({ handle }) => handle as NodeFailure).filter((failure) => !needsCaller(failure));
  const halt = haltAmong(nodes);
  if (halt || failures.length === 0) return halt;
  const errors = failures.map(failureToError);
  const first = nodes.some(isHalted) && errors.find(({ exitStatus }) => exitStatus > 2) ||
    errors[0]!;
  const code = first.exitStatus > 2 ? first.code : "step_failed";
  const hints = new Set(failures.flatMap(({ hint }) => hint?.split("\n") ?? []));
  return new RoteError(code, failureText(frame.play.name, reportsIn(frame)), {
    hint: [...hints].join("\n") || undefined,
    details: failures.some(({ details }) => details?.outage) ? { outage: true } : undefined,
  });
}

export function failureText(play: string, reports: [string, StepReport][]): string {
  const lines = reports.map(([name, { status, message }]) =>
    `${name} ${status}${message ? `: ${message}` : ""}`.replaceAll("\n", "\n  ")
  );
  return [`${play} failed`, ...lines].join("\n  ");
}
