import { oneLine } from "../../../base/text.ts";
import { healthError, healthOf } from "../../../compiler/health.ts";
import { readRecording } from "../../../lifecycle/compile/recording.ts";
import { pendingReminder } from "../../../lifecycle/drafts/pending.ts";
import { command } from "../command.ts";

export default command({
  takes: "[NAME]",
  summary: "Score a trace from 0 (best) to 100, and list what would stop it from compiling",
  examples: ["rote workspace health triage"],
  async run([name], _flags, { openWorkspace }) {
    const workspace = await openWorkspace(name);
    const { score, findings } = healthOf(readRecording(workspace));
    const dirty = findings.some(({ blocks }) => blocks);
    const lines = findings.map(({ kind, message, way_out }) =>
      `  ${kind}: ${oneLine(message)}\n    way out: ${way_out}`
    );
    const reminder = pendingReminder(workspace);
    const verdict = healthError(findings);
    const heading = `workspace ${workspace.name}: ${score} of 100 (0 is best), ${verdict}`;
    const text = [heading, ...lines, ...reminder ? [reminder] : []].join("\n");
    return { data: { workspace: workspace.name, score, dirty, findings, reminder }, text };
  },
});
