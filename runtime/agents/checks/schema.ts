/** Holds the output of a stage to its schema.json or schema.md. */
import { Ajv2020, type AnySchema, type ErrorObject } from "ajv/dist/2020.js";
import { validationFaults } from "../../adapters/validate.ts";
import { reasonOf } from "../../base/errors.ts";
import { isObject, type Json, parseJson } from "../../base/json.ts";
import type { SchemaSource } from "../assemblies/format/assembly.ts";
import { type OutputCheck, rejectedIf } from "./check.ts";
import { compileTemplate } from "./template.ts";

const DIALECT = "https://json-schema.org/draft/2020-12/schema";
const FAULTS_SHOWN = 20;
const OPTIONS = {
  allErrors: true,
  strict: false,
  strictNumbers: true,
  ownProperties: true,
  validateFormats: false,
  logger: false,
} as const;

/** Holds schemas to the meta-schema, which is slow to compile. It keeps none of them. */
let schemaChecker: Ajv2020 | undefined;

/** Throws if the schema is invalid. The check gives a line for each fault of an output. */
export function compileSchema({ kind, text }: SchemaSource): (output: string) => string[] {
  const check = kind === "json" ? compileJson(text) : compileTemplate(text);
  return (output) => {
    const faults = [...new Set(check(output))];
    const more = faults.length - FAULTS_SHOWN;
    return more > 0 ? [...faults.slice(0, FAULTS_SHOWN), `and ${more} more`] : faults;
  };
}

export function schemaCheck(schema: SchemaSource, output: () => string): OutputCheck {
  const faultsIn = compileSchema(schema);
  function judge() {
    const faults = faultsIn(output()).map((fault) => `\n- ${fault}`).join("");
    return rejectedIf(faults && `The output does not fit its schema:${faults}`);
  }
  return { kind: "schema", judge };
}

function compileJson(text: string): (output: string) => string[] {
  const schema = readSchema(text);
  schemaChecker ??= new Ajv2020(OPTIONS);
  if (!schemaChecker.validateSchema(schema)) {
    const [line] = linesOf(schemaChecker.errors!, schema as Json, "schema");
    throw new Error(`it is no JSON Schema: ${line}`);
  }
  // Each has an Ajv of its own, since an Ajv remembers every $id that it has compiled.
  const validate = new Ajv2020({ ...OPTIONS, validateSchema: false }).compile(schema);
  return (output) => {
    try {
      return validate(JSON.parse(output)) ? [] : linesOf(validate.errors!, parseJson(output));
    } catch (error) {
      if (error instanceof SyntaxError) return [`the output is not JSON: ${whyNot(output, error)}`];
      if (error instanceof RangeError) return ["the output is nested too deeply to be checked"];
      throw error;
    }
  };
}

function readSchema(text: string): AnySchema {
  let schema: unknown;
  try {
    schema = JSON.parse(text);
  } catch (error) {
    throw new Error(`it is not JSON: ${reasonOf(error)}`);
  }
  if (typeof schema === "boolean") return schema;
  if (!isObject(schema)) throw new Error("it is no JSON Schema: it must be an object");
  // With $async, Ajv answers with a promise, which would pass for a yes.
  const { $schema = DIALECT, $async: _async, ...rest } = schema;
  if ($schema === DIALECT || $schema === `${DIALECT}#`) return rest;
  throw new Error(`only JSON Schema 2020-12 is read; remove $schema, or set it to ${DIALECT}`);
}

function linesOf(errors: ErrorObject[], value: Json, root = "output"): string[] {
  return validationFaults(errors.map(namingProperty), value)
    .map(({ path, problem }) => `${[root, ...path].join(".")} ${problem}`);
}

/** Ajv's own words for these leave out the one thing that the agent needs. */
function namingProperty(error: ErrorObject): ErrorObject {
  const { keyword, params } = error;
  if (keyword === "const") {
    return { ...error, keyword: "enum", params: { allowedValues: [params.allowedValue] } };
  }
  if (keyword !== "unevaluatedProperties") return error;
  const additionalProperty = params.unevaluatedProperty;
  return { ...error, keyword: "additionalProperties", params: { additionalProperty } };
}

function whyNot(output: string, error: SyntaxError): string {
  if (output.startsWith("\uFEFF")) return "it starts with a byte order mark; write it without one";
  if (output.trim() === "") return "it is empty";
  if (output.trimStart().startsWith("```")) return "write the value alone, with no code fence";
  return error.message.replace(/\s+/g, " ");
}
