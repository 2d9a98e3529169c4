/** A tool that a stage's agent can call, with the check of its input. */
import { Ajv2020 } from "ajv/dist/2020.js";
import * as z from "zod";
import { validationFaults } from "../../adapters/validate.ts";
import { RoteError } from "../../base/errors.ts";
import { isObject, type Json, stringifyJson } from "../../base/json.ts";
import { didYouMean } from "../../base/nearest.ts";
import { checked as fitting, jsonSchemaOf, withoutNulls } from "../../base/schema.ts";
import type { ToolListing } from "../models/conversation.ts";

/** It compiles each schema once, and remembers it. */
const ajv = new Ajv2020({ allErrors: true, strict: false, meta: false, validateSchema: false });

export interface StageTool extends ToolListing {
  /** Throws a `RoteError` for what the agent can mend. */
  run(input: Json): string | Promise<string>;
}

export function tool<Shape extends z.ZodRawShape>(
  { takes, run, ...listing }: Pick<ToolListing, "name" | "description"> & {
    takes: Shape;
    run(input: z.input<z.ZodObject<Shape>>): string | Promise<string>;
  },
): StageTool {
  const schema = z.strictObject(takes);
  const refusal = { code: "invalid_arguments", prefix: `cannot use ${listing.name}` } as const;
  return {
    ...listing,
    input: jsonSchemaOf(schema),
    run: (sent) => run(fitting(schema, withoutNulls(sent), refusal)),
  };
}

/** Some models send null for each argument that they leave out. */
export function checked<Input>(name: string, schema: object, sent: Json): Input {
  const given = isObject(sent)
    ? Object.fromEntries(Object.entries(sent).filter(([, value]) => value !== null))
    : sent;
  const fits = ajv.compile(schema);
  // Ajv computes with doubles, so it gets a copy in which long numbers are rounded.
  if (fits(JSON.parse(stringifyJson(given)))) return given as Input;
  const faults = validationFaults(fits.errors!, given).slice(0, 5)
    .map(({ path, problem }) =>
      `${path.join(".") || "the input"} ${problem.includes("\\S") ? "is blank" : problem}`
    );
  throw new RoteError("invalid_arguments", `cannot use ${name}: ${faults.join("; ")}`);
}

export function findTool(tools: StageTool[], name: string): StageTool {
  const found = tools.find((one) => one.name === name);
  if (found) return found;
  const suggestion = didYouMean(name, tools.map((one) => one.name));
  throw new RoteError("not_found", `this stage has no tool ${name}${suggestion}`);
}
