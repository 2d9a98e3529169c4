import { command } from "../command.ts";
import { show } from "./manual.ts";

export default command({
  takes: "[TOPIC] [MODULE]",
  summary: "Show a short guide to one kind of work, or list them",
  examples: ["rote guidance agent essential", "rote guidance typescript flow-creation"],
  run: (words) => show(["guidance", ...words]),
});
