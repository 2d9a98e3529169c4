/** What a command declaration may hold. An unknown key is refused, since it may be a grant mistyped. */
import type { Json, JsonObject } from "../../base/json.ts";
import type { Grant } from "../../sandbox/grant.ts";

export const FORMAT_VERSION = 1;

export type CommandOutputMode = "text" | "lines" | "json" | "json_lines";

/** A JSON Schema, in which `required: true` is about the parameter itself. */
export type CommandParameter = JsonObject & { type: string };

export interface OperationEntry {
  summary: string;
  description?: string;
  read_only?: boolean;
  parameters?: Record<string, CommandParameter>;
  /** Words and groups of words. YAML reads some words as numbers. */
  args: Json[];
  stdin?: string;
  ok_exit?: number[];
  output?: CommandOutputMode;
}

export interface Declaration {
  title?: string;
  program: string;
  permissions?: Partial<Grant>;
  env?: Record<string, Json>;
  secrets?: Record<string, string>;
  operations: Record<string, OperationEntry>;
}

const text = { type: "string", minLength: 1 };
const number = { type: "number" };
const count = { type: "integer", minimum: 0 };
const flag = { type: "boolean" };
const word = { type: ["string", "number"] };
const named = (pattern: string) => ({ type: "string", pattern });
const variable = named("^[A-Za-z_]\\w*$");
const listOf = (items: object) => ({ type: "array", items });
const mapOf = (names: object, values: object) => ({
  type: "object",
  propertyNames: names,
  additionalProperties: values,
});
const record = (required: string[], properties: object) => ({
  type: "object",
  required,
  properties,
  additionalProperties: false,
});

const valueSchema = { $ref: "#/$defs/value" };
const keywords = {
  type: { enum: ["string", "integer", "number", "boolean", "array", "object"] },
  description: { type: "string" },
  enum: { type: "array", minItems: 1 },
  format: text,
  pattern: text,
  minLength: count,
  maxLength: count,
  minimum: number,
  maximum: number,
  exclusiveMinimum: number,
  exclusiveMaximum: number,
  items: valueSchema,
  minItems: count,
  maxItems: count,
  uniqueItems: flag,
  properties: mapOf(text, valueSchema),
  additionalProperties: flag,
  required: listOf(text),
};
const parameter = record(["type"], {
  ...keywords,
  default: {},
  required: { type: ["boolean", "array"], items: text },
});

const operation = record(["summary", "args"], {
  summary: text,
  description: { type: "string" },
  read_only: flag,
  parameters: mapOf(named("^[A-Za-z][\\w-]*$"), parameter),
  args: listOf({ type: [...word.type, "array"], items: word, minItems: 1 }),
  stdin: { type: "string" },
  ok_exit: { ...listOf({ ...count, maximum: 255 }), minItems: 1 },
  output: { enum: ["text", "lines", "json", "json_lines"] },
});

export const DECLARATION_SCHEMA = {
  ...record(["command_adapter", "program", "operations"], {
    command_adapter: { enum: [FORMAT_VERSION] },
    title: text,
    program: text,
    permissions: record([], {
      read: listOf(text),
      write: listOf(text),
      net: flag,
      env: listOf(variable),
    }),
    env: mapOf(variable, word),
    secrets: mapOf(variable, named("^[A-Za-z0-9][\\w.-]{0,63}$")),
    operations: { ...mapOf(named("^[A-Za-z][\\w.-]*$"), operation), minProperties: 1 },
  }),
  $defs: { value: record(["type"], keywords) },
};
