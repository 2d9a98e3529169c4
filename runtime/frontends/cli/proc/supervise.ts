import * as background from "../../../actions/process/background.ts";
import { RoteError } from "../../../base/errors.ts";
import { io } from "../../../base/io.ts";
import { command } from "../command.ts";
import { readText } from "../input.ts";
import { print } from "../terminal.ts";

export default command({
  summary: "Watch one background process; proc run starts this by itself",
  examples: ["rote proc supervise < assignment.json"],
  async run(_words, _flags, { home }) {
    if (io.stdin.isTerminal()) {
      throw new RoteError("usage", "only rote proc run starts a supervisor");
    }
    const assignment: background.SupervisorRequest = JSON.parse(await readText("-"));
    await background.supervise(
      home,
      assignment,
      (started) => print(`${JSON.stringify(started)}\n`),
    );
    return { data: {} };
  },
});
