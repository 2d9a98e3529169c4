import { command } from "../command.ts";
import { callTool } from "./tool.ts";

export default command({
  takes: "NAME REASON...",
  summary: "Within a choice: name the alternative that runs",
  examples: ['rote stage select patch "the fix is one line"'],
  run: ([name, ...words]) => callTool("select", { name: name!, reason: words.join(" ") }),
});
