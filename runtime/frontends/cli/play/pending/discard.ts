import { command } from "../../command.ts";
import { stubs, workspaceOf } from "./stubs.ts";

export default command({
  takes: "[WORKSPACE]",
  summary: "Drop the pending Play and its reminder; the trace stays",
  examples: ["rote play pending discard triage"],
  async run([name], _flags, context) {
    const workspace = await workspaceOf(name, context);
    const { findPending, settlePending } = await stubs();
    const pending = findPending(workspace);
    settlePending(workspace);
    return {
      data: { workspace: workspace.name, discarded: pending?.name ?? null },
      text: pending
        ? `${pending.name} is no longer pending; workspace ${workspace.name} keeps its trace`
        : `no Play was pending in workspace ${workspace.name}`,
    };
  },
});
