import { checkType } from "../../../agents/notes/text.ts";
import { command } from "../command.ts";
import { notesOf } from "./content.ts";

export default command({
  summary: "List the notes",
  flags: { type: { value: "TYPE", help: "Only those of one type: spec, task or general" } },
  examples: ["rote note list --type task"],
  async run(_words, flags, context) {
    const notes = await notesOf(context).listNotes({ type: checkType(flags.type) });
    const rows = notes.map((note) => [note.noteId, note.type, note.updatedAt, note.title]);
    return { data: { notes }, rows, ifEmpty: "no notes" };
  },
});
