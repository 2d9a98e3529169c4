/** `ROTE_OUTPUT_MODE=structured`: an outcome as sections, each opened by a marker line. */
import { stringifyJson } from "../../base/json.ts";
import { clip, oneLine } from "../../base/text.ts";
import type { Outcome } from "./command.ts";

export function structuredSections(
  { data, text, error, note, hints = [] }: Partial<Outcome>,
): string {
  const result = { ...typeof data === "function" ? data() : data, ...error?.details };
  const next = [error?.hint ?? [], note ?? [], hints].flat();
  const said = clip(oneLine(text?.split("\n", 1)[0] || "done"), 200);
  // Each value is kept to one line, so that no text in it can pass for a marker.
  const sections: [string, string[]][] = [
    ["status", [error ? `error: ${oneLine(error.message)}` : `ok: ${said}`]],
    ["result", Object.keys(result).length > 0 ? [stringifyJson(result)] : []],
    ["next", next.map((hint) => `- ${oneLine(hint)}`)],
  ];
  return sections.filter(([, lines]) => lines.length > 0)
    .map(([name, lines]) => [`@@${name}`, ...lines, ""].join("\n")).join("");
}
