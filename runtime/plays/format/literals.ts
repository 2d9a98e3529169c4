/** The values that a compiled Play sends as they were recorded, and that its author has yet to decide on. */
import { asText, type Json } from "../../base/json.ts";

/** The key under `metadata` that lists them. A release needs it empty. */
export const UNDECIDED_KEY = "undecided_literals";

export type Literal = {
  step: string;
  /** The name of the argument, with dots for what lies within it; for a process, such as `argv.2`. */
  argument: string;
  value: Json;
};

/** Whether a word of `--const` names it: by argument, step and argument, value, both, or as `all`. */
export function isNamedBy(word: string, { step, argument, value }: Literal): boolean {
  const places = [argument, `${step}.${argument}`, argument.split(".")[0]!];
  const text = asText(value);
  return ["all", text, ...places, ...places.map((place) => `${place}=${text}`)].includes(word);
}
