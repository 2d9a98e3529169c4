import { uninstall } from "../../../agent_apps/install.ts";
import { shellQuote } from "../../../base/text.ts";
import { command } from "../command.ts";
import { agentRows, changesReport, INSTALL_FLAGS } from "../install/report.ts";

export default command({
  summary: "Remove what install skill wrote, and keep what you added",
  flags: INSTALL_FLAGS,
  examples: ["rote uninstall skill --agents"],
  run(_words, flags, { home }) {
    const files = uninstall(home, flags);
    const agentsStay = !flags.agents && agentRows(home).some(({ agent }) => agent);
    const place = flags.dir === undefined ? "" : ` ${shellQuote(`--dir=${flags.dir}`)}`;
    const hints = agentsStay && files.length > 0 ? [`rote uninstall skill --agents${place}`] : [];
    return { data: { files }, ...changesReport(files), hints };
  },
});
