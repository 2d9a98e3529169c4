/** Tasks with their sections read, as plans and agents get them. Only this part of notes loads `marked`. */
import type { Home } from "../../base/home.ts";
import { linkedNotes } from "./links.ts";
import { sectionItems, taskSections } from "./sections.ts";
import type { AssignedTask } from "./shapes.ts";
import { changeStatus, correctBoxes } from "./records.ts";
import { NoteStore, SPEC, type TaskRecord } from "./store.ts";
import type { NoteTask, TaskStatus } from "./task.ts";
import { taskLinkOf } from "./views.ts";

const NO_DEPENDENCY = /^(none|nothing|n\/a)(\.?$|\s*[(,;–—-])/i;

/** The spec's text, and the tasks that it links to, in its order. */
export function readSpec(home: Home, workspace: string): { text: string; tasks: NoteTask[] } {
  const store = new NoteStore(home, workspace);
  return store.read(() => {
    const text = store.note(SPEC)?.content ?? "";
    const records = linkedNotes(text).flatMap((noteId) => store.taskOfNote(noteId) ?? []);
    return { text, tasks: records.map(taskOf) };
  });
}

/** Takes statuses by task id. A task that a rewrite of the spec has removed meanwhile is passed over. */
export function setTaskStatuses(
  home: Home,
  workspace: string,
  statuses: Record<string, TaskStatus>,
): void {
  const store = new NoteStore(home, workspace);
  store.write(() => {
    const changed = store.tasks().filter(({ id, status }) => (statuses[id] ?? status) !== status);
    for (const task of changed) changeStatus(store, task, statuses[task.id]!);
    if (changed.length > 0) correctBoxes(store);
  });
}

export function taskOf({ id, noteId, title, content, status }: TaskRecord): NoteTask {
  const sections = taskSections(content);
  const criteria = sectionItems(sections.definitionOfDone);
  const dependsOn = sectionItems(sections.dependsOn).filter((item) => !NO_DEPENDENCY.test(item));
  return { id, noteId, title, content, sections, criteria, dependsOn, status };
}

/**
 * The objective and criteria come from the block, so that no one changes them by writing in the
 * task's note.
 */
export function wholeTask(store: NoteStore, task: TaskRecord): AssignedTask {
  const sections = taskSections(task.content);
  const { objective = task.content, scope, definitionOfDone, verification } = sections;
  return {
    ...taskLinkOf(task),
    content: store.note(task.noteId)!.content,
    linkedTaskId: task.id,
    taskStatus: task.status,
    objective,
    ...scope !== undefined && { scope },
    acceptanceCriteria: sectionItems(definitionOfDone),
    verificationCommands: sectionItems(verification),
    status: task.status,
  };
}
