import assert from "node:assert/strict";
import { join } from "node:path";
import { Home } from "../../../runtime/base/home.ts";
import { compareSpecs } from "../../../runtime/adapter_admin/compare_specs.ts";
import { Cli, scratch, writeFiles } from "../../support/cli.ts";
import { SERVICES } from "../../support/services/items_services.ts";
import { McpCli, McpWeb } from "../../support/mcp/servers.ts";
import { CORPUS, testNeeding } from "../../support/needs.ts";
import { jsonText, openapi, operation, parameter, Shop } from "../../support/servers.ts";

const text = { type: "string" };

async function linesOf(old, now) {
  const written = (spec) => typeof spec === "string" ? spec : JSON.stringify(spec);
  const folder = scratch({ old: written(old), now: written(now) });
  const changes = await compare(join(folder, "old"), join(folder, "now"));
  return changes.map(({ level, operation, message }) => `${level} ${operation}: ${message}`);
}

async function compare(old, now) {
  const home = new Home(scratch());
  using _stores = { [Symbol.dispose]: () => home.close() };
  return (await compareSpecs(home, { old, now }, () => {})).changes;
}

for (const [protocol, start] of Object.entries(SERVICES)) {
  Deno.test(`an adapter of ${protocol} is compared with its source, and stays as it is`, async () => {
    const rote = new Cli();
    const service = start(rote.cwd);
    await using _web = service.web;
    await using _daemon = { [Symbol.asyncDispose]: () => rote.ok("daemon", "stop") };
    await rote.ok("adapter", ...service.install);
    assert.equal(await rote.ok("adapter", "diff", "shop"), "no changes");
    service.change();
    const { data, error } = await rote.reply(["adapter", "diff", "shop"], { exit: 3 });
    const found = data.changes.find(({ message }) => /region.* added and is req/.test(message));
    assert.deepEqual([found.operation, found.level, error.code], ["getItem", "breaking", "drift"]);
    const { stdout } = await rote.run(["adapter", "diff", "shop"], { exit: 3 });
    assert.match(stdout, /^breaking +getItem: .*region/m);
  });
}

Deno.test("operations are paired by name, and then by route", async () => {
  const before = openapi({
    "/a/{id}": { get: operation("getA", [parameter("id")]) },
    "/b": { get: operation("getB") },
    "/c": { get: operation("getC") },
  });
  const after = openapi({
    "/a/{key}": { get: operation("readA", [parameter("key")]) },
    "/b2": { get: operation("getB", [], { deprecated: true }) },
    "/d": { get: operation("getD") },
  });
  assert.deepEqual(await linesOf(before, after), [
    "breaking getC: the operation was removed",
    "breaking getB: it moved from GET /b to GET /b2",
    "warning getA: the operation was renamed to readA",
    'warning getA: path parameter "id" was renamed to "key"',
    "compatible getB: it became deprecated",
    "compatible getD: the operation was added",
  ]);
});

Deno.test("GraphQL is compared below its default selections too", async () => {
  const schema = (user, post) =>
    `type Query { me: User } type User { id: ID! posts: [Post] ${user} } type Post { ${post} }`;
  const before = schema("name: String", "title: String! tags(first: Int): [String]");
  const after = schema("", "title: String tags(first: Int, after: ID): [String]");
  assert.deepEqual(await linesOf(before, after), [
    "breaking me: field .name of response 200 was removed",
    "breaking User.name: the field was removed",
    'breaking Post.title: response 200: type changed from "string" to ["null","string"]',
    "compatible Post.tags: field .after of request body was added",
  ]);
});

Deno.test("a saved list of MCP tools is read in each form that it is saved in", async () => {
  const tool = (properties, readOnlyHint) => ({
    name: "find",
    inputSchema: { type: "object", properties, additionalProperties: false },
    annotations: { readOnlyHint },
  });
  const tools = [tool({ q: text }, false)];
  for (const saved of [tools, { tools }, { jsonrpc: "2.0", id: 1, result: { tools } }]) {
    assert.deepEqual(await linesOf([tool({}, true)], saved), [
      "warning find: it is no longer known to only read",
      "compatible find: field .q of request body was added",
    ]);
  }
  await assert.rejects(linesOf(tools, { tools, nextCursor: "2" }), /one page of a server's tools/);
});

Deno.test("live services are compared with each other and with files, and none is installed", async () => {
  await using first = new McpWeb();
  await using second = new McpWeb("events");
  await using web = SERVICES.GraphQL().web;
  await using rote = await new McpCli().hostDaemon();
  writeFiles(rote.cwd, { "none.json": '{"tools": []}', "old.gql": "type Query { gone: ID }" });
  const [one, other] = [first, second].map(({ address }) => `mcp+${address}`);
  assert.equal(await rote.ok("adapter", "diff", one, other), "no changes");
  assert.deepEqual([first.sessions.size, second.sessions.size], [0, 0]);
  assert.match(await rote.ok("adapter", "diff", "none.json", one), /echo: the operation was added/);
  const { stdout } = await rote.run(["adapter", "diff", "old.gql", `graphql+${web.url}`], {
    exit: 3,
  });
  assert.match(stdout, /^breaking +gone: the operation was removed/);
  assert.deepEqual((await rote.data("adapter", "list")).adapters, []);
});

Deno.test("a spec behind a login is read through an adapter that has the credential", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  writeFiles(rote.cwd, { "old.json": JSON.stringify(shop.spec) });
  shop.spec.paths["/notes"].get.parameters.push(parameter("since", "query"));
  shop.specAnswer = ({ headers }) => headers.has("authorization") ? shop.spec : jsonText("{}", 401);
  assert.match(await rote.fails(4, "adapter", "diff", "old.json", shop.specUrl), /adapter new ID/);
  assert.deepEqual((await rote.data("adapter", "diff", "shop", shop.specUrl)).changes, [
    { operation: "listNotes", level: "compatible", message: 'query parameter "since" was added' },
  ]);

  await using elsewhere = new Shop();
  elsewhere.specAnswer = () => jsonText("{}", 401);
  await rote.fails(4, "adapter", "diff", "shop", elsewhere.specUrl);
  assert.ok(elsewhere.requests.every(({ headers }) => !headers.has("authorization")));
});

Deno.test("what cannot be compared is refused, with the reason", async () => {
  const rote = new Cli();
  writeFiles(rote.cwd, { "a.json": JSON.stringify(openapi({})), "b.gql": "type Query { a: ID }" });
  const refusal = (...words) => rote.fails(2, "adapter", "diff", ...words);
  assert.match(await refusal("a.json"), /nothing to compare a.json with/);
  assert.match(await refusal("a.json", "b.gql"), /a.json is openapi, and b.gql is graphql/);
  assert.match(await refusal("a.json", "c.json"), /no such file/);
  assert.match(await refusal("shop", "a.json"), /no adapter shop/);
});

const PAIRS = join(CORPUS, "drift");

testNeeding([PAIRS], "every breaking pair of oasdiff's is found, and no other", async () => {
  const rows = Deno.readTextFileSync(join(PAIRS, "INDEX.tsv")).trim().split("\n").slice(1);
  for (const [old, now, , verdict] of rows.map((row) => row.split("\t"))) {
    const levels = (await compare(join(PAIRS, old), join(PAIRS, now))).map(({ level }) => level);
    assert.equal(levels.includes("breaking"), verdict === "breaking", `${old} to ${now}`);
    if (verdict === "warning") assert.ok(levels.includes("warning"), `${old} to ${now}`);
  }
});
