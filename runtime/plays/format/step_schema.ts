/** What a step may hold. An unknown key is refused: ignoring it could run what its author ruled out. */
import * as z from "zod";
import {
  anyJson,
  count,
  countOrZero,
  exactlyOneOf,
  jsonObject,
  scalar,
  text,
  variableName,
} from "../../base/schema.ts";
import { canBeAnswer, OK_STATUS_RULE } from "../../query/http.ts";
import { BROWSER_KEYS } from "./browser_schema.ts";
import type { Condition } from "./play.ts";

const condition: z.ZodType<Condition, Condition> = z.lazy(() =>
  exactlyOneOf({
    compare: z.strictObject({
      left: z.union([
        z.strictObject({ step: text, path: text.optional() }),
        z.strictObject({ param: text }),
      ]),
      op: z.enum(["eq", "ne", "gt", "gte", "lt", "lte"]),
      right: anyJson,
    }),
    all: z.array(condition),
    any: z.array(condition),
    not: condition,
  })
).meta({ id: "condition" });

export const EXPECT = z.array(z.union([
  text,
  z.strictObject({
    that: text.describe("A query that must give exactly true"),
    shown: text.optional().describe("What the demonstrations showed, in plain words"),
    found: text.optional().describe("A query on the same input, for the message of a stop"),
  }),
])).nullable().meta({ id: "expect", description: "The run stops unless each of these holds" });

const common = {
  description: anyJson,
  depends_on: z.array(text).nullable(),
  after: z.array(text).describe(
    "Steps to wait for, even if they are skipped. One that was reads as null",
  ),
  expect: EXPECT,
  check_shape: z.boolean()
    .describe("With false, its answers are not held to the shape that is read from them"),
  execution: z.strictObject({ mode: text, condition }).partial(),
};

const forEach = {
  for_each: text.describe("A query whose values the step runs for"),
  for_each_source: text,
};
const fanOut = { ...forEach, max_concurrency: count };

const repeats = {
  retry: z.union([
    z.int().min(0).max(99),
    z.strictObject({
      attempts: z.int().min(1).max(100),
      delay_ms: countOrZero.optional(),
      backoff: z.number().min(1).optional(),
    }),
  ]).describe("How many more times to try after a failure, or all attempts with their pauses"),
  until: z.union([
    z.string(),
    z.strictObject({
      query: text,
      interval_ms: countOrZero.optional(),
      timeout_ms: count.optional(),
    }),
  ]).describe("Repeats the step until this query is true of its body"),
  timeout_ms: count,
};

const params = jsonObject.nullable();
const status = z.int().min(0).max(255);
const errorStatus = z.int().refine(canBeAnswer, `must be from ${OK_STATUS_RULE}`);
const file = z.strictObject({ file: text });

/** Keys that start with `x-` are the author's own, and are taken out before a step is checked. */
function step<Required extends z.ZodRawShape, Optional extends z.ZodRawShape>(
  required: Required,
  optional: Optional,
) {
  const { shape } = z.object({ ...common, ...optional }).partial();
  return z.strictObject({ ...required, ...shape }).meta({ patternProperties: { "^x-": {} } });
}

const ADAPTER_STEP = step({ endpoint: text, method: text }, {
  type: z.undefined().meta({ not: {} }),
  params,
  all_pages: z.union([z.boolean(), z.strictObject({ items: text, max_pages: count }).partial()]),
  whole_list: z.literal([true, false, "up_to_size"])
    .describe("Fail unless the one page holds the whole list, or as much as was asked for"),
  ok_status: z.union([errorStatus, z.array(errorStatus).min(1)])
    .describe("The HTTP errors that are answers, such as 404"),
  ...fanOut,
  ...repeats,
});

const PROCESS_STEP = step({ type: z.literal("process.exec"), argv: z.array(scalar).min(1) }, {
  cwd: text,
  env: z.record(variableName, scalar).nullable(),
  capture: z.strictObject({
    stdout: file,
    stderr: file,
    files: z.array(z.strictObject({ label: text, path: text })),
  }).partial(),
  secrets: z.record(variableName, text).nullable()
    .describe("The vault's name for each secret variable"),
  stdin: exactlyOneOf({ file: text, from: z.string() }),
  ok_exit: z.union([status, z.array(status).min(1)]),
  plain_output: z.boolean().describe("It prints no credential, so none is looked for"),
  read_only: z.boolean().describe("It changes nothing, so it is safe to repeat"),
  ...fanOut,
  ...repeats,
});

const AUTH_STEP = step({ type: z.literal("adapter.auth.ensure"), endpoint: text }, {
  on_missing: text,
  on_expired: text,
  on_unreadable: text,
  timeout_ms: count,
});

const AGENT_STEP = step({ type: z.literal("agent"), prompt: text }, {
  inputs: z.record(z.string().regex(/^\w[\w.-]{0,99}$/), anyJson)
    .describe("The files of its $INPUT, by name"),
  intelligence: text.describe("A row of config.yaml"),
  schema: jsonObject.describe("The JSON Schema of its output"),
  checklist: z.array(text),
  gates: z.array(z.string().regex(/^@resource\{[^{}]+\}$/)),
  retries: countOrZero.describe("How often a check may send it back"),
  cwd: text,
  timeout_ms: count,
  ...fanOut,
});

const ASK_STEP = step({ type: z.literal("ask"), question: text }, {
  data: params.describe("What the answer depends on, by name"),
  answer_type: z.enum(["string", "integer", "number", "boolean", "json"]),
  ...fanOut,
});

const PLAY_STEP = step({ type: z.literal("play"), play: text }, { params, ...fanOut });

const BROWSER_STEPS = BROWSER_KEYS.map(([type, keys]) =>
  step({ type: z.literal(type) }, { ...keys, ...forEach, ...repeats })
);

const TYPED_STEPS = [PROCESS_STEP, AUTH_STEP, AGENT_STEP, ASK_STEP, PLAY_STEP, ...BROWSER_STEPS];

export const STEP_TYPES: string[] = TYPED_STEPS.map(({ shape }) => shape.type.value);
export const STEP = z.discriminatedUnion("type", [ADAPTER_STEP, ...TYPED_STEPS]);

export type ExpectEntry = z.input<typeof EXPECT>;
export type AdapterEntry = z.input<typeof ADAPTER_STEP>;
export type ProcessEntry = z.input<typeof PROCESS_STEP>;
export type AgentEntry = z.input<typeof AGENT_STEP>;
export type BrowserEntry = z.input<typeof BROWSER_STEPS[number]>;

/** Every step has the optional keys in its type, so that they can be read before its kind is known. */
export type StepEntry =
  & z.input<typeof STEP>
  & Pick<AdapterEntry, keyof typeof fanOut | keyof typeof repeats>;
