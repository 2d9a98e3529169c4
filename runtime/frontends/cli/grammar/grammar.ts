import { command } from "../command.ts";
import { show } from "../guidance/manual.ts";

export default command({
  takes: "[TOPIC]",
  summary: "Show working examples of one family of commands, or list the families",
  examples: ["rote grammar query"],
  run: (words) => show(["grammar", ...words]),
});
