import { skip } from "../../../api/workspace.ts";
import { command, responseNumber } from "../command.ts";

export default command({
  takes: "@N...",
  summary: "Mark responses as dead ends, which the compiler leaves out",
  flags: { undo: { help: "Remove the mark" } },
  examples: ["rote skip @2 @5"],
  async run(words, { undo }, { ask }) {
    const ids = words.map(responseNumber);
    await ask(skip, { ids, undo });
    const text = `${undo ? "restored" : "skipped"} ${ids.map((id) => `@${id}`).join(" ")}`;
    return { data: { ids, skipped: !undo }, text };
  },
});
