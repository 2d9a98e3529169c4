/** When each node of a run was at work. The log has only the ends, and the scheduler gives the starts. */
import type { NodeSuccess } from "../play_scope.ts";
import type { PastRun } from "./history.ts";
import { advance, initialState } from "../scheduler.ts";

/** One attempt at a node, in milliseconds of the run's own time. */
export interface AttemptSpan {
  from: number;
  to: number;
  /** `open` goes on, or did until the run was stopped. */
  end: "completed" | "failed" | "skipped" | "open";
}

/** The time between a stop and its resume is left out. */
export function timesOf(run: PastRun, now: number) {
  const state = initialState();
  const spans = new Map<string, AttemptSpan[]>();
  const open = new Map<string, AttemptSpan>();
  let origin = Date.parse(run.row.started_at);
  let time = 0;
  const extendOpen = () => open.forEach((span) => span.to = time);
  for (const event of run.events()) {
    if (event.type === "begun" && spans.size > 0) {
      origin = Date.parse(event.at) - time;
      extendOpen();
      open.clear();
    }
    time = Math.max(time, Date.parse(event.at) - origin);
    if (event.type !== "begun" && event.type !== "expanded" && open.has(event.node.path)) {
      const { path } = event.node;
      Object.assign(open.get(path)!, { to: time, end: event.type });
      open.delete(path);
      if ((event.handle as NodeSuccess | null)?.restored) spans.get(path)!.pop();
    }
    for (const command of advance(state, event).commands) {
      if (command.type !== "start" || open.has(command.node.path)) continue;
      const span: AttemptSpan = { from: time, to: time, end: "open" };
      open.set(command.node.path, span);
      spans.getOrInsert(command.node.path, []).push(span);
    }
  }
  time = Math.max(time, (endOf(run, now) ?? 0) - origin);
  extendOpen();
  return { state, spans, length: time };
}

/** When the run ended, or now if it goes on. A killed run has no such time. */
export function endOf({ row, status }: PastRun, now: number): number | undefined {
  if (status === "running") return now;
  return row.finished_at === null ? undefined : Date.parse(row.finished_at);
}
