import assert from "node:assert/strict";
import { Cli } from "../support/cli.ts";
import { Shop } from "../support/servers.ts";

Deno.test("--param replaces a whole word within a string, and no part of a word", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  await rote.call("addNote", { text: "Call ada (not adam, in canada): ada. Costs $5" });
  await rote.ok("play", "compile", "--param", "who=ada");
  await rote.result("w", "who=bo", "--yes");
  assert.equal(shop.notes.at(-1), "Call bo (not adam, in canada): bo. Costs $5");
});

Deno.test("a date a week ago follows the clock, and one that is no round span away has no default", async () => {
  await using shop = new Shop();
  const rote = await new Cli({ TZ: "UTC" }).connect(shop);
  const dayAt = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
  await rote.ok(await rote.call("getOrder", { id: `since ${dayAt(-7)}` }), ".id");
  await rote.ok("play", "compile");
  const later = new Cli({ ...rote.env, ROTE_NOW: "2031-03-10T12:00:00Z" });
  assert.equal(await later.result("w"), "since 2031-03-03");
  assert.equal(await rote.result("w", "date=2020-02-03"), "since 2020-02-03");
  assert.match(await rote.result("w", "date=today-1d"), /^since \d{4}-\d\d-\d\d$/);
  await rote.ok("play", "lint", "w");
  await rote.ok("play", "test", "w");
  await rote.ok(await rote.call("getOrder", { id: `since ${dayAt(-11)}` }), ".id");
  assert.match(await rote.ok("play", "compile", "--force"), /with no default: today-11d/);
  assert.match(await rote.fails(2, "play", "run", "w"), /date is required/);
});

Deno.test("a date within the result's query or a process's word does not freeze either", async () => {
  const rote = new Cli();
  await rote.ok("init", "w");
  await rote.ok("proc", "run", "--read-only", "--", "echo", "--since=2024-03-01");
  await rote.ok("@1", '[.stdout.text, "2024-05-06T07:08:09Z"]');
  const { parameters, path } = await rote.data("play", "compile");
  const dates = parameters.filter(({ advice }) => advice);
  assert.deepEqual(dates.map(({ type }) => type).sort(), ["date", "datetime"]);
  assert.doesNotMatch(Deno.readTextFileSync(path), /2024-/);
});

Deno.test("a literal that could be an input blocks the release, and a listed choice does not", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  await rote.call("listOrders", { customer: "ada", state: "open" });
  await rote.ok(await rote.call("getOrder", { id: "main" }), "[.id, @1{.items | length}]");
  const { undecided } = await rote.data("play", "compile", "--param", "customer=ada");
  assert.deepEqual(undecided, [{ step: "get_order", argument: "id", value: "main" }]);
  for (const customer of ["bo", "cy"]) await rote.result("w", `customer=${customer}`);
  assert.match(await rote.fails(2, "play", "release", "w"), /get_order.id[^]*--const/);
  await rote.ok("play", "compile", "--force", "--param", "customer=ada", "--const", "id");
  for (const customer of ["bo", "cy"]) await rote.result("w", `customer=${customer}`);
  await rote.ok("play", "release", "w");
});

Deno.test("a decision that fits nothing is refused", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  await rote.call("listOrders", { customer: "ada" });
  assert.match(await rote.fails(2, "play", "compile", "--const", "colour"), /colour/);
  assert.match(await rote.fails(2, "play", "compile", "--param", "who=zed"), /who/);
  assert.match(await rote.fails(2, "play", "compile", "--bind", "@1.id=@1{.id}"), /@1\.id/);
});

Deno.test("a process's literal is accepted by the name that compile lists it under", async () => {
  const rote = new Cli();
  await rote.ok("init", "w");
  await rote.ok("proc", "run", "--read-only", "--", "sh", "-c", "true\necho $1", "sh", "a b");
  const { undecided } = await rote.data("play", "compile");
  assert.deepEqual(undecided.map(({ value }) => value), ["a b"]);
  const name = `${undecided[0].step}.${undecided[0].argument}`;
  assert.deepEqual((await rote.data("play", "compile", "--force", "--const", name)).undecided, []);
});
