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

Deno.test("a pick goes by name, and stops before the call if it finds none or several", async () => {
  await using shop = new Shop();
  const rote = await recordPick(shop, "prj-2052");
  await rote.ok("play", "compile", "--param", "project=borealis");
  shop.special.projects = () => [{ id: "prj-9", name: "apollo" }, ...PROJECTS];
  assert.equal(await rote.result("w"), "prj-2052");
  assert.equal(await rote.result("w", "project=cassini"), "prj-3063");
  for (const [project, reason] of [["dawn", /found: 0 items/], ["apollo", /found: 2 items/]]) {
    const { code, stderr } = await rote.run(["play", "run", "w", `project=${project}`], {
      exit: null,
    });
    assert.equal(code, 7);
    assert.match(stderr, reason);
    assert.equal(shop.calls.at(-1).path, "/special/projects");
  }
});

Deno.test("an item that was the first and had a name is taken only while both hold", async () => {
  await using shop = new Shop();
  const rote = await recordPick(shop, "prj-1041");
  const report = await rote.ok("play", "compile");
  assert.match(
    report,
    /open +special: .*the first, and also the only one with `.name == "apollo"`/,
  );
  shop.special.projects = () => [{ id: "prj-9", name: "apollo" }];
  assert.equal(await rote.result("w"), "prj-9");
  shop.special.projects = () => PROJECTS.toReversed();
  assert.match(await rote.fails(7, "play", "run", "w"), /shown: the item that was taken/);
  await rote.ok("play", "compile", "--force", "--bind", "@2.id=@1{.[0].id}");
  assert.equal(await rote.result("w"), "prj-3063");
});

Deno.test("a value with two origins stops where they differ, and --bind settles it", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  shop.special.ends = () => ({ newest: "ord-48213", largest: "ord-48213" });
  await rote.call("special", { name: "ends" });
  await rote.ok(await rote.call("getOrder", { id: "ord-48213" }), ".id");
  const { questions: [{ commands }] } = await rote.data("play", "compile");
  assert.deepEqual(
    commands,
    ["newest", "largest"].map((key) => `rote rule @2 --bind 'id=@1{.${key}}' -w w`),
  );
  shop.special.ends = () => ({ newest: "ord-1", largest: "ord-2" });
  assert.match(await rote.fails(7, "play", "run", "w"), /found: \["ord-1","ord-2"\]/);
  const wrong = await rote.fails(2, "play", "compile", "--force", "--bind", "@2.id=@1{keys[0]}");
  assert.match(wrong, /would not do what the trace did/);
  await rote.ok("play", "compile", "--force", "--bind", "@2.id=@1{.largest}");
  assert.equal(await rote.result("w"), "ord-2");
});

Deno.test("an unused read is left out, but before a write it is an expectation until it is skipped", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  await rote.call("listOrders", { customer: "cy" });
  await rote.call("addNote", { text: "hello" });
  await rote.call("getOrder", { id: "x" });
  await rote.call("listNotes");
  const { omitted } = await rote.data("play", "compile", "--param", "customer=cy");
  assert.deepEqual(omitted, [{ id: 3, reason: "unused" }]);
  assert.match(await rote.fails(7, "play", "run", "w", "customer=ada", "--yes"), /was empty/);
  assert.deepEqual(shop.notes, ["hello"]);
  await rote.ok("skip", "@1");
  const { steps } = await rote.data("play", "compile", "--force");
  assert.deepEqual(steps.map(({ name }) => name), ["add_note", "list_notes"]);
});
