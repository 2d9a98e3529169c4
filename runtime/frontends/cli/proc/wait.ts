import { findLease, waitFor } from "../../../actions/process/background.ts";
import { RoteError } from "../../../base/errors.ts";
import { currentWorkspace } from "../../../workspace/locate.ts";
import { command } from "../command.ts";
import { wholeNumber } from "../input.ts";
import { leaseOutcome } from "./outcome.ts";

export default command({
  takes: "PROCESS",
  summary: "Wait for a background process to end",
  flags: {
    "timeout-ms": { value: "N", help: "Timeout; the process keeps running" },
    "poll-ms": { value: "N", help: "The interval between checks (50)" },
  },
  examples: ["rote proc wait proc-1 --timeout-ms 5000"],
  async run([name], flags, { home, workspace: asked }) {
    const workspace = await currentWorkspace(home, asked);
    const timeoutMs = wholeNumber("timeout-ms", flags["timeout-ms"], [0]);
    const limits = { timeoutMs, pollMs: wholeNumber("poll-ms", flags["poll-ms"]) };
    const state = await waitFor(workspace, findLease(workspace, name!), limits);
    if (state.state !== "running") return leaseOutcome(state);
    const message = `${state.lease} is still running after ${timeoutMs} ms`;
    return { ...leaseOutcome(state), error: new RoteError("call_failed", message) };
  },
});
