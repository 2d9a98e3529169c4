import { listAdapters } from "../../../adapters/adapter.ts";
import type { InstallChange } from "../../../agent_apps/files.ts";
import { agentName, hasAgent } from "../../../agent_apps/subagents.ts";
import { RoteError } from "../../../base/errors.ts";
import { table } from "../../../base/format.ts";
import type { Home } from "../../../base/home.ts";
import { plural } from "../../../base/text.ts";

export const INSTALL_FLAGS = {
  agents: { help: "Include the subagents of adapters" },
  dir: { value: "FOLDER", help: "Use this folder of skills, in place of the apps' own" },
};
export const NO_APP = "found no Claude Code, Codex or Cursor, and no AGENTS.md in this folder";
export const WITHOUT_APP =
  "install one and repeat this, or give --dir the folder of your app's skills";

export function agentRows(home: Home) {
  return listAdapters(home).map((adapter) => {
    const agent = hasAgent(home, adapter);
    return { id: adapter.id, agent, name: agent ? agentName(adapter) : null };
  });
}

export function changesReport(files: InstallChange[]): { text: string; error?: RoteError } {
  const rows = files.map(({ action, path, note }) => [action, note ? `${path} (${note})` : path]);
  const text = table(rows) || "nothing of rote's is installed there";
  const skipped = files.filter(({ action }) => action === "skipped").length;
  if (skipped === 0) return { text };
  const error = new RoteError("already_exists", `left ${plural(skipped, "file")} untouched`, {
    hint: "make it writable, move it away or delete rote's marked block from it, and repeat this",
  });
  return { text, error };
}
