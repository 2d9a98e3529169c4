/**
 * Checks a Play's result against its `output.schema`. It is opt-in, since many Plays use the schema
 * only as a description.
 */
import { Ajv2020 } from "ajv/dist/2020.js";
import { validationFaults } from "../adapters/validate.ts";
import { reasonOf, RoteError } from "../base/errors.ts";
import { isObject, stringifyJson } from "../base/json.ts";
import type { Play } from "../plays/format/play.ts";
import type { BodyOutput } from "./bodies/broker.ts";

const FAULTS_SHOWN = 8;

/** Throws before the run if there is no schema to check against. */
export function outputCheck({ name, outputSchema }: Play) {
  const invalid = (reason: string) =>
    new RoteError("invalid_play", `cannot check the output of ${name}: ${reason}`);
  if (!isObject(outputSchema)) throw invalid("it has no output.schema");
  const { $schema: _dialect, ...schema } = JSON.parse(stringifyJson(outputSchema));
  // A list of fields in prose would pass anything, so an unknown keyword is refused.
  const ajv = new Ajv2020({ allErrors: true, validateFormats: false, logger: false });
  try {
    const validate = ajv.compile(schema);
    return (output?: BodyOutput): RoteError | undefined => {
      const result = output?.result ?? null;
      if (validate(JSON.parse(stringifyJson(result)))) return undefined;
      const lines = validationFaults(validate.errors!, result).slice(0, FAULTS_SHOWN)
        .map(({ path, problem }) => `${["result", ...path].join(".")} ${problem}`);
      const heading = `the result of ${name} does not fit its output.schema`;
      return new RoteError("check_failed", [heading, ...lines].join("\n  "));
    };
  } catch (error) {
    throw invalid(`its output.schema is no JSON Schema (${reasonOf(error)})`);
  }
}
