import { command } from "../command.ts";
import { notesOf, taskSummary } from "./content.ts";

export default command({
  takes: "NOTE",
  summary: "Make tasks of the @@@task blocks in a note",
  examples: ["rote note convert design"],
  async run([noteId], _flags, context) {
    const data = await notesOf(context).convertTaskBlocks({ noteId: noteId! });
    const text = "tasks" in data ? taskSummary(data.tasks, data.blocksConverted) : data.message;
    return { data, text };
  },
});
