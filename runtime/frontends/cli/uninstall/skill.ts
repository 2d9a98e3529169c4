import { shellQuote } from "../../../base/text.ts";
import { command } from "../command.ts";
import { agentRows, FLAGS, installer, reportOf } from "../install/agent_apps.ts";

export default command({
  summary: "Take out what install skill wrote, and keep what you added",
  flags: FLAGS,
  examples: ["rote uninstall skill --agents"],
  async run(_words, flags, { home }) {
    const files = (await installer()).uninstall(home, flags);
    const agentsStay = !flags.agents && (await agentRows(home)).some(({ agent }) => agent);
    const place = flags.dir === undefined ? "" : ` ${shellQuote(`--dir=${flags.dir}`)}`;
    const hints = agentsStay && files.length > 0 ? [`rote uninstall skill --agents${place}`] : [];
    return { data: { files }, ...reportOf(files), hints };
  },
});
