import { findLease, leaseState } from "../../../actions/process/background.ts";
import { commandLine } from "../../../base/text.ts";
import { command } from "../command.ts";
import { leaseEntry, leaseOutcome } from "./outcome.ts";

export default command({
  takes: "[PROCESS]",
  summary: "Show a background process and the end of its output, or list them all",
  examples: ["rote proc status proc-1"],
  async run([name], _flags, { openWorkspace }) {
    const workspace = await openWorkspace();
    if (name !== undefined) {
      const state = leaseState(workspace, findLease(workspace, name));
      return { ...leaseOutcome(state), error: undefined };
    }
    const states = workspace.leases().map((lease) => leaseState(workspace, lease));
    const processes = states.map(leaseEntry);
    const rows = processes
      .map(({ lease, id, state, argv }) => [lease, `@${id}`, state, commandLine(argv)]);
    return { data: { processes }, rows, ifEmpty: "no background processes" };
  },
});
