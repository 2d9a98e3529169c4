import { table } from "../../../base/format.ts";
import { stringifyJson } from "../../../base/json.ts";
import { clip, oneLine } from "../../../base/text.ts";
import { describeWrite, LATEST } from "../../../engine/runs/history.ts";
import { reportSteps, stepNodes } from "../../../engine/runs/step_reports.ts";
import { command } from "../command.ts";
import { rehearsalOf, reportText } from "../shared/run_outcome.ts";
import { SERVER_FLAGS } from "../shared/temporal_flags.ts";
import { currentRun } from "../shared/temporal_runs.ts";
import { runEntry, timeTaken } from "./list.ts";
import { stagesOf } from "./notes.ts";

const WRITES_SHOWN = 50;

export default command({
  takes: "[RUN]",
  summary: "Show the values, steps and writes of a run; by default the latest",
  flags: SERVER_FLAGS,
  examples: ["rote run show latest"],
  async run([id = LATEST], flags, context) {
    const run = await currentRun(id, flags, context);
    const [entry, state, { output, error, withheld }] = [runEntry(run), run.state(), run.ending()];
    const { parameters, given: { labels = {} } } = run;
    const sent = run.responses().filter((note) => note.write && note.kind !== "assumed");
    const writes = sent.map((note) => ({
      id: note.id,
      ...describeWrite(note),
      outcome: note.outcomeUnknown ? "unknown" : note.problem ? "failed" : "done",
    }));
    const rows = writes.slice(0, WRITES_SHOWN)
      .map(({ id, request, outcome }) => [`@${id}`, outcome, clip(request, 120)]);
    if (writes.length > rows.length) {
      rows.push(["", "", `and ${writes.length - rows.length} more`]);
    }
    const { stages, text: agents, hints } = stagesOf(run);
    const lines = [
      `${entry.run_id} of ${oneLine(entry.play)}: ${entry.status} ${timeTaken(entry)}`.trim(),
      ...Object.entries({ ...labels, ...parameters })
        .map(([name, value]) => `  ${name} = ${clip(stringifyJson(value), 120)}`),
      stepNodes(state).length > 0 && reportText(state),
      rows.length > 0 && `writes, and processes that may have written:\n${table(rows, "  ")}`,
      entry.rehearsal && withheld && rehearsalOf(withheld),
      agents,
      error?.message,
    ];
    const details = { parameters, labels, steps: reportSteps(state), writes, withheld, stages };
    const data = { ...entry, ...details, result: output?.result ?? null, error: error ?? null };
    return { data, text: lines.filter(Boolean).join("\n"), hints };
  },
});
