import { findLease, leaseState } from "../../../actions/process/background.ts";
import { table } from "../../../base/format.ts";
import { commandLine } from "../../../base/text.ts";
import { currentWorkspace } from "../../../workspace/locate.ts";
import { command } from "../command.ts";
import { leaseEntry, leaseOutcome } from "./outcome.ts";

export default command({
  takes: "[PROCESS]",
  summary: "Show a background process and the end of its output, or list them all",
  examples: ["rote proc status proc-1"],
  async run([name], _flags, { home, workspace: asked }) {
    const workspace = await currentWorkspace(home, asked);
    if (name !== undefined) {
      const state = leaseState(workspace, findLease(workspace, name));
      return { ...leaseOutcome(state), error: undefined };
    }
    const states = workspace.leases().map((lease) => leaseState(workspace, lease));
    const rows = states.map((
      one,
    ) => [one.lease, `@${one.id}`, one.state, commandLine(one.record.argv)]);
    return {
      data: { processes: states.map(leaseEntry) },
      text: table(rows) || "no background processes",
    };
  },
});
