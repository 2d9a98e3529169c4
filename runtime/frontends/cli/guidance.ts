import { RoteError } from "../../base/errors.ts";
import { command } from "./command.ts";

const manual = () => import("./manual.ts");
const show = async (...words: string[]) => (await manual()).show(words);

export const commands = [
  command({
    name: "how",
    summary: "Show the whole loop on one screen: search, record, compile and replay",
    flags: {
      compact: { help: "Only its commands" },
      tree: { help: "Its steps and their commands, as a tree" },
    },
    examples: ["rote how", "rote how --compact"],
    async run(_words, { compact, tree }) {
      if (compact && tree) throw new RoteError("usage", "give --compact or --tree, and not both");
      if (!compact && !tree) return show("how");
      return (await manual()).outline(tree ? "tree" : "compact");
    },
  }),
  command({
    name: "start",
    summary: "Show what to check before a task, and what to ask the user",
    examples: ["rote start"],
    run: () => show("start"),
  }),
  command({
    name: "guidance",
    takes: "[TOPIC] [MODULE]",
    summary: "Show a short guide to one kind of work, or list them",
    examples: ["rote guidance agent essential", "rote guidance typescript flow-creation"],
    run: (words) => show("guidance", ...words),
  }),
  command({
    name: "grammar",
    takes: "[TOPIC]",
    summary: "Show working examples of one family of commands, or list the families",
    examples: ["rote grammar query"],
    run: (words) => show("grammar", ...words),
  }),
  command({
    name: "machine",
    takes: "[TOPIC] [SECTION]",
    summary: "Show a page of the reference or one section of it, or list them",
    examples: ["rote machine architecture", "rote machine drift levels"],
    run: (words) => show("machine", ...words),
  }),
  command({
    name: "completion",
    takes: "bash|zsh|fish",
    summary: "Print the script that lets a shell complete commands, flags and names",
    flags: {
      line: { value: "TEXT", help: "Print what completes this line; the script asks this way" },
    },
    examples: [
      "rote completion bash",
      "rote completion zsh",
      "rote completion fish --line 'rote play r'",
    ],
    run: async ([shell], { line }, { home }) =>
      (await import("./completion.ts")).completion(home, shell!, line),
  }),
];
