import { unknownTask } from "../../../agents/notes/notes.ts";
import type { AssignedTask } from "../../../agents/notes/shapes.ts";
import { wholeTask } from "../../../agents/notes/spec.ts";
import { NoteStore, notesWorkspace } from "../../../agents/notes/store.ts";
import { command, type Context } from "../command.ts";

export default command({
  takes: "TASK",
  summary: "Show a task, by its id or that of its note",
  examples: ["rote task show task-3f2a9c1e"],
  run([typed], _flags, context) {
    const store = noteStoreOf(context);
    const data = store.read(() => {
      const task = store.tasks().find(({ id, noteId }) => id === typed || noteId === typed);
      if (!task) throw unknownTask(typed!, store);
      return wholeTask(store, task);
    });
    return { data, text: taskText(data) };
  },
});

export function noteStoreOf({ home, workspace }: Context): NoteStore {
  return new NoteStore(home, notesWorkspace(home, workspace));
}

export function taskText({ title, taskId, noteId, status, content }: AssignedTask): string {
  return `# ${title}\n${status}, task ${taskId}, note ${noteId}\n\n${content}`.trimEnd();
}
