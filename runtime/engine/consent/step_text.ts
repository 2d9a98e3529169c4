/** Says in one line what a step does. */
import { stringifyJson } from "../../base/json.ts";
import { agentAction } from "../../plays/format/agent_steps.ts";
import { browserAction } from "../../plays/format/browser_steps.ts";
import { commandOf } from "../../plays/format/command_text.ts";
import type { Step } from "../../plays/format/play.ts";

export function operationLabel(use: { adapter: string; operation: string }): string {
  return `${use.adapter} ${use.operation}`;
}

/** Short enough for a box of a graph: `shop addNote`. */
export function describeStep(step: Step): string {
  if (step.kind === "adapter") return operationLabel(step);
  if (step.kind === "agent") return agentAction(step);
  if (step.kind === "browser") return browserAction(step);
  if (step.kind === "process.exec") return commandOf(step);
  return step.kind === "play" ? `play ${step.play}` : `ensure the credential of ${step.adapter}`;
}

/** With all that the step is given: `shop addNote {"text":"$note"}`. */
export function describeStepInFull(step: Step): string {
  if (step.kind === "process.exec") {
    const { cwd, stdin, env } = step;
    const parts = Object.entries({ cwd, stdin, env: Object.keys(env).length > 0 ? env : undefined })
      .flatMap(([key, value]) => value === undefined ? [] : `${key} ${stringifyJson(value)}`);
    return describeStep(step) + (parts.length > 0 ? ` (${parts.join(", ")})` : "");
  }
  const given = step.kind === "adapter" || step.kind === "play" ? step.arguments : {};
  return describeStep(step) + (Object.keys(given).length > 0 ? ` ${stringifyJson(given)}` : "");
}
