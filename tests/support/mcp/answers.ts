/** What the test servers answer, on any transport. */
import { parseJson, stringifyJson } from "../../../sdk/ts/json.ts";

const READS = ["echo", "raw", "state", "flood", "die"];
const tool = (name) => ({
  name,
  inputSchema: { type: "object" },
  annotations: { readOnlyHint: READS.includes(name) },
});

export class Answers {
  calls = [];
  isStuck = false;
  /** By name. A tool that gives nothing never answers. */
  tools = {
    echo: (given) => ({ content: [], structuredContent: given }),
    raw: (given) => given,
    state: () => ({
      content: [],
      structuredContent: { calls: this.calls, pid: Deno.pid, env: this.env },
    }),
    hang() {},
  };

  /** Takes a message as text, and gives the text of its answer if it has one. */
  to(text) {
    const { id, method, params } = parseJson(text);
    if (id === undefined) return undefined;
    const body = this.#body(method, params);
    return body && stringifyJson({ jsonrpc: "2.0", id, ...body });
  }

  #body(method, params) {
    if (method === "initialize") {
      const capabilities = { tools: {}, prompts: {} };
      const serverInfo = { name: "quirks", version: "1" };
      return { result: { protocolVersion: "2025-06-18", capabilities, serverInfo } };
    }
    if (method === "tools/list") {
      return this.#page("tools", Object.keys(this.tools).map(tool), params);
    }
    if (method === "prompts/list") {
      return this.#page("prompts", [{ name: "a" }, { name: "b" }], params);
    }
    if (method !== "tools/call") return { error: { code: -32601, message: "Method not found" } };
    this.calls.push(params.name);
    const result = this.tools[params.name](params.arguments);
    return result && { result };
  }

  #page(field, items, params) {
    const at = Number(params?.cursor ?? 0);
    const next = this.isStuck ? "1" : at + 1 < items.length ? String(at + 1) : undefined;
    return { result: { [field]: [items[at]], nextCursor: next } };
  }
}
