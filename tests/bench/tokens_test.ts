import assert from "node:assert/strict";
import { connected, recordFirstOrder } from "../lifecycle/setup.ts";
import { oneIn } from "../support/depth.ts";
import { testNeeding } from "../support/needs.ts";
import { countTokens, measureTasks, TOKENIZER } from "./tokens.ts";

testNeeding([TOKENIZER], "a replay adds under 60 tokens to its result", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  await recordFirstOrder(rote);
  await rote.ok("play", "compile", "--name", "first", "--params", "customer");
  shop.orders.many = Array.from({ length: 201 }, (_, at) => `order-${at}`);
  await rote.ok("init", "all");
  const list = await rote.call("listOrders", { customer: "many" });
  await rote.call("getOrder", { id: "$id" }, "--for-each", `${list} .items[]`);
  await rote.ok("play", "compile", "--const", "all");
  for (const play of ["first", "all"]) {
    const result = countTokens(JSON.stringify(await rote.result(play)));
    const { stdout, stderr } = await rote.run(["play", "run", play]);
    const added = countTokens(stdout + stderr) - result;
    assert.ok(added < 60, `${play} adds ${added} tokens to ${result}`);
  }
});

Deno.test("a call whose response is 1 MB prints under 1,500 bytes, whatever its shape", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  const many = (make) => Array.from({ length: 10_000 }, (_, at) => make(at));
  const wide = (key) => Object.fromEntries(many((at) => [key(at), "x".repeat(100)]));
  const shapes = {
    rows: () => ({ rows: many((n) => ({ n, text: "x".repeat(90) })), next_cursor: "more" }),
    wide: () => wide((at) => `key${at}`),
    foreign: () => wide((at) => `${"鍵".repeat(40)}${at}`),
    longKey: () => ({ ["k".repeat(1e6)]: [1] }),
    text: () => "x".repeat(1e6),
    page: () => new Response("<p>".repeat(4e5), { headers: { "content-type": "text/html" } }),
    failure: () => Response.json(wide((at) => `鍵${at}`), { status: 500 }),
  };
  Object.assign(shop.special, shapes);
  for (const name of Object.keys(shapes)) {
    const { stdout, stderr } = await rote.run(["shop_call", "special", { name }], { exit: null });
    const bytes = new TextEncoder().encode(stdout + stderr).length;
    assert.match(stdout, /^@\d+ special/);
    assert.ok(bytes < 1500, `${name} prints ${bytes} bytes`);
  }
});

testNeeding(
  [TOKENIZER, "gitea", "git"],
  "on Gitea a replay costs less than its discovery, and that less than the raw responses",
  async () => {
    for (const row of await measureTasks(oneIn(2, ["close", "digest"]))) {
      const { raw, discovery, replay, estimatedDiscovery } = row;
      assert.ok(replay < discovery && discovery < raw, JSON.stringify(row));
      assert.ok(Math.abs(estimatedDiscovery / discovery - 1) < 0.35, JSON.stringify(row));
    }
  },
);
