import { Notes } from "../../../agents/notes/notes.ts";
import { command } from "../command.ts";
import { taskText } from "./show.ts";

export default command({
  takes: "AGENT",
  summary: "Show the task that was assigned to an agent",
  examples: ["rote task mine 8d1c5e70-2a9f-4b36-b7c4-6e0f3a5d9b12"],
  async run([agentId], _flags, context) {
    const tasks = await new Notes(context.home, context)
      .getMyTask({ agentId: agentId!, workspaceId: context.workspace });
    return { data: { tasks }, text: tasks.map(taskText).join("\n\n") };
  },
});
