/** The timeline of a run that the scheduler drove: each node, with its children below it. */
import { stepReport } from "../../engine/runs/step_reports.ts";
import type { PastRun } from "../../engine/runs/history.ts";
import { type AttemptSpan, timesOf } from "../../engine/runs/times.ts";
import type { NodeState, SchedulerState } from "../../engine/scheduler.ts";
import type { Bar, TimelineRow } from "../../views/timeline.ts";
import { toneOf } from "./parts.ts";
import { link } from "./page.ts";

export interface Timeline {
  rows: TimelineRow[];
  length: number;
}

export function nodeTimeline(run: PastRun): Timeline {
  const { state, spans, length } = timesOf(run, Date.now());
  const isRunning = run.status === "running";
  const children = Map.groupBy(Object.values(state.nodes), ({ parent }) => parent);
  const rowsUnder = (parent: string | null, depth: number): TimelineRow[] =>
    (children.get(parent) ?? []).flatMap((node) => {
      const status = nodeStatus(node, state, isRunning);
      const own = spans.get(node.path) ?? [];
      const row: TimelineRow = {
        name: nameOf(node),
        depth,
        status,
        tone: toneOf(status),
        bars: own.map((one) => barOf(one, status === "running" && one === own.at(-1))),
        link: link("node", { run: run.row.id, path: node.path }),
        isDetail: true,
      };
      return [row, ...rowsUnder(node.path, depth + 1)];
    });
  return { rows: rowsUnder(null, 0), length };
}

/**
 * Whether the page must keep refreshing. This goes by the row and not the lock: a run may have
 * ended since its row was read, and outside agents add to a plan that no process holds.
 */
export function mayChange({ row }: PastRun): boolean {
  return row.status === null || (row.kind === "plan" && row.status !== "succeeded");
}

export function nodeStatus(node: NodeState, state: SchedulerState, isRunning: boolean): string {
  const { status, degraded } = stepReport(node, state);
  if (status !== "unfinished") return degraded ? "degraded" : status;
  const hasBegun = node.status === "running" || node.status === "expanded";
  if (isRunning) return hasBegun ? "running" : node.status;
  return hasBegun ? "interrupted" : "not begun";
}

/** Its path below its parent, where a number is that of an item or of a loop's repeat. */
function nameOf({ path, parent }: NodeState): string {
  return path.slice(parent?.length ?? 0).replace(/^\//, "")
    .replace(/^\d+$/, "item $&").replace(/^(\d+)\/(.+)/, "$2 (repeat $1)");
}

function barOf({ from, to, end }: AttemptSpan, goesOn: boolean): Bar {
  return { from, to, tone: toneOf(end !== "open" ? end : goesOn ? "running" : "interrupted") };
}
