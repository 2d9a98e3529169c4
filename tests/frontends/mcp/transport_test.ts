import assert from "node:assert/strict";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { Cli, execute, filesUnder, scratch } from "../../support/cli.ts";
import { OUTSIDE, testNeeding } from "../../support/needs.ts";
import { jsonText, Shop } from "../../support/servers.ts";
import {
  connect,
  install,
  linesOf,
  NOTING,
  serveHttp,
  shopCall,
  shopStep,
  spawn,
  STATELESS,
  WAYS,
} from "../../support/mcp/client.ts";
import { eventually } from "../../support/plays.ts";

const BIG = "12345678901234567891";
const CONFORMANCE = join(OUTSIDE, "@modelcontextprotocol/conformance/dist/index.js");
const WAITING = { steps: { wait: shopStep("listNotes", {}, { until: "length > 0" }) } };

/** A stateless request as text, in which "BIG" stands for a number that no double holds. */
function message(method, params = {}) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": STATELESS,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  return JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } }).replaceAll(
    '"BIG"',
    BIG,
  );
}

function post({ url, token }, body, headers = {}) {
  const { method = "", params } = body.startsWith('{"jsonrpc') ? JSON.parse(body) : {};
  return fetch(url, {
    method: "POST",
    body,
    headers: {
      authorization: `Bearer ${token}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      "mcp-protocol-version": STATELESS,
      "mcp-method": method,
      ...params?.name && { "mcp-name": params.name },
      ...headers,
    },
  });
}

const statusOfRun = async (rote) => (await rote.data("run", "list")).runs[0]?.status;

Deno.test("a big integer keeps its digits both ways, on stdio and on HTTP", async () => {
  await using shop = new Shop();
  shop.special.big = () => jsonText(`{"id":${BIG}}`);
  const rote = await new Cli().connect(shop);
  install(
    rote,
    "big",
    { parameters: [{ name: "id", type: "integer", default: "BIG" }] },
    "out.result(ctx.params.id);",
  );
  const main = join(rote.home, "flows/big/main.ts");
  Deno.writeTextFileSync(main, Deno.readTextFileSync(main).replace('"BIG"', BIG));
  await using http = await serveHttp(rote);
  const child = spawn(rote, ["--json"]);
  const [input, output] = [child.stdin.getWriter(), linesOf(child.stdout)];
  async function overStdio(text) {
    // A line that is no message, and a message that comes in two parts, with CRLF.
    for (const part of ["nonsense\n", text.slice(0, 90), `${text.slice(90)}\r\n`]) {
      await input.write(new TextEncoder().encode(part));
    }
    return (await output.next()).value;
  }
  for (const send of [overStdio, async (text) => (await post(http, text)).text()]) {
    const call = (name, given) => send(message("tools/call", { name, arguments: given }));
    await call("call_operation", shopCall("addNote", { text: "x", extra: "BIG" }));
    assert.equal(shop.requests.pop().body, `{"text":"x","extra":${BIG}}`);
    assert.ok(
      (await call("call_operation", shopCall("special", { name: "big" }))).includes(`:${BIG}}`),
    );
    assert.ok((await call("big", { id: "BIG" })).includes(`"result\\":${BIG}}`));
    assert.ok((await send(message("tools/list"))).includes(`"default":${BIG}`));
  }
  await input.close();
  assert.deepEqual([await Array.fromAsync(output), (await child.status).code], [[], 0]);
  await child.stderr.cancel();
});

Deno.test("the server ends with its input, and so does a run", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  install(rote, "waiting", WAITING);
  const child = spawn(rote);
  const input = child.stdin.getWriter();
  await input.write(new TextEncoder().encode(`${message("tools/call", { name: "waiting" })}\n`));
  await eventually(() => shop.calls.length > 0);
  await input.close();
  assert.equal((await child.output()).code, 0);
  assert.equal(await statusOfRun(rote), "interrupted");
});

for (const way of WAYS) {
  Deno.test(`cancelling stops a run and a list of writes over ${way.over} in the ${way.era} era`, async () => {
    await using shop = new Shop();
    const rote = await new Cli().connect(shop);
    install(rote, "waiting", WAITING);
    await using mcp = await connect(rote, way);
    const cancel = async (name, given, isUnderWay) => {
      const controller = new AbortController();
      const refused = assert.rejects(mcp.call(name, given, { signal: controller.signal }));
      await eventually(isUnderWay);
      controller.abort();
      await refused;
    };
    await cancel("waiting", {}, () => shop.calls.length > 0);
    await eventually(async () => await statusOfRun(rote) === "interrupted");

    await mcp.ok("call_operation", shopCall("listOrders", { customer: "bo" }));
    const [route, held] = [shop.answer, Promise.withResolvers()];
    shop.answer = async (request) => (await Promise.all([route(request), held.promise]))[0];
    const each = shopCall("addNote", { text: "$id" }, { for_each: "@1{.items}" });
    await cancel("call_operation", each, () => shop.notes.length > 0);
    // Neither side is told when the cancellation has arrived. It is ahead of this request.
    await mcp.client.listTools();
    await new Promise((resolve) => setTimeout(resolve, 1500));
    held.resolve();
    await eventually(async () =>
      /outcome unknown, an interruption after 1 write$/m.test(await rote.ok("ls"))
    );
    assert.deepEqual(shop.notes, ["b1"]);
  });
}

Deno.test("HTTP takes only small requests from this machine that carry the token", async () => {
  const rote = new Cli();
  const token = "chosen-0123456789abcdef";
  await using started = await serveHttp(rote, { ROTE_MCP_TOKEN: token });
  assert.notEqual(started.token, token);
  const http = { url: started.url, token };
  const statusOf = async (...words) => {
    const response = await post(...words);
    await response.text();
    return response.status;
  };
  const list = message("tools/list");
  assert.equal(await statusOf(http, list), 200);
  for (const authorization of ["", "Bearer", token, `Bearer ${token}x`]) {
    assert.equal(await statusOf(http, list, { authorization }), 401);
  }
  assert.equal(await statusOf(http, list, { origin: "https://example.com" }), 403);
  assert.equal(await statusOf(http, "{"), 400);
  assert.equal(await statusOf(http, list, { "content-type": "text/plain" }), 415);
  assert.equal(await statusOf(http, " ".repeat(4 * 2 ** 20 + 1)), 413);
  const hosted = await new Promise((resolve) =>
    request(http.url, { headers: { host: "example.com" }, agent: false }, resolve).end()
  );
  assert.equal(hosted.resume().statusCode, 403);

  assert.match(
    await rote.fails(2, "mcp", "serve", "--http", "--port", new URL(http.url).port),
    /cannot listen/,
  );
  assert.match(await rote.fails(2, "mcp", "serve", "--port", "0"), /needs --http/);
  await rote.run(["mcp", "serve", "--http", "--port", "0"], {
    exit: 2,
    env: { ROTE_MCP_TOKEN: "short" },
  });
});

testNeeding(
  [CONFORMANCE],
  "the official conformance suite passes where it applies",
  async (test) => {
    await using shop = new Shop();
    const rote = await new Cli().connect(shop);
    const steps = { a: shopStep("listNotes"), b: shopStep("listNotes"), c: shopStep("listNotes") };
    install(rote, "test_simple_text");
    install(rote, "test_error_handling", {}, 'throw new Error("on purpose");');
    install(rote, "test_tool_with_progress", { steps });
    install(rote, "test_elicitation", {
      ...NOTING,
      parameters: [{ name: "message" }],
      steps: { note: shopStep("addNote", { text: "$message" }) },
    });
    await using http = await serveHttp(rote);
    // The suite cannot send a token, so this adds it and passes all else on as it is.
    const relay = createServer((asked, answer) => {
      const headers = { ...asked.headers, authorization: `Bearer ${http.token}` };
      const onward = request(http.url, { method: asked.method, headers, agent: false }, (reply) => {
        answer.writeHead(reply.statusCode, reply.headers).flushHeaders();
        reply.on("error", () => {}).pipe(answer);
      });
      answer.on("close", () => onward.destroy());
      asked.pipe(onward.on("error", () => answer.destroy()));
    });
    await new Promise((resolve) => relay.listen(0, "127.0.0.1", resolve));
    const url = `http://127.0.0.1:${relay.address().port}/mcp`;
    // It needs a newer Node than rote does, and runs on Deno. One start tries every scenario.
    const deno = ["run", "-A", "--no-config", "--node-modules-dir=manual", CONFORMANCE];
    const results = scratch();
    const { stdout, stderr } = await execute(
      Deno.execPath(),
      [...deno, "server", "--url", url, "--output-dir", results],
      { cwd: scratch(), env: rote.env },
    );
    for (
      const scenario of [
        "server-initialize",
        "ping",
        "tools-list",
        "tools-call-simple-text",
        "tools-call-error",
        "tools-call-with-progress",
        "tools-call-elicitation",
        "server-sse-multiple-streams",
        "dns-rebinding-protection",
      ]
    ) {
      await test.step(scenario, () => {
        const file = filesUnder(results).find((path) => new RegExp(`${scenario}-\\d`).test(path));
        assert.ok(file, stdout + stderr);
        const checks = JSON.parse(Deno.readTextFileSync(file));
        const statuses = checks.map(({ status }) => status).filter((status) => status !== "INFO");
        assert.deepEqual([...new Set(statuses)], ["SUCCESS"], JSON.stringify(checks));
      });
    }
    relay.closeAllConnections();
    await new Promise((resolve) => relay.close(resolve));
  },
);
