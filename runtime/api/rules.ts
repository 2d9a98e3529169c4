/** The inputs with which an agent states a rule as it works, so that the compiler need not infer it. */
import type * as zod from "zod";
import { RoteError } from "../base/errors.ts";
import { listOf } from "../base/text.ts";
import { parseResponseQuery, type Rules } from "../workspace/rules.ts";
import { type FrontEnd, type SchemaKit, spell } from "./operation.ts";

export const RULE_KEYS = ["forEach", "if", "until", "untilTimeoutMs", "keepGoing"] as const;

export function ruleInputs({ z, count }: SchemaKit) {
  return z.object({
    forEach: z.string().describe("@N{jq}: once per value, with $item and its fields"),
    if: z.string().describe("@N{jq}: only if true"),
    until: z.string().describe("jq: repeat a read until true, for up to 60 s"),
    untilTimeoutMs: count,
    keepGoing: z.boolean(),
    literal: z.boolean().describe("Send $name and @N{…} as typed"),
  }).partial();
}

export type RuleInput = zod.input<ReturnType<typeof ruleInputs>>;

export function hasRules(input: RuleInput): boolean {
  return (input.forEach ?? input.if ?? input.until) !== undefined;
}

export function rulesOf(input: RuleInput, frontEnd: FrontEnd): Rules | undefined {
  if (!hasRules(input)) return undefined;
  const { forEach, until, untilTimeoutMs: timeoutMs } = input;
  if (input.literal) {
    const rules = listOf(["forEach", "if", "until"].map((key) => spell(key, frontEnd)), "or");
    throw new RoteError("usage", `${spell("literal", frontEnd)} does not go with ${rules}`);
  }
  return {
    forEach: responseQueryOf("forEach", forEach, frontEnd),
    condition: responseQueryOf("if", input.if, frontEnd),
    until: until === undefined ? undefined : { query: until, timeoutMs },
    keepGoing: input.keepGoing || undefined,
  };
}

/** Reads the input `key`, which is written as `@4 .items` or `@4{.items}`. */
export function responseQueryOf(key: string, typed: string | undefined, frontEnd: FrontEnd) {
  if (typed === undefined) return undefined;
  const [found, name] = [parseResponseQuery(typed), spell(key, frontEnd)];
  if (found) return found;
  const isFlag = name.startsWith("--");
  const code = isFlag ? "usage" : "invalid_arguments";
  const hint = `for instance ${isFlag ? `${name} '@4 .items'` : "@4{.items}"}`;
  throw new RoteError(code, `${name} must be a response and a query`, { hint });
}
