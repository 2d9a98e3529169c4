/** The flags with which an agent states a rule as it works, so that the compiler need not infer it. */
import type { RuleInput } from "../../../api/rules.ts";
import type { FlagValues } from "../command.ts";
import { inputOf } from "../flag_input.ts";

export const KEEP_GOING_FLAG = {
  "keep-going": { help: "In a loop, start the other items even after one has failed" },
} as const;

export const RULE_FLAGS = {
  "for-each": {
    value: "'@N QUERY'",
    help: "Repeat it for each value, as $item; the results are one @N",
  },
  ...KEEP_GOING_FLAG,
  if: { value: "'@N QUERY'", help: "Run it only if this query is true" },
  until: { value: "QUERY", help: "Repeat it each second until this is true of its result" },
  "until-timeout-ms": { value: "N", help: "Timeout for --until (60000)" },
} as const;

export function ruleInputOf(flags: FlagValues<typeof RULE_FLAGS>): RuleInput {
  // A run that was given the flag passes it to the commands of a shell script Play.
  const keepGoing = flags["keep-going"] || Deno.env.get("ROTE_KEEP_GOING") === "1";
  return inputOf(RULE_FLAGS, { ...flags, "keep-going": keepGoing });
}

/** The line for work that a rule kept from being done at all. */
export function notDone(id: number, { if: condition }: RuleInput, payload: string): string {
  const reason = condition && payload === "null" ? "the condition is false" : "the list is empty";
  return `@${id} nothing was done: ${reason}`;
}
