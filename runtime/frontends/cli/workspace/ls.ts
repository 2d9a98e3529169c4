import { byteSize, table } from "../../../base/format.ts";
import type { Home } from "../../../base/home.ts";
import { plural } from "../../../base/text.ts";
import { currentWorkspaceName, summarizeWorkspaces } from "../../../workspace/locate.ts";
import { command } from "../command.ts";

export default command({
  summary: "List the workspaces",
  examples: ["rote workspace ls"],
  run(_words, _flags, { home, workspace }) {
    const workspaces = summariesOf(home, currentWorkspaceName(home, workspace));
    const rows = workspaces.map((
      { name, current, responses, bytes, last_used },
    ) => [
      current ? "*" : "",
      name,
      plural(responses, "response"),
      byteSize(bytes),
      last_used ?? "",
    ]);
    return { data: { workspaces }, text: table(rows) || "no workspaces" };
  },
});

function summariesOf(home: Home, current: string | undefined) {
  return summarizeWorkspaces(home).map((one) => ({ ...one, current: one.name === current }));
}
