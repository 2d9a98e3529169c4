import assert from "node:assert/strict";
import { Cli } from "../support/cli.ts";
import { Shop } from "../support/servers.ts";

const PROJECTS = [
  { id: "prj-1041", name: "apollo" },
  { id: "prj-2052", name: "borealis" },
  { id: "prj-3063", name: "cassini" },
];

async function recordPick(shop, id) {
  const rote = await new Cli().connect(shop);
  shop.special.projects = () => PROJECTS;
  await rote.call("special", { name: "projects" });
  await rote.ok(await rote.call("getOrder", { id }), ".id");
  return rote;
}

Deno.test("a pick goes by name, and fails before the call if it finds none or several", async () => {
  await using shop = new Shop();
  const rote = await recordPick(shop, "prj-2052");
  await rote.ok("play", "compile", "--param", "project=borealis");
  shop.special.projects = () => [{ id: "prj-9", name: "apollo" }, ...PROJECTS];
  assert.equal(await rote.result("w"), "prj-2052");
  assert.equal(await rote.result("w", "project=cassini"), "prj-3063");
  for (const [project, reason] of [["dawn", /no value|none|nothing/], ["apollo", /2 |several/]]) {
    const { code, stderr } = await rote.run(["play", "run", "w", `project=${project}`], {
      exit: null,
    });
    assert.notEqual(code, 0);
    assert.match(stderr, reason);
    assert.equal(shop.calls.at(-1).path, "/special/projects");
  }
});

Deno.test("with no name to go by, the first position is accepted and reported", async () => {
  await using shop = new Shop();
  const rote = await recordPick(shop, "prj-1041");
  assert.match(await rote.ok("play", "compile"), /check +get_order .*first/);
  shop.special.projects = () => PROJECTS.toReversed();
  assert.equal(await rote.result("w"), "prj-3063");
});

Deno.test("any other position is refused, until --bind states the rule", async () => {
  await using shop = new Shop();
  const rote = await recordPick(shop, "prj-3063");
  assert.match(await rote.fails(2, "play", "compile"), /--param|--bind/);
  await rote.ok("play", "compile", "--bind", "@2.id=@1{max_by(.name).id}");
  shop.special.projects = () => [{ id: "prj-9", name: "dawn" }, ...PROJECTS];
  assert.equal(await rote.result("w"), "prj-9");
});

Deno.test("a value with two origins is refused with both, and --bind settles it", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  shop.special.ends = () => ({ newest: "ord-48213", largest: "ord-48213" });
  await rote.call("special", { name: "ends" });
  await rote.ok(await rote.call("getOrder", { id: "ord-48213" }), ".id");
  const refusal = await rote.fails(2, "play", "compile");
  for (const part of ["@1{.newest}", "@1{.largest}", "--bind"]) {
    assert.ok(refusal.includes(part), refusal);
  }
  const wrong = await rote.fails(2, "play", "compile", "--bind", "@2.id=@1{keys[0]}");
  assert.match(wrong, /would not do what the trace did/);
  await rote.ok("play", "compile", "--bind", "@2.id=@1{.largest}");
  shop.special.ends = () => ({ newest: "ord-1", largest: "ord-2" });
  assert.equal(await rote.result("w"), "ord-2");
});

Deno.test("an unused read is left out, but before a write it needs --keep or skip", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  await rote.call("listOrders", { customer: "ada" });
  await rote.call("addNote", { text: "hello" });
  await rote.call("getOrder", { id: "x" });
  await rote.call("listNotes");
  assert.match(await rote.fails(2, "play", "compile"), /--keep @1[^]*skip @1|skip @1[^]*--keep @1/);
  const kept = await rote.data("play", "compile", "--keep", "@1");
  assert.deepEqual(kept.omitted, [{ id: 3, reason: "unused" }]);
  await rote.ok("skip", "@1");
  const { steps } = await rote.data("play", "compile", "--force");
  assert.deepEqual(steps.map(({ name }) => name), ["add_note", "list_notes"]);
});
