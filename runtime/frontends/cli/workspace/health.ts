import { oneLine } from "../../../base/text.ts";
import { healthError, healthOf } from "../../../compiler/health.ts";
import { readRecording } from "../../../lifecycle/compile/recording.ts";
import { pendingReminder } from "../../../lifecycle/drafts/pending.ts";
import { command } from "../command.ts";
import { named } from "./inspect.ts";

export default command({
  takes: "[NAME]",
  summary: "Score a trace from 0 to 100, high being bad, and say what stands in the compiler's way",
  examples: ["rote workspace health triage"],
  async run([name], _flags, context) {
    const workspace = await named(name, context);
    const { score, findings } = healthOf(readRecording(workspace));
    const dirty = findings.some(({ blocks }) => blocks);
    const lines = findings.map(({ kind, message, way_out }) =>
      `  ${kind}: ${oneLine(message)}\n    way out: ${way_out}`
    );
    const reminder = pendingReminder(workspace);
    const text = [
      `workspace ${workspace.name}: ${score} of 100 (0 is best), ${healthError(findings)}`,
      ...lines,
      ...reminder ? [reminder] : [],
    ].join("\n");
    return { data: { workspace: workspace.name, score, dirty, findings, reminder }, text };
  },
});
