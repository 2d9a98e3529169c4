/** Keeps what the notes show of a task in step with its status. */
import { withTrueBoxes } from "./links.ts";
import type { NoteStore, TaskRecord } from "./store.ts";
import type { TaskStatus } from "./task.ts";

/** A task's note shows its status, and so counts as updated with it. */
export function changeStatus(store: NoteStore, task: TaskRecord, status: TaskStatus): void {
  store.saveTask({ ...task, status });
  store.saveNote(store.note(task.noteId)!);
}

/**
 * Updates the checkboxes of all notes after a change of status, since any note may link to any
 * task.
 */
export function correctBoxes(store: NoteStore): void {
  const tasks = store.tasks();
  for (const note of store.notesHolding("](task://")) {
    const content = withTrueBoxes(note.content, tasks);
    if (content !== note.content) store.saveNote({ ...note, content });
  }
}
