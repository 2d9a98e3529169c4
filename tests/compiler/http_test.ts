import assert from "node:assert/strict";
import { join } from "node:path";
import { Cli, filesHolding, writePlay } from "../support/cli.ts";
import { call, MAY_NOTE } from "../support/plays.ts";
import { jsonText, Shop } from "../support/servers.ts";

const MISSING = '{"message":"no such thing","url":"http://manual.example"}';

/** A Shop whose `special` knows these things, and answers 404 for any other name. */
function shopWith(things) {
  const shop = new Shop();
  const answer = (name) =>
    name in things
      ? Response.json(things[name], { headers: { ETag: `"v-${name}"`, "X-Other": "unread" } })
      : jsonText(MISSING, 404);
  shop.special = new Proxy({}, { get: (own, name) => own[name] ?? (() => answer(name)) });
  return shop;
}

const fileOf = (rote, path) => Deno.readTextFileSync(join(rote.home, "flows/w", path));
const lookUp = (rote, name, ...flags) => rote.call("special", { name }, ...flags);
const miss = (rote, name, ...flags) => rote.fails(1, "shop_call", "special", { name }, ...flags);

async function notesOf(shop, rote, ...words) {
  shop.notes = [];
  await rote.ok("play", "run", "w", "--yes", ...words);
  return shop.notes;
}

Deno.test("a header can be queried and sent on, and a fixture holds only those that are read", async () => {
  await using shop = shopWith({ a: { id: 1 }, b: { id: 2 } });
  const rote = await new Cli().connect(shop);
  await lookUp(rote, "a");
  assert.equal(await rote.query("@1", "$http.status"), 200);
  await rote.call("addNote", { text: "@1{$http.headers.etag}" });
  await rote.ok("@2", "{status: $http.status}");
  await rote.ok("play", "compile", "--param", "name=a");
  assert.deepEqual(await rote.result("w", "name=b", "--yes"), { status: 200 });
  assert.deepEqual(shop.notes, ['"v-a"', '"v-b"']);
  const { exchanges } = JSON.parse(fileOf(rote, ".rote/fixture.json"));
  assert.deepEqual(exchanges[0].http, { status: 200, headers: { etag: '"v-a"' } });
  assert.doesNotMatch(fileOf(rote, "main.ts"), /ok_status/);
  await rote.ok("play", "lint", "w");
  const absent = { text: "@1{$http.headers.link}" };
  assert.match(await rote.fails(1, "shop_call", "addNote", absent), /finds nothing/);
});

Deno.test("no cookie or token of a header is stored, and what has no HTTP says so", async () => {
  await using shop = shopWith({});
  const [cookie, token] = ["c00k1e-5d41402abc4b2a76", "9f86d081884c7d659a2feaa0c55ad015"];
  const headers = { "set-cookie": `id=${cookie}`, "x-auth-token": token, "x-echo": shop.token };
  shop.special.login = () => Response.json({ ok: true }, { headers });
  const rote = await new Cli().connect(shop);
  await lookUp(rote, "login");
  const stored = await rote.query("@1", "$http.headers");
  assert.match(stored["x-auth-token"], /^\[sealed:/);
  await rote.result(writePlay({ steps: { a: call("special", { name: "login" }) } }));
  for (const secret of [cookie, token, shop.token]) {
    assert.deepEqual(filesHolding(rote.home, secret), []);
  }
  const sendsCookie = { text: '@1{$http.headers["set-cookie"]}' };
  assert.match(await rote.fails(1, "shop_call", "addNote", sendsCookie), /redacted/);
  await rote.ok("shop_probe", "orders");
  assert.match(await rote.fails(1, "@2", "$http.status"), /@2 has no \$http: it is no call/);
  assert.equal(await rote.query("@2", "7 as $http | $http"), 7);
  await rote.ok("set", "http=mine");
  assert.equal(await rote.query("@1", "$http"), "mine");
});

for (const recorded of ["gone", "there"]) {
  Deno.test(`404 decides a write, when the recording found the thing ${recorded}`, async () => {
    await using shop = shopWith({ there: { id: 71 }, other: { id: 72 } });
    const rote = await new Cli().connect(shop);
    await rote.ok("set", `name=${recorded}`);
    if (recorded === "there") await lookUp(rote, "$name");
    else assert.match(await miss(rote, "$name"), /--if '@1 \$http.status == 404'/);
    await rote.call("addNote", { text: "create $name" }, "--if", "@1 $http.status == 404");
    await rote.call("addNote", { text: 'use @1{.id // "new"}' });
    await rote.ok("play", "compile", "--params", "name");
    assert.match(fileOf(rote, "main.ts"), /ok_status:\s+(\[404\]|- 404)/);
    assert.deepEqual(await notesOf(shop, rote, "name=other"), ["use 72"]);
    assert.deepEqual(await notesOf(shop, rote, "name=new"), ["create new", "use new"]);
    shop.special.locked = () => jsonText(MISSING, 403);
    assert.match(await rote.fails(1, "play", "run", "w", "name=locked", "--yes"), /HTTP 403/);
    await rote.ok("play", "test", "w");
  });
}

for (const flags of [["--ok-status", "404"], ["--keep-going"]]) {
  Deno.test(`the items of a loop that gave 404 can be created, with ${flags[0]}`, async () => {
    await using shop = shopWith({ a1: { id: 1 }, b2: { id: 2 } });
    const rote = await new Cli().connect(shop);
    await rote.call("listOrders", { customer: "ada" });
    const loop = ["--for-each", "@1 .items[]", ...flags];
    if (flags.length > 1) await lookUp(rote, "$id", ...loop);
    else assert.match(await miss(rote, "$id", ...loop), /--ok-status 404 .*\| \.item/);
    assert.deepEqual(await rote.query("@2", "$http | map([.status, .item.id])"), [
      [200, "a1"],
      [404, "a2"],
    ]);
    const missing = "@2 $http[] | select(.status == 404) | .item";
    await rote.call("addNote", { text: "create $id" }, "--for-each", missing);
    await rote.ok("play", "compile", "--param", "customer=ada");
    assert.deepEqual(await notesOf(shop, rote, "customer=bo"), ["create b1", "create b3"]);
    assert.deepEqual(await notesOf(shop, rote, "customer=cy"), []);
    const urls = { text: "@2{map(.url) | tojson}" };
    assert.match(
      await rote.fails(1, "shop_call", "addNote", urls),
      /item 1 of @2, which is HTTP 404/,
    );
  });
}

Deno.test("the body of a 404 passes for data nowhere, and is not taken for drift", async () => {
  await using shop = shopWith({});
  const rote = await new Cli().connect(shop);
  await miss(rote, "x");
  assert.equal(await rote.query("@1", ".message"), "no such thing");
  for (const query of [".url", '.url // "none"', ".labels | length", ". != null", "{name}"]) {
    const said = await rote.fails(1, "shop_call", "addNote", { text: `is @1{${query}}` });
    assert.match(said, /reads the body of @1, which is HTTP 404/, query);
  }
  const get = call("special", { name: "x" }, { ok_status: 404 });
  const sending = (text, more) =>
    writePlay({
      ...MAY_NOTE,
      steps: { get: { ...get, ...more }, note: call("addNote", { text }, { depends_on: ["get"] }) },
    });
  assert.match(await rote.fails(1, "play", "run", sending("@get{.url}"), "--yes"), /HTTP 404/);
  const expecting = (that) => sending("sent", { expect: [that] });
  await rote.fails(7, "play", "run", expecting("$http.status == 200"), "--yes");
  assert.deepEqual(shop.notes, []);
  await rote.ok("play", "run", expecting("$http.status == 404"), "--yes");
  const body = 'out.result(await ctx.query("get", "{url}"));';
  assert.match(await rote.fails(1, "play", "run", writePlay({ steps: { get } }, body)), /HTTP 404/);
  const forbidden = writePlay({ steps: { get: { ...get, ok_status: [403] } } });
  assert.match(await rote.fails(2, "play", "run", forbidden), /ok_status/);
  assert.match(
    await rote.fails(2, "shop_call", "listNotes", "--ok-status", "401"),
    /other than 401/,
  );
});

Deno.test("--until can wait for a thing to exist, in a workspace and in a Play", async () => {
  await using shop = shopWith({ job: { state: "done" } });
  const rote = await new Cli().connect(shop);
  await lookUp(rote, "job", "--until", "$http.status == 200");
  await rote.ok("play", "compile");
  assert.match(fileOf(rote, "main.ts"), /ok_status/);
  let asked = 0;
  shop.special.late = () => ++asked < 3 ? jsonText(MISSING, 404) : { state: "done" };
  const until = { query: '.state != "pending"', interval_ms: 1 };
  const late = call("special", { name: "late" }, { ok_status: [404], until });
  await rote.ok("play", "run", writePlay({ steps: { late } }));
  assert.equal(asked, 3);
});

Deno.test("a 404 that was only a wrong guess is dropped, even if its status was looked at", async () => {
  await using shop = shopWith({ right: { id: 7 } });
  const rote = await new Cli().connect(shop);
  await miss(rote, "wrong");
  await rote.ok("@1", "$http.status");
  await lookUp(rote, "right");
  await rote.call("addNote", { text: "id @2{.id}" });
  await rote.ok("play", "compile");
  assert.doesNotMatch(fileOf(rote, "main.ts"), /ok_status|wrong/);
});
