/** Finds what the format would accept in silence, though its author most likely meant something else. */
import leven from "leven";
import type { JsonObject } from "../../base/json.ts";
import { didYouMean } from "../../base/nearest.ts";
import { edgesOf } from "../../query/edges.ts";
import type { Frontmatter } from "./frontmatter_schema.ts";
import type { StepEntry } from "./step_schema.ts";

/** `repo: $rpeo` would send that text. A longer text, such as a GraphQL query, has names of its own. */
export function refuseMistypedReferences(steps: Record<string, StepEntry>, names: string[]): void {
  for (const [name, step] of Object.entries(steps)) {
    for (const value of Object.values(argumentsOf(step))) {
      const typed = typeof value === "string" && /^\$([A-Za-z_]\w{3,})$/.exec(value)?.[1];
      if (!typed || names.includes(typed)) continue;
      const meant = names.find((one) => leven(one.toLowerCase(), typed.toLowerCase()) <= 2);
      if (meant) {
        throw new Error(`steps.${name}: there is no parameter ${typed}; did you mean ${meant}?`);
      }
    }
  }
}

export function typoWarnings(front: Frontmatter, names: string[], source: string): string[] {
  const warnings: string[] = [];
  const steps = Object.entries(front.steps ?? {});
  for (const [name, step] of steps) {
    const everything = { hasVariable: () => true, hasSource: () => true };
    const { variables } = edgesOf(argumentsOf(step), everything);
    for (const unknown of variables.difference(new Set(names))) {
      const reason = `since it is no parameter${didYouMean(unknown, names)}`;
      warnings.push(`the step ${name} sends $${unknown} as text, ${reason}`);
    }
  }
  if (steps.length > 0 && !front.metadata?.execution_model && source.includes("FlowOutput")) {
    warnings.push("the body does not run: set metadata.execution_model to steps_with_presentation");
  }
  return warnings;
}

/** Under `for_each` any `$name` may be a field of the item, so nothing there counts as a typo. */
function argumentsOf(step: StepEntry): JsonObject {
  return "params" in step && !step.for_each && step.params || {};
}
