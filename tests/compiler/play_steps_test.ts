import assert from "node:assert/strict";
import { scratch } from "../support/cli.ts";
import { call, MAY_NOTE } from "../support/plays.ts";
import { connected, install, recordFirstOrder } from "../lifecycle/setup.ts";

async function withFirst() {
  const { shop, rote } = await connected();
  await recordFirstOrder(rote);
  await rote.ok("play", "compile", "--name", "first", "--params", "customer");
  return { shop, rote };
}

const stepsOf = ({ steps }) => steps.map(({ name, id }) => `${name} @${id}`);

Deno.test("a run takes the next @N, and compiles to a step that calls the Play", async () => {
  const { shop, rote } = await withFirst();
  await using _shop = shop;
  await rote.ok("init", "outer");
  await rote.ok("set", "who=ada");
  const { stdout, stderr } = await rote.run(["run", "first", "customer=$who", "--output=json"]);
  assert.equal(stdout, '{"label":"label of a1"}\n');
  assert.match(stderr, /the result is @1 of workspace outer/);
  assert.equal(await rote.query("@1", ".result.label"), "label of a1");
  assert.match(await rote.ok("ls"), /@1 +Play first +\{"customer":"ada"\}/);
  await rote.call("addNote", { text: "@1{.label}" });
  const compiled = await rote.data("play", "compile", "--params", "who");
  assert.deepEqual(stepsOf(compiled), ["first @1", "add_note @2"]);
  assert.match(Deno.readTextFileSync(compiled.path), /type: play\n \* +play: first\n/);
  assert.equal(compiled.parameters[0].type, "string");
  await rote.ok("play", "test", "outer");
  assert.equal(await rote.ok("play", "lint", "outer"), "outer passes lint");
  await rote.ok("run", "outer", "who=bo", "--yes");
  assert.deepEqual(shop.notes, ["label of a1", "label of b1"]);
});

Deno.test("runs with pasted values, one for each item of a list, become a loop", async () => {
  const { shop, rote } = await withFirst();
  await using _shop = shop;
  shop.special.team = () => [{ customer: "ada" }, { customer: "bo" }];
  await rote.ok("init", "team");
  await rote.call("special", { name: "team" });
  for (const customer of ["ada", "bo"]) await rote.ok("run", "first", customer);
  await rote.ok("aggregate", "@2..@3", ".label");
  await rote.ok("play", "compile", "--const", "all");
  shop.orders.di = ["d1"];
  shop.special.team = () => ["di", "bo", "ada"].map((customer) => ({ customer }));
  assert.deepEqual(await rote.result("team"), ["d1", "b1", "a1"].map((id) => `label of ${id}`));
});

Deno.test("trying a Play out leaves its workspace compiling to the same bytes", async () => {
  const { shop, rote } = await withFirst();
  await using _shop = shop;
  await rote.ok("run", "first", "bo");
  await rote.fails(1, "run", "first", "zed");
  assert.match((await rote.run(["@4"])).stderr, /@4 is a run of first that failed: .*HTTP 404/);
  assert.doesNotMatch(await rote.ok("ls"), /holds work/);
  const compile = (name) => rote.data("play", "compile", "--name", name, "--params", "customer");
  assert.deepEqual(stepsOf(await compile("renamed")), ["list_orders @1", "get_order @2"]);
  await rote.ok("@3", ".label");
  assert.deepEqual((await compile("first")).omitted.map(({ reason }) => reason), [
    "trial",
    "trial",
  ]);
  assert.deepEqual(stepsOf(await rote.data("play", "compile", "--name", "on-top")), ["first @3"]);
});

Deno.test("only a whole value is a reference, and a rehearsal or a refused run takes no @N", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  const steps = { add: call("addNote", { text: "$text" }) };
  install(rote, "note", { ...MAY_NOTE, parameters: [{ name: "text" }], steps });
  await rote.ok("set", "price=5");
  await rote.fails(5, "run", "note", "x");
  await rote.ok("run", "note", "x", "--rehearse");
  assert.equal((await rote.data("run", "note", "costs $price", "--yes")).id, 1);
  await rote.ok("run", "note", "$price", "--literal");
  await rote.ok("run", "note", "$price");
  assert.deepEqual(shop.notes, ["costs $price", "$price", "5"]);
  const { steps: compiled } = await rote.data("play", "compile", "--params", "price");
  assert.deepEqual(compiled.map(({ write }) => write), [true, true, true]);
  await rote.fails(5, "run", "w");
  await rote.ok("run", "w", "7", "--yes");
  assert.deepEqual(shop.notes.slice(3), ["costs $price", "$price", "7"]);
  const lost = await rote.run(["run", "note", "y", "-w", "nowhere"]);
  assert.match(lost.stderr, /will take no @N: there is no workspace nowhere/);
});

Deno.test("a run that failed after a write, or had words of its own, is not compiled in silence", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  install(rote, "half", {
    ...MAY_NOTE,
    steps: {
      add: call("addNote", { text: "x" }),
      list: call("listOrders", { customer: "zed" }, { depends_on: ["add"] }),
    },
  });
  await rote.fails(1, "run", "half", "--yes");
  await rote.call("listNotes");
  assert.match(await rote.fails(2, "play", "compile"), /the write @1 may have happened/);
  await rote.ok("init", "words");
  await rote.ok("run", `${scratch({ "echo.ts": "console.log(Deno.args[0]);" })}/echo.ts`, "hi");
  assert.match(await rote.fails(2, "play", "compile"), /@1 gave echo.ts words that are no values/);
});

Deno.test("with --inference-id the responses of a run come first, and only the result compiles", async () => {
  const { shop, rote } = await withFirst();
  await using _shop = shop;
  await rote.ok("init", "tracked");
  assert.equal((await rote.data("run", "--inference-id", "i", "first", "bo")).id, 3);
  assert.equal(await rote.query("@1", ".items[0].id"), "b1");
  const compiled = await rote.data("play", "compile", "--param", "who=bo");
  assert.deepEqual(stepsOf(compiled), ["first @3"]);
  assert.deepEqual(await rote.result("tracked", "ada"), { label: "label of a1" });
});
