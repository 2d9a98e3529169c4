import assert from "node:assert/strict";
import { Cli } from "../../support/cli.ts";
import { jsonText, parameter } from "../../support/servers.ts";
import { connected, edit, recordFirstOrder } from "../../lifecycle/setup.ts";
import { shell } from "../../support/shell.ts";

/** Runs a command, then pastes each of its hints into a shell. */
async function advised(rote, words, options) {
  const { stderr } = await rote.run(words, options);
  const lines = stderr.split("\n").filter((line) => /^(\[HINT\]|note:) /.test(line));
  assert.ok(lines.length <= 3, stderr);
  const hints = lines.flatMap((line) => /^\[HINT\] (.*)/.exec(line)?.[1] ?? []);
  const outputs = [];
  for (const hint of hints) {
    const pasted = await shell(rote, hint);
    assert.equal(pasted.code, 0, `${hint}\n${pasted.stderr}`);
    outputs.push(pasted.stdout.trimEnd());
  }
  return { note: /^note: (.*)/m.exec(stderr)?.[1], hints, outputs };
}

Deno.test("every hint on the way from an empty home to a release works when pasted", async () => {
  const { shop, rote } = await connected("confirm");
  await using _shop = shop;
  const fresh = new Cli();
  const lines = [
    [fresh, "adapter", "list"],
    [fresh, "inventory"],
    [fresh, "play", "search", "it's $HOME"],
    [fresh, "explore", "weather"],
    [fresh, "adapter", "catalog", "search", "weather"],
    [fresh, "adapter", "catalog", "search", "zzzz"],
    [fresh, "stats"],
    [fresh, "adapter", "new", "shop", shop.specUrl, "--auth", "bearer"],
    [fresh, "shop_probe", "orders"],
    [rote, "explore", "orders of a customer"],
    [rote, "tools", "adapter/shop"],
    [rote, "shop_probe", "zzzz"],
    [rote, "shop_probe", "list notes"],
    [rote, "shop_probe", "get one order"],
    [rote, "play", "capture", "the label's first order"],
  ];
  for (const [who, ...words] of lines) {
    assert.ok((await advised(who, words)).hints.length > 0, words.join(" "));
  }
  await rote.ok("set", "text=hi");
  assert.match((await advised(rote, ["shop_probe", "add a note"])).hints[0], /--dry-run$/);
  await rote.ok("init", "made");
  await rote.ok("adapter", "set", "shop", "write_guard", "audit");
  await rote.call("addNote", { text: "x" });
  await advised(rote, ["play", "pending", "write"]);
  const { hints } = await advised(rote, ["play", "compile", "--const", "all"]);
  assert.deepEqual([hints, shop.notes], [["rote play run made --rehearse"], ["x"]]);
  await advised(rote, ["export", "made.ts"]);
  await advised(rote, ["play", "release", "made"]);
  await advised(rote, ["play", "search", "note"]);
  assert.deepEqual(shop.notes, ["x"]);
});

Deno.test("a probe gives the very call once the workspace has its values", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  const before = await advised(rote, ["shop_probe", "orders of a customer"]);
  assert.match(before.note, /shop_call listOrders '\{"customer":"…"\}'/);
  await rote.ok("set", "customer=bo");
  assert.match((await advised(rote, ["shop_probe", "orders of a customer"])).outputs[0], /"b3"/);
});

Deno.test("a large response and a query that finds nothing point to the telling part", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  shop.special.big = () => ({ rows: Array.from({ length: 200 }, (_, id) => ({ id, x: 1 })) });
  await rote.ok("init", "elsewhere");
  const large = await advised(rote, ["shop_call", "special", { name: "big" }, "-w", "w"]);
  assert.match(large.outputs[0], /^\[\{"id":0\}/);
  const missing = await advised(rote, ["@1", ".items", "-w", "w"]);
  assert.equal(missing.note, "@1 is {rows: [200 × {id, x}]}");
  assert.deepEqual(missing.outputs, large.outputs);
});

Deno.test("a failed call, and any query on it, says why and where to look", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  const failed = await advised(rote, ["shop_call", "listOrders", { customer: "zed" }], { exit: 1 });
  assert.match(failed.outputs[0], /Whose orders/);
  const why = /@1 is a call that failed with HTTP 404: .*no such customer/;
  assert.match((await advised(rote, ["@1", ".items"])).note, why);
  assert.match(await rote.fails(1, "@1", ".items[]"), why);
  const typo = await advised(rote, ["shop_call", "listOrders", { customer: "$who" }], { exit: 1 });
  assert.equal(typo.note, "$who is no variable, and was sent as typed");
  assert.match(await rote.fails(1, await rote.call("listNotes"), ".items[]"), /hint: @\d+ is \[\]/);
  const quiet = await rote.run(["@1", ".items"], { env: { ROTE_NO_HINTS: "1" } });
  assert.equal(quiet.stderr, "");
});

Deno.test("a repeat, a loop by hand and a first page each get the cheaper command", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  const call = (operation, given) => advised(rote, ["shop_call", operation, given]);
  assert.deepEqual((await call("listOrders", { customer: "bo" })).hints, []);
  assert.match((await call("listOrders", { customer: "bo" })).note, /^@1 held this already/);
  await call("getOrder", { id: "b1" });
  assert.deepEqual((await call("getOrder", { id: "b2" })).hints, []);
  assert.match((await call("getOrder", { id: "b3" })).outputs[0], /of b1.*of b2.*of b3/);

  shop.spec.paths["/special/{name}"].get.parameters.push(parameter("cursor", "query"));
  await rote.ok("adapter", "refresh", "shop");
  shop.special.paged = ({ query }) =>
    query.cursor ? { items: [2], next_cursor: null } : { items: [1], next_cursor: "two" };
  const paged = await call("special", { name: "paged" });
  assert.match(paged.note, /only the first page/);
  assert.match(paged.outputs[0], /\[1,2\]/);
  assert.deepEqual((await call("special", { name: "paged", cursor: "two" })).hints, []);
  shop.special.odd = () => jsonText('{"next":"a song","a":[1],"b":[2]}');
  assert.deepEqual((await call("special", { name: "odd" })).hints, []);
});

Deno.test("a call that a released Play covers says so, for as long as that is true", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  await recordFirstOrder(rote);
  const { path } = await rote.data("play", "compile", "--name", "first", "--params", "customer");
  let count = 0;
  const call = async () => {
    await rote.ok("init", `other-${++count}`);
    return advised(rote, ["shop_call", "getOrder", { id: "x" }]);
  };
  shop.orders.di = ["d1"];
  for (const customer of ["bo", "di"]) await rote.ok("run", "first", customer);
  assert.deepEqual((await call()).hints, []);
  await rote.ok("play", "release", "first");
  const covered = await call();
  assert.match(covered.note, /covered by the released Play first/);
  assert.match(covered.outputs[0], /customer/);
  await rote.ok("play", "bump", "first");
  assert.match((await call()).note, /first/);
  edit(path, "status: released", "status: draft");
  assert.deepEqual((await call()).hints, []);
  edit(path, "status: draft", "status: released");
  await rote.ok("play", "search", "order");
  assert.match((await call()).note, /first/);
  Deno.removeSync(path);
  assert.deepEqual((await call()).hints, []);
});

Deno.test("what stands between a trace and a release is said when the Play is made", async () => {
  const { shop, rote } = await connected("confirm");
  await using _shop = shop;
  await rote.call("listOrders", { customer: "ada", state: "open" });
  assert.match(
    await rote.fails(5, "shop_call", "addNote", { text: "hi" }),
    /notes \{"text":"hi"\}/,
  );
  assert.match((await rote.run(["play", "compile"])).stderr, /write that was never confirmed/);
  const create = "play template create --name made --workspace w".split(" ");
  assert.match((await advised(rote, create)).note, /sends customer as recorded/);
  const decided = [...create, ..."--force --param who=ada --const state".split(" ")];
  assert.match((await advised(rote, decided)).note, /^try it with two other inputs/);
  assert.equal((await rote.result("made", "who=bo")).items.length, 3);
  assert.equal(
    await rote.ok("play", "search", "issues with no comments"),
    "no released Play matches",
  );
});
