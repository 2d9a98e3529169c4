import assert from "node:assert/strict";
import { Cli } from "../../support/cli.ts";
import { jsonText, Shop } from "../../support/servers.ts";

const tool = (tool_name, args) => ({ tool_name, arguments: args });
const rpc = (name, args) => ({
  jsonrpc: "2.0",
  id: 1,
  method: "tools/call",
  params: { name, arguments: args },
});

/** Makes "first" answer only after "second" has been asked, which calls in turn could never do. */
function interlock(shop) {
  const { promise, resolve } = Promise.withResolvers();
  shop.special.first = () => promise;
  shop.special.second =
    () => (setTimeout(resolve, 20, ["first"]), jsonText("[12345678901234567890]"));
}

Deno.test("a batch is one response, in the order given, and fails if any call does", async () => {
  await using shop = new Shop();
  interlock(shop);
  const rote = await new Cli().connect(shop);
  const calls = [
    tool("special", { name: "first" }),
    tool("special", { name: "second" }),
    tool("listOrders", { customer: "x" }),
  ];
  assert.match(
    await rote.fails(1, "shop_batch_call", calls, "--parallel", "-s"),
    /1 of 3 calls failed.*HTTP 404/,
  );
  assert.equal(
    await rote.ok(
      "@1",
      ".content[0].text | fromjson | [.total, .succeeded, .failed, (.results[] | .success, .result)]",
    ),
    '[3,2,1,true,["first"],true,[12345678901234567890],false,{"message":"no such customer"}]',
  );
  await rote.ok("is-error", "@1");
  assert.match(await rote.fails(2, "play", "compile"), /no successful call/);
});

Deno.test("a batch with one bad call sends none, and one token covers exactly its writes", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop, "confirm");
  const calls = [tool("addNote", { text: "a" }), tool("listNotes"), tool("addNote", { text: "b" })];
  assert.match(
    await rote.fails(2, "shop_batch_call", [...calls, tool("getOrder", {})]),
    /"id" is required/,
  );
  assert.match(
    await rote.fails(2, "shop_batch_call", [{ tool: "listNotes" }]),
    /must have a tool_name/,
  );
  const { confirm_token: token } =
    (await rote.reply(["shop_batch_call", calls], { exit: 5 })).error;
  await rote.fails(5, "shop_batch_call", calls.slice(1), "--confirm", token);
  assert.deepEqual(shop.calls, []);
  await rote.ok("shop_batch_call", calls, "--confirm", token);
  assert.deepEqual([shop.notes, await rote.query("@1", ".results[1].result")], [["a", "b"], ["a"]]);
});

Deno.test("POST probes, calls and batches in each JSON-RPC form, and its calls compile", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  await rote.ok("set", "customer=ada");
  await rote.ok(
    "POST",
    "adapter/shop",
    rpc("shop_probe", { query: "orders of a customer", limit: 1 }),
    "-s",
  );
  await rote.ok("POST", "/shop", { method: "tools/list" });
  await rote.ok("POST", "/shop", rpc("shop_batch_call", { calls: [tool("listNotes", {})] }));
  await rote.ok(
    "POST",
    "adapter/shop",
    rpc("shop_call", tool("listOrders", { customer: "$customer" })),
    "-t",
    "-s",
  );
  await rote.ok("POST", "/shop", rpc("getOrder", { id: "@4{.items[0].id}" }));
  assert.deepEqual([
    await rote.query("@1", "[.matches[].name]"),
    await rote.query("@2", ".matches | length"),
  ], [["listOrders"], 5]);
  await rote.ok("@5", ".label");
  await rote.ok("play", "compile", "--params", "customer");
  assert.equal(await rote.result("w", "bo"), "label of b1");
  assert.match(await rote.fails(2, "POST", "/shop", {}), /needs a method/);
  assert.match(
    await rote.fails(2, "POST", "/shop", { method: "sampling/create" }),
    /does not take the method/,
  );
  assert.equal(await rote.ok("resources", "adapter/shop", "-s"), "shop has no resources");
});

Deno.test("-p makes calls at once, and numbers them as they were typed", async () => {
  await using shop = new Shop();
  interlock(shop);
  const rote = await new Cli().connect(shop);
  const post = (name) => ["POST", "/shop", rpc("special", { name }), "-s"];
  await rote.ok("-p", ...post("first"), ...post("second"));
  assert.equal(await rote.ok("aggregate", "@1..@2", ".[0]"), '["first",12345678901234567890]');
});
