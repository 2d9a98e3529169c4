import { command } from "../command.ts";

export default command({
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
    (await import("./shells.ts")).completion(home, shell!, line),
});
