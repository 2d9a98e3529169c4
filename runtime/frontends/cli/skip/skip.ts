import { skip } from "../../../api/workspace.ts";
import { ask } from "../ask.ts";
import { command, responseNumber } from "../command.ts";

export default command({
  takes: "@N...",
  summary: "Mark responses as dead ends, which the compiler leaves out",
  flags: { undo: { help: "Remove the mark" } },
  examples: ["rote skip @2 @5"],
  async run(words, { undo }, context) {
    const ids = words.map(responseNumber);
    await ask(skip, { ids, undo }, context);
    const text = `${undo ? "restored" : "skipped"} ${ids.map((id) => `@${id}`).join(" ")}`;
    return { data: { ids, skipped: !undo }, text };
  },
});
