import { command } from "../command.ts";
import { helpFor } from "./pages.ts";

export default command({
  takes: "[COMMAND...]",
  summary: "List the commands, or explain one",
  flags: { all: { help: "List every command with its arguments and summary" } },
  examples: ["rote help play run", "rote help --all"],
  run: (words, { all }, context) => helpFor(words, context, all),
});
