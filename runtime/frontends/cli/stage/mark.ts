import { command } from "../command.ts";
import { wholeNumber } from "../parse.ts";
import { callTool } from "./tool.ts";

export default command({
  takes: "ITEM STATE EVIDENCE...",
  summary: "Within a stage: mark an item of its checklist as done or skipped",
  flags: { reason: { value: "TEXT", help: "Why it is skipped" } },
  examples: ['rote stage mark 1 done "read all three files"'],
  run([item, state, ...words], { reason }) {
    const evidence = words.join(" ");
    return callTool("mark", { item: wholeNumber("item", item!), state: state!, evidence, reason });
  },
});
