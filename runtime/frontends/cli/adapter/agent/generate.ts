import { openAdapter } from "../../../../adapters/adapter.ts";
import { agentName, generateAgent } from "../../../../agent_apps/subagents.ts";
import { command } from "../../command.ts";
import { changesReport } from "../../install/report.ts";

export default command({
  takes: "ID",
  summary: "Write a subagent for an adapter into the home, for install skill --agents to copy",
  examples: ["rote adapter agent generate gitea"],
  async run([id], _flags, { home }) {
    const adapter = await openAdapter(home, id!);
    const file = generateAgent(home, adapter);
    const data = { id: adapter.id, name: agentName(adapter), ...file };
    return { data, ...changesReport([file]), hints: ["rote install skill --agents"] };
  },
});
