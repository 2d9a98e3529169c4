import { findLease, stopLease } from "../../../actions/process/background.ts";
import { command } from "../command.ts";
import { leaseOutcome } from "./outcome.ts";

export default command({
  takes: "PROCESS",
  summary: "End a background process and all that it started: TERM, and KILL after 3 s",
  examples: ["rote proc stop proc-1"],
  async run([name], _flags, { openWorkspace }) {
    const workspace = await openWorkspace();
    const state = await stopLease(workspace, findLease(workspace, name!));
    return { ...leaseOutcome(state), error: undefined };
  },
});
