/** The table of limits in docs/reference.md, against what would exhaust a machine. */
import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { BIN, Cli, execute, playSource, writeFiles } from "../support/cli.ts";
import { IS_THOROUGH } from "../support/depth.ts";
import { SERVICES } from "../support/services/items_services.ts";
import { McpCli, McpWeb } from "../support/mcp/servers.ts";
import { testNeeding } from "../support/needs.ts";
import { Registry } from "../support/registry/server.ts";
import { jsonBody, jsonText, openapi, operation, Shop, Web } from "../support/servers.ts";

const TOO_DEEP = /nested more than 256 levels deep/;

const nested = (levels, core = "1") => "[".repeat(levels) + core + "]".repeat(levels);

/** The system allows the command that many GB of address space for data, and a minute of a processor. */
async function refuses({ cwd, env }, { exit, reason, files = {}, gigabytes = 2.5 }, ...words) {
  writeFiles(cwd, files);
  const args = words.map((word) => typeof word === "object" ? JSON.stringify(word) : word);
  const caps = [`--data=${gigabytes * 1e9}`, "--cpu=60"];
  const { code, stdout, stderr } = await execute("prlimit", [...caps, BIN, ...args], { cwd, env });
  assert.equal(code, exit, `rote ${args.join(" ").slice(0, 200)}\n${stderr}`);
  assert.match(stdout + stderr, reason);
  assert.doesNotMatch(stderr, /^\s+at /m);
}

function limitTest(name, check) {
  testNeeding(["prlimit"], name, async () => {
    await using shop = new Shop();
    await using rote = await new McpCli().connect(shop);
    await check(rote, shop);
  });
}

function specWith(schema, schemas = {}) {
  const paths = { "/notes": { post: operation("add", [], jsonBody(schema)) } };
  return JSON.stringify(openapi(paths, { components: { schemas } }));
}

function importing(id, file) {
  return ["adapter", "new", id, file, "--auth", "none", "--base-url", "http://127.0.0.1:1"];
}

limitTest("a value of 256 levels is recorded, queried and replayed whole", async (rote, shop) => {
  const deepest = nested(256, "12345678901234567890");
  shop.special.deep = () => jsonText(deepest);
  assert.equal(await rote.ok(await rote.call("special", { name: "deep" }), "map(.)"), deepest);
  await rote.ok("play", "compile");
  assert.equal((await rote.ok("run", "w", "--output=json")).replace(/\s/g, ""), deepest);
});

limitTest("a deeper response fails its call, and is kept as text", async (rote, shop) => {
  await using graph = SERVICES.GraphQL().web;
  await using mcp = new McpWeb();
  await rote.ok("adapter", "new", "graph", graph.url, "--graphql");
  await rote.ok("adapter", "new-from-mcp", "tools", mcp.address);
  shop.special.deep = graph.answer = () => jsonText(nested(1_000_000));
  mcp.answers.tools.echo = () => ({
    content: [],
    structuredContent: { a: JSON.parse(nested(300)) },
  });
  const failure = { exit: 1, reason: TOO_DEEP };
  await refuses(rote, failure, "shop_call", "special", { name: "deep" });
  assert.equal(await rote.query("@1", "length"), 2_000_001);
  await refuses(rote, failure, "graph_call", "getItem", { id: "a" });
  await refuses(rote, failure, "tools_call", "echo");
  shop.special.deep = () => ({ text: `\\"${"[".repeat(300)}\\`, more: "{".repeat(300) });
  await rote.call("special", { name: "deep" });
});

limitTest("deeper arguments, specs and frontmatter are refused", async (rote) => {
  for (const levels of [257, 20_000]) {
    const deep = (text) => text.replace('"DEEP"', nested(levels));
    const files = {
      "arguments.json": deep('{"text": "a", "extra": "DEEP"}'),
      "spec.json": deep(specWith({ default: "DEEP" })),
      "spec.yaml": `# YAML\n${deep(specWith({ default: "DEEP" }))}`,
      "main.ts": deep(playSource({ notes: "DEEP" })),
    };
    const refusal = { exit: 2, reason: TOO_DEEP, files };
    await refuses(rote, refusal, "shop_call", "addNote", "@arguments.json");
    await refuses(rote, refusal, ...importing("deep", "spec.json"));
    await refuses(rote, refusal, ...importing("deep", "spec.yaml"));
    await refuses(rote, refusal, "run", "./main.ts");
    const { error } = await rote.reply(["query-stdin"], { stdin: nested(levels), exit: 2 });
    assert.match(error.message, TOO_DEEP);
  }
});

limitTest(
  "YAML aliases that stand for too much are refused wherever YAML is read",
  async (rote) => {
    const tiers = Array.from(
      { length: 12 },
      (_, at) => `a${at + 1}: &a${at + 1} [${Array(9).fill(`*a${at}`)}]`,
    );
    const bombs = [
      [["a0: &a0 []", ...tiers], /aliases stand for more than 1 MiB/],
      [["a: &a {b: *a}"], /the alias \*a contains itself/],
    ];
    for (const [lines, reason] of bombs) {
      const yaml = lines.join("\n");
      const files = {
        "spec.yaml": `openapi: 3.0.3\n${yaml}`,
        "main.ts": `/**\n * @rote-frontmatter\n * ---\n * ${lines.join("\n * ")}\n * ---\n */\n`,
        "review/ASSEMBLY.md": `---\n${yaml}\n---\nReview.\n`,
        "plan.md": `---\n${yaml}\n---\n# Plan\n`,
      };
      const refusal = { exit: 2, reason, files };
      await refuses(rote, refusal, ...importing("bomb", "spec.yaml"));
      await refuses(rote, refusal, "run", "./main.ts");
      await refuses(rote, refusal, "assembly", "check", "./review");
      // A plan is Markdown alone.
      await refuses(rote, { exit: 2, reason: /it has no tasks/ }, "plan", "check", "plan.md");
    }
  },
);

limitTest("a spec with twenty thousand harmless aliases is imported", async (rote) => {
  const fields = Array.from(
    { length: 20_000 },
    (_, at) => `a${at}: &a${at} {type: string}, b${at}: *a${at}`,
  );
  const schemas = `{${fields.join(",\n ")}}`;
  const spec = specWith({ $ref: "#/components/schemas/b19999" }, "ALL").replace('"ALL"', schemas);
  writeFiles(rote.cwd, { "spec.yaml": `# YAML\n${spec}` });
  await rote.ok(...importing("many", "spec.yaml"));
  await refuses(rote, { exit: 2, reason: /must be a string/ }, "many_call", "add", {
    __requestBody__: [],
  });
});

limitTest("references that multiply are refused when the operation is used", async (rote) => {
  const ref = (at) => ({ $ref: `#/components/schemas/s${at}` });
  const object = (properties) => ({ type: "object", properties });
  const bombs = {
    alternatives: [
      30,
      /branch too often/,
      (at) => ({ anyOf: [ref(at + 1), { ...ref(at + 1), minProperties: 1 }] }),
    ],
    chain: [20_000, TOO_DEEP, (at) => object({ a: ref(at + 1) })],
    combinations: [30, /unfold into more than 100000/, (at) =>
      object({
        a: at === 0 ? { allOf: [ref(0), ref(1)] } : ref(at + 1),
        b: ref(at && at + 1),
      })],
  };
  for (const [id, [length, reason, schemaAt]] of Object.entries(bombs)) {
    const schemas = [
      ...Array.from({ length }, (_, at) => schemaAt(at)),
      object({ a: { type: "string" } }),
    ];
    const named = Object.fromEntries(schemas.map((schema, at) => [`s${at}`, schema]));
    writeFiles(rote.cwd, { "spec.json": specWith(ref(0), named) });
    await rote.ok(...importing(id, "spec.json"));
    await refuses(rote, { exit: 2, reason }, `${id}_call`, "add", { a: 1 }, "--dry-run");
  }
});

limitTest("a query that never ends or eats memory is stopped", async (rote) => {
  await rote.call("listNotes");
  for (const query of ["def f: 1 + f; f", '"x" * 1e9', "reduce range(1e5) as $i (1; [.])"]) {
    await refuses(
      rote,
      { exit: 1, reason: /^error: the query ran out of jq's memory/ },
      "@1",
      query,
    );
  }
  if (IS_THOROUGH) {
    rote.configure('{"query_timeout": 3600}');
    await refuses(
      rote,
      { exit: 1, reason: /took more than 1024 MiB/, gigabytes: 5 },
      "@1",
      '"x" * 1e6 | repeat(.)',
    );
  }
  rote.configure('{"query_timeout": 0.5}');
  await refuses(rote, { exit: 1, reason: /ran for more than 0.5 s/ }, "@1", "last(repeat(1))");
});

limitTest("a gzip bomb is dropped at the limit of what it unpacks to", async (rote, shop) => {
  const bomb = gzipSync(new Uint8Array(300 * 2 ** 20), { level: 1 });
  const headers = { "content-type": "application/json", "content-encoding": "gzip" };
  await using web = new Web(shop.special.bomb = () => new Response(bomb, { headers }));
  const over = (exit, mib) => ({ exit, reason: new RegExp(`over the limit of ${mib} MiB`) });
  await refuses(rote, over(1, 256), "shop_call", "special", { name: "bomb" });
  await refuses(rote, over(2, 128), ...importing("bomb", web.url));
  await refuses(rote, over(1, 16), "registry", "play", "pull", `${web.url}/acme/bomb`);
});

Deno.test("a client that a registry limits waits a little, and otherwise says so", async () => {
  await using registry = await Registry.start();
  await registry.publish({ name: "theirs" });
  await using busy = new Web(({ path }) =>
    busy.requests.length === 1
      ? new Response(null, { status: 429, headers: { "retry-after": "0" } })
      : fetch(registry.url + path)
  );
  const pull = (url) => ["registry", "play", "pull", `${url}/acme/theirs`];
  assert.equal((await new Cli().data(...pull(busy.url))).version, "1.0.0");
  busy.answer = () => new Response(null, { status: 429, headers: { "retry-after": "40" } });
  assert.match(await new Cli().fails(1, ...pull(busy.url)), /HTTP 429.*\n.*try again in 40 s/);
  assert.equal(busy.requests.length, 4);
});
