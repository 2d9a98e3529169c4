import { duration, table } from "../../../base/format.ts";
import { oneLine } from "../../../base/text.ts";
import { listRuns, type PastRun } from "../../../engine/runs/history.ts";
import { command } from "../command.ts";
import { wholeNumber } from "../input.ts";

export default command({
  takes: "[PLAY]",
  summary: "List the runs, newest first, of all Plays and assemblies or of one",
  flags: { limit: { value: "N", help: "How many (20)" } },
  examples: ["rote run list latest-comments"],
  run([play], flags, { home }) {
    const runs = listRuns(home, { play, limit: wholeNumber("limit", flags.limit) ?? 20 }).map(
      entryOf,
    );
    const rows = runs.map((run) => [
      run.run_id,
      oneLine(run.play),
      run.status + (run.rehearsal ? " (rehearsal)" : ""),
      timeOf(run),
    ]);
    return { data: { runs }, text: runs.length > 0 ? table(rows) : "no runs" };
  },
});

export function entryOf({ row, status, given: { temporal } }: PastRun) {
  const { id, play, entry, digest, started_at, finished_at, rehearsal, kind, tokens } = row;
  return {
    run_id: id,
    kind,
    play,
    path: entry,
    digest,
    status,
    rehearsal: rehearsal === 1,
    started_at,
    finished_at,
    tokens,
    ...temporal &&
      {
        temporal: {
          address: temporal.address,
          namespace: temporal.namespace,
          queue: temporal.queue,
        },
      },
  };
}

export function timeOf({ started_at, finished_at }: ReturnType<typeof entryOf>): string {
  return finished_at ? `after ${duration(Date.parse(finished_at) - Date.parse(started_at))}` : "";
}
