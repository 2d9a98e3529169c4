import { command, usageError } from "../command.ts";
import { outline, show } from "../guidance/manual.ts";

export default command({
  summary: "Show the whole loop on one screen: search, record, compile and replay",
  flags: {
    compact: { help: "Only its commands" },
    tree: { help: "Its steps and their commands, as a tree" },
  },
  examples: ["rote how", "rote how --compact"],
  run(_words, { compact, tree }) {
    if (compact && tree) throw usageError("give --compact or --tree, and not both");
    return compact || tree ? outline(tree ? "tree" : "compact") : show(["how"]);
  },
});
