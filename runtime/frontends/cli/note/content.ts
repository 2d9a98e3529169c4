import { Notes } from "../../../agents/notes/notes.ts";
import type { TaskLink } from "../../../agents/notes/shapes.ts";
import { table } from "../../../base/format.ts";
import { io } from "../../../base/io.ts";
import { plural } from "../../../base/text.ts";
import { type Context, usageError } from "../command.ts";
import { readText, readWord } from "../input.ts";

export const TOO_MANY = "give the content as one word in quotes, as @FILE, or on standard input";
export const SESSION_FLAG = {
  value: "ID",
  help: "Label it, and tasks made from it, with a session",
};

export function notesOf({ home, workspace, warn }: Context): Notes {
  return new Notes(home, { workspace, warn });
}

export async function contentOf(word: string | undefined): Promise<string> {
  if (word === undefined) return io.stdin.isTerminal() ? "" : await readText("-");
  // `@@@task` opens a task block, and so is text and not the name of a file.
  return word.startsWith("@@") ? word : await readWord(word);
}

/** Content that was merely forgotten must not empty a note, and delete its tasks. */
export async function requiredContent(word: string | undefined): Promise<string> {
  const content = await contentOf(word);
  if (word !== undefined || content !== "") return content;
  const hint = "give text, @FILE or standard input; rote note set NOTE '' empties a note";
  throw usageError("cannot change the note: no content was given", hint);
}

export function taskSummary(tasks: TaskLink[], created: number): string {
  const rows = tasks.map(({ taskId, noteId, title }) => [taskId, noteId, title]);
  return `${plural(tasks.length, "task")}, ${created} new\n${table(rows, "  ")}`;
}
