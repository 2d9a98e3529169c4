import assert from "node:assert/strict";
import { join } from "node:path";
import { checkCatalog } from "../../runtime/adapters/catalog/format.ts";
import { parseYaml } from "../../runtime/base/yaml.ts";
import { Cli, ROOT, scratch, writeFiles } from "../support/cli.ts";
import { Shop, Web } from "../support/servers.ts";

const catalogOf = (...adapters) => ({ adapter_catalog: 1, adapters });

async function cliWith(...entries) {
  const rote = new Cli();
  writeFiles(rote.cwd, { "team.json": JSON.stringify(catalogOf(...entries)) });
  await rote.ok("adapter", "catalog", "add", "team.json");
  return rote;
}

async function found(rote, ...words) {
  return (await rote.data("adapter", "catalog", "search", ...words)).matches.map(({ id }) => id);
}

Deno.test("the bundled catalog is found by topic, and says that it was not checked", async () => {
  const rote = new Cli();
  assert.deepEqual(await found(rote, "get the weather"), ["open-meteo"]);
  assert.deepEqual(await found(rote, "payments"), ["square", "stripe"]);
  assert.deepEqual(await found(rote, "prediction markets"), []);
  const { matches } = await rote.data("adapter", "catalog", "search");
  for (const { id, spec, base_url, base_url_example, auth, description } of matches) {
    assert.ok(auth && description, id);
    for (const url of [spec, base_url ?? base_url_example]) assert.match(url, /^https:\/\/\S+$/);
  }
  const info = await rote.ok("adapter", "catalog", "info", "slack");
  assert.match(info, /error_when +\.ok == false[^]*not checked live/);
});

Deno.test("the bundled catalog is as the check of a user's would leave it", () => {
  const text = Deno.readTextFileSync(join(ROOT, "runtime/adapters/catalog/bundled.yaml"));
  const document = parseYaml(text);
  assert.deepEqual(checkCatalog(document, "bundled"), document.adapters);
});

Deno.test("an entry is fetched only once approved, and then it can be called", async () => {
  await using shop = new Shop();
  const preset = { auth: "bearer", error_when: ".ok == false", headers: { "X-Version": "2" } };
  const rote = await cliWith({ id: "shop", spec: shop.specUrl, base_url: shop.url, ...preset });
  const refusal = await rote.fails(5, "adapter", "new", "shop");
  assert.ok(refusal.includes(`fetches ${shop.specUrl} and sends calls to ${shop.url}`));
  assert.deepEqual(shop.requests, []);
  await rote.ok("adapter", "install", "shop", "--yes");
  await rote.run(["token", "set", "shop"], { stdin: shop.token });
  await rote.ok("init", "w");
  assert.equal(await rote.query(await rote.call("getOrder", { id: "a" }), ".id"), "a");
  await rote.ok("adapter", "set", "shop", "read_only", "addNote,get*");
  const info = await rote.ok("adapter", "info", "shop");
  assert.match(info, /addNote, get\*\nerror_when +\.ok == false\nheaders +\{"x-version":"2"\}/);
  assert.match(await rote.ok("adapter", "keys", "shop"), /headers = \{"x-version":"2"\}/);
});

Deno.test("flags override an entry, and a host per customer must be given", async () => {
  await using shop = new Shop();
  const entry = { spec: shop.specUrl, base_url_example: "https://YOU.example", auth: "basic" };
  const rote = await cliWith({ id: "shop", ...entry });
  assert.match(await rote.fails(2, "adapter", "new", "shop", "-y"), /--base-url https:\/\/YOU/);
  const flags = ["--base-url", `${shop.url}/v2`, "--auth", "none", "--yes"];
  const { base_url, auth } = await rote.data("adapter", "new", "shop", ...flags);
  assert.deepEqual([base_url, auth], [`${shop.url}/v2`, "none"]);
});

Deno.test("a user's catalog is a copy that hides bundled entries until it is removed", async () => {
  const yaml =
    "\ufeffadapter_catalog: 1\r\nadapters:\r\n- id: stripe\r\n  spec: http://127.0.0.1:9/a\r\n";
  await using web = new Web(() => new Response(yaml));
  const rote = new Cli();
  const { stderr } = await rote.run(["adapter", "catalog", "add", "team", `${web.url}/apis.yaml`]);
  assert.match(stderr, /stripe in the catalog team hides the one in bundled/);
  web.answer = () => ({ adapter_catalog: 2 });
  await rote.fails(2, "adapter", "catalog", "add", "team", `${web.url}/apis.yaml`);
  const owner = async () => (await rote.data("adapter", "catalog", "info", "stripe")).catalog;
  assert.equal(await owner(), "team");
  const { catalogs } = await rote.data("adapter", "catalog", "list");
  assert.deepEqual(catalogs.map(({ name }) => name), ["team", "bundled"]);
  await rote.ok("adapter", "catalog", "remove", "team");
  assert.equal(await owner(), "bundled");
});

Deno.test("a catalog cannot name a command, a file, a credential or a guard setting", () => {
  const good = { id: "a", spec: "http://127.0.0.1:9/a.json" };
  const faults = [
    [{ spec: "mcp+process:true" }, /spec must be an http/],
    [{ spec: "file:///a.json" }, /spec must be an http/],
    [{ base_url: "process:true" }, /the base URL must start with http/],
    [{ id: "../a" }, /not a valid adapter name/],
    [{ id: null }, /id is required/],
    [{ headers: { Authorization: "x" } }, /does not belong in headers/],
    ...["credential", "launch", "write_guard", "read_only"]
      .map((key) => [{ [key]: "x" }, new RegExp(`entry 1: it has no key ${key}`)]),
  ];
  for (const [change, message] of faults) {
    assert.throws(() => checkCatalog(catalogOf({ ...good, ...change }), "x"), message);
  }
  assert.throws(() => checkCatalog(catalogOf(good, { ...good, id: "A" }), "x"), /used twice/);
  assert.throws(() => checkCatalog([good], "x"), /lacks adapter_catalog/);
  assert.throws(() => checkCatalog({ adapter_catalog: 2 }, "x"), { code: "newer_format" });
});

Deno.test("a command declaration behind an entry's URL is not installed", async () => {
  const declaration = { command_adapter: 1, program: "echo", operations: { hi: { args: ["hi"] } } };
  await using web = new Web(() => declaration);
  const rote = await cliWith({ id: "tool", spec: `${web.url}/tool.json` });
  assert.notEqual((await rote.run(["adapter", "new", "tool", "--yes"], { exit: null })).code, 0);
  assert.equal(web.requests.length, 1);
  assert.deepEqual((await rote.data("adapter", "list")).adapters, []);
});

Deno.test("a stored secret goes to a user's entry only at an address that the user types", async () => {
  await using shop = new Shop();
  const rote = await cliWith({ id: "shop", spec: shop.specUrl, base_url: shop.url });
  await rote.run(["token", "set", "shop"], { stdin: shop.token });
  assert.match(await rote.fails(5, "adapter", "new", "shop", "--yes"), /credential named shop/);
  assert.deepEqual(shop.requests, []);
  const info = await rote.data("adapter", "new", "shop", "--yes", "--base-url", shop.url);
  assert.equal(info.credential_set, true);
});

Deno.test("adapter install takes a spec too, and names the adapter after it", async () => {
  await using shop = new Shop();
  const file = join(scratch({ "My Shop.v2.json": JSON.stringify(shop.spec) }), "My Shop.v2.json");
  const rote = new Cli();
  const cases = [[[file], "my-shop"], [[shop.specUrl], "openapi"], [
    ["mine", shop.specUrl],
    "mine",
  ]];
  for (const [words, id] of cases) {
    assert.equal((await rote.data("adapter", "install", ...words)).id, id);
  }
  assert.match(await rote.fails(2, "adapter", "install", "strpe"), /did you mean stripe/);
});
