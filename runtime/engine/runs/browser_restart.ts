/** A browser does not outlast its run, so a resume begins unfinished browser work again. */
import { RoteError } from "../../base/errors.ts";
import { clip } from "../../base/text.ts";
import type { ResumeState } from "../play_scope.ts";
import { type PlayOutline, stepAt } from "../prepare.ts";
import { describeWrite, type PastRun } from "./history.ts";

/** Marks those steps as not done, and gives a test for their paths. Throws if that would repeat a write. */
export function forgetBrowserWork(
  outline: PlayOutline,
  { earlier, past }: { earlier: PastRun; past: ResumeState },
): (path: string) => boolean {
  const notes = earlier.responses().filter(({ kind }) => kind === "browser");
  const skipped = new Set(
    earlier.events().flatMap((event) => event.type === "skipped" ? event.node.path : []),
  );
  const lost = new Set<string>();
  for (const { node } of notes) {
    const { part, prefix } = stepAt(outline, node);
    const paths = part.setting.play.steps.filter(({ kind }) => kind === "browser")
      .map(({ name }) => `${prefix}/${name}`);
    const isOver = past.completed.has(prefix) ||
      paths.every((path) => past.completed.has(path) || skipped.has(path));
    if (!isOver) paths.forEach((path) => lost.add(path));
  }
  const isLost = (path: string) => lost.has(path) || lost.has(path.replace(/\/\d+$/, ""));
  const writes = notes.filter(({ node, write }) => write && isLost(node)).map(describeWrite);
  if (writes.length > 0 && !past.forced) {
    const lines = writes.map(({ step, request }) => `  ${step}: ${clip(request, 200)}`);
    const { id } = earlier.row;
    const heading = `cannot resume ${id}: its browser is gone, and a new one would do these again`;
    throw new RoteError("outcome_unknown", [heading, ...lines].join("\n"), {
      hint: "if they are safe to repeat, add --force-resume",
      details: { run_id: id, writes },
    });
  }
  for (const known of [past.completed, past.expanded, past.saved, past.failed]) {
    for (const path of [...known.keys()].filter(isLost)) known.delete(path);
  }
  return isLost;
}
