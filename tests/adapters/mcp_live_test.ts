import assert from "node:assert/strict";
import { join } from "node:path";
import { scratch } from "../support/cli.ts";
import { McpCli } from "../support/mcp/servers.ts";
import { OUTSIDE, testNeeding } from "../support/needs.ts";

const packageFile = (name, file = "dist/index.js") =>
  join(OUTSIDE, "@modelcontextprotocol", name, file);
const EVERYTHING = packageFile("server-everything");
const MEMORY = packageFile("server-memory");
const SDK = packageFile("server", "dist/index.mjs");

/** The reference server would listen on every interface, at a fixed port. */
const ON_LOOPBACK = `import { Server } from "node:net";
const { listen } = Server.prototype;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => process.stdout.write(this.address().port + "\\n"));
};`;

const MODERN = `import { createServer } from "node:http";
import { createMcpHandler, fromJsonSchema, McpServer } from ${JSON.stringify(SDK)};
import { serveStdio } from ${JSON.stringify(packageFile("server", "dist/stdio.mjs"))};
function make() {
  const server = new McpServer({ name: "modern", version: "1" });
  const region = { type: "string", "x-mcp-header": "Region" };
  const inputSchema = fromJsonSchema({ type: "object", properties: { region } });
  server.registerTool("where", { inputSchema }, ({ region }) =>
    ({ content: [], structuredContent: { region } }));
  server.registerTool("hello", {}, () => ({ content: [{ type: "text", text: "hello" }] }));
  return server;
}
if (process.argv[2] === "stdio") serveStdio(make, { legacy: "reject" });
else {
  const handler = createMcpHandler(make, { legacy: "reject" });
  createServer(async (raw, out) => {
    const body = raw.method === "POST" ? Buffer.concat(await raw.toArray()) : undefined;
    const { method, headers } = raw;
    const response = await handler.fetch(new Request("http://127.0.0.1/", { method, headers, body }));
    out.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text());
  }).listen();
}`;

async function serve(...args) {
  const preload = join(scratch({ "loopback.mjs": ON_LOOPBACK }), "loopback.mjs");
  const child = new Deno.Command("node", {
    args: ["--import", preload, ...args],
    clearEnv: true,
    env: { PATH: Deno.env.get("PATH") },
    stdout: "piped",
    stderr: "null",
  }).spawn();
  const { promise: port, resolve, reject } = Promise.withResolvers();
  const reading = (async () => {
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
      if (/^\d+$/m.test(text)) resolve(/^\d+$/m.exec(text)[0]);
    }
    reject(new Error("the server ended"));
  })();
  return {
    url: `http://127.0.0.1:${await port}`,
    async [Symbol.asyncDispose]() {
      child.kill("SIGKILL");
      await Promise.all([child.status, reading]);
    },
  };
}

for (const [transport, path] of [["stdio"], ["streamableHttp", "/mcp"], ["sse", "/sse"]]) {
  testNeeding(["node", EVERYTHING], `server-everything works over ${transport}`, async () => {
    await using server = path ? await serve(EVERYTHING, transport) : null;
    await using rote = await new McpCli().hostDaemon();
    await rote.add(...server ? [server.url + path] : ["--", "node", EVERYTHING, transport]);
    assert.equal((await rote.data("shop_probe", "sum of two numbers")).matches[0].name, "get-sum");
    assert.match(await rote.payload("get-sum", { a: "2", b: 3 }), /is 5/);
    const weather = await rote.payload("get-structured-content", { location: "Chicago" });
    assert.equal(typeof weather.temperature, "number");
    const [{ uri }] = (await rote.payload("resources/list")).resources;
    assert.equal((await rote.payload("resources/read", { uri })).contents[0].uri, uri);
    assert.ok((await rote.payload("resources/templates/list")).resourceTemplates.length > 0);
    const prompt = { name: "args-prompt", arguments: { city: "Oslo" } };
    assert.match((await rote.payload("prompts/get", prompt)).messages[0].content.text, /Oslo/);
    assert.match(await rote.fails(1, "shop_call", "prompts/get", { name: "absent" }), /not found/);
    assert.equal((await rote.data("adapter", "refresh", "shop")).changed, false);
  });
}

testNeeding(["node", MEMORY], "server-memory keeps what it is told", async () => {
  await using rote = await new McpCli().hostDaemon();
  await rote.add("--env", `MEMORY_FILE_PATH=${rote.cwd}/memory.jsonl`, "--", "node", MEMORY);
  const entities = [{ name: "Ada", entityType: "person", observations: [] }];
  await rote.call("create_entities", { entities });
  assert.deepEqual((await rote.payload("read_graph")).entities, entities);
});

for (const transport of ["stdio", "http"]) {
  testNeeding(["node", SDK], `a server of 2026-07-28 alone works over ${transport}`, async () => {
    const script = join(scratch({ "modern.mjs": MODERN }), "modern.mjs");
    await using server = transport === "http" ? await serve(script) : null;
    await using rote = await new McpCli().hostDaemon();
    await rote.add(...server ? [server.url] : ["--", "node", script, "stdio"]);
    assert.equal(await rote.payload("hello"), "hello");
    assert.deepEqual(await rote.payload("where", { region: "nörd" }), { region: "nörd" });
  });
}
