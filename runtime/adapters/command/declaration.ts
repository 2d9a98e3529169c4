/** What a command declaration may hold. An unknown key is refused, since it may be a grant mistyped. */
import * as z from "zod";
import type { JsonObject } from "../../base/json.ts";
import { anyJson, text, variableName } from "../../base/schema.ts";
import { PERMISSIONS } from "../../sandbox/grant_schema.ts";

export const FORMAT_VERSION = 1;

const size = z.int().min(0);
/** YAML reads some words as numbers. */
const word = z.union([z.string(), z.number()]);
const named = (pattern: RegExp) => z.string().regex(pattern);

const type = z.enum(["string", "integer", "number", "boolean", "array", "object"]);
const nested: z.ZodType<JsonObject, JsonObject> = z.lazy(() => VALUE);

/** The part of JSON Schema that a declaration may use. */
const VALUE = z.strictObject({
  description: z.string(),
  enum: z.array(anyJson).min(1),
  format: text,
  pattern: text,
  minLength: size,
  maxLength: size,
  minimum: z.number(),
  maximum: z.number(),
  exclusiveMinimum: z.number(),
  exclusiveMaximum: z.number(),
  items: nested,
  minItems: size,
  maxItems: size,
  uniqueItems: z.boolean(),
  properties: z.record(text, nested),
  additionalProperties: z.boolean(),
  required: z.array(text),
}).partial().extend({ type });

/** Here `required: true` is about the parameter itself. */
const PARAMETER = VALUE.extend({
  default: anyJson.optional(),
  required: z.union([z.boolean(), z.array(text)]).optional(),
});

const OPERATION = z.strictObject({
  summary: text,
  description: z.string().optional(),
  read_only: z.boolean().optional(),
  parameters: z.record(named(/^[A-Za-z][\w-]*$/), PARAMETER).optional(),
  /** Words, and groups of words. */
  args: z.array(z.union([...word.options, z.array(word).min(1)])),
  stdin: z.string().optional(),
  ok_exit: z.array(size.max(255)).min(1).optional(),
  output: z.enum(["text", "lines", "json", "json_lines"]).optional(),
});

export const DECLARATION = z.strictObject({
  command_adapter: z.literal(FORMAT_VERSION),
  title: text.optional(),
  program: text,
  permissions: PERMISSIONS.optional(),
  env: z.record(variableName, word).optional(),
  secrets: z.record(variableName, named(/^[A-Za-z0-9][\w.-]{0,63}$/)).optional(),
  operations: z.record(named(/^[A-Za-z][\w.-]*$/), OPERATION)
    .refine((operations) => Object.keys(operations).length > 0, "must not be empty"),
});

export type Declaration = z.input<typeof DECLARATION>;
export type OperationEntry = z.input<typeof OPERATION>;
export type CommandParameter = z.input<typeof PARAMETER>;
export type CommandOutputMode = NonNullable<OperationEntry["output"]>;
