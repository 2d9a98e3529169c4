/** What a step may hold. An unknown key is refused: ignoring it could run what its author ruled out. */
import type { Capture } from "../../../sdk/ts/process.ts";
import type { Json, JsonObject } from "../../base/json.ts";
import { AGENT_KEYS, type AgentEntry } from "./agent_steps.ts";
import { BROWSER_KEYS, type BrowserEntry } from "./browser_steps.ts";
import type { Condition } from "./play.ts";
import { closed, count, listOf, mapOf, text } from "./schema_parts.ts";

interface CommonEntry {
  depends_on?: string[] | null;
  after?: string[];
  for_each?: string;
  for_each_source?: string;
  max_concurrency?: number;
  execution?: { condition?: Condition };
  check_shape?: boolean;
  retry?: number | { attempts: number; delay_ms?: number; backoff?: number };
  until?: string | { query: string; interval_ms?: number; timeout_ms?: number };
}

export interface AdapterEntry extends CommonEntry {
  type?: undefined;
  endpoint: string;
  method: string;
  params?: JsonObject | null;
  all_pages?: boolean | { items?: string; max_pages?: number };
  whole_list?: boolean | "up_to_size";
  timeout_ms?: number;
}

export interface ProcessEntry extends CommonEntry {
  type: "process.exec";
  argv: Json[];
  cwd?: string;
  env?: JsonObject | null;
  secrets?: Record<string, string> | null;
  stdin?: { file: string } | { from: string };
  capture?: Capture;
  ok_exit?: number | number[];
  plain_output?: boolean;
  timeout_ms?: number;
  read_only?: boolean;
}

export type StepEntry =
  | AdapterEntry
  | ProcessEntry
  | CommonEntry & BrowserEntry
  | CommonEntry & AgentEntry
  | CommonEntry & { type: "adapter.auth.ensure"; endpoint: string; on_missing?: string }
  | CommonEntry & { type: "play"; play: string; params?: JsonObject | null };

const oneKey = { minProperties: 1, maxProperties: 1 };
const pause = { ...count, minimum: 0 };
const word = { type: ["string", "number", "boolean"] };
const variables = (values: object) => ({
  ...mapOf(values),
  propertyNames: { pattern: "^[A-Za-z_]\\w*$" },
});
const status = { type: "integer", minimum: 0, maximum: 255 };
const condition = { $ref: "#/$defs/condition" };
const conditions = { type: "array", items: condition };

export const CONDITION = {
  ...closed({
    compare: closed({
      left: {
        if: { type: "object", required: ["param"] },
        then: closed({ param: text }),
        else: closed({ step: text, path: text }, ["step"]),
      },
      op: { enum: ["eq", "ne", "gt", "gte", "lt", "lte"] },
      right: {},
    }, ["left", "op", "right"]),
    all: conditions,
    any: conditions,
    not: condition,
  }),
  ...oneKey,
};

const common = {
  description: {},
  depends_on: listOf(text),
  after: { description: "Steps to wait for, even if they are skipped", type: "array", items: text },
  check_shape: {
    description: "With false, its answers are not held to the shape that is read from them",
    type: "boolean",
  },
  execution: closed({ mode: text, condition }),
};

const fanOut = {
  for_each: { description: "A query whose values the step runs for", ...text },
  for_each_source: text,
  max_concurrency: count,
};

const repeats = {
  retry: {
    description: "How many more times to try after a failure, or all attempts with their pauses",
    ...closed({
      attempts: { ...count, maximum: 100 },
      delay_ms: pause,
      backoff: { type: "number", minimum: 1 },
    }, ["attempts"]),
    type: ["integer", "object"],
    minimum: 0,
    maximum: 99,
  },
  until: {
    description: "Repeats the step until this query is true of its body",
    ...closed({ query: text, interval_ms: pause, timeout_ms: count }, ["query"]),
    type: ["string", "object"],
  },
  timeout_ms: count,
};

const params = { type: ["object", "null"] };
const file = closed({ file: text }, ["file"]);

const step = (properties: object, required: string[]) => ({
  ...closed({ ...common, ...properties }, required),
  patternProperties: { "^x-": {} },
});

export const ADAPTER_STEP = step({
  endpoint: text,
  method: text,
  params,
  all_pages: { ...closed({ items: text, max_pages: count }), type: ["boolean", "object"] },
  whole_list: {
    description: "Fail unless the one page holds the whole list, or as much as was asked for",
    enum: [true, false, "up_to_size"],
  },
  ...fanOut,
  ...repeats,
}, ["endpoint", "method"]);

/** What a flow's own `exec` may hold too. */
const PROCESS_KEYS = {
  cwd: text,
  env: variables(word),
  capture: closed({
    stdout: file,
    stderr: file,
    files: { type: "array", items: closed({ label: text, path: text }, ["label", "path"]) },
  }),
};

export const TYPED_STEPS = {
  "process.exec": step({
    type: {},
    argv: { type: "array", minItems: 1, items: word },
    ...PROCESS_KEYS,
    secrets: { description: "The vault's name for each secret variable", ...variables(text) },
    stdin: { ...closed({ file: text, from: { type: "string" } }), ...oneKey },
    ok_exit: { ...status, type: ["integer", "array"], minItems: 1, items: status },
    plain_output: {
      description: "It prints no credential, so none is looked for",
      type: "boolean",
    },
    read_only: { description: "It changes nothing, so it is safe to repeat", type: "boolean" },
    ...fanOut,
    ...repeats,
  }, ["argv"]),
  "adapter.auth.ensure": step({
    type: {},
    endpoint: text,
    on_missing: text,
    on_expired: text,
    on_unreadable: text,
    timeout_ms: count,
  }, ["endpoint"]),
  agent: step({ type: {}, ...AGENT_KEYS, ...fanOut }, ["prompt"]),
  play: step({ type: {}, play: text, params, ...fanOut }, ["play"]),
  ...Object.fromEntries(BROWSER_KEYS.map(([type, keys]) => [
    type,
    step({ type: {}, ...keys, for_each: fanOut.for_each, for_each_source: text, ...repeats }, []),
  ])),
};

/** With `used`, only for those types: compiling the schema is a large part of a short run. */
export function stepSchema(used?: unknown[]): object {
  const typed = Object.entries(TYPED_STEPS).filter(([type]) => used?.includes(type) ?? true);
  return {
    type: "object",
    properties: { type: { enum: Object.keys(TYPED_STEPS) } },
    allOf: [
      { if: { required: ["type"] }, else: ADAPTER_STEP },
      ...typed.map(([type, then]) => ({
        if: { required: ["type"], properties: { type: { const: type } } },
        then,
      })),
    ],
  };
}
