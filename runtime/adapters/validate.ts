/** Runs a prepared validator, and puts what it finds into words. */
import type { ErrorObject, ValidateFunction } from "ajv";
import { RoteError } from "../base/errors.ts";
import { asText, canonicalJson, type Json, type JsonObject, stringifyJson } from "../base/json.ts";
import type { SchemaFault } from "../base/schema.ts";
import { clip, listOf } from "../base/text.ts";

/** Ajv's generated code asks for these two. Its own copies are CommonJS, which is slow to load. */
const HELPERS: Record<string, unknown> = {
  "ajv/dist/runtime/equal": (a: Json, b: Json) => canonicalJson(a) === canonicalJson(b),
  "ajv/dist/runtime/ucs2length": (text: string) => [...text].length,
};

/** Besides `VISITS_PER_CHARACTER` for each character of the arguments. */
const MAX_VISITS = 1_000_000;
const VISITS_PER_CHARACTER = 100;
const MAX_ERRORS = 1000;

export const MISSING = "is required";

export function runValidator(source: string, value: JsonObject): SchemaFault[] {
  const module = { exports: undefined as unknown as ValidateFunction };
  const text = stringifyJson(value);
  let visitsLeft = MAX_VISITS + VISITS_PER_CHARACTER * text.length;
  const countVisit = () => {
    if (--visitsLeft >= 0) return;
    const reason = "the spec's alternatives branch too often";
    throw new RoteError("invalid_spec", `cannot check the arguments: ${reason}`);
  };
  const require = (name: string) => ({ default: HELPERS[name] });
  new Function("module", "require", "countVisit", source)(module, require, countVisit);
  const rounded: Json = JSON.parse(text);
  // The error of a union follows those of its alternatives, so the last ones stand by themselves.
  return module.exports(rounded)
    ? []
    : validationFaults(module.exports.errors!.slice(-MAX_ERRORS), value);
}

export function validationFaults(errors: ErrorObject[], root: Json): SchemaFault[] {
  const unions = errors.filter(({ keyword }) => keyword === "anyOf");
  const isWithin = (error: ErrorObject, union: ErrorObject) =>
    error !== union && `${error.instancePath}/`.startsWith(`${union.instancePath}/`) &&
    errors.indexOf(error) < errors.indexOf(union);
  const outermost = errors.filter((error) =>
    error.keyword !== "if" && !unions.some((union) => isWithin(error, union))
  );
  return outermost.map((error) => {
    if (error.keyword !== "anyOf") return faultOf(error, root);
    const { path } = faultOf(error, root);
    const reasons = errors
      .filter((inner) => inner.keyword !== "anyOf" && isWithin(inner, error))
      .map((inner) => faultOf(inner, root))
      .map((fault) => `${fault.path.slice(path.length).join(".")} ${fault.problem}`.trim());
    const problem = `fits none of its forms (${clip([...new Set(reasons)].join("; or "), 300)})`;
    return { path, problem };
  });
}

function faultOf({ instancePath, keyword, params, message }: ErrorObject, root: Json): SchemaFault {
  const path = instancePath.split("/").slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  if (keyword === "required") return { path: [...path, params.missingProperty], problem: MISSING };
  if (keyword === "additionalProperties") {
    return { path: [...path, params.additionalProperty], problem: "is not allowed" };
  }
  const value = path.reduce((parent, key) => (parent as JsonObject)[key]!, root);
  const rule = keyword === "enum"
    ? `must be ${clip(listOf(params.allowedValues.map((one: Json) => asText(one)), "or"), 300)}`
    : keyword === "type"
    ? `must be ${listOf([params.type].flat().map(withArticle), "or")}`
    : message;
  return { path, problem: `${rule}, got ${clip(stringifyJson(value), 200)}` };
}

function withArticle(type: string): string {
  return type === "null" ? type : `${/^[aeiou]/.test(type) ? "an" : "a"} ${type}`;
}
