import assert from "node:assert/strict";
import { Home } from "../../runtime/base/home.ts";
import { pendingReminder } from "../../runtime/lifecycle/drafts/pending.ts";
import { Workspace } from "../../runtime/workspace/workspace.ts";
import { Cli } from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";
import { call } from "../support/plays.ts";
import { connected, install, recordFirstOrder } from "./setup.ts";
import { shell } from "../support/shell.ts";

Deno.test("a pending Play is reminded of, and its command compiles the trace", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  const reminder = () => {
    const home = new Home(rote.home);
    const text = pendingReminder(new Workspace(home, "w"));
    home.close();
    return text;
  };
  assert.equal(reminder(), undefined);
  await recordFirstOrder(rote);
  await rote.ok("set", "unused=1");
  assert.match(reminder(), /^workspace w holds work.*pending write w/);
  assert.match(await rote.fails(2, "flow", "pending", "save", "w"), /pending write w/);

  const description = "It's $(touch x) */ `first`";
  await rote.ok(
    "flow",
    "pending",
    "write",
    "w",
    "--name",
    "first",
    "--adapter",
    "shop",
    "--notes",
    "ids are text",
  );
  await rote.ok(
    "flow",
    "pending",
    "write",
    "w",
    "--response-path",
    ".label",
    "--description",
    description,
  );
  await rote.fails(2, "flow", "pending", "write", "w", "--name", "no good");
  await rote.fails(2, "flow", "pending", "write", "w", "--notes", shop.token);
  assert.match(await rote.ok("play", "pending", "show", "w"), /name +first[^]*ids are text/);
  assert.equal((await rote.data("play", "pending", "list")).pending[0].workspace, "w");
  assert.match(reminder(), /pending save w/);

  const made = await shell(rote, await rote.ok("flow", "pending", "save", "w"));
  assert.equal(made.code, 0, made.stderr);
  assert.equal(await rote.result("first", "customer=bo"), "label of b1");
  const listed = (await rote.data("play", "list")).plays.find(({ name }) => name === "first");
  assert.deepEqual([listed.description, listed.parameters], [description, ["customer", "unused"]]);

  await rote.ok("flow", "pending", "discard", "w");
  assert.deepEqual((await rote.data("play", "pending", "list")).pending, []);
  assert.equal(reminder(), undefined);
  await rote.call("listNotes");
  assert.match(reminder(), /holds work/);
});

testNeeding(["bwrap"], "a template needs no adapter, runs at once and passes lint", async () => {
  const rote = new Cli();
  const create = ["flow", "template", "create", "--name", "bare", "--tag", "a", "--tag", "b"];
  const params = [
    "count:number:false:10:How many: at most",
    "url:string:false:http://h:81/a:Where",
  ];
  await rote.ok(...create, ...params.flatMap((one) => ["--param", one]), "--description", "*/ x");
  assert.deepEqual((await rote.result("bare", "3")).params, { count: 3, url: "http://h:81/a" });
  assert.equal(await rote.ok("run", "bare", "--output=summary"), "bare: succeeded");
  assert.deepEqual((await rote.data("play", "lint", "bare")).violations, []);
  assert.match(await rote.fails(2, ...create), /--force/);
  for (const wrong of ["n:numbr", "n:number:maybe", "n:number:false:ten", "a-b"]) {
    await rote.fails(2, ...create, "--force", "--param", wrong);
  }
  assert.equal((await rote.result("bare")).params.count, 10);
});

Deno.test("a template with an adapter checks it, and takes its values by position", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  const { path } = await rote.data(
    "flow",
    "template",
    "create",
    "--name",
    "t",
    "--adapter",
    "adapter/shop",
    "--param",
    "who:string:true:null:Who",
  );
  assert.deepEqual(
    JSON.parse(await rote.ok("deno", "run", "--allow-all", path, "ada", "--output=json")),
    {
      params: { who: "ada" },
      adapters: ["adapter/shop"],
    },
  );
  assert.match(await rote.fails(2, "run", "t"), /who is required/);
  await rote.ok("play", "lint", "t");
});

Deno.test("every route to a Play shows the compiler's whole report", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  install(rote, "inner", { steps: { a: call("listNotes") } }, "out.result(1);");
  Deno.renameSync(`${rote.home}/flows/inner`, `${rote.cwd}/inner`);
  await rote.ok("play", "run", "./inner");
  await rote.ok("play", "pending", "write", "w", "--name", "outer");
  const check = /check +inner calls inner by its path[^]*result +@1/;
  const saved = await rote.run(["play", "pending", "save", "w"]);
  assert.match(saved.stderr, check);
  assert.match((await shell(rote, saved.stdout)).stdout, check);
  assert.match(await rote.ok("export", "outer.ts"), check);
  assert.equal((await rote.data("export", "outer.sh")).notes.length, 1);
});
