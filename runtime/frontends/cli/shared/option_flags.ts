/** The flags for the options that every stage has. */
import { LOCAL_CONTEXTS, MAX_SECONDS, type Options } from "../../../agents/options.ts";
import type { Flags, FlagValues } from "../command.ts";
import { wholeNumber } from "../input.ts";
import { oneOf } from "./choice.ts";

export const OPTION_FLAGS = {
  intelligence: { value: "NAME", help: "Use this row of config.yaml, except in subflows" },
  timeout: { value: "SECONDS", help: "Timeout for each stage's agent (3600)" },
  retries: { value: "N", help: "How many times an agent retries after a failed check (2)" },
  "local-context": {
    value: "MODE",
    help: "ignore, announce or use the project's AGENTS.md and skills (ignore)",
  },
} as const satisfies Flags;

/** Only the options that were given, so that the others keep the values of the assembly. */
export function stageOptions(flags: FlagValues<typeof OPTION_FLAGS>): Options {
  const options = {
    intelligence: flags.intelligence,
    timeout: wholeNumber("timeout", flags.timeout, [1, MAX_SECONDS]),
    retries: wholeNumber("retries", flags.retries, [0]),
    "local-context": oneOf("local-context", flags["local-context"], LOCAL_CONTEXTS),
  };
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}
