import { command } from "../command.ts";
import { log, print } from "../terminal.ts";

export default command({
  summary: "Record, compile, replay and catch drift on a bundled API, in a scratch home",
  examples: ["rote demo"],
  async run(_words, _flags, { json }) {
    const { runDemo } = await import("../../../demo/tour.ts");
    return { data: { commands: await runDemo(json ? log : print) } };
  },
});
