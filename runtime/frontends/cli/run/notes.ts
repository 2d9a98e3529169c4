import { detailOf, placeOf, type RecordedNote } from "../../../agents/stage/note_text.ts";
import { table } from "../../../base/format.ts";
import { clip, oneLine, plural } from "../../../base/text.ts";
import type { PastRun } from "../../../engine/runs/history.ts";

export function noteCells(note: RecordedNote): string[] {
  return [note.type, placeOf(note), clip(oneLine(detailOf(note)), 160)];
}

/** How each agent's work ended, and the commands that would turn mechanical stages into Plays. */
export function stagesOf(run: PastRun): { stages: object[]; text?: string; hints: string[] } {
  const ends = run.notes().filter(({ type }) => type === "stage_end");
  const rows = ends.map((end) => [
    placeOf(end),
    String(end.cause),
    end.play ? `by the Play ${end.play}` : plural(Number(end.attempts), "attempt"),
    end.tokens ? plural(Number(end.tokens), "token") : "",
    end.workspace ? `${end.workspace}${end.mechanical ? " (mechanical)" : ""}` : "",
  ]);
  return {
    stages: ends.map(({ type: _type, number: _number, attempt: _attempt, ...end }) => end),
    text: ends.length > 0
      ? `agents, which used ${plural(run.row.tokens, "token")}:\n${table(rows, "  ")}`
      : undefined,
    hints: ends.filter(({ mechanical }) => mechanical).map(({ workspace }) =>
      `rote play compile ${workspace} --name ${String(workspace).replace(/^stage-|-\w+$/g, "")}`
    ),
  };
}
