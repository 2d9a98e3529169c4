/** Looking at tasks, and handing them out. */
import { Notes, unknownTask } from "../../agents/notes/notes.ts";
import type { AssignedTask } from "../../agents/notes/shapes.ts";
import { notesWorkspace } from "../../agents/notes/spec.ts";
import { NoteStore } from "../../agents/notes/store.ts";
import { taskLinkOf, wholeTask } from "../../agents/notes/views.ts";
import { table } from "../../base/format.ts";
import { command, type Context } from "./command.ts";

export const commands = [
  command({
    name: "task list",
    summary: "List the tasks with their status",
    examples: ["rote task list"],
    run(_words, _flags, context) {
      const tasks = storeOf(context).tasks()
        .map((task) => ({ ...taskLinkOf(task), status: task.status }));
      const rows = tasks.map(({ taskId, status, title }) => [taskId, status, title]);
      return { data: { tasks }, text: rows.length > 0 ? table(rows) : "no tasks" };
    },
  }),
  command({
    name: "task show",
    takes: "TASK",
    summary: "Show a task, by its id or that of its note",
    examples: ["rote task show task-3f2a9c1e"],
    run([typed], _flags, context) {
      const store = storeOf(context);
      const data = store.read(() => {
        const task = store.tasks().find(({ id, noteId }) => id === typed || noteId === typed);
        if (!task) throw unknownTask(typed!, store);
        return wholeTask(store, task);
      });
      return { data, text: textOf(data) };
    },
  }),
  command({
    name: "task delegate",
    takes: "TASK",
    summary: "Assign a task, and print the id by which its agent finds it",
    flags: {
      caller: { value: "ID", help: "Who hands it out (user)" },
      specialist: { value: "ROLE", help: "The role of the agent (CRAFTER)" },
      "wait-mode": { value: "MODE", help: "How the caller means to wait; it is only recorded" },
    },
    examples: ["rote task delegate 3f2a9c1e-7b64-4d0a-9e55-1c8f0b2d6a47 --specialist GATE"],
    async run([taskId], flags, context) {
      const data = await new Notes(context.home, context).delegateTaskToAgent({
        taskId: taskId!,
        callerAgentId: flags.caller ?? "user",
        specialist: flags.specialist ?? "CRAFTER",
        waitMode: flags["wait-mode"],
        workspaceId: context.workspace,
      });
      return { data, text: data.agentId, hints: [`rote task mine ${data.agentId}`] };
    },
  }),
  command({
    name: "task mine",
    takes: "AGENT",
    summary: "Show the task that was assigned to an agent",
    examples: ["rote task mine 8d1c5e70-2a9f-4b36-b7c4-6e0f3a5d9b12"],
    async run([agentId], _flags, context) {
      const tasks = await new Notes(context.home, context)
        .getMyTask({ agentId: agentId!, workspaceId: context.workspace });
      return { data: { tasks }, text: tasks.map(textOf).join("\n\n") };
    },
  }),
];

function storeOf({ home, workspace }: Context): NoteStore {
  return new NoteStore(home, notesWorkspace(home, workspace));
}

function textOf({ title, taskId, noteId, status, content }: AssignedTask): string {
  return `# ${title}\n${status}, task ${taskId}, note ${noteId}\n\n${content}`.trimEnd();
}
