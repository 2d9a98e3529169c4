/** Spells a call as a command, for a hint. */
import { type JsonObject, stringifyJson } from "../../../base/json.ts";
import { shellQuote } from "../../../base/text.ts";

const LONGEST_ARGUMENTS = 400;

/** Gives nothing if the arguments are too long for a hint. */
export function callCommand(
  { adapter, operation }: { adapter: string; operation: string },
  given: JsonObject,
): string | undefined {
  const text = stringifyJson(given);
  if (text.length > LONGEST_ARGUMENTS) return undefined;
  return `rote ${adapter}_call ${shellQuote(operation)} ${shellQuote(text)}`;
}
