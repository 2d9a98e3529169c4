import { clip, oneLine } from "../../../../base/text.ts";
import { listPending, type Pending } from "../../../../lifecycle/drafts/pending.ts";
import { command } from "../../command.ts";

export default command({
  summary: "List the workspaces that have a pending Play, the newest first",
  examples: ["rote play pending list"],
  run(_words, _flags, { home }) {
    const pending = listPending(home);
    return { data: { pending }, rows: pending.map(rowOf), ifEmpty: "no Play is pending" };
  },
});

function rowOf({ workspace, name, written_at, description, notes }: Pending): string[] {
  return [workspace, name, written_at, clip(oneLine(description ?? notes ?? ""), 70)];
}
