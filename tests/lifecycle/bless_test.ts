import assert from "node:assert/strict";
import { join } from "node:path";
import { Cli, playSource, writeFiles } from "../support/cli.ts";
import { call, MAY_NOTE, writeTypeScript } from "../support/plays.ts";
import { parameter, Shop } from "../support/servers.ts";

const ORDER = { steps: { order: call("getOrder", { id: "x" }) } };
const NOTES = { steps: { notes: call("listNotes", {}) } };

/** A home with those Plays, each pinned in its package. */
async function withPlays(plays) {
  const shop = new Shop();
  const rote = await new Cli().connect(shop);
  const pathOf = (name) => join(rote.home, "flows", name, "main.ts");
  for (const [name, front] of Object.entries(plays)) {
    writeFiles(rote.home, { [`flows/${name}/main.ts`]: playSource({ name, ...front }) });
    await rote.ok("play", "bless", name);
  }
  return {
    rote,
    shop,
    pathOf,
    sourceOf: (name) => Deno.readTextFileSync(pathOf(name)),
    used: shop.spec.paths["/orders/{id}"].get,
    [Symbol.asyncDispose]: () => shop[Symbol.asyncDispose](),
  };
}

Deno.test("blessing shows the diff of the stopped run, and then the Play runs", async () => {
  await using session = await withPlays({ it: ORDER });
  const { rote, shop, used, sourceOf } = session;
  const before = sourceOf("it");
  rote.configure('{"contract_ttl": 3600}');
  used.responses[202] = { description: "Later" };
  assert.match(await rote.ok("play", "bless", "it", "--dry-run"), /^warning .*202.*\nwould pin 1/);
  assert.equal(sourceOf("it"), before);
  const { error } = await rote.reply(["run", "it", "--allow-drift=compatible"], { exit: 3 });
  const { changes, pins, pinned_in } = await rote.data("play", "bless", "it");
  assert.deepEqual([changes, pinned_in, shop.calls], [error.changes, "package", []]);
  assert.equal(sourceOf("it"), before.replace(/sha256:\w+/, pins[0].fingerprint));
  await rote.ok("run", "it");
  assert.equal(await rote.ok("play", "bless", "it"), "it has nothing to pin anew");

  const elsewhere = await new Cli().connect(shop);
  used.parameters.push(parameter("region", "query"));
  await elsewhere.ok("run", session.pathOf("it"), "--allow-drift=compatible");
  assert.match(await rote.fails(2, "run", "it", "--allow-drift=all"), /compatible or none/);
});

Deno.test("blessing says which step no longer fits its operation", async () => {
  await using session = await withPlays({ it: ORDER });
  session.used.parameters.push(parameter("region", "query", {}, { required: true }));
  const { stderr } = await session.rote.run(["play", "bless", "it"]);
  assert.match(stderr, /steps.order.params lacks "region"/);
});

Deno.test("nothing is blessed while an operation is gone or its spec cannot be read", async () => {
  await using session = await withPlays({ it: { steps: { ...ORDER.steps, ...NOTES.steps } } });
  const { rote, shop, used, sourceOf } = session;
  const before = sourceOf("it");
  used.parameters.push(parameter("region", "query"));
  delete shop.spec.paths["/notes"];
  assert.match(await rote.fails(3, "play", "bless", "it"), /listNotes: the operation was removed/);
  shop.specAnswer = () => new Response("down", { status: 503 });
  assert.match(await rote.fails(6, "play", "bless", "it"), /--offline/);
  assert.equal(sourceOf("it"), before);
});

Deno.test("a Play that writes needs approval again once its package is blessed", async () => {
  const steps = { note: call("addNote", { text: "a" }) };
  await using session = await withPlays({ it: { steps, ...MAY_NOTE } });
  await session.rote.ok("play", "approve", "it");
  session.shop.spec.paths["/notes"].post.parameters.push(parameter("notify", "query"));
  await session.rote.ok("play", "bless", "it");
  await session.rote.fails(5, "run", "it");
});

Deno.test("a local blessing leaves the files alone, and holds on this machine only", async () => {
  await using session = await withPlays({ it: ORDER });
  const { rote, shop, used, sourceOf, pathOf } = session;
  const before = sourceOf("it");
  used.parameters.push(parameter("region", "query"));
  assert.match(await rote.ok("play", "bless", "it", "--local"), /on this machine/);
  await rote.ok("run", "it");
  assert.equal(sourceOf("it"), before);
  await (await new Cli().connect(shop)).fails(3, "run", pathOf("it"));
  assert.equal((await rote.data("play", "bless", "it")).pinned_in, "package");
});

Deno.test("the pins that a script Play got by running are blessed, with or without frontmatter", async () => {
  const fronts = { package: { requires_endpoints: ["adapter/shop"] }, machine: null };
  for (const [place, front] of Object.entries(fronts)) {
    await using session = await withPlays({});
    const { rote, used } = session;
    const flow = writeTypeScript(front, 'out.result(await shop.call("getOrder", { id: "x" }));');
    await rote.ok("run", flow);
    used.parameters.push(parameter("region", "query"));
    await rote.fails(3, "run", flow);
    await rote.ok("run", flow, "--allow-drift=compatible");
    assert.equal((await rote.data("play", "bless", flow)).pinned_in, place);
    await rote.ok("run", flow);
    used.parameters.pop();
    assert.match(await rote.fails(3, "run", flow), /"region" was removed/);
  }
});

Deno.test("a single file, which has no room for contracts, still has its drift explained", async () => {
  await using session = await withPlays({});
  const { rote, used } = session;
  writeFiles(rote.cwd, { "one.ts": playSource(ORDER) });
  await rote.ok("play", "bless", "one.ts");
  Deno.writeTextFileSync(join(rote.cwd, "one.ts"), "// edited\n", { append: true });
  used.parameters.push(parameter("region", "query"));
  assert.match(await rote.fails(3, "run", "one.ts"), /compatible .*"region" was added/);
});

Deno.test("an adapter of another name is still found after drift that is allowed", async () => {
  await using session = await withPlays({ it: ORDER });
  const { rote, shop, used } = session;
  used.parameters.push(parameter("region", "query"));
  await rote.ok("adapter", "remove", "shop");
  await rote.ok("adapter", "new", "store", shop.specUrl, "--auth", "bearer");
  await rote.run(["token", "set", "store"], { stdin: shop.token });
  await rote.ok("run", "it", "--allow-drift=compatible");
  await rote.ok("play", "bless", "it", "--adapter", "shop=store");
  await rote.ok("run", "it");
});

Deno.test("the doctor reports on every Play, asks each source once, and calls nothing", async () => {
  const outer = { steps: { inner: { type: "play", play: "order" } } };
  await using session = await withPlays({ order: ORDER, notes: NOTES, outer });
  const { rote, shop, used } = session;
  async function statuses(exit, ...words) {
    const { plays } = (await rote.reply(["play", "doctor", ...words], { exit })).data;
    const own = plays.filter(({ path }) => path.startsWith(rote.home));
    return own.map(({ name, status }) => `${name} ${status}`).join(", ");
  }
  assert.equal(await statuses(0), "notes ok, order ok, outer ok");
  used.parameters.push(parameter("region", "query"));
  shop.requests.length = 0;
  assert.equal(await statuses(3), "notes ok, order drifted, outer drifted");
  assert.deepEqual(shop.requests.map(({ path }) => path), ["/openapi.json"]);
  assert.equal(await statuses(0, "order", "--allow-drift=compatible"), "order compatible");

  await rote.ok("play", "bless", "order");
  const lost = { name: "lost", steps: { a: { endpoint: "adapter/gone", method: "other" } } };
  writeFiles(rote.home, { "flows/bad/main.ts": "", "flows/lost/main.ts": playSource(lost) });
  assert.equal(await statuses(1), "bad broken, lost broken, notes ok, order ok, outer ok");
  shop.specAnswer = () => new Response("down", { status: 503 });
  assert.equal(await statuses(1, "notes"), "notes unverified");
  assert.equal(await statuses(0, "notes", "--offline"), "notes ok");
});

Deno.test("the doctor and validate report a step that does not fit, blessed or not", async () => {
  const odd = { steps: { notes: call("listNotes", { colour: "red" }) } };
  await using session = await withPlays({ it: ORDER, odd });
  const { rote, used } = session;
  used.parameters.push(parameter("region", "query", {}, { required: true }));
  await rote.fails(3, "play", "doctor", "it");
  await rote.ok("play", "bless", "it");
  for (const [name, fault] of [["it", /params lacks "region"/], ["odd", /params has "colour"/]]) {
    const { plays: [found] } = (await rote.reply(["play", "doctor", name], { exit: 1 })).data;
    assert.equal(found.status, "broken");
    assert.match(found.problems.join(), fault);
    const { violations } = (await rote.reply(["play", "validate", name], { exit: 2 })).data;
    assert.match(violations.map(({ message }) => message).join(), fault);
  }
});

Deno.test("a step may leave out an optional body that has required fields", async () => {
  await using session = await withPlays({ it: { steps: { a: call("addNote") }, ...MAY_NOTE } });
  await session.rote.fails(1, "play", "doctor", "it");
  session.shop.spec.paths["/notes"].post.requestBody.required = false;
  await session.rote.ok("play", "bless", "it");
  await session.rote.ok("play", "doctor", "it");
});
