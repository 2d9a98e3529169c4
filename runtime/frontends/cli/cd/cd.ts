import { currentWorkspaceName, enterWorkspace, openWorkspace } from "../../../workspace/locate.ts";
import type { Workspace } from "../../../workspace/workspace.ts";
import { command, type Context } from "../command.ts";

export default command({
  takes: "NAME",
  summary: "Make a workspace the current one, and print its folder",
  examples: ["rote cd triage"],
  async run([name], _flags, context) {
    const data = enter(await openWorkspace(context.home, name!), context);
    return { data, text: data.path };
  },
});

export function enter(workspace: Workspace, { home, warn }: Context) {
  const { name, path } = workspace;
  enterWorkspace(workspace);
  const current = currentWorkspaceName(home);
  if (current !== name) {
    warn(
      `ROTE_WORKSPACE or the current directory still selects ${current}; -w ${name} overrides it`,
    );
  }
  return { name, path };
}
