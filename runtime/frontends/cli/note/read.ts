import { command } from "../command.ts";
import { notesOf } from "./content.ts";

export default command({
  takes: "NOTE",
  summary: "Print a note",
  examples: ["rote note read spec"],
  async run([noteId], _flags, context) {
    const data = await notesOf(context).readNote({ noteId: noteId! });
    return { data, text: data.content === "" ? undefined : data.content.replace(/\n$/, "") };
  },
});
