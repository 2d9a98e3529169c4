import { discard, obstacleIn } from "../../../gc/workspaces.ts";
import { openWorkspace } from "../../../workspace/locate.ts";
import { command, usageError } from "../command.ts";

export default command({
  takes: "NAME",
  summary: "Delete a workspace and its trace; the Plays made from it stay",
  flags: { force: { help: "Delete it even if its folder holds files of yours" } },
  examples: ["rote workspace remove triage"],
  async run([name], { force }, { home }) {
    const workspace = await openWorkspace(home, name!);
    const { reason, hint } = obstacleIn(workspace, { force }) ?? {};
    if (reason) throw usageError(`cannot remove ${name}: ${reason}`, hint);
    await discard(workspace);
    return { data: { name }, text: `removed workspace ${name}` };
  },
});
