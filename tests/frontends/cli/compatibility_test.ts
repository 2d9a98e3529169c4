/** The spellings of the original rote, and the differences that docs/compatibility.md names. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { browserTest, Site } from "../../support/browser.ts";
import { Cli, writePlay } from "../../support/cli.ts";
import { jsonText, parameter, Shop } from "../../support/servers.ts";

const toolCall = (name, given) => ({ method: "tools/call", params: { name, arguments: given } });

/** Records a job by JSON-RPC alone, and gives the path of the shell script Play that it is exported to. */
async function exportOrders(rote) {
  await rote.ok("set", "customer=ada");
  await rote.ok("init-session", "adapter/shop");
  await rote.ok("POST", "adapter/shop", toolCall("shop_probe", { query: "list orders" }), "-s");
  const call = { tool_name: "listOrders", arguments: { customer: "$customer" } };
  await rote.ok("POST", "adapter/shop", toolCall("shop_call", call), "-t", "-s");
  await rote.ok("@2", "$ | .items[] | .id", "-r");
  const path = join(rote.home, "flows/shop/order-ids.sh");
  await rote.ok("export", path, "--params", "customer");
  return path;
}

Deno.test("with --inference-id, @1 is the first answer that a shell script Play got", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const path = await exportOrders(rote);
  await rote.ok("init", "tracked", "--seq");
  const labels = "--inference-id 7 --model m --model-type chat --model-version 1".split(" ");
  assert.equal((await rote.data("run", ...labels, path, "bo")).id, 2);
  assert.deepEqual(JSON.parse(await rote.ok("@1", ".result", "-r")).items[0], { id: "b1" });
  assert.deepEqual(await rote.query("@2", ".result"), ["b1", "b2", "b3"]);
});

Deno.test("an exported script is found once released, and its fork counts from @1", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const path = await exportOrders(rote);
  assert.doesNotMatch(await rote.ok("flow", "search", "order ids"), /order-ids/);
  await rote.fails(2, "flow", "release", "order-ids");
  for (const customer of ["bo", "cy"]) await rote.ok("deno", "run", "--allow-all", path, customer);
  await rote.ok("flow", "release", "order-ids");
  assert.match(await rote.ok("flow", "search", "order ids"), /^order-ids/);
  await rote.ok("flow", "fork", path, "--as", "more", "--params", "customer=bo", "--replay");
  assert.equal(await rote.query("@1", ".items | length"), 3);
});

Deno.test("a hyphen in an adapter's id can be typed as _, and a body names its tool", async () => {
  await using shop = new Shop();
  const rote = new Cli();
  await rote.ok("adapter", "install", "shop-api", shop.specUrl);
  await rote.ok("init", "w", "--par");
  assert.match(await rote.ok("shop_api_probe", "add a note"), /^@1 .*\naddNote/);
  for (const body of [{}, { id: "a1" }]) {
    assert.match(await rote.fails(2, "POST", "/shop-api", body, "-s"), /needs a method/);
  }
  assert.deepEqual(shop.calls, []);
});

Deno.test("content -m prints the text of a tool result as lines", async () => {
  await using shop = new Shop();
  shop.special.tool = () => jsonText('{"content": [{"type": "text", "text": "one\\ntwo"}]}');
  const rote = await new Cli().connect(shop);
  const address = await rote.call("special", { name: "tool" });
  assert.equal(await rote.ok(address, "content", "-m"), "one\ntwo");
  assert.equal(await rote.ok(address, ".", "-m"), '"one\\ntwo"');
});

browserTest("content -m gives lines-grep the text of a page", async (rote) => {
  await using site = new Site({
    "/": () => "<div>Shop</div><h1>2 results</h1><div>Tea</div><div>Coffee</div>",
  });
  const page = await rote.browse(site.url);
  const stdin = await rote.ok(page, "content", "-m");
  const { stdout } = await rote.run(["lines-grep", "results", "-A", 1], { stdin });
  assert.equal(stdout, "2 results\nTea\n");
  const { id } = await rote.data("browser-extract", page, "heading");
  assert.equal(JSON.parse(await rote.ok(`@${id}`, "content", "-m"))[0].text, "2 results");
});

Deno.test("a Play with a fingerprint of the original is pinned at its first run", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const play = writePlay({
    steps: { notes: { endpoint: "adapter/shop", method: "listNotes", params: {} } },
    metadata: {
      mcp_servers: { "adapter/shop": { fingerprint: "mcp_0123456789abcdefghijklmnopqr" } },
    },
  });
  await rote.ok("run", play);
  shop.spec.paths["/notes"].get.parameters.push(parameter("team", "query", {}, { required: true }));
  assert.match(await rote.fails(3, "run", play), /"team" was added/);
});
