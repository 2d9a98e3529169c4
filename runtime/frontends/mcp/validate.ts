import type { Tool as Listing } from "@modelcontextprotocol/server";
import { Ajv2020, type ErrorObject } from "ajv/dist/2020.js";
import { RoteError } from "../../base/errors.ts";
import { type JsonObject, stringifyJson } from "../../base/json.ts";
import { didYouMean } from "../../base/nearest.ts";

/** It compiles each schema once, and remembers it. */
const ajv = new Ajv2020({ allErrors: true, meta: false, validateSchema: false });

/** Throws unless the arguments fit. Some models send null for each one that they leave out. */
export function checked({ name, inputSchema }: Listing, sent: JsonObject): JsonObject {
  const given = Object.fromEntries(Object.entries(sent).filter(([, value]) => value !== null));
  const fits = ajv.compile(inputSchema);
  // Ajv computes with doubles, so it gets a copy in which long numbers are rounded.
  if (fits(JSON.parse(stringifyJson(given)))) return given;
  const names = Object.keys(inputSchema.properties ?? {});
  const faults = fits.errors!.slice(0, 5).map((error) => faultOf(error, names));
  throw new RoteError("invalid_arguments", `cannot use ${name}: ${faults.join("; ")}`, {
    hint: `its arguments are ${names.join(", ")}`,
  });
}

function faultOf({ instancePath, keyword, params, message }: ErrorObject, names: string[]): string {
  const { additionalProperty: unknown, missingProperty: missing, pattern } = params;
  if (keyword === "required") return `${missing} is required`;
  if (unknown !== undefined) return `it has no argument ${unknown}${didYouMean(unknown, names)}`;
  const rule = pattern?.startsWith("^@") ? "must be an address such as @3" : message;
  return `${instancePath.slice(1)} ${rule}`;
}
