/** Calls an operation of an adapter, and keeps the response as the next `@N`. */
import type * as zod from "zod";
import type { batchInWorkspace } from "../actions/call/batch.ts";
import type { CallRequest } from "../actions/call/checked_call.ts";
import type { CallResult } from "../actions/call/gateway.ts";
import { callInWorkspace, type RecordingOptions } from "../actions/call/workspace_call.ts";
import { RoteError } from "../base/errors.ts";
import type { callUnderRules } from "../engine/rules/call.ts";
import { canBeAnswer, OK_STATUS_RULE } from "../query/http.ts";
import { type ApiSession, operation, type SchemaKit, spell } from "./operation.ts";
import { RULE_KEYS, ruleInputs, rulesOf } from "./rules.ts";

/** The three ways in which calls take their `@N`. */
export interface CallMaker {
  each: typeof callInWorkspace;
  underRules: typeof callUnderRules;
  batch: typeof batchInWorkspace;
}

/** What any caller may say of how a call is made. Only a user can confirm a write. */
export const OPTION_KEYS = ["allPages", "items", "maxPages", "literal", "strict"] as const;
const TARGET_KEYS = ["adapter", "operation", "arguments"] as const;

export function targetInputs({ z, text, jsonObject }: SchemaKit) {
  return z.strictObject({
    adapter: text,
    operation: text,
    arguments: jsonObject.optional()
      .describe('Flat. "$name" is a variable, "@2{.id}" a response'),
  });
}

export function optionInputs({ z, count }: SchemaKit) {
  return z.strictObject({
    allPages: z.boolean().describe("Follow a list to its end"),
    items: z.string().describe("jq for the list, if a page has several"),
    maxPages: count,
    /** Sends `$name` and `@N{…}` as they are typed. */
    literal: z.boolean(),
    /** Refuses a `$name` that is no variable, which is otherwise sent as typed. */
    strict: z.boolean(),
    /** The token that an earlier attempt at this same write was refused with. */
    confirm: z.string(),
  }).partial();
}

export type CallTargetInput = zod.input<ReturnType<typeof targetInputs>>;
export type CallOptionInput = zod.input<ReturnType<typeof optionInputs>>;

export const call = operation({
  name: "call",
  callers: {
    cli: "all",
    library: "all",
    stage: [...TARGET_KEYS, ...OPTION_KEYS, ...RULE_KEYS, "okStatus"],
    script: [...TARGET_KEYS, ...OPTION_KEYS, ...RULE_KEYS],
    mcp: [
      ...TARGET_KEYS,
      "allPages",
      "items",
      "maxPages",
      "forEach",
      "if",
      "until",
      "literal",
      "okStatus",
    ],
  },
  workspace: "required",
  input: (kit: SchemaKit) =>
    targetInputs(kit).extend(optionInputs(kit).shape).extend(ruleInputs(kit).shape).extend({
      /** The HTTP errors that are answers, such as 404. */
      okStatus: kit.z.array(kit.z.number()).optional(),
    }),
  /** Under a rule, `times` says how often the call was made. */
  async run(input, session): Promise<CallResult & { times?: number }> {
    const { workspace, frontEnd, calls = LOCAL_CALLS } = session;
    const request = {
      ...requestOf(input, input, session),
      okStatus: checked(input.okStatus, session),
    };
    const options = optionsOf(input, session);
    const rules = rulesOf(input, frontEnd);
    if (rules) return calls.underRules(workspace, request, { ...options, rules });
    return (await calls.each(workspace, [request], options))[0]!;
  },
});

function checked(statuses: number[] | undefined, { frontEnd }: ApiSession): number[] | undefined {
  const odd = statuses?.find((status) => !Number.isInteger(status) || !canBeAnswer(status));
  if (odd === undefined) return statuses?.length ? statuses : undefined;
  throw new RoteError(
    "usage",
    `${spell("okStatus", frontEnd)} takes ${OK_STATUS_RULE}, got ${odd}`,
    {
      hint: odd < 400
        ? "a success is an answer already"
        : "such a status says nothing of what was asked for",
    },
  );
}

export const LOCAL_CALLS: CallMaker = {
  each: callInWorkspace,
  underRules: async (...given) =>
    (await import("../engine/rules/call.ts")).callUnderRules(...given),
  batch: async (...given) => (await import("../actions/call/batch.ts")).batchInWorkspace(...given),
};

export function requestOf(
  { adapter, operation, arguments: given = {} }: CallTargetInput,
  { allPages, items, maxPages }: CallOptionInput,
  { declaredAdapter, readFile }: ApiSession,
): CallRequest {
  const isPaged = allPages || items !== undefined || maxPages !== undefined;
  return {
    adapter: declaredAdapter?.(adapter) ?? adapter,
    operation,
    arguments: given,
    paging: isPaged ? { items, maxPages } : undefined,
    readFile,
  };
}

export function optionsOf(
  { confirm, literal, strict }: CallOptionInput,
  { warn, signal, onStored, writeGuard }: ApiSession,
): RecordingOptions {
  return { confirm, literal, strict, warn, signal, onStored, ...writeGuard };
}
