/** A connection that has served a read drops after the server has taken a write. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { Home } from "../../../runtime/base/home.ts";
import { RegistryClient } from "../../../runtime/registry/client/remote.ts";
import { sendOAuthRequest } from "../../../runtime/vault/oauth/transport.ts";
import { makeCertificates } from "../../support/certificates.ts";
import { Cli, scratch, SpawningCli, writePlay } from "../../support/cli.ts";
import { SERVICES } from "../../support/services/items_services.ts";
import { McpCli, McpWeb } from "../../support/mcp/servers.ts";
import { testNeeding } from "../../support/needs.ts";
import { call, MAY_NOTE } from "../../support/plays.ts";
import { dropAfter, Relay } from "../../support/services/relay.ts";
import { Shop, Web } from "../../support/servers.ts";

const isPost = ({ method }) => method === "POST";
const READ_THEN_WRITE = {
  ...MAY_NOTE,
  steps: {
    first: call("listNotes"),
    second: call("listNotes", {}, { depends_on: ["first"] }),
    note: call("addNote", { text: "once" }, { depends_on: ["second"], retry: 2 }),
  },
};

async function assertSentOnce(shop, { env } = {}) {
  await using relay = new Relay(shop.url);
  // A process begins with an empty pool.
  const rote = await new SpawningCli(env).connect({
    ...shop,
    specUrl: `${relay.url}/openapi.json`,
  });
  const play = writePlay(READ_THEN_WRITE);
  const before = relay.connections;
  dropAfter(shop, relay, isPost);
  assert.match(await rote.fails(1, "run", play, "--yes"), /outcome unknown/);
  assert.equal(relay.connections - before, 2, "the reads share one connection");
  await rote.fails(6, "run", play, "--resume", "latest");

  dropAfter(shop, relay, isPost);
  const { error } = await rote.reply(["shop_batch_call", [
    { tool_name: "listNotes", arguments: {} },
    { tool_name: "addNote", arguments: { text: "in a batch" } },
  ]], { exit: 1 });
  assert.equal(error.outcome_unknown, true);
  assert.deepEqual(shop.notes, ["once", "in a batch"]);
}

Deno.test("a write of a Play or a batch arrives once, and reads keep their pool", async () => {
  await using shop = new Shop();
  await assertSentOnce(shop);
});

testNeeding(
  ["openssl"],
  "a write over HTTP/2 arrives once, under a private authority",
  async () => {
    const folder = await makeCertificates();
    const [cert, key] = ["leaf.pem", "leaf.key"].map((name) =>
      Deno.readTextFileSync(join(folder, name))
    );
    await using shop = new Shop({ cert, key });
    await assertSentOnce(shop, { env: { SSL_CERT_FILE: join(folder, "ca.pem") } });
    // HTTP/2 has no Host header.
    assert.ok(shop.calls.every(({ headers }) => !headers.has("host")));
  },
);

Deno.test("a GraphQL mutation arrives once", async () => {
  const service = SERVICES.GraphQL();
  await using web = service.web;
  await using relay = new Relay(web.url);
  const rote = new Cli();
  await rote.ok("adapter", "new", "shop", relay.url, "--graphql");
  const play = writePlay({
    write_permissions: [{ adapter: "shop", tool: "addItem", mode: "audit" }],
    steps: {
      read: call("getItem", { id: "a" }),
      write: call("addItem", { text: "once" }, { depends_on: ["read"] }),
    },
  });
  dropAfter(web, relay, ({ body }) => body.includes("once"));
  assert.match(await rote.fails(1, "run", play, "--yes"), /outcome unknown/);
  assert.deepEqual(service.written(), ["once"]);
});

Deno.test("the call of a remote MCP tool that writes arrives once", async () => {
  await using web = new McpWeb();
  web.answers.tools.add = () => ({ content: [] });
  await using relay = new Relay(web.url);
  await using rote = await new McpCli().add(`${relay.url}/mcp`);
  await rote.call("echo");
  dropAfter(web, relay, ({ body }) => body.includes('"add"'));
  assert.equal((await rote.reply(["shop_call", "add"], { exit: 1 })).error.outcome_unknown, true);
  assert.deepEqual(web.answers.calls, ["echo", "add"]);
});

Deno.test("a request for an OAuth token, and a change to a registry, arrive once", async () => {
  await using web = new Web(() => ({ owner: "acme", read_only: false }));
  await using relay = new Relay(web.url);
  await (await sendOAuthRequest(`${relay.url}/metadata`, { method: "GET" }, 30)).text();
  dropAfter(web, relay, isPost);
  await assert.rejects(
    sendOAuthRequest(`${relay.url}/token`, { method: "POST", body: "code=1" }, 30),
  );

  const home = new Home(scratch());
  const remote = await RegistryClient.open(home, relay.url, { token: "t" });
  await remote.whoami();
  dropAfter(web, relay, () => true);
  const play = { kind: "play", owner: "acme", name: "a", version: "1.0.0" };
  await assert.rejects(remote.push(play, new Uint8Array(1)), { code: "registry_failed" });
  home.close();
  assert.deepEqual(web.requests.map(({ method }) => method), ["GET", "POST", "GET", "PUT"]);
});

Deno.test("an MCP write that timed out behind its server is in doubt, and Retry-After is heard", async () => {
  await using web = new McpWeb();
  web.answers.tools.add = () => ({ content: [] });
  await using rote = await new McpCli().add(web.address);
  const { answer } = web;
  const failure = async (reply) => {
    let sent = 0;
    web.answer = (request) =>
      request.body.includes('"add"')
        ? (sent++, reply(JSON.parse(request.body).id))
        : answer(request);
    const { error } = await rote.reply(["shop_call", "add"], { exit: 1 });
    assert.equal(sent, 1);
    return error;
  };
  const isInDoubt = async (part) =>
    Boolean((await failure((id) => ({ jsonrpc: "2.0", id, ...part }))).outcome_unknown);
  const toolError = (text) => ({ result: { isError: true, content: [{ type: "text", text }] } });
  assert.ok(await isInDoubt({ error: { code: -32603, message: "Internal error" } }));
  assert.ok(await isInDoubt(toolError("upstream request timed out")));
  assert.ok(!await isInDoubt({ error: { code: -32602, message: "Invalid params" } }));
  assert.ok(!await isInDoubt(toolError("no such list")));
  const busy = () => new Response("{}", { status: 429, headers: { "retry-after": "3600" } });
  assert.match((await failure(busy)).message, /to be retried in 3600 s/);
});
