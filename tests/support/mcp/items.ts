/** A stdio MCP server with no dependencies, for the suite that all protocols share. Run it with Deno. */
const textArgument = (name) => ({
  type: "object",
  required: [name],
  properties: { [name]: { type: "string" } },
});

const TOOLS = [
  {
    name: "getItem",
    description: "Get one item",
    inputSchema: textArgument("id"),
    annotations: { readOnlyHint: true },
  },
  { name: "addItem", description: "Add an item", inputSchema: textArgument("text") },
];

function callTool({ name, arguments: { id, text } }) {
  if (name === "addItem") {
    const log = Deno.env.get("ITEMS_LOG");
    if (log) Deno.writeTextFileSync(log, `${JSON.stringify({ text })}\n`, { append: true });
    return { content: [], structuredContent: { text } };
  }
  if (id === "missing") return { isError: true, content: [{ type: "text", text: "no such item" }] };
  return { content: [], structuredContent: { id, big: JSON.rawJSON("12345678901234567890") } };
}

const METHODS = {
  initialize: () => ({
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "Items", version: "1" },
  }),
  "tools/list": () => ({ tools: TOOLS }),
  "tools/call": callTool,
};

let rest = "";
for await (const chunk of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) {
  const lines = (rest + chunk).split("\n");
  rest = lines.pop();
  for (const { id, method, params } of lines.map((line) => JSON.parse(line))) {
    if (id === undefined) continue;
    const answer = METHODS[method]
      ? { result: METHODS[method](params) }
      : { error: { code: -32601, message: "Method not found" } };
    console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  }
}
