/** Translates the schema dialects of OpenAPI 2, 3.0 and 3.1 into rote's own. */
import { arrayAt, asText, isObject, type Json, mapValues, typeOf } from "../../base/json.ts";
import { type Schema, typesOf } from "../../contracts/schema.ts";
import { isTextType } from "../media_types.ts";
import { type Documents, textAt } from "./documents.ts";

const TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"];
const EXCLUSIVE = { minimum: "exclusiveMinimum", maximum: "exclusiveMaximum" };
const LONGEST_PROSE = 300;

type Translate = (value: Json, inner: (schema: Json) => Schema) => Json | undefined;

const number: Translate = (value) => typeOf(value) === "number" ? value : undefined;
const text: Translate = (value) => typeof value === "string" ? value : undefined;
const flag: Translate = (value) => value === true || undefined;
const one: Translate = (value, inner) => Array.isArray(value) ? undefined : inner(value);
const oneOrFalse: Translate = (value, inner) => value === false ? false : one(value, inner);
const list: Translate = (value, inner) =>
  Array.isArray(value) && value.length > 0 ? value.map(inner) : undefined;
const named: Translate = (value, inner) =>
  isObject(value) && Object.keys(value).length > 0 ? mapValues(value, inner) : undefined;

/** Any other keyword, and any of these with a value of the wrong kind, is left out. */
const KEYWORDS = new Map<string, Translate>(Object.entries<Translate>({
  description: (value) => typeof value === "string" ? value.slice(0, LONGEST_PROSE) : undefined,
  default: (value) => value,
  format: text,
  pattern: text,
  required(value) {
    const names = arrayAt(value).map((name) => asText(name));
    return names.length > 0 ? names : undefined;
  },
  dependentRequired: (value) => isObject(value) ? value : undefined,
  discriminator: (value) => isObject(value) ? value.propertyName : value,
  ...sharing(oneOrFalse, "additionalProperties unevaluatedProperties"),
  ...sharing(flag, "nullable readOnly writeOnly uniqueItems"),
  ...sharing(number, "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf"),
  ...sharing(number, "minLength maxLength minItems maxItems minProperties maxProperties"),
  ...sharing(one, "items propertyNames contains not if then else"),
  ...sharing(list, "allOf anyOf oneOf prefixItems"),
  ...sharing(named, "properties patternProperties dependentSchemas"),
}));

function sharing(translate: Translate, keywords: string): Record<string, Translate> {
  return Object.fromEntries(keywords.split(" ").map((keyword) => [keyword, translate]));
}

/** Translates schemas, and gathers the shared ones that they refer to. */
export class SchemaCollector {
  readonly #keys = new Set<string>();

  constructor(readonly documents: Documents) {}

  translate(source: Json | undefined, base: string): Schema {
    if (!isObject(source)) return source === false ? { not: {} } : {};
    const inner = (child: Json) => this.translate(child, base);
    const schema: Schema = {};
    for (const keyword in source) {
      const value = KEYWORDS.get(keyword)?.(source[keyword]!, inner);
      if (value !== undefined) schema[keyword] = value;
    }
    if (typeof source.$ref === "string") {
      schema.$ref = this.documents.keyOf(source.$ref, base);
      this.#keys.add(schema.$ref);
    }
    if (Array.isArray(source.items) && source.items.length > 0) {
      schema.prefixItems = source.items.map(inner);
    }
    translateType(source, schema);
    translateChoices(source, schema);
    translateOlderForms(source, schema);
    return schema;
  }

  /** Every schema that the translated ones reach. Cycles end, since each key is visited once. */
  shared(): Map<string, Schema> {
    const schemas = new Map<string, Schema>();
    for (const key of this.#keys) {
      const target = this.documents.target(key);
      if (target) schemas.set(key, this.translate(target.value, target.base));
    }
    return schemas;
  }
}

function translateType(source: Schema, schema: Schema): void {
  if (source.type === undefined) return;
  const names = [source.type].flat().map((type) => asText(type).toLowerCase());
  if (names.includes("file")) Object.assign(schema, { type: "string", format: "binary" });
  else if (names.length > 0 && names.every((name) => TYPES.includes(name))) schema.type = names;
}

/** Unquoted YAML turns the choice "1" into a number, and no string could then match it. */
function translateChoices(source: Schema, schema: Schema): void {
  const given = source.const === undefined ? source.enum : [source.const];
  if (!Array.isArray(given)) return;
  const types = typesOf(schema).map((type) => type === "integer" ? "number" : type);
  const choices = given.flatMap((choice): Json[] => {
    if (types.length === 0 || choice === null || types.includes(typeOf(choice))) return [choice];
    return types.includes("string") ? [asText(choice)] : [];
  });
  if (choices.length > 0) schema.enum = choices;
}

function translateOlderForms(source: Schema, schema: Schema): void {
  if (source["x-nullable"] === true) schema.nullable = true;
  const content = textAt(source.contentMediaType);
  const isText = source.type !== undefined && isTextType(content);
  const encoding = source.contentEncoding ?? (content !== "" && !isText ? "binary" : undefined);
  if (encoding === "binary") schema.format = "binary";
  for (const [bound, exclusive] of Object.entries(EXCLUSIVE)) {
    if (source[exclusive] !== true || schema[bound] === undefined) continue;
    schema[exclusive] = schema[bound];
    delete schema[bound];
  }
}
