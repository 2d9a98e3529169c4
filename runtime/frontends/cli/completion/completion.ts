import { command } from "../command.ts";

export default command({
  takes: "bash|zsh|fish",
  summary: "Print the script that lets a shell complete commands, flags and names",
  flags: {
    line: { value: "TEXT", help: "Print the completions of this line; the script calls this" },
  },
  examples: [
    "rote completion bash",
    "rote completion zsh",
    "rote completion fish --line 'rote play r'",
  ],
  run: async ([shell], { line }, { home }) =>
    (await import("./shells.ts")).completion(home, shell!, line),
});
