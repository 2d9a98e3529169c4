import { findLease, waitFor } from "../../../actions/process/background.ts";
import { RoteError } from "../../../base/errors.ts";
import { command } from "../command.ts";
import { leaseOutcome } from "./outcome.ts";

export default command({
  takes: "PROCESS",
  summary: "Wait for a background process to end",
  flags: {
    "timeout-ms": { value: "N", range: [0], help: "Timeout; the process keeps running" },
    "poll-ms": { value: "N", help: "The interval between checks (50)" },
  },
  examples: ["rote proc wait proc-1 --timeout-ms 5000"],
  async run([name], { "timeout-ms": timeoutMs, "poll-ms": pollMs }, { openWorkspace }) {
    const workspace = await openWorkspace();
    const state = await waitFor(workspace, findLease(workspace, name!), { timeoutMs, pollMs });
    if (state.state !== "running") return leaseOutcome(state);
    const message = `${state.lease} is still running after ${timeoutMs} ms`;
    return { ...leaseOutcome(state), error: new RoteError("call_failed", message) };
  },
});
