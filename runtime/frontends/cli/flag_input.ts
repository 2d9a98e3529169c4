/** Flags as the inputs of an operation: `--max-pages 5` is `{ maxPages: 5 }`. */
import type { Flags, FlagValues } from "./command.ts";
import { wholeNumber } from "./input.ts";

type CamelCase<Name> = Name extends `${infer First}-${infer Rest}`
  ? `${First}${Capitalize<CamelCase<Rest>>}`
  : Name;

export type FlagInput<F extends Flags> = {
  -readonly [Name in keyof F as CamelCase<Name> & string]?: F[Name] extends { value: "N" } ? number
    : FlagValues<F>[Name];
};

/** Takes the `declared` ones, and leaves out those that were not given. */
export function inputOf<F extends Flags>(
  declared: F,
  values: NoInfer<FlagValues<F>>,
): FlagInput<F> {
  const entries = Object.entries(declared).flatMap(([name, { value: placeholder }]) => {
    const value: string | string[] | boolean | undefined = values[name];
    if (value === undefined || value === false || (Array.isArray(value) && !value.length)) {
      return [];
    }
    const key = name.replace(/-(.)/g, (_dash, letter) => letter.toUpperCase());
    return [[key, placeholder === "N" ? wholeNumber(name, value as string) : value]];
  });
  return Object.fromEntries(entries);
}
