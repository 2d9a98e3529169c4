import assert from "node:assert/strict";
import { join } from "node:path";
import fc from "fast-check";
import { openAdapter } from "../../runtime/adapters/adapter.ts";
import { buildArguments } from "../../runtime/adapters/command/argv.ts";
import { describe } from "../../runtime/adapters/command/describe.ts";
import { buildRequest } from "../../runtime/adapters/command/request.ts";
import { Home } from "../../runtime/base/home.ts";
import { Rote } from "../../mod.ts";
import {
  Cli,
  execute,
  filesHolding,
  ROOT,
  scratch,
  writeFiles,
  writePlay,
} from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";
import { Web } from "../support/servers.ts";

const text = { type: "string", required: true };

function declaration(operations, more = {}) {
  const entries = Object.entries(operations)
    .map(([name, operation]) => [name, { summary: name, read_only: true, ...operation }]);
  return { command_adapter: 1, program: "sh", operations: Object.fromEntries(entries), ...more };
}

const script = (source, more = {}) => ({ args: ["-c", source], ...more });

function fileOf(source) {
  const content = typeof source === "string" ? source : JSON.stringify(source);
  return join(scratch({ "tool.yaml": content }), "tool.yaml");
}

function read(source) {
  const content = typeof source === "string" ? source : JSON.stringify(source);
  return describe({ location: "file:///tool.yaml", bytes: new TextEncoder().encode(content) });
}

async function cliWith(source) {
  const cli = new Cli();
  await cli.ok("adapter", "new", "shop", fileOf(source));
  await cli.ok("init", "w");
  return cli;
}

async function fingerprintOf(source) {
  const root = scratch();
  const [rote, home] = [new Rote({ home: root }), new Home(root)];
  await rote.addAdapter("tool", fileOf(source));
  const { operation } = await (await openAdapter(home, "tool")).prepared("run");
  rote.close();
  home.close();
  return operation.fingerprint;
}

const argv = (args, given, defaults = {}) =>
  buildArguments({ program: "tool", args, defaults }, given, "tool run");

Deno.test("optional groups drop, booleans switch, lists repeat and defaults fill in", () => {
  const args = ["-n<n>", ["--by", "<by>"], ["--all", "<all>"], ["-l", "<labels>"], ["--c=<color>"]];
  assert.deepEqual(argv(args, { all: false, labels: [] }, { n: 5 }), ["-n5"]);
  assert.deepEqual(
    argv(args, { n: 12345678901234567890n, by: "", all: true, labels: ["a b", "c"], color: false }),
    ["-n12345678901234567890", "--by", "", "--all", "-l", "a b", "-l", "c", "--c=false"],
  );
  assert.deepEqual(argv(["<<a>>", "<a>", "<b>"], { a: "<b>", b: { c: 1 } }), [
    "<a>",
    "<b>",
    '{"c":1}',
  ]);
});

Deno.test("a value is not dropped in silence for want of its neighbour", () => {
  const args = [["--range", "<from>..<to>"]];
  assert.throws(() => argv(args, { from: "a" }), /"from" has no effect without "to"/);
  assert.deepEqual(argv(args, {}, { to: "HEAD" }), []);
});

Deno.test("a value that could be taken for an option is refused unless -- comes before it", () => {
  const refused = [
    [["<a>"], { a: "--help" }],
    [["<a>", "--"], { a: "-" }],
    [["--name", "<a>"], { a: -1 }],
    [["<a>"], { a: ["x", "-y"] }],
    [["-<a>"], { a: "-force" }],
    [["<a><b>"], { a: "", b: "-x" }],
    [["<a>-x"], { a: "" }],
    [[["--", "<b>"], "<a>"], { a: "-x" }],
  ];
  for (const [args, given] of refused) {
    assert.throws(() => argv(args, given), /taken for an option/);
  }
  assert.deepEqual(argv(["--n=<a>", "--", "<a>"], { a: "-x" }), ["--n=-x", "--", "-x"]);
});

Deno.test("a value goes into a script only if it cannot be code there", () => {
  const run = (program, args, a) => buildArguments({ program, args }, { a }, "tool run");
  for (const a of ["x; touch y", "$(id)", "a b", "it's", "*", "a\nb"]) {
    assert.throws(() => run("sh", ["-c", "wc -l <a>"], a), /within a script/);
    assert.equal(run("sh", ["-c", 'wc -l "$1"', "--", "<a>"], a).at(-1), a);
    assert.equal(run("sh", ["-c", "<a>"], a).at(-1), a);
  }
  assert.throws(() => run("python3", ["-c", "print('<a>')"], "'+x+'"), /within a script/);
  assert.throws(() => run("jq", ["-n", '"<a>"'], '", env, "'), /within a script/);
  assert.equal(run("sh", ["-c", "wc -l <a>"], "docs/Zoë_2.md").at(-1), "wc -l docs/Zoë_2.md");
});

Deno.test("a value that no argument can carry is refused", () => {
  assert.throws(() => argv(["<a>"], { a: "x\0y" }), /"a" holds a NUL/);
  assert.throws(() => argv(["<a>"], { a: "\ud800" }), /half a character/);
  assert.throws(() => argv(["<a>"], { a: "x".repeat(2 ** 17) }), /128 KiB/);
  assert.throws(() => argv(["<a>"], { a: Array(9).fill("x".repeat(2 ** 16)) }), /512 KiB/);
});

Deno.test("any text arrives as exactly one argument, and whole on standard input", async () => {
  const cli = await cliWith(declaration({
    echo: {
      parameters: { words: { type: "array", required: true }, input: text },
      args: ["-c", `printf '%s\\0' "$@"; cat`, "--", "<words>"],
      stdin: "<input>",
    },
  }));
  const random = fc.sample(fc.string({ unit: "grapheme" }), { seed: 3, numRuns: 50 });
  const words = [
    "",
    "a b",
    "$(id) `id` $HOME",
    "'\"\\",
    "*",
    "x\ny",
    "-rf",
    "<input>",
    "007",
    ...random,
  ];
  const input = "é\n".repeat(20_000);
  const address = await cli.call("echo", { words, input }, "--literal");
  assert.deepEqual((await cli.query(address, ".")).split("\0"), [...words, input]);
});

Deno.test("each output mode keeps all of stdout, with every digit", async () => {
  const big = "12345678901234567890";
  const cli = await cliWith(declaration({
    json: script(`echo '{"n": ${big}}'`, { output: "json" }),
    json_lines: script(`printf '${big}\\r\\n\\n[]'`, { output: "json_lines" }),
    lines: script("printf 'a\\r\\n\\nb\\n'; exit 1", { output: "lines", ok_exit: [0, 1] }),
    text: script("yes | head -c 3000000 >&2; yes | head -c 3000000"),
    bytes: script("printf '\\377'"),
  }));
  assert.equal(await cli.ok(await cli.call("json"), ".n"), big);
  assert.equal(await cli.ok(await cli.call("json_lines"), "tojson", "-r"), `[${big},[]]`);
  assert.deepEqual(await cli.query(await cli.call("lines"), "."), ["a", "", "b"]);
  assert.equal(await cli.query(await cli.call("text"), "length"), 3_000_000);
  assert.equal(await cli.query(await cli.call("bytes"), ".base64"), "/w==");
});

Deno.test("a bad exit or broken output is a failed response that keeps the evidence", async () => {
  const cli = await cliWith(declaration({
    bad: script("echo half; yes noise | head -n 9000 >&2; echo why >&2; exit 3"),
    broken: script("echo 1; echo 2,3", { output: "json_lines" }),
    two: script("echo 1 2", { output: "json" }),
    endless: script("cat /dev/zero"),
  }));
  assert.match(await cli.fails(1, "shop_call", "bad"), /failed with exit status 3/);
  const { exit, stdout, stderr } = await cli.query("@1", ".");
  assert.deepEqual([exit, stdout], [3, "half\n"]);
  assert.match(stderr, /^…(noise\n){1000,1400}why\n$/);
  assert.match(await cli.fails(1, "shop_call", "broken"), /line 2 is not JSON/);
  assert.match(await cli.fails(1, "shop_call", "two"), /not one JSON value/);
  assert.match(await cli.fails(1, "shop_call", "endless"), /more than 256 MiB/);
});

Deno.test("a write needs confirmation, and one that times out has an unknown outcome", async () => {
  const cli = await cliWith(declaration({ slow: script("sleep 600", { read_only: undefined }) }));
  await cli.ok("adapter", "set", "shop", "timeout", "0.2");
  const { error } = await cli.reply(["shop_call", "slow"], { exit: 5 });
  const message = await cli.fails(1, "shop_call", "slow", "--confirm", error.confirm_token);
  assert.match(message, /no end within 0.2 s.*outcome unknown/);
});

Deno.test("a missing program is an error that records nothing", async () => {
  const cli = await cliWith(declaration({ run: { args: [] } }, { program: "rote-test-absent" }));
  assert.match(await cli.fails(2, "shop_call", "run"), /cannot run rote-test-absent: .* on PATH/);
  await cli.fails(2, "@1", ".");
});

Deno.test("a program with a path is found from the declaration", async () => {
  const source = declaration({ run: { args: [] } }, { program: "./tool.sh", permissions: {} });
  const folder = scratch({ "tool.sh": "#!/bin/sh\necho ran\n", "t.json": JSON.stringify(source) });
  Deno.chmodSync(join(folder, "tool.sh"), 0o755);
  const cli = new Cli();
  await cli.ok("adapter", "new", "shop", join(folder, "t.json"));
  await cli.ok("init", "w");
  assert.equal(await cli.query(await cli.call("run"), "."), "ran\n");
});

Deno.test("a secret reaches the process, and is stored nowhere, even in part", async () => {
  const secret = "tok-3f9a1c77e2b84d05";
  const cli = await cliWith(declaration({
    show: script('echo "$MODE ${#TOKEN} $TOKEN"'),
    cut: script('echo "$TOKEN" >&2; yes | head -c 8176 >&2; exit 1'),
  }, { secrets: { TOKEN: "deploy" }, env: { MODE: "fast" } }));
  assert.match(await cli.fails(4, "shop_call", "show"), /rote token set deploy/);
  await cli.run(["token", "set", "deploy"], { stdin: secret });
  assert.match(await cli.ok("shop_call", "show"), /^@1 .*"fast 20 \[redacted:deploy\]/s);
  await cli.fails(1, "shop_call", "cut");
  assert.deepEqual(filesHolding(cli.home, secret.slice(-10)), []);
});

Deno.test("a preview shows the arguments and no secret", async () => {
  const source = declaration({ run: { parameters: { a: text }, args: ["<a>"] } }, {
    secrets: { TOKEN: "deploy" },
  });
  const [{ binding }] = (await read(source)).operations;
  const connection = { home: new Home(scratch()), secret: () => Promise.resolve("s3cret") };
  const preview = (await buildRequest({ binding, body: { value: { a: "x y" } } }, connection))
    .preview();
  assert.deepEqual([preview.request, preview.argv], ["sh 'x y'", ["sh", "x y"]]);
  assert.doesNotMatch(JSON.stringify(preview), /s3cret/);
});

Deno.test("a faulty declaration is refused by the name of its key", async () => {
  const run = (more, top) =>
    declaration({ run: { args: ["<a>"], parameters: { a: text }, ...more } }, top);
  const a = (schema, args = [["<a>"]]) => run({ parameters: { a: schema }, args });
  const list = { type: "array" };
  const cases = [
    [run({}, { permission: {} }), /it has no key permission; did you mean permissions\?/],
    [run({}, { permissions: null }), /permissions must be an object/],
    [run({ readonly: true }), /operations.run has no key readonly; did you mean read_only\?/],
    [
      a({ type: "string", requried: true }),
      /parameters.a has no key requried; did you mean required\?/,
    ],
    [a({ type: "text" }), /operations.run.parameters.a.type must be string, integer/],
    [a({ type: "string", pattern: "(" }), /parameters.a is not a valid schema/],
    [a({ type: "integer", default: "x" }), /default that does not fit/],
    [a({ type: "string" }, ["--name", "<a>"]), /operations.run.args.1 holds the optional <a>/],
    [a({ type: "boolean" }), /is a switch with no words/],
    [run({ parameters: { a: list, b: list }, args: [["<a>", "<b>"]] }), /two lists/],
    [run({ parameters: { name: text }, args: ["<nmae>"] }), /<nmae>.* did you mean name\?/],
    [run({ args: [] }), /operations.run.parameters.a is not used/],
    [run({ args: "log <a>" }), /operations.run.args must be an array/],
    [run({}, { program: "<a>" }), /program cannot hold a parameter/],
    [run({}, { secrets: { "A B": "x" } }), /secrets has the key "A B"/],
    ["command_adapter: 1\nprogram: a\nprogram: b\n", /unique at line 3/],
  ];
  for (const [source, message] of cases) {
    await assert.rejects(read(source), { code: "invalid_spec", message });
  }
  await assert.rejects(read({ command_adapter: 2, novel: true }), { code: "newer_format" });
});

Deno.test("words keep their spelling, in a file with a BOM and CRLF too", async () => {
  const source = "\ufeffcommand_adapter: 1\r\nprogram: a\r\noperations:\r\n  run:\r\n" +
    "    summary: Run\r\n    args: [-1, 007, 1.10, no]\r\n";
  assert.deepEqual((await read(source)).operations[0].binding.args, ["-1", "007", "1.10", "no"]);
});

Deno.test("a declaration is not taken from a URL, at first or later", async () => {
  const source = declaration({ run: script(":") });
  await using web = new Web(() => source);
  const cli = await cliWith(source);
  assert.match(await cli.fails(2, "adapter", "new", "far", web.url), /must be a local file/);
  assert.match(
    await cli.fails(2, "adapter", "set", "shop", "spec", web.url),
    /must be a local file/,
  );
});

Deno.test("all that a process is given is in the fingerprint, and no prose is", async () => {
  const make = (more, top) =>
    declaration(
      { run: { parameters: { a: { type: "string" } }, args: [["<a>"], "x y"], ...more } },
      {
        permissions: { read: [".", "/data"] },
        ...top,
      },
    );
  const widened = (more) => make({}, { permissions: { read: [".", "/data"], ...more } });
  const different = [
    make(),
    make({ args: [["<a>"], "x", "y"] }),
    make({ args: [["<a>", "x y"]] }),
    make({ stdin: "<a>" }),
    make({ output: "lines" }),
    make({ ok_exit: [0, 1] }),
    make({ parameters: { a: { type: "string", default: "b" } } }),
    make({}, { program: "bash" }),
    make({}, { permissions: undefined }),
    make({}, { env: { A: "b" } }),
    make({}, { secrets: { A: "b" } }),
    make({}, { secrets: { A: "c" } }),
    ...[{ read: ["/"] }, { write: ["."] }, { net: true }, { env: ["A"] }].map(widened),
  ];
  const fingerprints = [];
  for (const source of different) fingerprints.push(await fingerprintOf(source));
  assert.equal(new Set(fingerprints).size, different.length);
  const reworded = make({ summary: "Other" }, {
    title: "T",
    permissions: { read: ["/data", "."] },
  });
  assert.equal(await fingerprintOf(reworded), fingerprints[0]);
  assert.equal(
    fingerprints[0],
    "sha256:02e6a662db9a3852cee7a96ecb6c809634345dd543ac2bd81f3ca10027aef8ee",
  );
});

Deno.test("a Play stops when its declaration gains a permission", async () => {
  const source = declaration({ run: script("echo 1") }, { permissions: {} });
  const [file, cli] = [fileOf(source), new Cli()];
  await cli.ok("adapter", "new", "shop", file);
  const play = writePlay({ steps: { one: { endpoint: "adapter/shop", method: "run" } } });
  await cli.ok("play", "run", play);
  Deno.writeTextFileSync(file, JSON.stringify({ ...source, permissions: { net: true } }));
  assert.match(await cli.fails(3, "play", "run", play), /net on/);
});

testNeeding(
  ["git", "bwrap"],
  "the manual's example reads a real repository and commits",
  async () => {
    const manual = Deno.readTextFileSync(join(ROOT, "docs/command-adapters.md"));
    const example = /```yaml\n(.*?)```/s.exec(manual)[1];
    const cli = await cliWith(example);
    const git = (...args) => execute("git", args, { cwd: cli.cwd });
    writeFiles(cli.cwd, { "-a.txt": "a", "b.txt": "b" });
    await git("init");
    await git("config", "user.name", "Ada");
    await git("config", "user.email", "ada@example.com");
    await cli.ok("adapter", "set", "shop", "write_guard", "audit");
    for (const name of ["-a.txt", "b.txt"]) {
      await git("add", "--", name);
      await cli.call("commit", { message: `Add ${name}; "quoted"` });
    }
    const subjects = async (given) =>
      (await cli.query(await cli.call("log", given), ".")).map((line) => line.slice(41));
    assert.deepEqual(await subjects({ count: "1", author: "Ada" }), ['Add b.txt; "quoted"']);
    assert.deepEqual(await subjects({ paths: ["-a.txt"] }), ['Add -a.txt; "quoted"']);
    assert.deepEqual(await subjects({ merges: true }), []);
    assert.match(await cli.fails(2, "shop_call", "log", { revision: "--all" }), /for an option/);

    await cli.ok("adapter", "set", "shop", "spec", fileOf(example.replace("write: [.git]", "")));
    await cli.ok("init", "narrower");
    const denied = await cli.fails(1, "shop_call", "commit", { message: "No" });
    assert.match(denied, /exit status 128 .*permissions\.write/);
  },
);
