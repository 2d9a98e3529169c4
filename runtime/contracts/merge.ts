/** Folds `$ref` and `allOf` away, one level at a time, so that layout leaves no mark on a schema. */
import { canonicalJson, filterValues, type Json, own, sortKeys } from "../base/json.ts";
import {
  branchesOf,
  listed,
  mapSubschemas,
  propertiesOf,
  requiredOf,
  type Schema,
  type SchemaLookup,
  typesOf,
} from "./schema.ts";

const LOWER_BOUNDS = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
const UPPER_BOUNDS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];
const FLAGS = ["readOnly", "writeOnly", "uniqueItems"];

type Combine = (values: Json[], parts: Schema[]) => Json;
const each = (keywords: string[], combine: Combine) =>
  keywords.map((keyword) => [keyword, combine] as const);
const alone = (keywords: string) => keywords.split(" ").map((keyword) => [keyword]);
const COMBINED = new Map<string, Combine>([
  ["type", (_, parts) => commonTypes(parts)],
  ["enum", (values) => commonMembers(values as Json[][])],
  ["required", (_, parts) => [...new Set(parts.flatMap(requiredOf))].sort()],
  ["properties", (_, parts) => mergeProperties(parts)],
  ["items", conjunction],
  ["additionalProperties", (values) => values.includes(false) ? false : conjunction(values)],
  ...each(LOWER_BOUNDS, (values) => ascending(values).at(-1)!),
  ...each(UPPER_BOUNDS, (values) => ascending(values)[0]!),
  ...each(FLAGS, () => true),
]);

/** Keywords that cannot be combined. Where parts disagree, each version stays, under `allOf`. */
const INDIVISIBLE = [
  ...alone("anyOf oneOf not"),
  ["if", "then", "else"],
  ...alone("contains prefixItems patternProperties propertyNames unevaluatedProperties"),
  ...alone("dependentRequired dependentSchemas discriminator pattern format multipleOf default"),
];

/** Every schema that applies to a value: this one, and all that `$ref` and `allOf` bring in. */
export function partsOf(schema: Schema, lookup: SchemaLookup): Schema[] {
  const parts = new Set([schema]);
  for (const part of parts) {
    if (typeof part.$ref === "string") parts.add(lookup(part.$ref));
    for (const member of listed(part, "allOf")) parts.add(member);
  }
  return [...parts];
}

/** The schema itself, merged, followed by every alternative that it offers at any depth. */
export function alternativesOf(schema: Schema, lookup: SchemaLookup): Schema[] {
  const pending = new Set([schema]);
  const forms: Schema[] = [];
  for (const one of pending) {
    const parts = partsOf(one, lookup);
    forms.push(merge(parts));
    for (const branch of parts.flatMap(branchesOf)) pending.add(branch);
  }
  return forms;
}

/** Whether a part constrains anything itself, rather than only describing or pointing. */
export function hasStructure(part: Schema): boolean {
  return Object.keys(part).some((key) => !["$ref", "allOf", "description"].includes(key));
}

/** One schema, without prose, that means all of the parts. Its subschemas are not merged yet. */
export function merge(parts: Schema[]): Schema {
  const merged: Schema = {};
  const present = new Set(parts.flatMap(Object.keys));
  const valuesOf = (keyword: string) =>
    parts.map((part) => part[keyword]).filter((value) => value !== undefined);
  for (const keyword of present) {
    const combine = COMBINED.get(keyword);
    const values = combine ? valuesOf(keyword) : [];
    if (values.length > 0) merged[keyword] = combine!(values, parts);
  }
  for (const keywords of INDIVISIBLE.filter(([first]) => present.has(first!))) {
    const versions = versionsOf(parts, keywords);
    if (versions.length > 1) merged.allOf = [...listed(merged, "allOf"), ...versions];
    else Object.assign(merged, versions[0]);
  }
  return sortKeys(valuesOf("nullable").length > 0 ? allowNull(merged) : merged);
}

function ascending(values: Json[]): Json[] {
  return values.toSorted((a, b) => Number(a) - Number(b));
}

function commonTypes(parts: Schema[]): Json {
  const lists = parts.map(typesOf).filter((types) => types.length > 0);
  if (lists.length === 1 && lists[0]!.length === 1) return lists[0]![0]!;
  const allows = (types: string[], type: string) =>
    types.includes(type) || (type === "integer" && types.includes("number"));
  const common = [...new Set(lists.flat())]
    .filter((type) => lists.every((types) => allows(types, type)));
  return asType(common);
}

function asType(types: string[]): Json {
  return types.length === 1 ? types[0]! : types.toSorted();
}

function commonMembers(lists: Json[][]): Json[] {
  const keyed = lists.map((list) => new Map(list.map((value) => [canonicalJson(value), value])));
  const keys = [...keyed[0]!.keys()].filter((key) => keyed.every((list) => list.has(key)));
  return keys.sort().map((key) => keyed[0]!.get(key)!);
}

function mergeProperties(parts: Schema[]): Schema {
  const all = parts.map(propertiesOf);
  const names = [...new Set(all.flatMap(Object.keys))].sort();
  return Object.fromEntries(names.map((name) => [
    name,
    conjunction(all.flatMap((properties) => own(properties, name) ?? [])),
  ]));
}

function conjunction(schemas: Json[]): Json {
  return schemas.length === 1 ? schemas[0]! : { allOf: schemas };
}

function versionsOf(parts: Schema[], keywords: string[]): Schema[] {
  const versions = parts
    .filter((part) => part[keywords[0]!] !== undefined)
    .map((part) => filterValues(part, (_, key) => keywords.includes(key)));
  if (versions.length < 2) return versions;
  const keyed = versions.map((version) => [canonicalJson(withoutProse(version)), version] as const);
  return [...new Map(keyed).values()];
}

function withoutProse({ description: _description, ...schema }: Schema): Schema {
  return mapSubschemas(schema, withoutProse);
}

const NULL: Schema = { type: "null" };

function allowNull(schema: Schema): Schema {
  const widened = { ...schema };
  if (schema.type) widened.type = asType([...new Set([...typesOf(schema), "null"])]);
  if (schema.enum) widened.enum = commonMembers([[...schema.enum as Json[], null]]);
  for (const keyword of ["anyOf", "oneOf"]) {
    if (schema[keyword]) widened[keyword] = [...listed(schema, keyword), NULL];
  }
  return widened;
}
