/** A schema.md: the keys that the frontmatter of an output must have, each with its type. */
import { reasonOf } from "../../base/errors.ts";
import { type Json, type JsonObject, own, stringifyJson, typeOf } from "../../base/json.ts";
import { clip, listOf } from "../../base/text.ts";
import { splitFrontmatter } from "../assemblies/format/frontmatter.ts";

interface FieldType {
  words: string;
  fits(value: Json): boolean;
}

const ANYTHING: FieldType = { words: "any value", fits: () => true };

const TYPES: Record<string, FieldType> = {
  str: { words: "text", fits: (value) => typeof value === "string" },
  int: {
    words: "a whole number",
    fits: (value) => typeof value === "bigint" || Number.isInteger(value),
  },
  float: { words: "a number", fits: (value) => typeOf(value) === "number" && !Number.isNaN(value) },
  bool: { words: "true or false", fits: (value) => typeof value === "boolean" },
  list: { words: "a list", fits: Array.isArray },
  date: { words: "a date as YYYY-MM-DD", fits: isDate },
};

export function compileTemplate(text: string): (output: string) => string[] {
  const fields = Object.entries(keysOf(text)).map(([key, name]) => ({
    key,
    ...typeFor(key, name),
  }));
  return (output) => {
    let keys: JsonObject;
    try {
      keys = keysOf(output);
    } catch (error) {
      return [`the output does not fit its template: ${reasonOf(error)}`];
    }
    return fields.flatMap(({ key, words, fits }) => {
      const value = own(keys, key);
      if (value === undefined) return `${key} is required in the frontmatter, as ${words}`;
      return fits(value) ? [] : `${key} must be ${words}, got ${shown(value)}`;
    });
  };
}

function keysOf(text: string): JsonObject {
  return splitFrontmatter(text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n")).keys;
}

function typeFor(key: string, name: Json): FieldType {
  if (name === null || name === "") return ANYTHING;
  const type = typeof name === "string" ? own(TYPES, name) : undefined;
  if (type) return type;
  const names = listOf([...Object.keys(TYPES), "blank"], "or");
  throw new Error(`the type of ${key} must be ${names}, got ${shown(name)}`);
}

function isDate(value: Json): boolean {
  return typeof value === "string" && /^\d{4}-\d\d-\d\d$/.test(value) &&
    new Date(value).toJSON()?.startsWith(value) === true;
}

function shown(value: Json): string {
  return clip(stringifyJson(value), 200);
}
