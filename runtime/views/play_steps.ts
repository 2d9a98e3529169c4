/** What the steps of a Play do, in short and from its frontmatter alone. */
import { clip } from "../base/text.ts";
import { isWrite } from "../actions/browser/messages.ts";
import { agentAction } from "../plays/format/agent_steps.ts";
import { browserAction } from "../plays/format/browser_steps.ts";
import { commandOf } from "../plays/format/command_text.ts";
import type { PlayDefinition, Step } from "../plays/format/play.ts";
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
    }).flatMap(([mark, applies]) => applies ? mark : []),
    notable: mayWrite(step, play),
  }));
}

export function describeStep(step: Step): string {
  if (step.kind === "adapter") return operationLabel(step);
  if (step.kind === "agent") return agentAction(step);
  if (step.kind === "browser") return browserAction(step);
  if (step.kind === "process.exec") return commandOf(step);
  return step.kind === "play" ? `play ${step.play}` : `sign in to ${step.adapter}`;
}

export function mayWrite(step: Step, { writes }: PlayDefinition): boolean {
  if (step.kind === "browser") return isWrite(step.op);
  if (step.kind === "process.exec") return !step.readOnly;
  return step.kind === "adapter" &&
    writes.some((one) => operationLabel(one) === operationLabel(step));
}

export function operationLabel(
  { adapter, operation }: { adapter: string; operation: string },
): string {
  return `${adapter} ${operation}`;
}
