import { duration } from "../../../base/format.ts";
import { oneLine } from "../../../base/text.ts";
import { listRuns, type PastRun } from "../../../engine/runs/history.ts";
import { command } from "../command.ts";

export default command({
  takes: "[PLAY]",
  summary: "List the runs, newest first, of all Plays and assemblies or of one",
  flags: { limit: { value: "N", help: "The most runs to show (20)" } },
  examples: ["rote run list latest-comments"],
  run([play], { limit = 20 }, { home }) {
    const runs = listRuns(home, { play, limit }).map(runEntry);
    const rows = runs.map((run) => [
      run.run_id,
      oneLine(run.play),
      run.status + (run.rehearsal ? " (rehearsal)" : ""),
      timeTaken(run),
    ]);
    return { data: { runs }, rows, ifEmpty: "no runs" };
  },
});

export function runEntry({ row, status, given: { temporal } }: PastRun) {
  const { id, play, entry, digest, started_at, finished_at, rehearsal, kind, tokens } = row;
  const { address, namespace, queue } = temporal ?? {};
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
    ...temporal && { temporal: { address, namespace, queue } },
  };
}

export function timeTaken({ started_at, finished_at }: ReturnType<typeof runEntry>): string {
  return finished_at ? `after ${duration(Date.parse(finished_at) - Date.parse(started_at))}` : "";
}
