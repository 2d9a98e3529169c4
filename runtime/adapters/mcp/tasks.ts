/** Does one task over a connected client, and makes a payload of what the server answers. */
import type { Client, StandardSchemaV1 } from "@modelcontextprotocol/client";
import {
  canonicalJson,
  compareText,
  isJsonText,
  isObject,
  type Json,
  type JsonObject,
  own,
} from "../../base/json.ts";
import { speaksOfNoAnswer } from "../../sandbox/uncertain_exit.ts";
import { NO_TIMEOUT } from "./link.ts";
import type { McpResult, McpTask } from "./messages.ts";
import { unwrapNumbers, wrapNumbers } from "./numbers.ts";

/** The field that holds the items of each list. */
const LISTS: Record<string, string> = {
  "tools/list": "tools",
  "resources/list": "resources",
  "resources/templates/list": "resourceTemplates",
  "prompts/list": "prompts",
};
const INVALID_PARAMS = -32602;
const MAX_PAGES = 10_000;

/** The SDK's own schemas drop fields that they do not know, and fail a whole list for one item. */
const AS_SENT: StandardSchemaV1<JsonObject> = {
  "~standard": {
    version: 1,
    vendor: "rote",
    validate: (value) => ({ value: value as JsonObject }),
  },
};

export async function runTask(
  client: Client,
  task: McpTask,
  signal: AbortSignal,
): Promise<McpResult> {
  if (task.kind !== "request") {
    return { json: task.kind === "connect" ? "null" : await describeServer(client, signal) };
  }
  const { method, headerSchema } = task;
  const field = own(LISTS, method);
  if (field) return { json: jsonText({ [field]: await listAll(client, method, signal) }) };
  const params = JSON.parse(wrapNumbers(task.params));
  const options = { signal, timeout: NO_TIMEOUT };
  const result = headerSchema === undefined
    ? await client.request({ method, params }, AS_SENT, options)
    : await client.callTool(params, {
      ...options,
      toolDefinition: { name: params.name, inputSchema: JSON.parse(headerSchema) },
    }) as JsonObject;
  if (method !== "tools/call") return { json: jsonText(result) };
  const json = payloadOf(result);
  if (!result.isError) return { json };
  return { json, problem: "a tool error", uncertain: speaksOfNoAnswer(json) };
}

/** Tools and keys are sorted, because some servers list them in a new order each time. */
async function describeServer(client: Client, signal: AbortSignal): Promise<string> {
  const capabilities = client.getServerCapabilities() ?? {};
  const tools = capabilities.tools ? await listAll(client, "tools/list", signal) : [];
  const nameOf = (tool: Json) => isObject(tool) ? String(tool.name) : "";
  tools.sort((a, b) => compareText(nameOf(a), nameOf(b)));
  return unwrapNumbers(canonicalJson({ server: client.getServerVersion(), capabilities, tools }));
}

async function listAll(client: Client, method: string, signal: AbortSignal): Promise<Json[]> {
  const pages: Json[][] = [];
  const seen = new Set<Json>();
  let params: JsonObject = {};
  while (pages.length < MAX_PAGES) {
    // An empty cursor is a cursor. But servers whose language has no absent string send one after
    // their last page, and then refuse it or start again.
    const isInDoubt = params.cursor === "";
    const page = await client.request({ method, params }, AS_SENT, { signal, timeout: NO_TIMEOUT })
      .catch((error) => {
        if (!isInDoubt || error.code !== INVALID_PARAMS) throw error;
      });
    if (!page) return pages.flat();
    const { [LISTS[method]!]: items, nextCursor: cursor } = page;
    if (!Array.isArray(items)) throw new Error(`an answer to ${method} that holds no list`);
    if (isInDoubt && namesOf(items) === namesOf(pages[0]!)) return pages.flat();
    pages.push(items);
    const isOver = cursor === "" && items.length === 0;
    if (cursor === undefined || cursor === null || isOver) return pages.flat();
    if (seen.has(cursor)) throw new Error(`a cursor of ${method} that does not advance`);
    seen.add(cursor);
    params = { cursor };
  }
  throw new Error(`more than ${MAX_PAGES} pages of ${method}`);
}

function namesOf(items: Json[]): string {
  return JSON.stringify(items.map((item) => isObject(item) ? [item.name, item.uri] : item).sort());
}

function payloadOf(result: JsonObject): string {
  const { structuredContent = null, content } = result;
  if (structuredContent !== null) return jsonText(structuredContent);
  const [block, ...others] = Array.isArray(content) ? content : [];
  if (!isObject(block) || block.type !== "text" || others.length > 0) return jsonText(result);
  const { text } = block;
  if (typeof text !== "string") return jsonText(result);
  return /^\s*[[{]/.test(text) && isJsonText(text) ? text.trim() : JSON.stringify(text);
}

function jsonText(value: Json): string {
  return unwrapNumbers(JSON.stringify(value));
}
