/** What the frontmatter may hold. Unknown keys are ignored, except where one could change what runs. */
import * as z from "zod";
import type { JsonObject } from "../../base/json.ts";
import { anyJson, count, jsonSchemaOf, text } from "../../base/schema.ts";
import { CONTRACT_FORM } from "../../contracts/shape.ts";
import { PERMISSIONS } from "../../sandbox/grant_schema.ts";
import { EXPECT, STEP } from "./step_schema.ts";

/** Each spelling of a parameter's type, with the type that it means. */
export const PARAMETER_TYPES = {
  string: "string",
  str: "string",
  integer: "integer",
  int: "integer",
  number: "number",
  float: "number",
  boolean: "boolean",
  bool: "boolean",
  json: "json",
  object: "json",
  path: "path",
  date: "date",
  datetime: "datetime",
  list: "list",
  array: "list",
} as const;

const spelling = z.enum(Object.keys(PARAMETER_TYPES) as (keyof typeof PARAMETER_TYPES)[]);
const flag = z.literal([true, false, "true", "false", null]);
const fingerprint = z.string().regex(/^sha256:[0-9a-f]{64}$/);

export const PARAMETER = z.object({
  name: z.string().regex(/^[A-Za-z_][\w-]*$/),
  param_type: spelling.nullable(),
  type: spelling.nullable(),
  items: spelling.exclude(["list", "array"]).describe("For a list, the type of its items"),
  required: flag,
  default: anyJson,
  description: anyJson,
  example: anyJson,
  valid_values: z.array(anyJson).nullable(),
  secret: flag.describe("Whether its value is a credential, which is then never stored in clear"),
}).partial().required({ name: true });

/** The keys that may stand at the top or under `metadata`. */
const eitherLevel = {
  version: anyJson,
  parameters: z.array(PARAMETER).nullable(),
  requires_endpoints: z.array(text).nullable().describe("The adapters that the body may call"),
  mcp_servers: anyJson,
  write_permissions: z.array(z.object({ adapter: text, tool: text })).nullable()
    .describe("The only operations with which it may write"),
  permissions: PERMISSIONS.nullable()
    .describe("All that its processes may reach. Paths may hold parameters"),
};

export const FRONTMATTER = z.object({
  name: text,
  description: anyJson,
  ...eitherLevel,
  expect: EXPECT,
  steps: z.record(z.string(), STEP).nullable(),
  browser: anyJson
    .describe("The origins that its browser may reach: of pages, and of what pages load"),
  timeout_ms: count.describe("The longest run of the body"),
  writes: anyJson,
  output: anyJson.describe("Its key schema is what --check-output holds the result to"),
  metadata: z.object({
    execution_model: z.literal(["steps_with_presentation", "steps_only", "legacy", null]),
    ...eitherLevel,
    contract_form: z.literal(CONTRACT_FORM),
    pins: z.record(z.string(), z.record(z.string(), fingerprint).nullable()).nullable(),
  }).partial().nullable(),
}).partial().required({ name: true });

/** Only a Play with a browser step is held to this. In any other, `browser` is the author's key. */
export const BROWSING = z.object({
  browser: z.strictObject({ origins: z.array(text), resources: z.array(text) }).partial()
    .optional(),
});

export type ParameterEntry = z.input<typeof PARAMETER>;
export type Frontmatter = z.input<typeof FRONTMATTER>;

/** What `rote play schema` prints. */
export function frontmatterJsonSchema(): JsonObject {
  return {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    title: "The frontmatter of a Play",
    ...jsonSchemaOf(FRONTMATTER),
  };
}
