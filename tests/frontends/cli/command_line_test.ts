import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { NAMES } from "../../../runtime/frontends/cli/help/names.ts";
import { parseCommandLine } from "../../../runtime/frontends/cli/parse.ts";
import { expand, loadCommand, splitName } from "../../../runtime/frontends/cli/table.ts";
import { Cli } from "../../support/cli.ts";
import { jsonText, Shop } from "../../support/servers.ts";

Deno.test("bad input gets one message with the way out, and changes nothing", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  await rote.call("listNotes");
  const before = [await rote.ok("ls"), await rote.ok("adapter", "info", "shop")];
  const cases = [
    [["shop_call", "getOrdr", {}], /did you mean getOrder/],
    [["shp_call", "getOrder", {}], /did you mean shop/],
    [["shop_cal"], /did you mean shop_call/],
    [["shop_call", "getOrder", "{id:"], /not valid JSON/],
    [["shop_call", "getOrder", {}], /"id" is required\nhint: rote shop_probe getOrder/],
    [["shop_call", "listOrders", { custmer: "a" }], /did you mean customer/],
    [
      ["shop_call", "listOrders", { customer: "a", state: "opened" }],
      /"state" must be closed or open, got "opened"/,
    ],
    [["shop_call", "getOrder", { id: "@9{.id}" }], /there is no @9/],
    [["shop_probe", "x", "--limit", "0"], /--limit must be/],
    [["@99", "."], /its last response is @1/],
    [["@1", ".["], /syntax error/],
    [["@1", ".", "-s"], /--save needs a value/],
    [["@1", ".", "--rwa"], /did you mean --raw/],
    [["skip", "@1", "@9"], /there is no @9/],
    [["set", "a=1", "b"], /NAME=VALUE/],
    [["set", "a=1", "2b=1"], /not a valid variable name/],
    [["init", "../out"], /not a valid workspace name/],
    [["cd", "ww"], /did you mean w/],
    [["adapter", "lsit"], /did you mean list/],
    [["adapter", "new", "shop", shop.specUrl], /exists already/],
    [["adapter", "new", "x", shop.specUrl, "--auth", "magic"], /auth must be bearer/],
    [["adapter", "set", "shop", "baseurl", "x"], /did you mean base_url/],
    [["adapter", "set", "shop", "base_url", "example"], /must start with http/],
    [["adapter", "set", "shop", "spec", "absent.json"], /no such file/],
    [["play", "run", "hello", "--yes=no"], /--yes takes no value/],
    [["play", "run", "helo"], /did you mean hello/],
    [["play", "run", "hello", "--output=xml"], /human, summary or json/],
  ];
  for (const [words, message] of cases) {
    const stderr = await rote.fails(2, ...words);
    assert.match(stderr, message);
    assert.match(stderr, /^error: .*\n(hint: .*\n)?$/);
  }
  assert.deepEqual([await rote.ok("ls"), await rote.ok("adapter", "info", "shop")], before);
  assert.equal(shop.calls.length, 1);
});

Deno.test("--json prints one object, with data beside the error of a failed call", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const failed = await rote.reply(["shop_call", "listOrders", { customer: "x" }], { exit: 1 });
  assert.deepEqual([failed.ok, failed.data.id, failed.error.code], [false, 1, "call_failed"]);
  assert.deepEqual(Object.keys((await rote.reply(["nonsense"], { exit: 2 })).error), [
    "code",
    "message",
    "hint",
  ]);
  assert.deepEqual(await rote.reply(["query", "@1", ".is_error"]), {
    ok: true,
    data: { id: 1, values: [true], problem: "HTTP 404" },
  });
  await rote.ok("is-error", "@1");
  await rote.fails(1, "is-error", await rote.call("listNotes"));
});

Deno.test("a large response prints little, and its query reaches a pipe whole", async () => {
  await using shop = new Shop();
  shop.special.large = () => ({
    rows: Array.from({ length: 9000 }, (_, n) => ({ n, text: "é".repeat(50) })),
  });
  const rote = await new Cli().connect(shop);
  const { stdout, stderr } = await rote.run(["shop_call", "special", { name: "large" }]);
  assert.equal(stdout, "@1 special, 1.1 MB\n{rows: [9000 × {n, text}]}\n");
  assert.equal((await rote.query("@1", /'(.*)'/.exec(stderr)[1])).length, 5);
  assert.equal((await rote.ok("@1", ".rows[].text", "-r")).length, 9000 * 51 - 1);
});

Deno.test("values stay as typed, and -m unwraps a tool result", async () => {
  await using shop = new Shop();
  shop.special.tool = () => jsonText('{"content": [{"type": "text", "text": "{\\"n\\": 1.0}"}]}');
  const rote = await new Cli().connect(shop);
  await rote.ok("set", "id=007", "empty=", "pair=a=b");
  assert.deepEqual((await rote.data("ls")).variables, { id: "007", empty: "", pair: "a=b" });
  const address = await rote.call("special", { name: "tool" }, "-s", "-t");
  assert.equal(await rote.ok(address, ".n", "-m"), "1.0");
  assert.equal(await rote.ok(address, "content", "-m"), '{"n":1.0}');
});

Deno.test("the workspace is the flag's, the environment's, the directory's, or the last entered", async () => {
  const rote = new Cli();
  assert.match(await rote.fails(2, "ls"), /rote init/);
  assert.ok(!existsSync(rote.home));
  for (const name of ["flag", "env", "here", "last", "other"]) await rote.ok("init", name, "--par");
  await rote.ok("cd", "last");
  const chosen = async (words, options) => (await rote.reply(words, options)).data.workspace;
  const [cwd, env] = [join(rote.home, "rote/workspaces/here"), { ROTE_WORKSPACE: "env" }];
  assert.equal(await chosen(["-w", "flag", "ls"], { cwd, env }), "flag");
  assert.equal(await chosen(["ls"], { cwd, env }), "env");
  assert.equal(await chosen(["ls"], { cwd }), "here");
  assert.equal(await chosen(["ls"]), "last");
});

Deno.test("an adapter is listed, changed and removed, and answers to _ for -", async () => {
  await using shop = new Shop();
  const rote = new Cli();
  await rote.ok("adapter", "new", "my-shop", shop.specUrl, "--yes");
  assert.equal(
    (await rote.data("my_shop_probe", "add", "notes", "--limit", 1)).matches[0].name,
    "addNote",
  );
  await rote.ok("adapter", "set", "my-shop", "auth", "Header:X-Key");
  assert.match(await rote.ok("adapter", "keys", "my-shop"), /auth = header:X-Key/);
  assert.match(await rote.ok("adapter", "list"), /my-shop +5 operations .* no credential/);
  await rote.ok("adapter", "remove", "my-shop");
  assert.deepEqual([await rote.data("adapter", "list"), [
    ...Deno.readDirSync(join(rote.home, "adapters")),
  ]], [{ adapters: [] }, []]);
});

Deno.test("sixteen processes record into one workspace and lose nothing", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const ids = Array.from({ length: 16 }, (_, n) => `o${n}`);
  const addresses = await Promise.all(ids.map((id) => rote.call("getOrder", { id })));
  assert.deepEqual(await Promise.all(addresses.map((address) => rote.query(address, ".id"))), ids);
});

Deno.test("every example in the help is a line that its own command accepts", async () => {
  for (const command of await Promise.all(NAMES.map(loadCommand))) {
    for (const example of command.examples) {
      const line = example.replace(/^.*?rote | (<|&&) .*/g, "");
      const argv = expand(line.match(/'[^']*'|"[^"]*"|\S+/g));
      const found = splitName(argv);
      assert.equal(found?.name, command.name, example);
      await parseCommandLine(command, found.rest);
    }
  }
  assert.match(await new Cli().ok("flow", "compile", "--help"), /--params A,B/);
});
