/** The flags for the options that every stage has. */
import { filterValues } from "../../../base/json.ts";
import { LOCAL_CONTEXTS, MAX_SECONDS, type Options } from "../../../agents/options.ts";
import type { Flags, FlagValues } from "../command.ts";
import { oneOf } from "../input.ts";

export const OPTION_FLAGS = {
  intelligence: { value: "NAME", help: "Use this row of config.yaml, except in subflows" },
  timeout: {
    value: "SECONDS",
    range: [1, MAX_SECONDS],
    help: "Timeout for each stage's agent (3600)",
  },
  retries: {
    value: "N",
    range: [0],
    help: "How many times an agent retries after a failed check (2)",
  },
  "local-context": {
    value: "MODE",
    help: "ignore, announce or use the project's AGENTS.md and skills (ignore)",
  },
} as const satisfies Flags;

/** Only the options that were given, so that the others keep the values of the assembly. */
export function stageOptions(flags: FlagValues<typeof OPTION_FLAGS>): Options {
  const { intelligence, timeout, retries } = flags;
  const localContext = oneOf("local-context", flags["local-context"], LOCAL_CONTEXTS);
  const options = { intelligence, timeout, retries, "local-context": localContext };
  return filterValues(options, (value) => value !== undefined);
}
