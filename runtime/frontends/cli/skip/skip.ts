import { currentWorkspace } from "../../../workspace/locate.ts";
import { command, responseNumber } from "../command.ts";

export default command({
  takes: "@N...",
  summary: "Mark responses as dead ends, which the compiler leaves out",
  flags: { undo: { help: "Take the mark back" } },
  examples: ["rote skip @2 @5"],
  async run(words, { undo }, { home, workspace }) {
    const ids = words.map(responseNumber);
    (await currentWorkspace(home, workspace)).setSkipped(ids, !undo);
    const text = `${undo ? "restored" : "skipped"} ${ids.map((id) => `@${id}`).join(" ")}`;
    return { data: { ids, skipped: !undo }, text };
  },
});
