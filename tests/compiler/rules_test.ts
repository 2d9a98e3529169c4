import assert from "node:assert/strict";
import { Cli } from "../support/cli.ts";
import { Shop } from "../support/servers.ts";

Deno.test("copying only what is missing can be run twice, and duplicates nothing", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  shop.notes = ["a1"];
  await rote.call("listOrders", { customer: "ada" });
  await rote.call("listNotes");
  await rote.call("addNote", { text: "$item" }, "--for-each", "@1 [.items[].id] - @2{.} | .[]");
  await rote.ok("play", "compile", "--param", "customer=ada");
  for (const _ of [1, 2]) {
    await rote.result("w", "customer=bo", "--yes");
    assert.deepEqual(shop.notes, ["a1", "a2", "b1", "b2", "b3"]);
  }
  await rote.ok("play", "lint", "w");
  await rote.ok("play", "test", "w");
});

for (const [recorded, notes] of [["sent", []], ["skipped", ["old"]]]) {
  Deno.test(`a write that --if ${recorded} is decided anew, and the next step runs either way`, async () => {
    await using shop = new Shop();
    const rote = await new Cli().connect(shop);
    shop.notes = [...notes];
    await rote.call("listNotes");
    await rote.call("addNote", { text: "hello" }, "--if", "@1 length == 0");
    await rote.ok(await rote.call("listNotes"), ".");
    await rote.ok("play", "compile");
    shop.notes = [];
    assert.deepEqual(await rote.result("w", "--yes"), ["hello"]);
    shop.notes = ["other"];
    assert.deepEqual(await rote.result("w", "--yes"), ["other"]);
    await rote.ok("play", "lint", "w");
  });
}

Deno.test("a loop that had nothing to do when it was recorded still does its work", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  await rote.call("listOrders", { customer: "cy" });
  await rote.call("addNote", { text: "ship $id" }, "--for-each", "@1 .items[]");
  await rote.ok("play", "compile", "--param", "customer=cy");
  await rote.result("w", "customer=ada", "--yes");
  assert.deepEqual(shop.notes, ["ship a1", "ship a2"]);
});

Deno.test("--until on a call waits again in each run", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  let polls = 0;
  shop.special.job = () => ({ done: ++polls % 2 === 0, polls });
  await rote.ok(await rote.call("special", { name: "job" }, "--until", ".done"), ".polls");
  await rote.ok("play", "compile");
  assert.equal(await rote.result("w"), 4);
});

Deno.test("a batch over a list's elements becomes one loop", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  await rote.call("listOrders", { customer: "ada" });
  const calls = ["a1", "a2"].map((id) => ({ tool_name: "getOrder", arguments: { id } }));
  await rote.ok("shop_batch_call", calls, "--parallel");
  await rote.ok("@2", ".results | map(.result.label)");
  const { steps } = await rote.data("play", "compile", "--param", "customer=ada");
  assert.deepEqual(steps.map(({ name }) => name), ["list_orders", "get_order"]);
  assert.deepEqual(await rote.result("w", "customer=bo"), [
    "label of b1",
    "label of b2",
    "label of b3",
  ]);
  assert.deepEqual(await rote.result("w", "customer=cy"), []);
});

Deno.test("a batch of unlike calls becomes a step for each", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  await rote.ok("shop_batch_call", [
    { tool_name: "listOrders", arguments: { customer: "ada" } },
    { tool_name: "listNotes", arguments: {} },
  ]);
  await rote.ok("@1", ".results | [.[0].result.items[0].id, .[1].result]");
  await rote.ok("play", "compile", "--param", "customer=ada");
  shop.notes = ["new"];
  assert.deepEqual(await rote.result("w", "customer=bo"), ["b1", ["new"]]);
});

Deno.test("values pasted between calls and processes become edges", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  shop.special.latest = () => ({ id: "ord-48213" });
  await rote.call("special", { name: "latest" });
  await rote.ok("proc", "run", "--read-only", "--", "sh", "-c", "echo ord-48213 | tr a-z A-Z");
  await rote.ok(await rote.call("getOrder", { id: "ORD-48213" }), ".label");
  await rote.ok("play", "compile");
  shop.special.latest = () => ({ id: "ord-7" });
  assert.equal(await rote.result("w"), "label of ORD-7");
});
