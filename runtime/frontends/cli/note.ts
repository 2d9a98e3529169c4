/** Reading and writing notes. */
import { Notes } from "../../agents/notes/notes.ts";
import type { TaskLink } from "../../agents/notes/shapes.ts";
import { checkType } from "../../agents/notes/text.ts";
import { RoteError } from "../../base/errors.ts";
import { table } from "../../base/format.ts";
import { plural } from "../../base/text.ts";
import { command, type Context } from "./command.ts";
import { readText } from "./input.ts";

const TOO_MANY = "give the content as one word in quotes, as @FILE, or on standard input";
const SESSION_FLAG = { value: "ID", help: "Label it, and tasks made from it, with a session" };

export const commands = [
  command({
    name: "note create",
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
  }),
  command({
    name: "note read",
    takes: "NOTE",
    summary: "Print a note",
    examples: ["rote note read spec"],
    async run([noteId], _flags, context) {
      const data = await notesOf(context).readNote({ noteId: noteId! });
      return { data, text: data.content === "" ? undefined : data.content.replace(/\n$/, "") };
    },
  }),
  command({
    name: "note list",
    summary: "List the notes",
    flags: { type: { value: "TYPE", help: "Only those of one type: spec, task or general" } },
    examples: ["rote note list --type task"],
    async run(_words, flags, context) {
      const notes = await notesOf(context).listNotes({ type: checkType(flags.type) });
      const rows = notes.map((note) => [note.noteId, note.type, note.updatedAt, note.title]);
      return { data: { notes }, text: rows.length > 0 ? table(rows) : "no notes" };
    },
  }),
  command({
    name: "note set",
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
  }),
  command({
    name: "note append",
    takes: "NOTE [CONTENT]",
    tooMany: TOO_MANY,
    summary: "Add text, @FILE or standard input to the end of a note",
    examples: ["rote note append spec 'The parser is done.'"],
    async run([noteId, word], _flags, context) {
      const content = await requiredContent(word);
      const data = await notesOf(context).appendToNote({ noteId: noteId!, content });
      return { data, text: `added to ${data.noteId}` };
    },
  }),
  command({
    name: "note convert",
    takes: "NOTE",
    summary: "Make tasks of the @@@task blocks in a note",
    examples: ["rote note convert design"],
    async run([noteId], _flags, context) {
      const data = await notesOf(context).convertTaskBlocks({ noteId: noteId! });
      const text = "tasks" in data ? taskSummary(data.tasks, data.blocksConverted) : data.message;
      return { data, text };
    },
  }),
];

function notesOf({ home, workspace, warn }: Context): Notes {
  return new Notes(home, { workspace, warn });
}

async function contentOf(word: string | undefined): Promise<string> {
  if (word === undefined) return Deno.stdin.isTerminal() ? "" : await readText("-");
  // Text may well begin with a block's @@@, and a file's name hardly does.
  const isFile = word === "-" || /^@(?!@)/.test(word);
  return isFile ? await readText(word.replace(/^@/, "")) : word;
}

/** Content that was merely forgotten must not empty a note, and delete its tasks. */
async function requiredContent(word: string | undefined): Promise<string> {
  const content = await contentOf(word);
  if (word !== undefined || content !== "") return content;
  throw new RoteError("usage", "cannot change the note: no content was given", {
    hint: "give text, @FILE or standard input; rote note set NOTE '' empties a note",
  });
}

function taskSummary(tasks: TaskLink[], created: number): string {
  const rows = tasks.map(({ taskId, noteId, title }) => [taskId, noteId, title]);
  return `${plural(tasks.length, "task")}, ${created} new\n${table(rows, "  ")}`;
}
