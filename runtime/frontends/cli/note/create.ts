import { checkType } from "../../../agents/notes/text.ts";
import { command } from "../command.ts";
import { contentOf, notesOf, SESSION_FLAG, TOO_MANY } from "./content.ts";

export default command({
  takes: "TITLE [CONTENT]",
  tooMany: TOO_MANY,
  summary: "Make a note from text, @FILE or standard input",
  flags: {
    id: { value: "ID", help: "Its id, in place of a new UUID" },
    type: { value: "TYPE", help: "spec, task or general (general)" },
    session: SESSION_FLAG,
  },
  examples: ["rote note create 'API design' @design.md --id design"],
  async run([title, word], flags, context) {
    const type = checkType(flags.type);
    const content = await contentOf(word);
    const note = { title: title!, content, type, noteId: flags.id, sessionId: flags.session };
    const data = await notesOf(context).createNote(note);
    return { data, text: `created ${data.noteId}` };
  },
});
