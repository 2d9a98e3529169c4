import { RoteError } from "../../../base/errors.ts";
import { command } from "../command.ts";
import { agentRows, FLAGS, installer, NO_APP, reportOf, WITHOUT_APP } from "./agent_apps.ts";

export default command({
  summary: "Write the rote and play skills for Claude Code, Codex, Cursor and AGENTS.md",
  flags: FLAGS,
  examples: ["rote install skill --agents", "rote install skill --dir .agents/skills"],
  async run(_words, flags, { home }) {
    const data = (await installer()).install(home, flags);
    if (data.apps.length === 0) throw new RoteError("not_found", NO_APP, { hint: WITHOUT_APP });
    const lacking = flags.agents ? (await agentRows(home)).filter(({ agent }) => !agent) : [];
    const hints = lacking.slice(0, 3).map(({ id }) => `rote adapter agent generate ${id}`);
    return { data, ...reportOf(data.files), hints };
  },
});
