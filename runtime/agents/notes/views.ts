/** Stored records, in the shapes that the tools give. */
import type { Note, NoteHeading, TaskLink } from "./shapes.ts";
import type { NoteRecord, NoteStore, TaskRecord } from "./store.ts";

export function headingOf({ id, title, type }: NoteRecord): NoteHeading {
  return { noteId: id, title, type };
}

export function taskLinkOf({ id, noteId, title }: TaskRecord): TaskLink {
  return { taskId: id, noteId, title };
}

export function wholeNote(store: NoteStore, note: NoteRecord): Note {
  const { type, sessionId, content, updatedAt } = note;
  const task = store.taskOfNote(note.id);
  const metadata = {
    type,
    ...sessionId !== null && { sessionId },
    ...task && {
      linkedTaskId: task.id,
      parentNoteId: task.parentId,
      taskStatus: task.status,
      assignedAgentIds: store.assignments(task.id).map(({ agentId }) => agentId),
    },
  };
  return { ...headingOf(note), content, metadata, updatedAt };
}
