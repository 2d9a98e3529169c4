import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { LOCAL_FIXTURE, SHARED_FIXTURE } from "../../runtime/plays/format/fixture.ts";
import { Cli } from "../support/cli.ts";
import { Shop } from "../support/servers.ts";

async function recordChain(shop) {
  const rote = await new Cli().connect(shop);
  await rote.call("listOrders", { customer: "ada" });
  await rote.ok(await rote.call("getOrder", { id: "@1{.items[0].id}" }), ".label");
  return rote;
}

Deno.test("play test asks no API, and finds an edit to a request or to the result", async () => {
  await using shop = new Shop();
  const rote = await recordChain(shop);
  const { path } = await rote.data("play", "compile");
  const [source, asked] = [Deno.readTextFileSync(path), shop.requests.length];
  assert.match(await rote.ok("play", "test", "w"), /same 2 requests/);
  for (const [from, to, sign] of [["[0]", "[1]", /a2/], [".label", ".id", /label of a1/]]) {
    Deno.writeTextFileSync(path, source.replace(from, to));
    const { code, stderr } = await rote.run(["play", "test", "w"], { exit: null });
    assert.notEqual(code, 0);
    assert.match(stderr, sign);
  }
  assert.equal(shop.requests.length, asked);
});

Deno.test("the fixture is in the package only with --share-fixture, and needs no adapter", async () => {
  await using shop = new Shop();
  const rote = await recordChain(shop);
  const { path } = await rote.data("play", "compile");
  const kept = () => [LOCAL_FIXTURE, SHARED_FIXTURE].map((f) => existsSync(join(dirname(path), f)));
  assert.deepEqual(kept(), [true, false]);
  await rote.ok("play", "compile", "--share-fixture");
  assert.deepEqual(kept(), [false, true]);
  assert.match(await new Cli().ok("play", "test", path), /same result/);
});
