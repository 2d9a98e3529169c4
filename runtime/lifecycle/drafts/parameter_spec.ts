/** Reads a parameter that is declared in one word: name:type:required:default:description. */
import { RoteError } from "../../base/errors.ts";
import { own } from "../../base/json.ts";
import { didYouMean } from "../../base/nearest.ts";
import { PARAMETER_TYPES } from "../../plays/format/frontmatter_schema.ts";
import { readValue } from "../../plays/format/parameters.ts";
import type { ParameterType } from "../../plays/format/play.ts";
import { isVariableName } from "../../query/references.ts";

/** Under the keys of the frontmatter. It has only the parts that were given. */
export type ParameterSpec = {
  name: string;
  param_type?: ParameterType;
  required?: boolean;
  default?: string;
  description?: string;
};

const URL_START = String.raw`[a-z][a-z\d+]*:\/\/[^:/]*(?::\d+)?`;
const PARTS = new RegExp(
  String.raw`^([^:]*):?([^:]*):?([^:]*):?((?:${URL_START})?(?:\\:|[^:])*):?(.*)$`,
  "s",
);

export function readParameterSpecs(words: string[]): ParameterSpec[] {
  const specs = words.map(readSpec);
  const twice = specs.find(({ name }, at) => specs.findIndex((one) => one.name === name) < at);
  if (twice) throw misuse(twice.name, "it is declared twice");
  return specs;
}

function readSpec(word: string): ParameterSpec {
  // As play compile takes it.
  const [, named, literal] = /^([A-Za-z_]\w*)=(.+)$/s.exec(word) ?? [];
  if (named) return { name: named, default: literal };
  const [, name = "", spelling, required, written, description] = PARTS.exec(word)!;
  if (!isVariableName(name)) throw misuse(name, "a name is letters, digits and _, no digit first");
  const type = spelling ? own<ParameterType>(PARAMETER_TYPES, spelling) : undefined;
  if (spelling && !type) {
    const suggestion = didYouMean(spelling, Object.keys(PARAMETER_TYPES));
    throw misuse(name, `there is no type ${spelling}${suggestion}`);
  }
  if (required && required !== "true" && required !== "false") {
    throw misuse(name, `its third part must be true or false, got ${JSON.stringify(required)}`);
  }
  const value = written === "null" ? "" : written!.replaceAll("\\:", ":");
  if (value && type) checkDefault(name, type, value);
  return {
    name,
    ...type && { param_type: type },
    ...required && { required: required === "true" },
    ...value && { default: value },
    ...description && { description },
  };
}

function checkDefault(name: string, type: ParameterType, value: string): void {
  try {
    readValue({ name: "its default", type, required: false, description: "" }, value);
  } catch (error) {
    throw misuse(name, (error as Error).message);
  }
}

function misuse(name: string, reason: string): RoteError {
  return new RoteError("usage", `cannot declare the parameter ${name}: ${reason}`, {
    hint:
      "write name:type:required:default:description, as in --param 'count:number:false:10:How many'",
  });
}
