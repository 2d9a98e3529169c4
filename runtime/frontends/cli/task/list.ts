import { taskLinkOf } from "../../../agents/notes/views.ts";
import { command } from "../command.ts";
import { noteStoreOf } from "./show.ts";

export default command({
  summary: "List the tasks with their status",
  examples: ["rote task list"],
  run(_words, _flags, context) {
    const tasks = noteStoreOf(context).tasks()
      .map((task) => ({ ...taskLinkOf(task), status: task.status }));
    const rows = tasks.map(({ taskId, status, title }) => [taskId, status, title]);
    return { data: { tasks }, rows, ifEmpty: "no tasks" };
  },
});
