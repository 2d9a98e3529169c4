/** Lays a result out for people, and leaves nothing of it out. */
import { asText, stringifyJson } from "./json.ts";

const limits = { table: 160, headline: 200 };

/** Lifts the width limits to compare two runs, since a value and its mark differ in length. */
export function ignoreWidths(): void {
  limits.table = limits.headline = Infinity;
}

/** A list of flat objects is a table, another list has a line for each value, and an object one for each key. */
export function readable(value: unknown): string {
  if (!isNested(value)) return asText(value);
  if (Object.keys(value).length === 0) return "(none)";
  if (!Array.isArray(value)) {
    return Object.entries(value).map(([key, member]) => {
      const text = readable(member);
      const isBlock = text.includes("\n") || (isNested(member) && text !== "(none)");
      return isBlock ? `${key}:\n${text.replace(/^/gm, "  ")}` : `${key}: ${text}`;
    }).join("\n");
  }
  if (value.every(isCell)) return value.map((item) => asText(item)).join("\n");
  return tableOf(value) ??
    value.map((item) => `- ${readable(item).replaceAll("\n", "\n  ")}`).join("\n");
}

/** One line: the value if it is short, and else how much there is of it. */
export function headline(value: unknown): string {
  const text = isCell(value) ? asText(value) : stringifyJson(value);
  if (text.length <= limits.headline) return text;
  if (!isNested(value)) return `${text.length} characters of text`;
  return Array.isArray(value)
    ? `${value.length} items`
    : `fields: ${Object.keys(value).join(", ")}`;
}

function isNested(value: unknown): value is object {
  return typeof value === "object" && value !== null && !(value instanceof Number);
}

function isCell(value: unknown): boolean {
  return !isNested(value) && !asText(value).includes("\n");
}

function tableOf(items: unknown[]): string | undefined {
  const isRow = (item: unknown) =>
    isNested(item) && !Array.isArray(item) && Object.values(item).every(isCell);
  if (!items.every(isRow)) return undefined;
  const keys = [...new Set(items.flatMap((item) => Object.keys(item as object)))];
  const cells = (item: unknown) =>
    keys.map((key) => asText(Object.getOwnPropertyDescriptor(item, key)?.value ?? ""));
  const rows = [keys, ...items.map(cells)];
  const widths = keys.map((_, at) =>
    rows.reduce((most, row) => Math.max(most, row[at]!.length), 0)
  );
  if (keys.length === 0 || widths.reduce((sum, width) => sum + width + 2, 0) > limits.table) {
    return undefined;
  }
  return rows.map((row) => row.map((cell, at) => cell.padEnd(widths[at]!)).join("  ").trimEnd())
    .join("\n");
}
