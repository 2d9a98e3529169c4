/** Gives a value the type that its schema asks for, where that loses nothing and needs no guess. */
import { orUndefined } from "../base/errors.ts";
import {
  isNumberLiteral,
  isObject,
  type Json,
  mapValues,
  own,
  parseJson,
  stringifyJson,
  typeOf,
} from "../base/json.ts";
import {
  branchesOf,
  dereference,
  listed,
  propertiesOf,
  type Schema,
  typesOf,
} from "../contracts/schema.ts";

export function coerce(value: Json, schema: Schema): Json {
  return coerceToAny(value, [schema], (schema.$defs ?? {}) as Record<string, Schema>);
}

function coerceToAny(value: Json, schemas: Schema[], definitions: Record<string, Schema>): Json {
  if (schemas.length === 0) return value;
  const forms = new Set(schemas.map((schema) => dereference(schema, definitions)));
  const inner = (form: Schema) => [...branchesOf(form), ...listed(form, "allOf")];
  for (const form of forms) for (const one of inner(form)) forms.add(dereference(one, definitions));
  const all = [...forms];
  const allowsAny = all.every((form) => !form.type) ||
    all.some((form) => branchesOf(form).some((branch) => Object.keys(branch).length === 0));
  const converted = allowsAny ? value : convert(value, new Set(all.flatMap(typesOf)));
  if (Array.isArray(converted)) {
    const items = all.map((form) => form.items).filter(isObject);
    return converted.map((item) => coerceToAny(item, items, definitions));
  }
  if (!isObject(converted)) return converted;
  return mapValues(converted, (member, key) => {
    const fields = all.map((form) => own(propertiesOf(form), key) ?? form.additionalProperties);
    return coerceToAny(member, fields.filter(isObject), definitions);
  });
}

function convert(value: Json, types: Set<string>): Json {
  const allows = (type: string) => types.has(type) || (type === "number" && types.has("integer"));
  const type = typeOf(value);
  if (allows(type)) return value;
  if (type === "number" || type === "boolean") {
    return types.has("string") ? stringifyJson(value) : value;
  }
  if (typeof value !== "string") return value;
  if (!isNumberLiteral(value) && !/^(true$|false$|[[{])/.test(value)) return value;
  const parsed = orUndefined(() => parseJson(value));
  return parsed !== undefined && allows(typeOf(parsed)) ? parsed : value;
}
