import {
  detailOf,
  type RecordedNote,
  repeatOf,
  speakerOf,
} from "../../../agents/stage/note_text.ts";
import { RoteError } from "../../../base/errors.ts";
import { didYouMean } from "../../../base/nearest.ts";
import { clip, listOf, plural } from "../../../base/text.ts";
import { findRun, type PastRun } from "../../../engine/runs/history.ts";
import { command } from "../command.ts";

export default command({
  takes: "RUN STAGE",
  summary: "Print what one agent was told, said and did",
  flags: { repeat: { value: "N", help: "Which repeat of its loop (the last)" } },
  examples: ["rote run session latest 03-recommend/02-critique --repeat 2"],
  run([id, typed], flags, { home }) {
    const run = findRun(home, id!);
    const notes = run.notes();
    const stage = stageNamed(typed!, [...new Set(notes.map((note) => String(note.stage)))], run);
    const own = notes.filter((note) => note.stage === stage);
    const last = Math.max(...new Set(own.map(repeatOf)));
    const repeat = flags.repeat ?? last;
    const entries = own.filter((note) => repeatOf(note) === repeat);
    if (entries.length === 0) {
      const times = plural(last, "time");
      throw new RoteError("not_found", `${stage} has no repeat ${repeat}: it ran ${times}`);
    }
    const text = entries.flatMap(transcriptOf).join("\n\n");
    return { data: { run_id: run.row.id, stage, repeat, entries }, text };
  },
});

/** Finds `03-recommend/02-critique` by that path, or by `critique` if no other stage is so named. */
function stageNamed(typed: string, stages: string[], { row }: PastRun): string {
  if (stages.includes(typed)) return typed;
  const named = stages.filter((stage) =>
    stage.split("/").at(-1)!.replace(/^\d+-/, "") === typed.replace(/^\d+-/, "")
  );
  if (named.length === 1) return named[0]!;
  const message = `${row.id} has no session of ${typed}${didYouMean(typed, stages)}`;
  const hint = stages.length > 0 ? `it has ${clip(listOf(stages, "and"), 400)}` : undefined;
  throw new RoteError("not_found", message, { hint });
}

function transcriptOf(note: RecordedNote): string[] {
  if (note.type === "turn") return [];
  if (note.type !== "message") return [`[${note.type}] ${detailOf(note)}`];
  return [`[${speakerOf(note)}]\n${String(note.text).trimEnd()}`];
}
