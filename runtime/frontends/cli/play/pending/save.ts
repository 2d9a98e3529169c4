import { requirePending } from "../../../../lifecycle/drafts/pending.ts";
import { command } from "../../command.ts";
import { compileReportText } from "../../shared/compile_report.ts";
import { log } from "../../terminal.ts";

export default command({
  takes: "[WORKSPACE]",
  summary: "Print the command that makes the pending Play, and what it would be; create nothing",
  examples: ["rote play pending save triage"],
  async run([name], _flags, { openWorkspace, warn, json }) {
    const workspace = await openWorkspace(name);
    const pending = requirePending(workspace);
    const { scaffoldCommand } = await import("../../../../lifecycle/drafts/scaffold_command.ts");
    const { text, report } = await scaffoldCommand(workspace, pending, warn);
    // Standard output is the command alone, so that it can be run as it is.
    if (report && !json) log(`${pending.name} would have\n${compileReportText(report)}\n`);
    const note = "run that once the user agrees; either way, end with " +
      `rote play pending discard ${workspace.name}`;
    return { data: { ...pending, command: text, report: report ?? null }, text, note };
  },
});
