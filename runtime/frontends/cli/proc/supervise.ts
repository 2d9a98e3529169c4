import { supervise, type SupervisorRequest } from "../../../actions/process/background.ts";
import { io } from "../../../base/io.ts";
import { command, usageError } from "../command.ts";
import { readText } from "../input.ts";
import { print } from "../terminal.ts";

export default command({
  summary: "Watch one background process; proc run starts this by itself",
  examples: ["rote proc supervise < assignment.json"],
  async run(_words, _flags, { home }) {
    if (io.stdin.isTerminal()) throw usageError("only rote proc run starts a supervisor");
    const assignment: SupervisorRequest = JSON.parse(await readText("-"));
    await supervise(home, assignment, (started) => print(`${JSON.stringify(started)}\n`));
    return { data: {} };
  },
});
