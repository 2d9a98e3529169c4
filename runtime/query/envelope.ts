/**
 * `@N` is the payload itself, but agents know the MCP envelope around it. A query that reaches for
 * the envelope is rewritten to one over the payload, so traces and Plays hold only that kind.
 */
import { hasKey, isObject, type Json, own } from "../base/json.ts";
import { withJqRoot } from "./syntax.ts";

/**
 * Matches a query that can only mean the envelope. `.result // "pending"` does not match, since it
 * may ask for a missing field of the payload.
 */
const ENVELOPE_KEY =
  /^[\s([]*\.(content(?=\[0?\]\.text\b)|is_error\b|result(?=[.[]|\s*(?:\|(?!=)|[,)\]]|$)))/;
const CONTENT_TEXT = /^[\s([]*\.content\[0?\]\.text\b/;
const TEXT = '(if type == "string" then . else tojson end)';

/** The query over the payload that gives what the typed one asks for. */
export function overPayload(typed: string, payload: string, failed: boolean): string {
  const query = withJqRoot(typed);
  const key = ENVELOPE_KEY.exec(query)?.[1];
  if (key === undefined) return query;
  const value: Json = JSON.parse(payload);
  if (CONTENT_TEXT.test(query) ? isToolResult(value) : hasKey(value, key)) return query;
  const decoded = /^\.content\[0\]\.text\s*\|\s*fromjson\s*(?:\|(?!=)\s*(.+))?$/s.exec(query);
  if (decoded && typeof value !== "string") return decoded[1] ?? ".";
  const inside = /^\.result\b\.?((?:[\w.]|\[-?\d*\])*\s*(?:\|(?!=).+)?)$/s.exec(query);
  if (inside) return `.${inside[1]}`;
  return `{content: [{type: "text", text: ${TEXT}}], is_error: ${failed}, result: .} | ${query}`;
}

/** The query for `-m`, which reads the content of an MCP tool result where the payload is one. */
export function overContent(typed: string, payload: string, failed: boolean): string {
  const query = typed.trim() === "content" ? "." : typed;
  if (!isToolResult(JSON.parse(payload))) return overPayload(query, payload, failed);
  if (CONTENT_TEXT.test(withJqRoot(query))) return withJqRoot(query);
  return `.content | map(.text // empty) | join("\\n") | (fromjson? // .) | ${withJqRoot(query)}`;
}

function isToolResult(value: Json): boolean {
  const content = isObject(value) ? own(value, "content") : undefined;
  return Array.isArray(content) && hasKey(content[0], "text");
}
