/** The flags by which an author settles what a trace leaves open. */
import { responseQueryOf } from "../../../api/rules.ts";
import { pairsOf } from "./allow_flags.ts";
import { type FlagValues, responseNumber } from "../command.ts";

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

export function parametersOf(flags: FlagValues<typeof PARAMETER_FLAGS>) {
  return { params: flags.params, param: pairsOf(flags.param, "--param NAME=VALUE") };
}

export function decisionsOf(flags: FlagValues<typeof DECISION_FLAGS>) {
  return {
    constants: flags.const,
    bind: flags.bind,
    keep: flags.keep.map(responseNumber),
    result: responseQueryOf("result", flags.result, "cli"),
  };
}
