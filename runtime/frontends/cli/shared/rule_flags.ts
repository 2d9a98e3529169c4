/** The flags with which an agent states a rule as it works, so that the compiler need not infer it. */
import { RoteError } from "../../../base/errors.ts";
import { parseResponseQuery, type Rules } from "../../../workspace/rules.ts";
import { type FlagValues } from "../command.ts";
import { wholeNumber } from "../input.ts";

export const KEEP_GOING_FLAG = {
  "keep-going": { help: "In a loop, start the other items even after one has failed" },
} as const;

export const RULE_FLAGS = {
  "for-each": {
    value: "'@N QUERY'",
    help: "Do it for each value, with $item and its fields, as one @N",
  },
  ...KEEP_GOING_FLAG,
  if: { value: "'@N QUERY'", help: "Do it only if this gives true" },
  until: { value: "QUERY", help: "Repeat it each second until this is true of its result" },
  "until-timeout-ms": { value: "N", help: "Fail if it is not true by then (60000)" },
} as const;

/** Nothing if no rule is given. */
export function rulesOf(
  flags: FlagValues<typeof RULE_FLAGS> & { literal?: boolean },
): Rules | undefined {
  const { "for-each": forEach, if: condition, until } = flags;
  if ((forEach ?? condition ?? until) === undefined) return undefined;
  if (flags.literal) {
    throw new RoteError("usage", "--literal does not go with --for-each, --if or --until");
  }
  const timeoutMs = wholeNumber("until-timeout-ms", flags["until-timeout-ms"]);
  return {
    forEach: forEach === undefined ? undefined : responseQuery("for-each", forEach),
    condition: condition === undefined ? undefined : responseQuery("if", condition),
    until: until === undefined ? undefined : { query: until, timeoutMs },
    // A run that was given the flag passes it to the commands of a shell flow.
    keepGoing: flags["keep-going"] || Deno.env.get("ROTE_KEEP_GOING") === "1" || undefined,
  };
}

export function responseQuery(flag: string, typed: string): { id: number; query: string } {
  const found = parseResponseQuery(typed);
  if (found) return found;
  throw new RoteError("usage", `--${flag} must be a response and a query`, {
    hint: `for instance --${flag} '@4 .items'`,
  });
}

/** The line for work that a rule kept from being done at all. */
export function notDone(id: number, { condition }: Rules, payload: string): string {
  return `@${id} nothing was done: ${
    condition && payload === "null" ? "the condition is false" : "the list is empty"
  }`;
}
