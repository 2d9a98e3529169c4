/** Reads a spec and makes values that fit its schemas, with none of rote's code. */
import { dirname, resolve } from "node:path";
import { parse } from "yaml";

const DEEPEST_OPTIONAL = 3;
const AWKWARD = "a b&c=d/é+%";

/** The spec with each `$ref` replaced by its target, so it may have cycles. */
export function loadSpec(file) {
  const [documents, done] = [new Map(), new Set()];
  function read(path) {
    if (!documents.has(path)) {
      const text = Deno.readTextFileSync(path);
      documents.set(path, path.endsWith(".json") ? JSON.parse(text) : parse(text, { merge: true }));
    }
    return documents.get(path);
  }
  function link(node, path, hops = 0) {
    if (typeof node !== "object" || node === null || done.has(node)) return node;
    if (typeof node.$ref === "string") {
      if (hops > 20 || node.$ref.includes("://")) return {};
      const [other, pointer = ""] = node.$ref.split("#");
      const home = other ? resolve(dirname(path), other) : path;
      const keys = pointer.split("/").slice(1)
        .map((key) => decodeURIComponent(key).replaceAll("~1", "/").replaceAll("~0", "~"));
      return link(keys.reduce((parent, key) => parent?.[key], read(home)) ?? {}, home, hops + 1);
    }
    done.add(node);
    pending.push([node, path]);
    return node;
  }
  const pending = [];
  const spec = link(read(file), file);
  for (const [node, path] of pending) {
    for (const key of Object.keys(node)) node[key] = link(node[key], path);
  }
  return spec;
}

/** One schema for `allOf` and the first alternative that is not null. */
export function flatten(schema, seen = new Set()) {
  if (typeof schema !== "object" || schema === null || seen.has(schema)) return {};
  const { allOf = [], oneOf, anyOf, ...own } = schema;
  const chosen = [oneOf, anyOf].flatMap((list) => list?.find((one) => one.type !== "null") ?? []);
  const parts = [...allOf, ...chosen].map((part) => flatten(part, new Set([...seen, schema])));
  return [own, ...parts].reduce(combine);
}

function combine(a, b) {
  const properties = { ...a.properties };
  for (const [name, field] of Object.entries(b.properties ?? {})) {
    properties[name] = properties[name] ? { allOf: [properties[name], field] } : field;
  }
  const required = [a.required, b.required].filter(Array.isArray).flat();
  const choices = a.enum && b.enum ? { enum: a.enum.filter((one) => b.enum.includes(one)) } : {};
  return {
    ...a,
    ...b,
    ...choices,
    required,
    ...(a.properties || b.properties ? { properties } : {}),
  };
}

/** With `all`, optional fields are filled too. With `plain`, text is fit for a header. */
export function sampleOf(given, options, depth = 0) {
  const schema = flatten(given);
  const type = [schema.type].flat().find((one) => one !== "null") ??
    (schema.properties ? "object" : schema.items ? "array" : schema.type);
  if (schema.const !== undefined && !schema.enum?.length) return schema.const;
  if (schema.enum?.length > 0) {
    const choice = schema.enum.find((one) => one !== null && one !== "") ?? schema.enum[0];
    return type === "string" && choice !== null ? String(choice) : choice;
  }
  if (type === "file" || [schema.format, schema.contentEncoding].includes("binary")) {
    return options.file();
  }
  if (type === "null") return null;
  if (type === "boolean") return true;
  if (type === "integer" || type === "number") return numberOf(schema);
  if (type === "object") return objectOf(schema, options, depth);
  if (type !== "array") return textOf(schema, options);
  const wanted = depth > DEEPEST_OPTIONAL ? 0 : schema.uniqueItems || depth > 1 ? 1 : 2;
  const length = Math.min(Math.max(schema.minItems ?? 0, wanted), schema.maxItems ?? Infinity);
  return Array.from({ length }, (_, at) => {
    const item = sampleOf(schema.items, options, depth + 1);
    return schema.uniqueItems && at > 0 ? item + at : item;
  });
}

function numberOf({ minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf }) {
  const bound = (exclusive, inclusive, step) =>
    typeof exclusive === "number" ? exclusive + step : inclusive + (exclusive ? step : 0);
  const [low, high] = [bound(exclusiveMinimum, minimum, 1), bound(exclusiveMaximum, maximum, -1)];
  const usual = multipleOf ?? 7;
  return usual < low ? low : usual > high ? high : usual;
}

function textOf({ pattern, minLength = 0, maxLength, example, examples }, { plain }) {
  const text = (plain ? "a-b" : AWKWARD).padEnd(minLength, "x").slice(0, maxLength);
  if (!pattern) return text;
  const candidates = [
    text,
    example,
    examples?.[0],
    "123",
    "abc",
    "1s",
    "a".repeat(minLength),
    "en-US",
    "#fff",
    "2020-01-02",
  ];
  return candidates.find((one) => typeof one === "string" && new RegExp(pattern).test(one)) ?? text;
}

function objectOf(schema, options, depth) {
  if (depth > 12) return {};
  const { properties = {}, additionalProperties, minProperties = 0 } = schema;
  const required = Array.isArray(schema.required) ? schema.required : [];
  const all = options.all && depth < DEEPEST_OPTIONAL;
  const names = [...new Set([...required, ...Object.keys(properties)])]
    .filter((name, at) => all || required.includes(name) || at < minProperties)
    .filter((name) => additionalProperties !== false || name in properties)
    .filter((name) => !flatten(properties[name]).readOnly)
    .slice(0, schema.maxProperties);
  if (names.length === 0 && ((all && additionalProperties) || minProperties > 0)) names.push("key");
  return Object.fromEntries(names.map((name) => [
    name,
    sampleOf(properties[name] ?? additionalProperties, options, depth + 1),
  ]));
}
