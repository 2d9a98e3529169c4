import { Parser, type ParserOptions } from "./parser.ts";
import { forgetSpellings, printJson, readJson } from "./spelling.ts";
import { allowItems, UNSURE } from "./values.ts";

/** Besides one for each character of the input. */
const MOST_ITEMS = 5_000_000;

/** The outputs as compact JSON texts, or nothing if real jq must answer. */
export function runFastPath(
  input: string,
  query: string,
  options: ParserOptions,
): string[] | undefined {
  allowItems(MOST_ITEMS + input.length);
  forgetSpellings();
  try {
    const filter = new Parser(query, options).program();
    return filter(readJson(input)).map(printJson);
  } catch (error) {
    if (error === UNSURE || error instanceof SyntaxError || error instanceof RangeError) return;
    throw error;
  }
}
