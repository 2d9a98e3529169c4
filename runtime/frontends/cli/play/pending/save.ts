import { command } from "../../command.ts";
import { stubs, workspaceOf } from "./stubs.ts";

export default command({
  takes: "[WORKSPACE]",
  summary: "Print the command that makes the pending Play, and create nothing",
  examples: ["rote play pending save triage"],
  async run([name], _flags, context) {
    const workspace = await workspaceOf(name, context);
    const pending = (await stubs()).requirePending(workspace);
    const { scaffoldCommand } = await import("../../../../lifecycle/drafts/scaffold_command.ts");
    const text = await scaffoldCommand(workspace, pending, context.warn);
    const note = "run that once the user agrees; either way, end with " +
      `rote play pending discard ${workspace.name}`;
    return { data: { ...pending, command: text }, text, note };
  },
});
