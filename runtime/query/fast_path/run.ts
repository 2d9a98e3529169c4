import { Parser, type ParserOptions } from "./parser.ts";
import { forgetSpellings, printJson, readJson } from "./spelling.ts";
import { allowWork, UNSURE } from "./values.ts";

/** A query may go through so many items, and one more for each character of its input. */
const MOST_ITEMS = 5_000_000;

/** The outputs as compact JSON texts, or nothing if real jq must answer. */
export function runFastPath(
  input: string,
  query: string,
  options: ParserOptions,
): string[] | undefined {
  allowWork(MOST_ITEMS + input.length);
  forgetSpellings();
  try {
    const filter = new Parser(query, options).program();
    return filter(readJson(input)).map(printJson);
  } catch (error) {
    if (error === UNSURE || error instanceof SyntaxError || error instanceof RangeError) return;
    throw error;
  }
}
