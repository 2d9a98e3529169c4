import { workspaceUsage } from "../../../workspace/usage.ts";
import type { Workspace } from "../../../workspace/workspace.ts";
import { command, type Outcome } from "../command.ts";

export default command({
  summary: "Show the model of the workspace",
  examples: ["rote model show"],
  run: async (_words, _flags, { openWorkspace }) => modelOutcome(await openWorkspace()),
});

export function modelOutcome(workspace: Workspace): Outcome {
  const { model, provider } = workspaceUsage(workspace);
  const label = model === null ? "not set" : model + (provider ? ` (${provider})` : "");
  const text = `the model of workspace ${workspace.name} is ${label}`;
  return { data: { workspace: workspace.name, model, provider }, text };
}
