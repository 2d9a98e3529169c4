import assert from "node:assert/strict";
import { join } from "node:path";
import { Cli, scratch, writeFiles, writePlay } from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";
import { call, MAY_NOTE, when, writeScript, writeTypeScript } from "../support/plays.ts";
import { jsonBody, openapi, operation, parameter, Web } from "../support/servers.ts";

const ISSUE = {
  type: "object",
  required: ["id", "state"],
  properties: { id: { type: "integer" }, state: { type: "string" }, owner: { type: "string" } },
};
const ROWS = [1, 2, 3].map((id) => ({ id, state: "open" }));
const RENAMED = ROWS.map(({ id }) => ({ id, status: "open" }));
const OPEN = 'map(select(.state == "open")) | length';
const gives = (schema) => ({
  responses: { 200: { description: "ok", content: { "application/json": { schema } } } },
});

/** `now` has what each path answers. The spec has no schema for /bare, and is read from a file. */
class Issues extends Web {
  token = "tok-3f9a1c77e2b84d05";
  now = {
    "/issues": () => ROWS,
    "/bare": () => ROWS,
    "/issue": () => ROWS[0],
    "/notes": () => ROWS[0],
  };

  constructor() {
    super((request) => this.now[request.path](request));
    const spec = openapi({
      "/issues": { get: operation("issues", [], gives({ type: "array", items: ISSUE })) },
      "/bare": { get: operation("bare") },
      "/issue": { get: operation("issue", [parameter("id", "query")], gives(ISSUE)) },
      "/notes": {
        post: operation("addNote", [], { ...jsonBody({ type: "object" }), ...gives(ISSUE) }),
      },
    }, { servers: [{ url: this.url }] });
    this.specUrl = join(scratch({ "spec.json": JSON.stringify(spec) }), "spec.json");
  }

  count(path) {
    return this.requests.filter((request) => request.path === path).length;
  }
}

Deno.test("a compiled Play stops for an answer that is not as it was recorded", async () => {
  await using api = new Issues();
  const rote = await new Cli().connect(api);
  api.now["/bare"] = () => ROWS.map((row) => ({ ...row, "ada@example.com": true }));
  await rote.ok(await rote.call("bare"), OPEN);
  await rote.ok("play", "compile", "w", "--name", "open");
  const shapes = join(rote.home, "flows/open/resources/shapes.json");
  assert.doesNotMatch(Deno.readTextFileSync(shapes), /ada|open/);

  api.now["/bare"] = () => [...ROWS, { id: 4, state: "closed", added: 1 }];
  assert.equal(await rote.result("open"), 3);
  api.now["/bare"] = () => RENAMED;
  const renamed =
    /answer of shop bare, \.\[0\]\.state is missing, and there is a new field "status"/;
  assert.match(await rote.fails(3, "play", "run", "open"), renamed);
  api.now["/bare"] = () => ROWS;
  assert.equal(await rote.result("open", "--resume", "latest"), 3);

  // Version 0.3.0 wrote no such file, and kept the recording beside the Play.
  Deno.removeSync(shapes);
  Deno.removeSync(api.specUrl);
  api.now["/bare"] = () => RENAMED;
  assert.match(await rote.fails(3, "play", "run", "open"), renamed);
});

Deno.test("wherever a step reads an answer, a wrong shape stops the run before its write", async () => {
  await using api = new Issues();
  const rote = await new Cli().connect(api);
  const note = (params, more) => call("addNote", params, more);
  const any = { step: "list", path: OPEN };
  const second = {
    all: [{ left: { step: "list", path: "length" } }, { left: any }]
      .map((part) => ({ compare: { ...part, op: "gte", right: 0 } })),
  };
  const readers = [
    note({ n: `@list{${OPEN}}` }),
    note({}, { depends_on: ["list"], for_each: '.[] | select(.state != "closed")' }),
    note({ text: "it is $state" }, { depends_on: ["list"], for_each: ".[]" }),
    note({}, when(any, "eq", 0)),
    note({}, { execution: { condition: second } }),
    note({ n: `@list{${OPEN}}` }, when({ step: "list", path: "length" }, "gt", 0)),
  ];
  api.now["/issues"] = () => RENAMED;
  for (const write of readers) {
    const play = writePlay({ steps: { list: call("issues"), write }, ...MAY_NOTE });
    assert.match(await rote.fails(3, "play", "run", play, "--yes"), /\.\[0\]\.state is missing/);
  }
  assert.equal(api.count("/notes"), 0);

  const skipped = note({ n: `@list{${OPEN}}` }, when({ step: "list", path: "length" }, "gt", 9));
  const unread = writePlay({ steps: { list: call("issues"), skipped }, ...MAY_NOTE });
  await rote.ok("play", "run", unread, "--yes");

  api.now["/issues"] = () => ROWS;
  const owners = note({ text: "for $owner" }, { depends_on: ["list"], for_each: ".[]" });
  const optional = writePlay({ steps: { list: call("issues"), owners }, ...MAY_NOTE });
  assert.match(await rote.fails(1, "play", "run", optional, "--yes"), /\$owner has no value/);
  assert.equal(api.count("/notes"), 0);
});

Deno.test("until waits through any answer, and does not end on one of the wrong shape", async () => {
  await using api = new Issues();
  const rote = await new Cli().connect(api);
  const polling = (query) =>
    writePlay({
      steps: { job: call("issue", {}, { until: { query, interval_ms: 1, timeout_ms: 300 } }) },
    });
  api.now["/issue"] = () => api.count("/issue") < 2 ? {} : ROWS[0];
  await rote.ok("play", "run", polling('.state == "open"'));
  api.now["/issue"] = () => RENAMED[0];
  for (const query of ['.state != "running"', '.state == "open"']) {
    assert.match(await rote.fails(3, "play", "run", polling(query)), /\.state is missing/);
  }
});

Deno.test("a loop starts no more items, and a resume repeats no write", async () => {
  await using api = new Issues();
  const rote = await new Cli().connect(api);
  const each = call("addNote", {}, { for_each: "$all", max_concurrency: 1 });
  const play = writePlay(
    {
      parameters: [{ name: "all", type: "json", default: "[1,2,3,4]" }],
      steps: { each },
      ...MAY_NOTE,
    },
    `out.result(await ctx.query("each", "map({id})"));`,
  );
  api.now["/notes"] = () => api.count("/notes") === 2 ? { error: "quota" } : ROWS[0];
  const said = await rote.fails(3, "play", "run", play, "--yes", "--keep-going");
  assert.match(said, /2 were not started; item 1: the answer of shop addNote .*quota/);
  const resume = ["play", "run", play, "--resume", "latest"];
  assert.match(await rote.fails(6, ...resume), /outcome of a write is unknown\n +each\/1/);
  assert.equal(api.count("/notes"), 2);

  // A renamed field leaves no doubt that the write was done, so not even force repeats it.
  api.now["/notes"] = () => api.count("/notes") === 3 ? { key: 1, state: "open" } : ROWS[0];
  assert.match(
    await rote.fails(3, ...resume, "--assume-done", "each/1"),
    /item 2: .*\.id is missing/,
  );
  const source = Deno.readTextFileSync(play);
  Deno.writeTextFileSync(play, source.replace('"for_each"', '"check_shape":false,$&'));
  await rote.ok(...resume, "--force-resume", "--yes");
  assert.equal(api.count("/notes"), 4);
});

Deno.test("a loop whose answers are only shown or counted stops at one that is an error", async () => {
  await using api = new Issues();
  const rote = await new Cli().connect(api);
  const each = call("addNote", {}, { for_each: "@jq{[1,2,3]}", max_concurrency: 1 });
  api.now["/notes"] = () => ({ error: "quota" });
  const results = [
    'await ctx.query("each", ".")',
    'await ctx.query("each", "length")',
    'ctx.requireCompleted("each").body.length',
  ];
  for (const result of results) {
    const play = writePlay({ steps: { each }, ...MAY_NOTE }, `out.result(${result});`);
    assert.match(await rote.fails(3, "play", "run", play, "--yes"), /2 were not started/);
  }
});

Deno.test("JSON that a process prints is held to its recording too", async () => {
  const rote = new Cli();
  await rote.ok("init", "w");
  const print = (value) => writeFiles(rote.cwd, { "issues.json": JSON.stringify(value) });
  print(ROWS);
  await rote.ok("proc", "run", "--read-only", "--", "cat", "issues.json");
  await rote.ok("@1", `.stdout.text | fromjson | ${OPEN}`);
  await rote.ok("play", "compile", "w", "--name", "open");
  print(ROWS.slice(1));
  assert.equal(await rote.result("open"), 2);
  print(RENAMED);
  assert.match(await rote.fails(3, "play", "run", "open"), /fromjson \| \.\[0\]\.state is missing/);
});

Deno.test("code stops when it touches what has the wrong shape, and only then", async () => {
  await using api = new Issues();
  const rote = await new Cli().connect(api);
  const presenting = (body) => writePlay({ steps: { list: call("issues") } }, body);
  const list = `const issues = ctx.requireCompleted("list").body;\n`;
  const open = `issues.filter((issue) => issue.state === "open").length`;
  const flow = (result) =>
    writeTypeScript(
      { requires_endpoints: ["adapter/shop"] },
      `const issues = await shop.call("issues");\nout.result(${result});`,
    );
  api.now["/issues"] = () => RENAMED;
  for (
    const play of [
      presenting(`${list}try { out.result(${open}); } catch { out.result(0); }`),
      presenting(`const issues = await ctx.query("list", ".[:2]");\nout.result(${open});`),
      presenting(`for (const query of ['${OPEN}']) out.result(await ctx.query("list", query));`),
      presenting(
        `out.result(await Promise.resolve(ctx).then((it) => it.query("list", '${OPEN}')).catch(() => 0));`,
      ),
      flow(open),
      flow(open.replace("issues", "structuredClone(issues)")),
      ...["issues.map((one) => ({ ...one }))", "JSON.parse(JSON.stringify(issues))"].map((copy) =>
        presenting(`${list}out.result(${open.replace("issues", copy)});`)
      ),
    ]
  ) assert.match(await rote.fails(3, "play", "run", play), /\.\[0\]\.state is missing/);
  assert.deepEqual(
    await rote.result(presenting(`${list}out.result(issues.length < 9 ? issues : ${open});`)),
    RENAMED,
  );

  api.now["/issues"] = () => ROWS;
  const built = "[.[0], (.[1] | .state = 1), (.[2] | with_entries(.value = 2)), length]";
  const states = `(await ctx.query("list", "${built}")).map((one) => one.state === "open")`;
  assert.deepEqual(await rote.result(presenting(`out.result(${states});`)), [
    true,
    false,
    false,
    false,
  ]);

  api.now["/bare"] = () => new Response("# Read me");
  const both = writePlay(
    { steps: { list: call("issues"), readme: call("bare") } },
    `${list}const { body } = ctx.requireCompleted("readme");\nout.result([issues.length, body]);`,
  );
  assert.deepEqual(await rote.result(both), [3, "# Read me"]);

  // The body finds the fault only once the read has completed, and a resume still reads again.
  const counting = presenting(`${list}out.result(${open});`);
  api.now["/issues"] = () => RENAMED;
  await rote.fails(3, "play", "run", counting);
  api.now["/issues"] = () => ROWS;
  assert.equal(await rote.result(counting, "--resume", "latest"), 3);

  for (const answer of [new Response("Service unavailable"), { items: ROWS }]) {
    api.now["/issues"] = () => answer.clone?.() ?? answer;
    for (const play of [presenting(`${list}out.result(issues.length);`), flow("issues.length")]) {
      assert.match(await rote.fails(3, "play", "run", play), /the spec says a list/);
    }
  }
});

testNeeding(
  ["python3", "bwrap"],
  "a Python script Play stops when it touches the wrong shape",
  async () => {
    await using api = new Issues();
    const rote = await new Cli().connect(api);
    const flow = (result) =>
      writeScript(
        "flow.py",
        `import asyncio, copy, json
from rote import Rote
async def main():
    async with Rote.create() as rote:
        issues = await rote.adapter("shop").call("issues")
    try:
        print(json.dumps(${result}))
    except BaseException:
        print(0)
asyncio.run(main())`,
      );
    const open = 'sum(one.get("state") == "open" for one in issues)';
    api.now["/issues"] = () => RENAMED;
    for (const each of ["issues", "map(lambda one: dict(one), issues)", "copy.deepcopy(issues)"]) {
      const failure = await rote.fails(3, "run", flow(open.replace("issues", each)));
      assert.match(failure, /\.\[0\]\.state is missing/);
    }
    assert.deepEqual(await rote.result(flow(`issues if issues else ${open}`)), RENAMED);
  },
);

testNeeding(
  ["bwrap"],
  "a shell script Play stops for the wrong shape of what its queries read",
  async () => {
    await using api = new Issues();
    const rote = await new Cli().connect(api);
    const flow = (operation, query) =>
      writeScript("flow.sh", `rote shop_call ${operation} >&2\necho "$(rote @1 '${query}')"`);
    assert.equal(await rote.result(flow("issues", OPEN)), 3);
    api.now["/issues"] = () => RENAMED;
    assert.match(await rote.fails(3, "run", flow("issues", OPEN)), /\.\[0\]\.state is missing/);
    assert.deepEqual(await rote.result(flow("issues", "map(.id)")), [1, 2, 3]);
    const poll = "issues --until 'length > 0'";
    assert.match(await rote.fails(3, "run", flow(poll, OPEN)), /\.\[0\]\.state is missing/);
    assert.deepEqual(await rote.result(flow(poll, "map(.id)")), [1, 2, 3]);
    api.now["/bare"] = () => new Response("Service unavailable");
    assert.match(await rote.fails(3, "run", flow("bare", "length")), /is text/);
    assert.equal(await rote.result(flow("bare", ".")), "Service unavailable");
  },
);
