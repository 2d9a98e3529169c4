import { table } from "../../../../base/format.ts";
import { clip, oneLine } from "../../../../base/text.ts";
import type { Pending } from "../../../../lifecycle/drafts/pending.ts";
import { command } from "../../command.ts";
import { stubs } from "./stubs.ts";

export default command({
  summary: "List the workspaces that have a pending Play, the newest first",
  examples: ["rote play pending list"],
  async run(_words, _flags, { home }) {
    const pending = (await stubs()).listPending(home);
    return { data: { pending }, text: table(pending.map(rowOf)) || "no Play is pending" };
  },
});

function rowOf({ workspace, name, written_at, description, notes }: Pending): string[] {
  return [workspace, name, written_at, clip(oneLine(description ?? notes ?? ""), 70)];
}
