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
  switch (step.kind) {
    case "adapter":
      return operationLabel(step);
    case "agent":
      return agentAction(step);
    case "ask":
      return `ask: ${step.question}`;
    case "browser":
      return browserAction(step);
    case "process.exec":
      return commandOf(step);
    case "play":
      return `play ${step.play}`;
    case "adapter.auth.ensure":
      return `ensure the credential of ${step.adapter}`;
  }
}

/** With all that the step is given: `shop addNote {"text":"$note"}`. */
export function describeStepInFull(step: Step): string {
  if (step.kind === "process.exec") {
    const { cwd, stdin, env } = step;
    const parts = Object.entries({ cwd, stdin, env: Object.keys(env).length > 0 ? env : undefined })
      .flatMap(([key, value]) => value === undefined ? [] : `${key} ${stringifyJson(value)}`);
    return describeStep(step) + (parts.length > 0 ? ` (${parts.join(", ")})` : "");
  }
  const given = "arguments" in step && step.kind !== "browser" ? step.arguments : {};
  return describeStep(step) + (Object.keys(given).length > 0 ? ` ${stringifyJson(given)}` : "");
}
