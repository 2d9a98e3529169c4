import { command } from "../command.ts";
import { callTool } from "./tool.ts";

export default command({
  takes: "FLOW [INPUT]",
  summary: "Within a stage: run a subflow, and wait for its output",
  flags: { file: { value: "PATH", help: "Its input, from a file" } },
  examples: ['rote stage subflow oracle "Can this lock be taken twice?"'],
  run([flow, input], { file }) {
    const path = file && (file.startsWith("/") ? file : `${Deno.cwd()}/${file}`);
    return callTool("subflow", { calls: [{ flow: flow!, input, "input-file": path }] });
  },
});
