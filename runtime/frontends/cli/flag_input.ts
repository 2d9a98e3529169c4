/** Flags as the inputs of an operation: `--max-pages 5` is `{ maxPages: 5 }`. */
import type { Flags, FlagValues } from "./command.ts";

type CamelCase<Name> = Name extends `${infer First}-${infer Rest}`
  ? `${First}${Capitalize<CamelCase<Rest>>}`
  : Name;

type FlagInput<F extends Flags> = {
  -readonly [Name in keyof F as CamelCase<Name> & string]?: FlagValues<F>[Name];
};

/** Takes the `declared` ones, and leaves out those that were not given. */
export function inputOf<F extends Flags>(
  declared: F,
  values: NoInfer<FlagValues<F>>,
): FlagInput<F> {
  const entries = Object.keys(declared).flatMap((name) => {
    const value: unknown = values[name];
    const isEmpty = value === undefined || value === false ||
      (Array.isArray(value) && !value.length);
    return isEmpty ? [] : [[name.replace(/-(.)/g, (_dash, letter) => letter.toUpperCase()), value]];
  });
  return Object.fromEntries(entries);
}
