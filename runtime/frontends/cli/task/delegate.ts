import { Notes } from "../../../agents/notes/notes.ts";
import { command } from "../command.ts";

export default command({
  takes: "TASK",
  summary: "Assign a task, and print the id by which its agent finds it",
  flags: {
    caller: { value: "ID", help: "Who assigns it (user)" },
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
});
