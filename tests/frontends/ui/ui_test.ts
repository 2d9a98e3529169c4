import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { request } from "node:http";
import { Cli, filesUnder, playSource, writeFiles } from "../../support/cli.ts";
import { Planning, planTest, says, task } from "../../support/agents/planning.ts";
import { call, writeTypeScript } from "../../support/plays.ts";
import { Registry, SHOP } from "../../support/registry/server.ts";
import { parameter, Shop } from "../../support/servers.ts";
import { doc, stage, Staging, write } from "../../support/agents/stages.ts";
import { Ui } from "../../support/ui.ts";

async function recordAndRun(shop) {
  const rote = await new Cli().connect(shop);
  await rote.ok("set", "customer=ada");
  await rote.call("listOrders", { customer: "$customer" });
  await rote.call("getOrder", { id: "@1{.items[0].id}" });
  await rote.ok("play", "compile", "w", "--name", "first-order", "--params", "customer");
  await rote.ok("play", "run", "first-order", "customer=bo");
  return rote;
}

/** Readers of a store keep their places in its -shm file, and leave an empty log if it had none. */
function contentsOf(home) {
  return filesUnder(home).filter((path) => !path.endsWith("-shm") && Deno.statSync(path).size > 0)
    .sort().map((
      path,
    ) => [path, createHash("sha256").update(Deno.readFileSync(path)).digest("hex")]);
}

Deno.test("rote ui answers only a GET with its token and its own host, until it is interrupted", async () => {
  await using ui = await Ui.start(new Cli(), "--json");
  assert.match(JSON.parse(ui.printed).data.url, /^http:\/\/127\.0\.0\.1:\d+\/[\da-f]{32}\/$/);
  const statusOf = async (path, options) => (await ui.get(path, options)).status;
  assert.equal(await statusOf(ui.url.slice(0, -1)), 200);
  for (const path of ["/", "/runs", `/${"0".repeat(32)}/`]) assert.equal(await statusOf(path), 401);
  for (const method of ["POST", "PUT", "DELETE"]) assert.equal(await statusOf("", { method }), 405);
  assert.equal(await statusOf("", { headers: { origin: "https://example.com" } }), 403);
  const foreign = await new Promise((resolve) =>
    request(ui.url, { headers: { host: "example.com" }, agent: false }, resolve).end()
  );
  assert.equal(foreign.resume().statusCode, 403);
  const { headers } = await ui.get("");
  assert.match(
    headers.get("content-security-policy"),
    /^default-src 'none'; .*frame-ancestors 'none'$/,
  );
  assert.equal(headers.get("referrer-policy"), "no-referrer");
  assert.match(await new Cli().fails(2, "ui", "--port", new URL(ui.url).port), /cannot listen/);
  assert.equal(await ui.stop(), 130);
});

Deno.test("each page of an empty home says how to fill it, and the home is not even made", async () => {
  const rote = new Cli();
  await using ui = await Ui.start(rote);
  const pages = await ui.crawl();
  assert.match(pages.get("workspaces"), /rote init NAME/);
  assert.match(pages.get("runs"), /rote play run hello/);
  assert.match(pages.get("adapters"), /rote adapter new/);
  assert.match(pages.get("savings"), /rote play compile/);
  assert.equal(existsSync(rote.home), false);
});

Deno.test("an address that leads nowhere gets a page that says why", async () => {
  await using ui = await Ui.host(new Cli());
  const expected = {
    "nothing": [404, /no such page/],
    "workspace?name=w": [404, /rote init w creates it/],
    "workspace": [400, /lacks name/],
    "run?id=x": [404, /there is no run x/],
    "runs?before=x": [400, /whole number/],
    [`play?name=${writeTypeScript({}, "")}`]: [404, /no Play is installed/],
  };
  for (const [path, [status, words]] of Object.entries(expected)) {
    const answer = await ui.get(path);
    assert.equal(answer.status, status, path);
    assert.match(answer.text, words);
  }
});

Deno.test("looking at every page changes no store and asks no server", async () => {
  await using shop = new Shop();
  const rote = await recordAndRun(shop);
  const [{ estimated_saved_tokens: saved }] = (await rote.data("stats")).plays;
  const steps = { notes: call("listNotes", {}) };
  writeFiles(rote.home, { "flows/unseen/main.ts": playSource({ name: "unseen", steps }) });
  const before = [contentsOf(rote.home), shop.requests.length];
  await using ui = await Ui.start(rote);
  const pages = await ui.crawl();
  assert.match(pages.get("response?workspace=w&id=2"), /Reads @1 .*label of a1/);
  assert.match(
    await ui.words("play?name=unseen"),
    /1 operation not pinned yet.*Reads shop listNotes/,
  );
  assert.match(await ui.words("adapters?q=add+a+note"), /^Adapters Search POST addNote/);
  await ui.stop();
  assert.match(pages.get("savings"), new RegExp(`Tokens saved first-order ${saved} `));
  assert.deepEqual([contentsOf(rote.home), shop.requests.length], before);
});

Deno.test("a Play that was pulled shows where it is from, with its registry gone", async () => {
  const rote = new Cli();
  {
    await using registry = await Registry.start();
    const front = { name: "notes", steps: { notes: call("listNotes", {}) } };
    await registry.publish(front, { adapters: { shop: SHOP } });
    await rote.ok("registry", "play", "pull", `${registry.url}/acme/notes`);
  }
  await using ui = await Ui.host(rote);
  const words = await ui.words("play?name=acme/notes");
  assert.match(words, /shop \(to be created .* From http:\S+\/acme\/notes@1\.0\.0 Publisher acme/);
});

Deno.test("rote ui does not start on a locked vault, since it could hide no secret", async () => {
  const rote = new Cli();
  const env = { ROTE_VAULT_PASSPHRASE: "a long passphrase" };
  await rote.run(["token", "set", "shop"], { stdin: "tok-3f9a1c77e2b84d05", env });
  assert.match(await rote.fails(4, "ui"), /ROTE_VAULT_PASSPHRASE/);
});

Deno.test("drift shows once a command has indexed the changed spec", async () => {
  await using shop = new Shop();
  const rote = await recordAndRun(shop);
  await using ui = await Ui.host(rote);
  shop.spec.paths["/orders"].get.parameters.push(
    parameter("shop", "query", {}, { required: true }),
  );
  assert.match(await ui.words("play?name=first-order"), /no drift.*customer string "ada"/);
  await rote.fails(3, "play", "doctor");
  assert.match(
    await ui.words("play?name=first-order"),
    /stopped by drift.*shop listOrders breaking/,
  );
});

Deno.test("no page shows a secret, even one that was stored after the response that has it", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const later = "late-9d41c07be35a6f28";
  shop.special.echo = () => ({ own: shop.token, [later]: 1, cut: "x".repeat(990) + later });
  await rote.ok(await rote.call("special", { name: "echo" }), ".cut[990:]", "-s", "kept");
  await using ui = await Ui.host(rote);
  assert.match(await ui.words("workspace?name=w"), /late-9d41/);
  await rote.run(["token", "set", "other"], { stdin: later });
  for (const [path, words] of await ui.crawl()) {
    assert.doesNotMatch(words, /late-9d41|3f9a1c/, path);
  }
});

Deno.test("a workspace shows its dead ends and findings, and is read afresh once it is replaced", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  shop.orders.ada = ["ord_7f3a91c2"];
  await rote.fails(1, "shop_call", "listOrders", { customer: "nobody" });
  await rote.call("listOrders", { customer: "ada" });
  await rote.call("getOrder", { id: "ord_7f3a91c2" });
  await rote.ok("skip", await rote.call("listNotes"));
  await using ui = await Ui.host(rote);
  assert.match(
    await ui.words("workspace?name=w"),
    /2 dead ends.*HTTP 404.*skipped.*pasted from @2/,
  );
  assert.equal((await ui.get("workspace?name=w")).text.match(/class="edge inferred"/g).length, 1);
  await rote.ok("workspace", "remove", "w");
  await rote.ok("init", "w");
  assert.match(await ui.words("workspace?name=w"), /Nothing is recorded yet/);
});

Deno.test("a resumed run keeps the bars of its first try, and a script Play shows its calls", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const steps = {
    notes: call("listNotes", {}),
    orders: call("listOrders", { customer: "di" }, { depends_on: ["notes"] }),
  };
  writeFiles(rote.home, { "flows/made/main.ts": playSource({ steps }) });
  await rote.fails(1, "play", "run", "made");
  await using ui = await Ui.host(rote);
  assert.match(await ui.words("run?id=latest&status=failed"), / orders failed \S+ m?s 1 completed/);
  shop.orders.di = [];
  await rote.ok("play", "run", "made", "--resume", "latest");
  const { text } = await ui.get("run?id=latest");
  assert.deepEqual(text.match(/(?<=<rect class=")\w+/g), ["good", "bad", "good"]);
  await rote.ok("play", "run", writeTypeScript(null, 'await shop.call("listNotes", {});'));
  assert.match(await ui.words("run?id=latest"), /Calls .*shop listNotes/);
});

Deno.test("an assembly shows each repeat of a loop, and what its agents said", async () => {
  const rote = new Staging().install({
    "1-l/LOOP.md": doc({ repeat: 2 }),
    "1-l/1-a.md": stage(),
    "2-b.md": stage(),
  });
  await rote.start({ "1-l/1-a": [write("an answer")], "2-b": [write("an answer")] });
  await using ui = await Ui.host(rote);
  assert.match(
    await ui.words("run?id=latest"),
    /1-a \(repeat 1\) completed.*1-a \(repeat 2\) completed/,
  );
  const sessions = [...await ui.crawl()].filter(([path]) => path.startsWith("session"));
  assert.deepEqual(sessions.map(([, words]) => /Do it\..*an answer/.test(words)), [
    true,
    true,
    true,
  ]);
});

planTest("a plan shows each attempt at each task, even once its file is gone", async () => {
  const rote = new Planning().agents({ verifier: says("REJECT", "it is not tidy") });
  await rote.plan([task("T1"), task("T2", { "Depends on": "T1" })]).commit();
  await rote.carry({ exit: 1 });
  await using ui = await Ui.host(rote);
  const words = await ui.words("run?id=latest");
  assert.match(
    words,
    /T1 Make T1 rejected.*attempt 1 rejected.*attempt 2 rejected.*T2 Make T2 pending/,
  );
  assert.ok(
    [...await ui.crawl()].some(([path, text]) => /^task/.test(path) && /not tidy/.test(text)),
  );
  Deno.removeSync(`${rote.cwd}/plan.md`);
  assert.match(await ui.words("run?id=latest"), /T1 rejected.*attempt 2 rejected/);
});
