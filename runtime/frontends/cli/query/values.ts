/** Prints the outputs of a query. */
import { io } from "../../../base/io.ts";
import { JSON_STRING } from "../../../base/json.ts";

export const VALUE_FLAGS = {
  raw: { short: "r", help: "Print strings without quotes" },
  compact: { short: "c", help: "Print each value on one line, as it is without a terminal" },
} as const;

export const SAVE = {
  short: "s",
  value: "NAME",
  help: "Keep the one value that it finds as a variable",
} as const;

/** Each output is compact JSON text. */
export function showValues(
  outputs: string[],
  { raw, compact }: { raw: boolean; compact: boolean },
): string | undefined {
  const spread = !compact && io.stdout.isTerminal();
  const show = (json: string) =>
    raw && json.startsWith('"') ? JSON.parse(json) : spread ? indent(json) : json;
  return outputs.length > 0 ? outputs.map(show).join("\n") : undefined;
}

/** Indents the text itself: parsing and printing it again would reorder keys and respell numbers. */
function indent(compact: string): string {
  let depth = 0;
  const newLine = (change: number) => `\n${"  ".repeat(depth += change)}`;
  const tokens = new RegExp(`${JSON_STRING.source}|\\[\\]|\\{\\}|[[\\]{},:]`, "g");
  return compact.replace(tokens, (token) => {
    if (token === "[" || token === "{") return token + newLine(1);
    if (token === "]" || token === "}") return newLine(-1) + token;
    return token === "," ? `,${newLine(0)}` : token === ":" ? ": " : token;
  });
}
