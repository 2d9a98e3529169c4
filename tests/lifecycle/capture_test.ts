import assert from "node:assert/strict";
import { connected, recordFirstOrder } from "./setup.ts";
import { shell } from "../support/shell.ts";

Deno.test("a capture is settled into a pending Play, and only from what was recorded", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  const handle = await rote.ok("play", "capture", "The label of a customer's first order");
  assert.match(handle, /^cap_[0-9a-f]{8}$/);
  await rote.ok("shop_probe", "orders");
  await rote.fails(1, "shop_call", "listOrders", { customer: "zed" });
  assert.match(await rote.fails(2, "play", "settle", handle, "I did it all"), /no successful call/);
  assert.equal(await rote.ok("play", "pending", "list"), "no Play is pending");

  await recordFirstOrder(rote);
  await rote.ok("init", "elsewhere");
  const summary = "It's the $(first) order */ of a customer";
  const settled = await rote.data("play", "settle", handle, ...summary.split(" "));
  assert.deepEqual([settled.name, settled.responses], ["label-customer-first-order", [3, 4]]);
  assert.equal((await shell(rote, await rote.ok("play", "pending", "save", handle))).code, 0);
  assert.deepEqual(await rote.result(settled.name, "bo"), { label: "label of b1" });
  assert.equal((await rote.data("play", "inspect", settled.name)).description, summary);

  const again = await rote.ok("play", "capture", "label customer first order");
  await rote.call("listNotes");
  assert.equal((await rote.data("play", "settle", again, "x")).name, `${settled.name}_2`);
});

Deno.test("an unknown handle, an empty intent and a secret are refused", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  assert.match(await rote.fails(2, "play", "settle", "cap_0", "x"), /rote workspace ls/);
  assert.match(await rote.fails(2, "play", "capture", " "), /the intent is empty/);
  assert.doesNotMatch(await rote.fails(2, "play", "capture", `use ${shop.token}`), /tok-/);
});
