/** The flags with which the runner widens the sandbox, for a Play or for a recorded process. */
import type { Grant } from "../../../sandbox/grant.ts";
import { type FlagValues, usageError } from "../command.ts";
import { inputOf } from "../flag_input.ts";

export const ALLOW_FLAGS = {
  "allow-read": { value: "PATH,…", repeats: true, help: "Let processes read these too" },
  "allow-write": { value: "PATH,…", repeats: true, help: "Let processes change these too" },
  "allow-env": {
    value: "NAME,…",
    list: true,
    help: "Pass these environment variables to processes",
  },
  "no-sandbox": { help: "Run with no sandbox: with all your rights and variables" },
} as const;

export function allowedBy(flags: FlagValues<typeof ALLOW_FLAGS>): Omit<Grant, "net"> {
  const paths = (values: string[]) => values.flatMap((value) => value.split(",")).filter(Boolean);
  const read = paths(flags["allow-read"]);
  return { read, write: paths(flags["allow-write"]), env: flags["allow-env"] };
}

/** The same as the inputs of an operation. */
export function allowInputOf(flags: FlagValues<typeof ALLOW_FLAGS>) {
  const { read, write } = allowedBy(flags);
  return inputOf(ALLOW_FLAGS, { ...flags, "allow-read": read, "allow-write": write });
}

/** Reads the `A=B` values of a flag. A faulty one is not repeated: it may be a secret itself. */
export function pairsOf(
  values: string[],
  form: string,
  key = /^[\w./-]+$/,
): Record<string, string> {
  return Object.fromEntries(values.map((value) => {
    const at = value.indexOf("=");
    if (at > 0 && key.test(value.slice(0, at))) return [value.slice(0, at), value.slice(at + 1)];
    throw usageError(`the flag must have the form ${form}`);
  }));
}
