import assert from "node:assert/strict";
import { readsInput } from "../../runtime/query/input_use.ts";
import { Cli } from "../support/cli.ts";
import { Shop } from "../support/servers.ts";

/** Records a call for each order of ada's, as @2 and @3, and saves an aggregate of them as `labels`. */
async function withAggregate(shop, query = ".label") {
  shop.orders = { ada: ["ord_a1x93", "ord_a2x17"], bo: ["ord_b3x55", "ord_b1x21", "ord_b2x08"] };
  const rote = await new Cli().connect(shop);
  await rote.call("listOrders", { customer: "ada" });
  for (const id of shop.orders.ada) await rote.call("getOrder", { id });
  await rote.ok("aggregate", "@2..@3", query, "-s", "labels");
  return rote;
}

const labelsOf = (...ids) => ids.map((id) => `label of ord_${id}`);

for (const on of ["@1", "@3"]) {
  Deno.test(`a saved aggregate can be ranked by a query on ${on}`, async () => {
    await using shop = new Shop();
    const rote = await withAggregate(shop);
    await rote.ok(on, "$labels | sort | .[:2]");
    await rote.ok("play", "compile", "--param", "customer=ada");
    assert.deepEqual(await rote.result("w", "customer=bo"), labelsOf("b1x21", "b2x08"));
  });
}

Deno.test("a saved aggregate can feed an argument, a loop, a condition and another variable", async () => {
  await using shop = new Shop();
  const rote = await withAggregate(shop);
  await rote.ok("@3", "$labels | min", "-s", "least");
  await rote.call("addNote", { text: "least: $least", extra: "$labels" });
  await rote.call("addNote", { text: "$item" }, "--for-each", "@3 $labels | sort[]");
  await rote.call("addNote", { text: "many" }, "--if", "@3 $labels | length > 2");
  await rote.ok("aggregate", "@2..@3", "select(.label != $least) | .id");
  await rote.ok("play", "compile", "--param", "customer=ada");
  shop.notes = [];
  assert.deepEqual(await rote.result("w", "customer=bo", "--yes"), ["ord_b3x55", "ord_b2x08"]);
  const sorted = labelsOf("b1x21", "b2x08", "b3x55");
  assert.deepEqual(shop.notes, [`least: ${sorted[0]}`, ...sorted, "many"]);
});

Deno.test("an aggregate can read each response's $http", async () => {
  await using shop = new Shop();
  const rote = await withAggregate(shop, '"\\(.id) \\($http.status)"');
  await rote.ok("@1", "$labels | last");
  await rote.ok("play", "compile", "--param", "customer=ada");
  assert.equal(await rote.result("w", "customer=bo"), "ord_b2x08 200");
});

Deno.test("a query is known to ignore its input only if nothing in it can read that", () => {
  const ignoring = ["$a", "$a.b[0] | .c", "{top: ($a | max), n: 1}", '"\\($a | length) items"'];
  const aggregates = ["[@2{.}, @3{.} | .id] | add", "@1{.x} as $x | $x | .y"];
  for (const query of [...ignoring, ...aggregates]) assert.equal(readsInput(query), false, query);
  const reading = ["", ".", "length", "{a}", "$a[.i]", "$a, .b", "$a as $b | .c", '"\\(.a)"'];
  for (const query of [...reading, "$http.status", "$a + keys", "@base64", "[$a | .b] + ."]) {
    assert.equal(readsInput(query), true, query);
  }
});
