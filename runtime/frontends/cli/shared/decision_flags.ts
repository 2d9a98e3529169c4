/** The flags by which an author settles what a trace leaves open. */
import { responseQueryOf } from "../../../api/rules.ts";
import { type FlagValues, responseNumber } from "../command.ts";
import { pairsOf } from "./allow_flags.ts";

export const PARAMETER_FLAGS = {
  params: { value: "A,B", list: true, help: "The variables that become parameters" },
  param: {
    value: "NAME=VALUE",
    repeats: true,
    help: "Make a parameter of a literal, wherever it occurs",
  },
} as const;

export const DECISION_FLAGS = {
  const: {
    value: "LITERAL",
    repeats: true,
    help: "Accept a literal, by its argument or value, or all",
  },
  bind: { value: "TARGET=REFERENCE", repeats: true, help: "Say where a value comes from" },
  keep: { value: "@N", list: true, help: "Keep a read that nothing uses" },
  result: { value: "'@N QUERY'", help: "The Play's result; by default the last query" },
} as const;

type CompileFlags = FlagValues<typeof PARAMETER_FLAGS & typeof DECISION_FLAGS>;

export function compileOptionsOf(
  flags: CompileFlags & { name?: string; description?: string; force: boolean },
) {
  const { name, description, force, params } = flags;
  const param = pairsOf(flags.param, "--param NAME=VALUE");
  return { name, description, force, params, param, ...decisionsOf(flags) };
}

export function decisionsOf(flags: FlagValues<typeof DECISION_FLAGS>) {
  const keep = flags.keep.map(responseNumber);
  const result = responseQueryOf("result", flags.result, "cli");
  return { constants: flags.const, bind: flags.bind, keep, result };
}
