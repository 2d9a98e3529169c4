import { command } from "../command.ts";
import { show } from "../guidance/manual.ts";

export default command({
  summary: "Show what to check before a task, and what to ask the user",
  examples: ["rote start"],
  run: () => show(["start"]),
});
