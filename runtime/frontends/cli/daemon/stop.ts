import { stopDaemon } from "../../../daemon/client.ts";
import { command } from "../command.ts";

export default command({
  summary: "End every session, the servers that were started for them, and the daemon",
  examples: ["rote daemon stop"],
  async run(_words, _flags, { home }) {
    const stopped = await stopDaemon(home);
    return { data: { stopped }, text: stopped ? "stopped the daemon" : "no daemon is running" };
  },
});
