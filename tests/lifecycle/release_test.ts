import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { rank } from "../../runtime/lifecycle/search/search.ts";
import { Cli } from "../support/cli.ts";
import { call, MAY_NOTE, writeTypeScript } from "../support/plays.ts";
import { connected, edit, install, recordFirstOrder } from "./setup.ts";

const found = async (rote, text) =>
  (await rote.data("flow", "search", text)).matches.map(({ name }) => name);

async function obstacles(rote, ...words) {
  const { error } = await rote.reply(["play", "release", ...words], { exit: 2 });
  return error.obstacles.map(({ check }) => check);
}

Deno.test("a compiled Play is released after two new inputs, once, and is then found", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  shop.orders.di = ["d1"];
  await recordFirstOrder(rote);
  const { path } = await rote.data(
    "play",
    "compile",
    "--name",
    "first-order",
    "--params",
    "customer",
  );
  assert.deepEqual((await rote.data("play", "lint", "first-order")).violations, []);
  for (const customer of ["ada", "bo", "bo", "nobody"]) {
    await rote.run(["run", "first-order", customer], { exit: null });
  }
  assert.match(
    await rote.fails(2, "play", "release", "first-order"),
    /has had 1\nhint: rote play run first-order customer=/,
  );
  assert.deepEqual(await found(rote, "first order"), []);

  await rote.ok("run", "first-order", "di");
  assert.equal((await rote.data("play", "bump", "first-order", "minor")).version, "0.2.0");
  assert.equal(await rote.ok("play", "release", "first-order"), "released first-order 0.2.0");
  const bytes = Deno.readTextFileSync(path);
  assert.equal((await rote.data("play", "release", "first-order")).changed, false);
  assert.equal(Deno.readTextFileSync(path), bytes);
  assert.deepEqual(await found(rote, "fetch the orders of a customer"), ["first-order"]);
  assert.deepEqual(await found(rote, ""), ["find-markers", "first-order", "git-digest", "hello"]);
  assert.deepEqual(await rote.data("flow", "index", "--rebuild"), {
    plays: 4,
    released: 4,
    rebuilt: true,
  });
  assert.match(await rote.ok("flow", "list"), /first-order +released +0\.2\.0/);

  edit(path, "const out", "// Edited.\nconst out");
  assert.deepEqual(await obstacles(rote, "first-order"), ["runs"]);
  for (const customer of ["bo", "di"]) await rote.ok("run", "first-order", customer);
  assert.equal((await rote.data("play", "release", "first-order")).version, "0.2.1");
  const { events } = await rote.data("chronicle", "first-order");
  assert.deepEqual(events.map(({ event, version }) => `${event} ${version}`), [
    "flow_released 0.2.1",
    "flow_released 0.2.0",
    "flow_bumped 0.2.0",
  ]);
  edit(path, "status: released", "status: draft");
  assert.deepEqual(await found(rote, "first-order"), []);
});

Deno.test("rehearsals count, literals must be decided, and a release writes its pins", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  const undecided_literals = [
    { step: "old_name", argument: "extra.state", value: "open" },
    { step: "note", argument: "text", value: "text" },
  ];
  const path = install(rote, "note", {
    ...MAY_NOTE,
    parameters: [{ name: "text", default: "a" }],
    steps: { note: call("addNote", { text: "$text", extra: { state: "open" } }) },
    metadata: { undecided_literals },
  });
  const draft = Deno.readTextFileSync(path);
  assert.deepEqual(await obstacles(rote, "note"), ["literals", "runs"]);
  assert.deepEqual(await obstacles(rote, "note", "--const", "open"), ["runs"]);
  for (const text of ["b", "c"]) await rote.ok("run", "note", text, "--rehearse");
  assert.match(
    await rote.fails(2, "play", "release", "note"),
    /1 undecided literal\n[^]*--const old_name.extra.state/,
  );
  assert.match(
    await rote.fails(2, "play", "release", "note", "--const", "opn"),
    /names no undecided/,
  );
  assert.equal(Deno.readTextFileSync(path), draft);

  await rote.ok("play", "release", "note", "--const", "extra.state");
  assert.match(Deno.readTextFileSync(path), /addNote: "?sha256:/);
  assert.doesNotMatch(Deno.readTextFileSync(path), /undecided/);
  assert.deepEqual(shop.notes, []);
  shop.spec.paths["/notes"].post.requestBody.content["application/json"].schema.required.push(
    "extra",
  );
  assert.match(await rote.fails(3, "run", "note", "--yes"), /extra/);
});

Deno.test("a release does not pin an API that changed after the runs, even across a bump", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  install(rote, "orders", { steps: { a: call("listOrders", { customer: "ada" }) } });
  await rote.ok("run", "orders");
  await rote.ok("play", "bump", "orders");
  shop.spec.paths["/orders"].get.parameters[1].required = true;
  await rote.fails(3, "play", "release", "orders");
});

Deno.test("a script Play is pinned to what its runs called, and a switch needs only its one other value", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  const parameters = [{ name: "deep", type: "boolean", default: false }];
  const path = writeTypeScript(
    { parameters, requires_endpoints: ["adapter/shop"] },
    'out.result(await shop.call("listNotes", {}));',
  );
  for (const deep of ["false", "true"]) await rote.ok("run", path, deep);
  assert.deepEqual(await obstacles(rote, path), ["runs"]);
  await rote.ok("run", path, "true");
  assert.equal((await rote.data("play", "release", path)).version, "0.1.0");
  assert.match(Deno.readTextFileSync(path), /listNotes: sha256:/);
});

Deno.test("lint errors stop a release, and a bump only goes up", async () => {
  const rote = new Cli();
  install(rote, "mute", { version: "1.4" }, "console.log(1);");
  assert.deepEqual(await obstacles(rote, "mute"), ["lint"]);
  assert.equal((await rote.data("play", "bump", "mute")).version, "1.4.1");
  assert.equal((await rote.data("play", "bump", "mute", "--major")).version, "2.0.0");
  for (
    const words of [["mute", "1.9.0"], ["mute", "next"], ["mute", "minor", "--major"], ["hello"]]
  ) {
    await rote.fails(2, "play", "bump", ...words);
  }
  assert.equal((await rote.data("chronicle", "--limit", "1")).more, true);
});

Deno.test("a search goes by meaning: inflections, verbs that mean the same, and tags", () => {
  const card = (name, description, tags = []) => ({ name, description, tags, parameters: [] });
  const cards = [
    card("delete-issues", "Delete the issues of a repository."),
    card("list-issues", "List the open issues of a repository.", ["github"]),
    card("inbox", "Get recent messages.", ["email"]),
  ];
  const names = (text) => rank(cards, text).map(({ name }) => name);
  assert.deepEqual(names("fetch an issue"), ["list-issues", "delete-issues"]);
  assert.deepEqual(names("remove issues from repos"), ["delete-issues", "list-issues"]);
  assert.deepEqual(names("fetch emails"), ["inbox"]);
  assert.deepEqual(names("get the weather"), []);
});

Deno.test("among equal matches, a number in the request picks the name that has it", () => {
  const cards = [1, 7, 70].map((n) => ({ name: `shop-${n}`, description: "Orders", tags: [] }));
  assert.equal(rank(cards, "orders of shop 7")[0].name, "shop-7");
});

Deno.test("an edit to a called Play, however deep, voids the caller's runs and its release", async () => {
  const rote = new Cli();
  const parameters = [{ name: "x", default: "a" }];
  const calling = (play) => ({
    parameters,
    steps: { call: { type: "play", play, params: { x: "$x" } } },
  });
  const leaf = install(rote, "leaf", { parameters });
  install(rote, "middle", calling("leaf"));
  install(rote, "top", calling("middle"));
  const prove = () => Promise.all(["b", "c"].map((x) => rote.ok("run", "top", x)));
  await prove();
  edit(leaf, '"done"', '"edited"');
  assert.deepEqual(await obstacles(rote, "top"), ["runs"]);
  await prove();
  await rote.ok("play", "bump", "middle");
  assert.equal(await rote.ok("play", "release", "top"), "released top 0.1.0");
  await rote.ok("play", "bump", "leaf");
  await rote.ok("play", "pack", "top");

  edit(leaf, '"edited"', '"edited again"');
  const refusal = /cannot pack top: leaf, which it calls, has changed since its release/;
  assert.match(await rote.fails(2, "play", "pack", "top"), refusal);
  assert.deepEqual(await obstacles(rote, "top"), ["runs"]);
  {
    using store = new DatabaseSync(`${rote.home}/rote/lifecycle.db`);
    store.exec("UPDATE chronicle SET details = json_remove(details, '$.called')");
  }
  assert.match(await rote.fails(2, "play", "pack", "top"), refusal, "as 0.3.0 stored it");
  Deno.renameSync(`${rote.home}/flows/top`, `${rote.home}/flows/moved`);
  assert.match(await rote.fails(2, "play", "pack", "top"), refusal, "in another folder");
  await prove();
  assert.equal(await rote.ok("play", "release", "top"), "released top 0.1.1");
  assert.equal((await rote.data("play", "release", "top")).changed, false);
  await rote.ok("play", "pack", "top");

  edit(`${rote.home}/flows/moved/main.ts`, '"done"', '"edited"');
  assert.match(await rote.fails(2, "play", "pack", "top"), /it has changed[^]*status to draft/);
  Deno.removeSync(leaf);
  assert.match(await rote.fails(2, "play", "release", "top"), /there is no Play leaf/);
});
