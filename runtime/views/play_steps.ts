/** What the steps of a Play do, in short and from its frontmatter alone. */
import { clip } from "../base/text.ts";
import { mayWrite } from "../engine/consent/effects.ts";
import { describeStep } from "../engine/consent/step_text.ts";
import type { PlayDefinition } from "../plays/format/play.ts";
import type { GraphStep } from "./graph_step.ts";

export function graphStepsOf(play: PlayDefinition, redact = (text: string) => text): GraphStep[] {
  return play.steps.map((step) => ({
    name: step.name,
    needs: step.needs,
    action: clip(redact(describeStep(step)), 200),
    marks: Object.entries({
      "may write": mayWrite(step, play),
      "for each": step.forEach,
      "if": step.condition,
      "until": step.until,
      "expects": step.expect,
    }).flatMap(([mark, applies]) => applies ? mark : []),
    notable: mayWrite(step, play),
  }));
}
