import { findPending, settlePending } from "../../../../lifecycle/drafts/pending.ts";
import { command } from "../../command.ts";

export default command({
  takes: "[WORKSPACE]",
  summary: "Drop the pending Play and its reminder; the trace stays",
  examples: ["rote play pending discard triage"],
  async run([name], _flags, { openWorkspace }) {
    const workspace = await openWorkspace(name);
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
