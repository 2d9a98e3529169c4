/** A stdio MCP server whose one tool says which of some files it can read. */
import { createInterface } from "node:readline";

const TOOL = {
  name: "readable",
  inputSchema: { type: "object" },
  annotations: { readOnlyHint: true },
};

function isReadable(path) {
  try {
    return Deno.readFileSync(path).length > 0;
  } catch {
    return false;
  }
}

const RESULTS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "reader", version: "1" },
  }),
  "tools/list": () => ({ tools: [TOOL] }),
  "tools/call": ({ arguments: { paths } }) => ({
    content: [{ type: "text", text: JSON.stringify(paths.filter(isReadable)) }],
  }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  console.log(JSON.stringify({ jsonrpc: "2.0", id, result: RESULTS[method]?.(params) ?? {} }));
}
