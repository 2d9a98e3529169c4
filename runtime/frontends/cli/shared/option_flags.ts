/** The flags for the options that every stage has. */
import { LOCAL_CONTEXTS, MOST_SECONDS, type Options } from "../../../agents/options.ts";
import { RoteError } from "../../../base/errors.ts";
import { listOf } from "../../../base/text.ts";
import type { Flags, FlagValues } from "../command.ts";
import { wholeNumber } from "../input.ts";

export const OPTION_FLAGS = {
  intelligence: { value: "NAME", help: "Use this row of config.yaml, except in subflows" },
  timeout: { value: "SECONDS", help: "The time that a stage's agent has (3600)" },
  retries: { value: "N", help: "How often a failed check sends the agent back (2)" },
  "local-context": {
    value: "MODE",
    help: "ignore, announce or use the project's AGENTS.md and skills (ignore)",
  },
} as const satisfies Flags;

/** The command layer: only what was given. */
export function optionsOf(flags: FlagValues<typeof OPTION_FLAGS>): Options {
  const mode = flags["local-context"];
  if (mode !== undefined && !LOCAL_CONTEXTS.some((one) => one === mode)) {
    throw new RoteError(
      "usage",
      `--local-context must be ${listOf(LOCAL_CONTEXTS, "or")}, got "${mode}"`,
    );
  }
  const options = {
    intelligence: flags.intelligence,
    timeout: wholeNumber("timeout", flags.timeout, [1, MOST_SECONDS]),
    retries: wholeNumber("retries", flags.retries, [0]),
    "local-context": mode,
  };
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}
