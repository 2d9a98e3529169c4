import { command } from "../command.ts";
import { notesOf, requiredContent, SESSION_FLAG, taskSummary, TOO_MANY } from "./content.ts";

export default command({
  takes: "NOTE [CONTENT]",
  tooMany: TOO_MANY,
  summary: "Replace a note with text, @FILE or standard input; the spec's blocks become tasks",
  flags: { title: { value: "TITLE", help: "Change its title too" }, session: SESSION_FLAG },
  examples: ["rote note set spec @spec.md"],
  async run([noteId, word], { title, session: sessionId }, context) {
    const content = await requiredContent(word);
    const change = { noteId: noteId!, content, title, sessionId };
    const data = await notesOf(context).setNoteContent(change);
    const saved = `saved ${data.noteId}`;
    if (!data.tasks) return { data, text: saved };
    const text = `${saved}: ${taskSummary(data.tasks, data.tasksCreated!)}`;
    return { data, text, hints: ["rote plan check spec"] };
  },
});
