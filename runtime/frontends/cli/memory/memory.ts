import { memoryEntry } from "../../../agent_apps/memory.ts";
import { command } from "../command.ts";

export default command({
  summary: "Print an entry for an agent's notes, with the adapters and released Plays",
  examples: ["rote memory"],
  async run(_words, _flags, { home, warn }) {
    const text = await memoryEntry(home, warn);
    return { data: { text }, text };
  },
});
