/** Translates Discovery's schemas, which descend from JSON Schema draft 3, into rote's own. */
import {
  arrayAt,
  isNumberLiteral,
  isObject,
  type Json,
  type JsonObject,
  mapValues,
  objectAt,
  parseNumber,
} from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import type { Schema } from "../../contracts/schema.ts";
import { textAt } from "../schemas/documents.ts";

const TYPES = ["string", "number", "integer", "boolean", "array", "object"];
const LONGEST_PROSE = 300;

/** Reads a schema or a parameter. A `$ref` is a schema's bare name, which serves as its key. */
export function translate(given: Json | undefined): Schema {
  const source = objectAt(given);
  const description = clip(textAt(source.description), LONGEST_PROSE);
  const one = keywordsOf(source);
  const schema = source.repeated === true ? { type: "array", items: one } : one;
  return description ? { ...schema, description } : schema;
}

function keywordsOf(source: JsonObject): Schema {
  const { properties, additionalProperties, items } = source;
  const schema: Schema = {};
  const type = textAt(source.type);
  if (TYPES.includes(type)) schema.type = type;
  for (const keyword of ["$ref", "format", "pattern"]) {
    if (typeof source[keyword] === "string") schema[keyword] = source[keyword];
  }
  if (source.readOnly === true) schema.readOnly = true;
  if (source.default !== undefined) schema.default = typed(source.default, type);
  const choices = arrayAt(source.enum);
  if (choices.length > 0) schema.enum = choices.map((choice) => typed(choice, type));
  for (const bound of ["minimum", "maximum"]) {
    const text = textAt(source[bound]);
    if (isNumberLiteral(text)) schema[bound] = parseNumber(text);
  }
  if (isObject(properties)) schema.properties = mapValues(properties, member);
  if (isObject(additionalProperties)) schema.additionalProperties = member(additionalProperties);
  if (isObject(items)) schema.items = translate(items);
  return schema;
}

/** Any member may be null, which is how a patch clears it. */
function member(source: Json): Schema {
  return { ...translate(source), nullable: true };
}

/** Discovery writes every value as a string, whatever its type. */
function typed(value: Json, type: string): Json {
  if (typeof value !== "string") return value;
  if (type === "boolean") return value === "true";
  const isNumber = (type === "integer" || type === "number") && isNumberLiteral(value);
  return isNumber ? parseNumber(value) : value;
}
