/** What the frontmatter may hold. Unknown keys are ignored, except where one could change what runs. */
import type { Json } from "../../base/json.ts";
import { CONTRACT_FORM } from "../../contracts/shape.ts";
import type { Grant } from "../../sandbox/grant.ts";
import type { PageOrigins } from "../../workspace/trace.ts";
import { PRECONDITION } from "./browser_steps.ts";
import type { ParameterType } from "./play.ts";
import { closed, count, GRANT, listOf, mapOf, paths, text } from "./schema_parts.ts";
import { CONDITION, type StepEntry, stepSchema } from "./step_schema.ts";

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
} as const satisfies Record<string, ParameterType>;

type TypeSpelling = keyof typeof PARAMETER_TYPES;

export interface ParameterEntry {
  name: string;
  param_type?: TypeSpelling | null;
  type?: TypeSpelling | null;
  items?: Exclude<TypeSpelling, "list" | "array">;
  required?: boolean | "true" | "false" | null;
  default?: Json;
  description?: Json;
  example?: Json;
  valid_values?: Json[] | null;
  secret?: boolean | "true" | "false" | null;
}

/** The keys that may stand at the top or under `metadata`. */
interface EitherLevel {
  version?: Json;
  parameters?: ParameterEntry[] | null;
  requires_endpoints?: string[] | null;
  mcp_servers?: Json;
  write_permissions?: { adapter: string; tool: string }[] | null;
  permissions?: Partial<Grant> | null;
}

export interface Frontmatter extends EitherLevel {
  name: string;
  description?: Json;
  metadata?:
    | EitherLevel & {
      execution_model?: "steps_with_presentation" | "steps_only" | "legacy" | null;
      pins?: Record<string, Record<string, string> | null> | null;
    }
    | null;
  steps?: Record<string, StepEntry> | null;
  browser?: Partial<PageOrigins>;
  timeout_ms?: number;
  writes?: Json;
  output?: Json;
}

const spellings = Object.keys(PARAMETER_TYPES);
const parameterType = { enum: [...spellings, null] };

const eitherLevel = {
  parameters: listOf({
    type: "object",
    required: ["name"],
    properties: {
      name: { type: "string", pattern: "^[A-Za-z_][\\w-]*$" },
      param_type: parameterType,
      type: parameterType,
      items: {
        description: "For a list, the type of its items",
        enum: spellings.filter((one) => one !== "list" && one !== "array"),
      },
      required: { enum: [true, false, "true", "false", null] },
      default: {},
      description: {},
      example: {},
      valid_values: listOf({}),
      secret: {
        description: "Whether its value is a credential, which is then never stored in clear",
        enum: [true, false, "true", "false", null],
      },
    },
  }),
  requires_endpoints: { description: "The adapters that the body may call", ...listOf(text) },
  write_permissions: {
    description: "The only operations with which it may write",
    ...listOf({
      type: "object",
      required: ["adapter", "tool"],
      properties: { adapter: text, tool: text },
    }),
  },
  permissions: {
    description: "All that its processes may reach. Paths may hold parameters",
    ...GRANT,
    type: ["object", "null"],
  },
};

export const FRONTMATTER_SCHEMA = {
  $schema: "https://json-schema.org/draft/2020-12/schema",
  title: "The frontmatter of a Play",
  type: "object",
  required: ["name"],
  properties: {
    name: text,
    description: {},
    ...eitherLevel,
    steps: mapOf(stepSchema()),
    browser: {
      description: "The origins that its browser may reach: of pages, and of what pages load",
    },
    timeout_ms: { description: "The longest run of the body", ...count },
    output: { description: "Its key schema is what --check-output holds the result to" },
    metadata: {
      type: ["object", "null"],
      properties: {
        execution_model: { enum: ["steps_with_presentation", "steps_only", "legacy", null] },
        ...eitherLevel,
        contract_form: { enum: [CONTRACT_FORM] },
        pins: mapOf(mapOf({ type: "string", pattern: "^sha256:[0-9a-f]{64}$" })),
      },
    },
  },
  $defs: { condition: CONDITION, precondition: PRECONDITION },
};

/** As much of the schema as steps of these types need. Without a browser, that key is anyone's. */
export function schemaFor(types: unknown[]): object {
  const browses = types.some((type) => String(type).startsWith("browser."));
  const properties = {
    ...FRONTMATTER_SCHEMA.properties,
    steps: mapOf(stepSchema(types)),
    ...browses && { browser: closed({ origins: paths, resources: paths }) },
  };
  return { ...FRONTMATTER_SCHEMA, properties };
}
