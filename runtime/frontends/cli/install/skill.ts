import { install } from "../../../agent_apps/install.ts";
import { RoteError } from "../../../base/errors.ts";
import { command } from "../command.ts";
import { agentRows, changesReport, INSTALL_FLAGS, NO_APP, WITHOUT_APP } from "./report.ts";

export default command({
  summary: "Write the rote and play skills for Claude Code, Codex, Cursor and AGENTS.md",
  flags: INSTALL_FLAGS,
  examples: ["rote install skill --agents", "rote install skill --dir .agents/skills"],
  run(_words, flags, { home }) {
    const data = install(home, flags);
    if (data.apps.length === 0) throw new RoteError("not_found", NO_APP, { hint: WITHOUT_APP });
    const lacking = flags.agents ? agentRows(home).filter(({ agent }) => !agent) : [];
    const hints = lacking.slice(0, 3).map(({ id }) => `rote adapter agent generate ${id}`);
    return { data, ...changesReport(data.files), hints };
  },
});
