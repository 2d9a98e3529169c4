import { command } from "../../command.ts";
import { adapters, reportOf, subagents } from "../../install/agent_apps.ts";

export default command({
  takes: "ID",
  summary: "Write a subagent for an adapter into the home, for install skill --agents to copy",
  examples: ["rote adapter agent generate gitea"],
  async run([id], _flags, { home }) {
    const adapter = await (await adapters()).openAdapter(home, id!);
    const { agentName, generateAgent } = await subagents();
    const file = generateAgent(home, adapter);
    const data = { id: adapter.id, name: agentName(adapter), ...file };
    return { data, ...reportOf([file]), hints: ["rote install skill --agents"] };
  },
});
