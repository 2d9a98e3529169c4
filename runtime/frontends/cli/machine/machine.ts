import { command } from "../command.ts";
import { show } from "../guidance/manual.ts";

export default command({
  takes: "[TOPIC] [SECTION]",
  summary: "Show a page of the reference or one section of it, or list them",
  examples: ["rote machine architecture", "rote machine drift levels"],
  run: (words) => show(["machine", ...words]),
});
