/** Finds and saves notes, in step with the status of their tasks, within a transaction of the caller's. */
import { RoteError } from "../../base/errors.ts";
import { withTrueBoxes } from "./links.ts";
import { type NoteRecord, type NoteStore, SPEC, type TaskRecord } from "./store.ts";
import type { TaskStatus } from "./task.ts";
import { checkLength } from "./text.ts";

const EMPTY_SPEC = { id: SPEC, title: "Spec", type: "spec", content: "", sessionId: null } as const;

/** The spec is made when it is first asked for, so this needs the write lock. */
export function requireNote(store: NoteStore, id: string): NoteRecord {
  const note = store.note(id);
  if (note) return note;
  if (id === SPEC) return store.saveNote(EMPTY_SPEC);
  throw new RoteError("not_found", `there is no note ${id} in workspace ${store.workspace}`, {
    hint: "rote note list shows the notes, and rote note create makes one",
  });
}

/** Saves text from outside, in which the box before a task's link is not taken on trust. */
export function saveWritten(store: NoteStore, note: Omit<NoteRecord, "updatedAt">): NoteRecord {
  checkLength(note.content);
  return store.saveNote({ ...note, content: withTrueBoxes(note.content, store.tasks()) });
}

/** A task's note shows its status, and so counts as updated with it. */
export function changeStatus(store: NoteStore, task: TaskRecord, status: TaskStatus): void {
  store.saveTask({ ...task, status });
  store.saveNote(store.note(task.noteId)!);
}

/** Updates all notes' checkboxes after a change of status, as any note may link to any task. */
export function correctBoxes(store: NoteStore): void {
  const tasks = store.tasks();
  for (const note of store.notesHolding("](task://")) {
    const content = withTrueBoxes(note.content, tasks);
    if (content !== note.content) store.saveNote({ ...note, content });
  }
}
