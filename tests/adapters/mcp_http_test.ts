import assert from "node:assert/strict";
import { McpCli, McpWeb } from "../support/mcp/servers.ts";
import { Web } from "../support/servers.ts";

const [TOKEN, RENEWED] = ["tok-5b1e77c0d94a2f68", "tok-0c2d88a1e35b4f79"];

Deno.test("every digit survives both ways on each HTTP transport", async () => {
  await using json = new McpWeb("json");
  await using events = new McpWeb("events");
  await using sse = new McpWeb("sse");
  await using rote = await new McpCli().hostDaemon();
  await rote.ok("init", "w");
  const numbers = '{"big":[-12345678901234567890],"text":"12345678901234567890"}';
  for (const [id, server] of Object.entries({ json, events, sse })) {
    await rote.ok("adapter", "new-from-mcp", id, server.address, "--yes");
    assert.ok((await rote.ok(`${id}_call`, "echo", numbers)).endsWith(`\n${numbers}`));
    assert.ok(server.requests.at(-1).body.includes(numbers));
  }
});

Deno.test("a streamable HTTP server", async (t) => {
  await using server = new McpWeb();
  await using rote = await new McpCli().hostDaemon();
  server.tokens = [TOKEN];

  await t.step("that wants a credential is added with one", async () => {
    const add = ["adapter", "new-from-mcp", "shop", server.address];
    assert.match(await rote.fails(4, ...add), /needs a credential/);
    await rote.run(["token", "set", "shop"], { stdin: TOKEN });
    await rote.add(server.address);
    assert.equal(server.sessions.size, 0);
    await rote.ok("adapter", "set", "shop", "headers", { "X-Team": "lab" });
    await rote.call("echo");
    assert.equal(server.requests.at(-1).headers.get("x-team"), "lab");
  });

  await t.step("keeps its session when the token is renewed", async () => {
    const { started } = server;
    server.tokens = [RENEWED];
    assert.equal(
      (await rote.reply(["shop_call", "echo"], { exit: 4 })).error.code,
      "credential_rejected",
    );
    await rote.run(["token", "set", "shop"], { stdin: RENEWED });
    await rote.call("echo");
    assert.equal(server.started, started);
  });

  await t.step("is initialised again when its session has expired, once", async () => {
    const { started } = server;
    server.sessions.clear();
    assert.deepEqual(await rote.payload("echo", { a: 1 }), { a: 1 });
    assert.equal(server.started, started + 1);
    server.forgets = true;
    assert.match(await rote.fails(1, "shop_call", "echo"), /HTTP 404/);
    assert.equal(server.started, started + 2);
    server.forgets = false;
  });

  await t.step("is not sent a write again when it times out", async () => {
    await rote.ok("init-session", "adapter/shop");
    await rote.ok("adapter", "set", "shop", "timeout", "0.5");
    assert.match(await rote.fails(1, "shop_call", "hang"), /outcome unknown/);
    assert.equal(server.answers.calls.filter((name) => name === "hang").length, 1);
    await rote.ok("adapter", "set", "shop", "timeout", "60");
  });

  await t.step("has its lists read whole, or not at all", async () => {
    assert.deepEqual(await rote.payload("prompts/list"), {
      prompts: [{ name: "a" }, { name: "b" }],
    });
    await rote.fails(2, "shop_call", "resources/list");
    server.answers.isStuck = true;
    assert.match(await rote.fails(1, "shop_call", "prompts/list"), /does not advance/);
    assert.match(await rote.fails(2, "adapter", "refresh", "shop"), /does not advance/);
  });
});

Deno.test("a redirect to another origin does not carry the credential", async () => {
  await using server = new McpWeb();
  await using front = new Web(() => Response.redirect(server.address, 307));
  await using rote = await new McpCli().hostDaemon();
  await rote.run(["token", "set", "shop"], { stdin: TOKEN });
  await rote.add(front.url, "--auth", "header:X-Key");
  await rote.call("echo");
  assert.ok(front.requests.every(({ headers }) => headers.get("x-key") === TOKEN));
  assert.ok(server.requests.every(({ headers }) => !headers.has("x-key")));
});

Deno.test("an address that is no MCP server is an invalid spec", async () => {
  await using page = new Web(() => new Response("<p>hello", { status: 404 }));
  await using rote = await new McpCli().hostDaemon();
  const { error } = await rote.reply(["adapter", "new-from-mcp", "x", page.url], { exit: 2 });
  assert.equal(error.code, "invalid_spec");
  assert.match(error.message, /HTTP 404/);
});
