import { asText } from "../../../base/json.ts";
import { clip, oneLine } from "../../../base/text.ts";
import type { NodeFailure } from "../../../engine/play_scope.ts";
import { LATEST } from "../../../engine/runs/history.ts";
import type { SchedulerEvent } from "../../../engine/scheduler.ts";
import { command } from "../command.ts";
import { SERVER_FLAGS } from "../shared/temporal_flags.ts";
import { currentRun } from "../shared/temporal_runs.ts";
import { noteCells } from "./notes.ts";

export default command({
  takes: "[RUN]",
  summary: "List the events of a run, in order",
  flags: SERVER_FLAGS,
  examples: ["rote run events latest"],
  async run([id = LATEST], flags, context) {
    const run = await currentRun(id, flags, context);
    const notes = run.notes().filter(({ type }) => type !== "message");
    const entries = [
      ...run.events().map((event) => ({ event, cells: eventCells(event) })),
      ...notes.map((event) => ({ event, cells: noteCells(event) })),
    ].sort((a, b) => a.event.number - b.event.number);
    const events = entries.map(({ event }) => event);
    const rows = entries.map(({ event, cells }) => [String(event.number), event.at, ...cells]);
    return { data: { run_id: run.row.id, events }, rows };
  },
});

function eventCells(event: SchedulerEvent): string[] {
  if (event.type === "begun") {
    return ["begun", "", event.nodes.map(({ path }) => path.slice(1)).join(" ")];
  }
  const { path, attempt } = event.node;
  const note = event.type === "expanded"
    ? `into ${event.nodes.length}`
    : event.type === "failed"
    ? (event.handle as NodeFailure).message
    : asText(event.handle);
  const type = event.type === "failed" && event.retry ? "retried" : event.type;
  const place = path.slice(1) + (attempt > 1 ? ` (attempt ${attempt})` : "");
  return [type, place, clip(oneLine(note), 160)];
}
