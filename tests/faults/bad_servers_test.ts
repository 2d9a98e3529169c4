import assert from "node:assert/strict";
import { writePlay } from "../support/cli.ts";
import { SERVICES } from "../support/services/items_services.ts";
import { McpCli, McpWeb } from "../support/mcp/servers.ts";
import { call } from "../support/plays.ts";
import { Registry } from "../support/registry/server.ts";
import { Shop } from "../support/servers.ts";
import { BadFront, FAILURES } from "./bad_front.ts";

const TILDE = 0x7e;
const LATE = /no answer within 1 s/;
const REASONS = {
  hangs: LATE,
  drips: LATE,
  resets: /connection (reset|closed)/i,
  "stops halfway": /error reading a body/,
  "redirects for ever": /more than 10 redirects/,
  "answers with HTML": /HTML|text\/html|not JSON/,
  "answers with bad UTF-8": /not (valid )?UTF-8/i,
};

/** Each command line, with the exit status that it has when its server fails. */
function clientsOf({ url }) {
  const play = writePlay({ steps: { order: call("getOrder", { id: "a" }) } });
  return [
    [1, "shop_call", "getOrder", { id: "a" }],
    [1, "shop_call", "addNote", { text: "once" }],
    [1, "run", play],
    [2, "adapter", "new", "rest2", `${url}/shop/openapi.json`, "--auth", "none"],
    [1, "graph_call", "getItem", { id: "a" }],
    [2, "adapter", "new", "graph2", `${url}/graph`, "--graphql"],
    [1, "tools_call", "echo", { id: "a" }],
    [2, "adapter", "new-from-mcp", "tools2", `${url}/mcp/mcp`],
    [1, "registry", "play", "pull", `${url}/registry/acme/theirs`],
  ];
}

Deno.test("every client fails with the reason, when its server", async (test) => {
  await using shop = new Shop();
  await using graph = SERVICES.GraphQL().web;
  await using mcp = new McpWeb();
  await using registry = await Registry.start();
  await using front = await BadFront.start({ shop, graph, mcp, registry });
  await using rote = new McpCli();
  shop.spec.paths["/orders/{id}"].get.responses[200].content = { "application/json": {} };
  shop.spec.paths["/notes"].post.responses[200].content = { "application/json": {} };
  await registry.publish({ name: "theirs" });
  const base = ["--base-url", `${front.url}/shop`];
  await rote.ok("adapter", "new", "shop", shop.specUrl, "--auth", "bearer", ...base);
  await rote.run(["token", "set", "shop"], { stdin: shop.token });
  await rote.ok("adapter", "set", "shop", "write_guard", "audit");
  await rote.ok("adapter", "new", "graph", `${front.url}/graph`, "--graphql");
  await rote.ok("adapter", "new-from-mcp", "tools", `${front.url}/mcp/mcp`);
  await rote.ok("init", "w");
  await rote.ok("tools_call", "echo");
  const clients = clientsOf(front);

  for (const [name, failure] of Object.entries(FAILURES)) {
    await test.step(name, async () => {
      [front.failure, shop.notes] = [failure, []];
      rote.configure(JSON.stringify({ request_timeout: REASONS[name] === LATE ? 1 : 60 }));
      const fails = ([exit, ...words]) => rote.fails(exit, ...words);
      // Those that wait for a timeout do so together, each in a process of its own.
      const said = await (REASONS[name] === LATE
        ? Promise.all(clients.map(fails))
        : Array.fromAsync(clients, fails));
      assert.deepEqual(
        said.filter((text) =>
          !REASONS[name].test(text)
        ),
        [],
      );
      assert.match(said[1], /outcome unknown/);
      // A 307 asks for the same request again, and this front passes on each one.
      if (name !== "redirects for ever") assert.ok(shop.notes.length <= 1);
    });
  }

  await test.step("and works once the server does", async () => {
    front.failure = undefined;
    rote.configure("{}");
    const { responses } = await rote.data("ls");
    assert.ok(responses.slice(1).every(({ status }) => status === "failed"));
    for (const [_exit, ...words] of clients) await rote.ok(...words);
  });
});

Deno.test("an MCP event that is not UTF-8 fails its call, and the next call works", async () => {
  await using mcp = new McpWeb("events");
  await using rote = await new McpCli().add(mcp.address);
  const { answer } = mcp;
  mcp.answer = async (request) => {
    const response = await answer(request);
    if (!(response instanceof Response) || !response.body) return response;
    return new Response(
      (await response.bytes()).map((byte) => byte === TILDE ? 0xff : byte),
      response,
    );
  };
  assert.match(await rote.fails(1, "shop_call", "echo", { text: "a~b" }), /not UTF-8/);
  assert.deepEqual(await rote.payload("echo", { text: "é😀" }), { text: "é😀" });
});
