/** Resolves the references of a step, some of which may name what has no value in this run. */
import { RoteError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import type { Play } from "../../plays/format/play.ts";
import { type ReferenceScope, substitute } from "../../query/evaluate.ts";
import type { StepScope } from "../step_kind.ts";

/** Never sends "$name" for a value: an unset parameter's whole argument is left out, and all else fails. */
export async function resolveStepArguments(
  template: JsonObject,
  play: Play,
  scope: StepScope,
): Promise<JsonObject> {
  const absent = play.parameters.filter(({ name }) => scope.unset.has(name));
  const kept = Object.entries(template)
    .filter(([, value]) => !absent.some(({ name }) => value === `$${name}`));
  return await substitute(Object.fromEntries(kept), failingOn(scope.unset, scope)) as JsonObject;
}

/** A scope in which each of these names is an error, and not text. */
export function failingOn(names: Set<string>, scope: ReferenceScope): ReferenceScope {
  return {
    ...scope,
    hasVariable: (name) => scope.hasVariable(name) || names.has(name),
    variable(name) {
      if (names.has(name)) throw new RoteError("step_failed", `$${name} has no value`);
      return scope.variable(name);
    },
  };
}
