import { command } from "../command.ts";
import { notesOf, requiredContent, TOO_MANY } from "./content.ts";

export default command({
  takes: "NOTE [CONTENT]",
  tooMany: TOO_MANY,
  summary: "Add text, @FILE or standard input to the end of a note",
  examples: ["rote note append spec 'The parser is done.'"],
  async run([noteId, word], _flags, context) {
    const content = await requiredContent(word);
    const data = await notesOf(context).appendToNote({ noteId: noteId!, content });
    return { data, text: `added to ${data.noteId}` };
  },
});
