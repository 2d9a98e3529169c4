import { command } from "../../command.ts";
import { agentRows } from "../../install/report.ts";

export default command({
  summary: "List the adapters, and whether each has a subagent",
  examples: ["rote adapter agent list"],
  run(_words, _flags, { home }) {
    const all = agentRows(home);
    const rows = all.map(({ id, agent, name }) => [id, agent ? "yes" : "no", name ?? ""]);
    if (all.length > 0) rows.unshift(["Adapter", "Agent", "Name"]);
    return { data: { adapters: all }, rows, ifEmpty: "no adapters" };
  },
});
