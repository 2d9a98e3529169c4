import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { readDefinition } from "../../runtime/plays/format/definition.ts";
import { Cli, playSource, scratch, writeFiles, writePlay } from "../support/cli.ts";
import { exec, sh, when } from "../support/plays.ts";

const comment = (yaml) =>
  `/**\n * @rote-frontmatter\n * ---\n${yaml.replace(/^/gm, " * ")}\n * ---\n */\n`;

Deno.test("an unquoted description may hold a colon, at the top and in a parameter", () => {
  const { description, parameters, version } = readDefinition(
    comment(
      `name: it\nversion: 1.0.0\ndescription: Audit: it's what we do\n  and more: here\nmetadata:\n  version: 1.10\n  rote_version: 1.0
  parameters:\n  - description: Form: a/b\n    name: a\n  - name: b\n    description: >\n      kept: as is`,
    ),
    "main.ts",
  );
  assert.equal(description, "Audit: it's what we do and more: here");
  assert.deepEqual(parameters.map((one) => one.description), ["Form: a/b", "kept: as is\n"]);
  assert.equal(version, "1.10");
});

Deno.test("a line of dashes within a description does not end the frontmatter", () => {
  const source = comment("name: it\ndescription: |\n  one\n  ---\n  two\nparameters: [{name: a}]");
  assert.equal(readDefinition(source, "main.ts").parameters.length, 1);
});

Deno.test("a script has its frontmatter in # lines, however it was saved", () => {
  const clean =
    "#!/bin/sh\n# About it.\n# @rote-frontmatter\n# ---\n# name: it\n# parameters:\n#   - name: a\n# ---\necho\n";
  for (const source of [clean, clean.replaceAll("\n", " \r\n\r\n")]) {
    const { name, body, parameters } = readDefinition(source, "FLOW.SH");
    assert.deepEqual([name, body, parameters[0].name], ["it", "shell", "a"]);
  }
  assert.throws(
    () => readDefinition(clean.replace("# ---\necho", "echo"), "a.py"),
    /a line with ---/,
  );
});

Deno.test("a malformed Play exits with 2 before any step, and names the line or key", async (test) => {
  const folder = scratch();
  const first = sh(`touch ${folder}/ran`);
  const play = (steps, front, files) =>
    writePlay(
      { permissions: { write: [folder] }, steps: { first, ...steps }, ...front },
      "",
      files,
    );
  const faults = [
    [join(scratch({ "main.ts": comment("name: it\nsteps: [") }), "main.ts"), /at line 5/],
    [play({ a: sh("", { depends_on: ["a"] }) }), /cycle: a needs a/],
    [play({ a: { type: "process.exce" } }), /steps.a.type: .* did you mean process.exec/],
    [play({ a: { type: "browser.click" } }), /steps.a needs either target or ref/],
    [play({ a: { argv: ["true"] } }), /steps.a needs type: process.exec/],
    [
      play({ a: sh("", { depend_on: ["first"] }) }),
      /steps.a has no key depend_on; did you mean depends_on/,
    ],
    [play({ a: sh("", { depends_on: ["frist"] }) }), /there is no step frist; did you mean first/],
    [play({ a: exec("ls -l") }), /steps.a.argv must be an array/],
    [
      play({ a: exec(["cat", "@resource{gone.py}"]) }, {}, { "resources/gone.sh": "" }),
      /resources\/gone.py.*did you mean resources\/gone.sh/,
    ],
    [play({ a: exec(["cat", "@resource{../main.ts}"]) }), /no file of its package/],
    [play({ a: exec(["cat", "@resource{$x.py}"]) }), /cannot hold a parameter/],
    [
      play({ a: sh("", when({ param: "deap" }, "eq", 1)) }, { parameters: [{ name: "deep" }] }),
      /no parameter deap; did you mean deep/,
    ],
    [play({ a: sh("", when({ step: "first" }, "equals", 1)) }), /compare.op must be eq, ne/],
    [
      play({ a: exec(["echo", "@first{.stdout.text"]) }),
      /steps.a: the brace of @first.* is never closed/,
    ],
    [
      play({ a: exec(["echo", "@first{.stdout | spilt(1)}"]) }),
      /steps.a: .* is no query: spilt\/1 is not defined/,
    ],
    [play({ a: sh("", { depends_on: ["first"], for_each: ".rows[" }) }), /steps.a: .* is no query/],
    [
      play({ a: sh("", { for_each: "@jq{[1]}", ...when({ step: "first" }, "eq", "$item") }) }),
      /select\(\) in for_each/,
    ],
    [writePlay({ step: { first } }), /did you mean steps/],
    [play({ a: { type: "play", play: "absent" } }), /steps.a of made: there is no Play absent/],
    [play({ a: { type: "play", play: "./" } }), /form a cycle/],
    [play({ a: { type: "play", play: "hello", params: { nmae: 1 } } }), /no parameter nmae/],
    [play({}, { permissions: { wirte: [] } }), /permissions has no key wirte; did you mean write/],
    [play({}, { permissions: { read: ["$HOME"] } }), /no parameter HOME; write ~/],
    [
      play({}, { permissions: { write: [folder, "/no/such"] } }),
      /cannot allow writes to \/no\/such/,
    ],
    [play({}, { parameters: [{ name: "n", type: "integer", required: true }] }), /n is required/],
    [play({}, {}, { "deps.toml": "[[tools]\n" }), /deps.toml: .* at line 1/],
    [
      play({}, {}, { "deps.toml": "[[tool]]\n" }),
      /has no key tool; did you mean tools/,
    ],
    [
      play({}, {}, { "deps.toml": '[[tools]]\nid = "no-such-tool"' }),
      /there is no no-such-tool on PATH/,
    ],
  ];
  const rote = new Cli();
  for (const [path, message] of faults) {
    await test.step(
      message.source,
      async () => assert.match(await rote.fails(2, "run", path, "--yes"), message),
    );
  }
  assert.ok(!existsSync(`${folder}/ran`));
});

Deno.test("the frontmatter names a Play wherever it lies, and two of one name are an error", async () => {
  const rote = new Cli();
  const named = (name, result) => playSource({ name }, `out.result("${result}");`);
  writeFiles(rote.home, {
    "flows/folder/main.ts": named("inner", "a"),
    "flows/acme/tool@1.9.0/main.ts": named("tool", "old"),
    "flows/shop/single.ts": named("single", "c"),
  });
  const results = (...names) => Promise.all(names.map((name) => rote.result(name)));
  assert.deepEqual(await results("inner", "folder", "tool", "single"), ["a", "a", "old", "c"]);
  writeFiles(rote.home, { "flows/acme/tool@1.10.0/main.ts": named("tool", "new") });
  assert.match(await rote.fails(2, "run", "tool"), /2 Plays are named tool\n.*1.10.0.*\n.*1.9.0/);
  assert.deepEqual(await results("acme/tool", "acme/tool@1.9.0"), ["new", "old"]);
  writeFiles(rote.home, { "flows/acme/tool@1.9.0/main.ts": named("renamed", "old") });
  assert.deepEqual(await results("tool", "renamed"), ["new", "old"]);
});

Deno.test("each execution model runs what it says", async () => {
  const rote = new Cli();
  const run = async (execution_model) => {
    const play = writePlay(
      { metadata: { execution_model }, steps: { a: exec(["true"]) } },
      'out.result("body");',
    );
    const { steps, result } = await rote.data("run", play);
    return [Object.keys(steps), result];
  };
  assert.deepEqual(await run("steps_with_presentation"), [["a"], "body"]);
  assert.deepEqual(await run("steps_only"), [["a"], null]);
  assert.deepEqual(await run(undefined), [["a"], null]);
  assert.deepEqual(await run("legacy"), [[], "body"]);
});

Deno.test("the published schema is a valid one, and tells a good step from a bad", async () => {
  const validate = new Ajv2020({ strict: false }).compile(
    JSON.parse(await new Cli().ok("play", "schema")),
  );
  assert.ok(
    validate({ name: "a", steps: { a: sh("", { retry: 2, until: "true", "x-note": 1 }) } }),
  );
  assert.ok(!validate({ name: "a", steps: { a: sh("", { retry: "twice" }) } }));
});

Deno.test("the result is held to output.schema only on request", async () => {
  const rote = new Cli();
  const play = (schema) => writePlay({ output: { schema } }, 'out.result({ n: "1" });');
  const typed = (type) => play({ type: "object", properties: { n: { type } } });
  await rote.ok("run", typed("integer"));
  await rote.ok("run", typed("string"), "--check-output");
  assert.match(
    await rote.fails(1, "run", typed("integer"), "--check-output"),
    /result.n must be an integer, got "1"/,
  );
  assert.match(
    await rote.fails(2, "run", play({ n: "a count" }), "--check-output"),
    /is no JSON Schema/,
  );
});

Deno.test("a Play that is added or renamed takes its name at once, even if that is in use", async () => {
  const rote = new Cli();
  const save = (name) =>
    writeFiles(rote.home, { "flows/mine/main.ts": playSource({ name }, 'out.result("mine");') });
  const isBundled = async () => await rote.result("hello") !== "mine";
  assert.ok(await isBundled());
  save("hello");
  assert.ok(!await isBundled());
  save("greeting");
  assert.ok(await isBundled());
  save("hello");
  assert.ok(!await isBundled());

  const saveOther = (name) =>
    writeFiles(rote.home, { "flows/acme/other/main.ts": playSource({ name }) });
  const assertTaken = async () =>
    assert.match(await rote.fails(2, "run", "hello"), /2 Plays are named hello/);
  Deno.mkdirSync(`${rote.home}/flows/acme/other`, { recursive: true });
  assert.ok(!await isBundled());
  saveOther("hello");
  await assertTaken();
  saveOther("other");
  assert.ok(!await isBundled());
  saveOther("hello");
  await assertTaken();
});
