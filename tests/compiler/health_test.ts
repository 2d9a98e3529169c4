import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { Cli, writeFiles } from "../support/cli.ts";
import { Shop } from "../support/servers.ts";

const healthOf = (rote) => rote.data("workspace", "health");
const kindsOf = ({ findings }) => findings.map(({ kind }) => kind);

/** Checks that compile refuses the workspace, and that the way out it names leads to a Play. */
async function followWayOut(rote) {
  const refusal = await rote.fails(2, "play", "compile");
  await rote.ok(.../way out: rote (skip( @\d+)+)/.exec(refusal)[1].split(" "));
  assert.deepEqual(kindsOf(await healthOf(rote)), []);
  await rote.ok("play", "compile");
}

Deno.test("a re-read after a write is no finding", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  await rote.call("listNotes");
  await rote.call("addNote", { text: "hello" });
  await rote.call("listNotes");
  const { score, findings } = await healthOf(rote);
  assert.deepEqual([score, findings], [0, []]);
});

Deno.test("one read with two answers and no write between makes the workspace dirty", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  await rote.call("listNotes");
  shop.notes.push("from someone else");
  await rote.call("listNotes");
  const health = await healthOf(rote);
  assert.deepEqual([kindsOf(health), health.score >= 50], [["repeated"], true]);
  await followWayOut(rote);
});

Deno.test("a variable that was used with two values makes the workspace dirty", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  for (const customer of ["ada", "bo"]) {
    await rote.ok("set", `customer=${customer}`);
    await rote.call("listOrders", { customer: "$customer" });
  }
  assert.deepEqual(kindsOf(await healthOf(rote)), ["overwritten"]);
  await followWayOut(rote);
});

Deno.test("a pasted id, and one from outside the trace, are found and block nothing", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  shop.special.latest = () => ({ id: "ord-48213" });
  await rote.call("special", { name: "latest" });
  await rote.call("getOrder", { id: "ord-48213" });
  await rote.call("getOrder", { id: "0b9f6c1e-52aa-4c1d-9d57-3f0e8a7b6c5d" });
  const health = await healthOf(rote);
  assert.deepEqual([kindsOf(health), health.dirty], [["pasted", "outside"], false]);
  assert.match(await rote.ok("workspace", "health", "w"), /@2\.id is ord-48213, pasted from @1/);
});

Deno.test("a file or a variable that a process leaned on is found", async () => {
  const rote = new Cli({ REGION: "north" });
  writeFiles(rote.cwd, { "input.txt": "1" });
  await rote.ok("init", "w");
  await rote.ok("proc", "run", "--read-only", "--allow-env", "REGION", "--", "cat", "input.txt");
  const health = await healthOf(rote);
  assert.deepEqual(kindsOf(health), ["undeclared", "undeclared"]);
  assert.match(health.findings.map(({ message }) => message).join(), /input\.txt.*REGION/);
});

Deno.test("a process that had no sandbox makes the workspace dirty", async () => {
  const rote = new Cli();
  await rote.ok("init", "w");
  await rote.ok("proc", "run", "--no-sandbox", "--", "echo", "hello");
  const health = await healthOf(rote);
  assert.deepEqual([kindsOf(health), health.dirty], [["undeclared"], true]);
  assert.match(await rote.fails(2, "play", "compile"), /--no-sandbox[^]*rote skip @1/);
});

Deno.test("workspaces are listed, shown as a graph and removed, and their Plays stay", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  await rote.ok("set", "customer=ada");
  await rote.call("listOrders", { customer: "$customer" });
  await rote.ok(await rote.call("getOrder", { id: "@1{.items[0].id}" }), ".label");
  await rote.ok("play", "compile");
  await rote.ok("init", "empty");
  const { workspaces } = await rote.data("workspace", "ls");
  assert.deepEqual(
    workspaces.map(({ name, current, responses }) => [name, current, responses]).sort(),
    [["empty", true, 0], ["w", false, 2]],
  );
  const { responses, queries, path } = await rote.data("workspace", "inspect", "w");
  assert.deepEqual(responses.map(({ reads }) => reads), [["$customer"], ["@1"]]);
  assert.deepEqual(queries, [{ response: 2, query: ".label" }]);
  writeFiles(path, { "mine.txt": "" });
  assert.match(await rote.fails(2, "workspace", "remove", "w"), /mine\.txt[^]*--force/);
  await rote.ok("workspace", "remove", "w", "--force");
  assert.ok(!existsSync(path));
  assert.equal(await rote.result("w"), "label of a1");
});
