import assert from "node:assert/strict";
import { join } from "node:path";
import { Rote } from "../../mod.ts";
import { listAdapters } from "../../runtime/adapters/adapter.ts";
import { describe } from "../../runtime/adapters/openapi/describe.ts";
import { Home } from "../../runtime/base/home.ts";
import { scratch } from "../support/cli.ts";
import { oneIn } from "../support/depth.ts";
import { publicSession, specSession } from "../support/library.ts";
import { CORPUS, OUTSIDE, testNeeding } from "../support/needs.ts";
import { jsonBody, openapi, operation, parameter, Web } from "../support/servers.ts";

const YAML = `openapi: 3.0.0
info: {title: Pets, version: 1}
paths:
  /pets/{id}:
    get:
      summary: Get a pet
      parameters:
        - $ref: 'parts/common.yaml#/id'
`;
const COMMON = "id: {name: id, in: path, schema: {$ref: '#/whole'}}\nwhole: {type: integer}\n";

Deno.test("a spec in several files reads the same with a BOM, CRLF or CR", async () => {
  for (
    const save of [
      (text) => text,
      (text) => text.replaceAll("\n", "\r"),
      (text) => `\ufeff${text.replaceAll("\n", "\r\n")}\r\n`,
    ]
  ) {
    const folder = scratch({ "my api.yaml": save(YAML), "parts/common.yaml": save(COMMON) });
    await using session = await specSession(join(folder, "my api.yaml"));
    const [{ name, signature }] = await session.work.probe("api", "pets");
    assert.deepEqual([name, signature], ["get_pets_id", "id: integer"]);
  }
});

Deno.test("a broken spec is refused with its cause, and installs nothing", async () => {
  const broken = {
    "<html>Sign in</html>": /HTML/,
    "": /empty/,
    '{"openapi": "3.0.0", "paths": {': /not valid JSON/,
    "openapi: 3.0.0\npaths:\n  a: [\n": /not valid YAML.*line 4/,
    '{"name": "package"}': /not OpenAPI/,
    "openapi: 3.0.0": /no "paths"/,
    "openapi: 4.0.0\npaths: {}": /not supported/,
    "openapi: 3.0.0\npaths: {/a: {$ref: gone.yaml}}": /gone\.yaml: there is no such file/,
  };
  const home = scratch();
  using rote = new Rote({ home });
  for (const [text, message] of Object.entries(broken)) {
    await assert.rejects(rote.addAdapter("x", join(scratch({ spec: text }), "spec")), {
      code: "invalid_spec",
      message,
    });
  }
  assert.deepEqual([...Deno.readDirSync(home)], []);
});

Deno.test("a served spec cannot pull in a local file or another origin", async () => {
  await using other = new Web();
  const local = join(scratch({ "p.json": JSON.stringify(parameter("leak", "query")) }), "p.json");
  const references = [{ $ref: `file://${local}` }, { $ref: `${other.url}/p.json` }];
  await using web = new Web(() =>
    openapi({ "/a": { get: operation("a", references) }, "/b": { get: operation("b") } })
  );
  const warnings = [];
  using rote = new Rote({ home: scratch(), onWarning: (message) => warnings.push(message) });
  await rote.addAdapter("api", web.url);
  assert.match(warnings[0], /2 references that cannot be followed/);
  assert.deepEqual(other.requests, []);
  await assert.rejects(rote.workspace("w").call("api", "a"), /which is not there/);
  await rote.workspace("w").call("api", "b");
});

Deno.test("the base URL and auth default to what the spec and its address say", async () => {
  const paths = { "/a": { get: operation("a") } };
  const key = { type: "apiKey", in: "header", name: "X-Key" };
  const specs = [
    {
      swagger: "2.0",
      basePath: "/v1",
      schemes: ["https", "http"],
      paths,
      securityDefinitions: { key },
    },
    openapi(paths, { servers: [{ url: "/{v}/", variables: { v: { default: "v2" } } }] }),
    openapi(paths, {
      security: [{ key: [] }, { token: [] }],
      components: { securitySchemes: { key, token: { type: "http", scheme: "Bearer" } } },
    }),
  ];
  await using web = new Web(({ path }) => new Response(JSON.stringify(specs[path.slice(1)])));
  using rote = new Rote({ home: scratch() });
  const found = [];
  for (const n of specs.keys()) {
    const { base_url, auth } = await rote.addAdapter(`a${n}`, `${web.url}/${n}`);
    found.push([base_url.replace(web.url, ""), auth]);
  }
  assert.deepEqual(found, [["/v1", "header:X-Key"], ["/v2", "none"], ["", "bearer"]]);
});

Deno.test("missing, repeated and case-differing ids give names that order cannot change", async () => {
  const routes = [["/a", "dup"], ["/b", "dup"], ["/c-d", ""], ["/c_d", ""], ["/e", "Same"], [
    "/f",
    "same",
  ]];
  for (const order of [routes, routes.toReversed()]) {
    await using session = await specSession(
      openapi(Object.fromEntries(order.map(([path, id]) => [path, { get: operation(id) }]))),
    );
    const matches = await session.work.probe("api", "", { limit: 10 });
    assert.deepEqual(Object.fromEntries(matches.map(({ path, name }) => [path, name])), {
      "/a": "dup_get_a",
      "/b": "dup_get_b",
      "/c-d": "get_c_d",
      "/c_d": "get_c_d_2",
      "/e": "Same",
      "/f": "same",
    });
    assert.equal((await session.send("same")).path, "/f");
  }
});

Deno.test("a schema that contains itself is validated at any depth", async () => {
  const tree = { $ref: "#/components/schemas/Tree" };
  const Tree = {
    type: "object",
    properties: { size: { type: "integer" }, kids: { type: "array", items: tree } },
  };
  await using session = await specSession(
    openapi({ "/t": { post: operation("plant", [], jsonBody(tree)) } }, {
      components: { schemas: { Tree } },
    }),
  );
  assert.equal(
    (await session.send("plant", { kids: [{ kids: [{ size: "2" }] }] })).body,
    '{"kids":[{"kids":[{"size":2}]}]}',
  );
  await assert.rejects(
    session.send("plant", { kids: [{ size: "big" }] }),
    /"kids.0.size" must be an integer/,
  );
});

testNeeding(
  [CORPUS],
  "every public OpenAPI spec imports whole, and its operations can be prepared",
  async () => {
    const rows = Deno.readTextFileSync(join(CORPUS, "specs/INDEX.tsv")).trim().split("\n").map((
      line,
    ) => line.split("\t"));
    const specs = rows.filter(([, format]) => format.startsWith("openapi"));
    assert.ok(specs.length >= 40);
    for (const [file, , , , count] of specs) {
      const home = new Home((await publicSession(join(CORPUS, "specs", file))).home);
      const [adapter] = listAdapters(home);
      const names = adapter.operationNames();
      assert.equal(names.length, Number(count), file);
      for (const name of oneIn(Math.ceil(names.length / 8), names)) {
        assert.match((await adapter.prepared(name)).operation.fingerprint, /^sha256:[0-9a-f]{64}$/);
      }
      home.close();
    }
  },
);

testNeeding([OUTSIDE], "GitHub's spec imports whole, and can be called", async () => {
  const session = await publicSession(
    join(OUTSIDE, "@octokit/openapi/generated/api.github.com.json"),
  );
  assert.equal((await session.rote.setAdapter("api", { description: "" })).operations, 1234);
  const { path, body } = await session.send("issues/create", { owner: "o", repo: "r", title: "t" });
  assert.deepEqual([path, body], ["/repos/o/r/issues", '{"title":"t"}']);
});

Deno.test("a spec of 37 MB and 16,000 operations is indexed once, and not read for a call", async () => {
  const description = "Gives one thing. ".repeat(130);
  const paths = Array.from({ length: 16_000 }, (_, n) => [
    `/things${n}/{id}`,
    { get: operation(`get${n}`, [parameter("id")], { description }) },
  ]);
  const text = JSON.stringify(openapi(Object.fromEntries(paths)));
  assert.ok(text.length > 37e6);
  const file = join(scratch({ "big.json": text }), "big.json");
  await using session = await specSession(file);
  Deno.removeSync(file);
  const home = new Home(session.home);
  listAdapters(home)[0].database.run("UPDATE documents SET bytes = x''");
  home.close();
  assert.equal((await session.send("get15999", { id: "x" })).path, "/things15999/x");
  assert.equal((await session.work.probe("api", "get8000"))[0].name, "get8000");
});

Deno.test("a schema that is only a reference to itself allows anything, and an $anchor is found", async () => {
  const loop = { $ref: "#/components/schemas/Loop" };
  const schemas = { Loop: loop, Box: { $defs: { n: { $anchor: "count", type: "integer" } } } };
  await using session = await specSession(openapi({
    "/loop": { post: operation("loop", [], jsonBody(loop)) },
    "/count": { get: operation("count", [parameter("n", "query", { $ref: "#count" })]) },
  }, { openapi: "3.1.0", components: { schemas } }));
  assert.equal((await session.send("loop", { a: 1 })).body, '{"a":1}');
  await assert.rejects(session.send("count", { n: "x" }), /"n" must be an integer/);
  assert.deepEqual(session.warnings, []);
});

Deno.test("a long number in a spec keeps its digits", async () => {
  const spec = openapi({ "/a": { get: operation("a", [parameter("n", "query", { enum: [0] })]) } });
  const text = JSON.stringify(spec).replace("[0]", "[ 12345678901234567891 ]");
  const { operations } = await describe({
    location: "file:///a",
    bytes: new TextEncoder().encode(text),
  });
  assert.deepEqual(operations[0].parameters[0].schema.enum, [12345678901234567891n]);
});

Deno.test("an operation's servers win over its path's, and a base URL that is set over all", async () => {
  await using web = new Web();
  const port = { default: new URL(web.url).port };
  const at = (path) => [{ url: `http://127.0.0.1:{port}${path}`, variables: { port } }];
  const spec = openapi({
    "/a": { get: operation("root") },
    "/b": {
      servers: at("/path"),
      get: operation("path", [], { servers: [] }),
      head: operation("own", [], { servers: at("/own") }),
    },
    "/c": { servers: [{ url: "/near" }], get: operation("relative") },
  }, { servers: at("/root") });
  using rote = new Rote({ home: scratch() });
  await rote.addAdapter("api", join(scratch({ "a.json": JSON.stringify(spec) }), "a.json"));
  const work = rote.workspace("w");
  for (const name of ["root", "path", "own", "relative"]) await work.call("api", name);
  await rote.setAdapter("api", { base_url: `${web.url}/set` });
  await work.call("api", "own");
  assert.deepEqual(web.requests.map(({ path }) => path), [
    "/root/a",
    "/path/b",
    "/own/b",
    "/near/c",
    "/set/b",
  ]);
});

Deno.test("the OAuth endpoints come from the security schemes", async () => {
  const oauthOf = async (spec) => {
    const bytes = new TextEncoder().encode(JSON.stringify(spec));
    return (await describe({ location: "file:///api.json", bytes })).oauth;
  };
  const host = "https://api.test";
  const withSchemes = (securitySchemes, security) =>
    oauthOf(
      openapi({}, { servers: [{ url: `${host}/v1` }], components: { securitySchemes }, security }),
    );
  const urls = { authorizationUrl: "/auth", tokenUrl: "/token", scopes: { read: "", admin: "" } };
  const found = { authorizationUrl: `${host}/auth`, tokenUrl: `${host}/token`, scopes: [] };
  const old = { type: "oauth2", flow: "accessCode", ...urls };
  assert.deepEqual(
    await oauthOf({ swagger: "2.0", host: "api.test", paths: {}, securityDefinitions: { old } }),
    found,
  );
  const implicit = { type: "oauth2", flows: { implicit: { authorizationUrl: "/other" } } };
  const flows = {
    authorizationCode: urls,
    deviceAuthorization: { deviceAuthorizationUrl: "/dev" },
  };
  assert.deepEqual(
    await withSchemes({ implicit, code: { type: "oauth2", flows } }, [{ implicit: ["x"] }, {
      code: ["read"],
    }]),
    { ...found, deviceUrl: `${host}/dev`, scopes: ["read"] },
  );
  const openIdConnectUrl = "https://id.test/realm/.well-known/openid-configuration";
  assert.deepEqual(await withSchemes({ id: { type: "openIdConnect", openIdConnectUrl } }), {
    issuer: "https://id.test/realm",
    scopes: [],
  });
  assert.equal(await withSchemes({ token: { type: "http", scheme: "bearer" } }), undefined);
});
