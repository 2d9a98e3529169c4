import { byteSize } from "../../../base/format.ts";
import { plural } from "../../../base/text.ts";
import { currentWorkspaceName, summarizeWorkspaces } from "../../../workspace/locate.ts";
import { command } from "../command.ts";

export default command({
  summary: "List the workspaces",
  examples: ["rote workspace ls"],
  run(_words, _flags, { home, workspace }) {
    const current = currentWorkspaceName(home, workspace);
    const workspaces = summarizeWorkspaces(home)
      .map((one) => ({ ...one, current: one.name === current }));
    const rows = workspaces.map((one) => [
      one.current ? "*" : "",
      one.name,
      plural(one.responses, "response"),
      byteSize(one.bytes),
      one.last_used ?? "",
    ]);
    return { data: { workspaces }, rows, ifEmpty: "no workspaces" };
  },
});
