/** Finds what the format would accept in silence, though its author most likely meant something else. */
import leven from "leven";
import { didYouMean, nearest } from "../base/nearest.ts";
import { edgesOf } from "../query/edges.ts";
import type { Frontmatter } from "./frontmatter_schema.ts";

const PARAMETER_KEYS =
  "name param_type type items required default description example valid_values"
    .split(" ");

const GUARDING_KEYS = ["permissions", "write_permissions", "parameters", "steps"];

export function findSlips(front: Frontmatter, source: string): string[] {
  const parameters = front.parameters ?? front.metadata?.parameters ?? [];
  const names = parameters.map(({ name }) => name);
  const slips: string[] = [];
  for (const parameter of parameters) {
    for (const key of Object.keys(parameter).filter((key) => !PARAMETER_KEYS.includes(key))) {
      if (!nearest(key, PARAMETER_KEYS)) continue;
      slips.push(
        `the key ${key} of the parameter ${parameter.name} is ignored${
          didYouMean(key, PARAMETER_KEYS)
        }`,
      );
    }
  }
  const steps = Object.entries(front.steps ?? {});
  for (const [name, step] of steps) {
    const { params, for_each } = { params: null, ...step };
    const { variables } = edgesOf(params ?? null, {
      hasVariable: () => true,
      hasSource: () => true,
    });
    for (const unknown of for_each ? [] : variables.difference(new Set(names))) {
      slips.push(
        `the step ${name} sends $${unknown} as text, since it is no parameter${
          didYouMean(unknown, names)
        }`,
      );
    }
  }
  for (const key of Object.keys(front)) {
    const meant = GUARDING_KEYS.find((one) => one !== key && leven(one, key.toLowerCase()) <= 2);
    if (meant) slips.push(`the key ${key} is ignored; did you mean ${meant}?`);
  }
  if (steps.length > 0 && !front.metadata?.execution_model && source.includes("FlowOutput")) {
    slips.push("the body does not run: set metadata.execution_model to steps_with_presentation");
  }
  return slips;
}
