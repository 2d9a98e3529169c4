/** Finds a file that is missing before the first step, so that no release is made without its asset. */
import type { PreparedOperation } from "../../adapters/prepare.ts";
import { orUndefined, RoteError } from "../../base/errors.ts";
import { isObject, type JsonObject, own } from "../../base/json.ts";
import type { AdapterStep, Play } from "../../plays/format/play.ts";
import { skippableIn } from "../answers/answer_check.ts";

/** Only a `path` parameter that a step is sure to upload is checked, and only if no step could make it. */
export function requireUploads(
  play: Play,
  parameters: JsonObject,
  operationOf: (step: AdapterStep) => PreparedOperation,
): void {
  const calls = play.steps.filter((step) => step.kind === "adapter");
  if (calls.length < play.steps.length) return;
  const skippable = skippableIn(play);
  for (const step of calls.filter(({ name, forEach }) => !forEach && !skippable.has(name))) {
    const operation = operationOf(step);
    const { body, arguments: all } = operation.upload ?? operation;
    const files = all.filter((one) => one.in === "body" && body?.files.includes(one.name))
      .flatMap(({ key }) => own(step.arguments, key) ?? []).filter(isObject);
    for (const { name, type } of play.parameters) {
      const path = own(parameters, name);
      if (type !== "path" || typeof path !== "string") continue;
      if (!files.some((file) => file.path === `$${name}`)) continue;
      if (orUndefined(() => Deno.statSync(path))?.isFile) continue;
      throw new RoteError(
        "invalid_arguments",
        `cannot run ${play.name}: there is no file ${path}`,
        {
          hint: `${name}=PATH names the file that ${step.name} uploads`,
        },
      );
    }
  }
}
