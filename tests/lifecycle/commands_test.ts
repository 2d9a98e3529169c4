import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Cli, filesHolding, writeFiles } from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";
import { call, exec, MAY_NOTE, when, writeScript } from "../support/plays.ts";
import { parameter } from "../support/servers.ts";
import { scriptOf } from "../../runtime/plays/format/script_export.ts";
import { connected, install, recordFirstOrder, shell } from "./setup.ts";

const resultOf = (step, query) =>
  `const result = await ctx.query("${step}", ${JSON.stringify(query)});\nout.result(result);`;

Deno.test("an export to .ts or a folder runs, holds no response and replaces nothing unasked", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  await recordFirstOrder(rote);
  await rote.ok("export", "out/first.ts", "--params", "customer");
  await rote.ok("workspace", "export", "out/whole", "--params", "customer", "--format", "steps");
  for (const path of ["out/first.ts", "out/whole/main.ts"]) {
    assert.deepEqual(await rote.result(path, "bo"), { label: "label of b1" });
    await rote.ok("play", "lint", path);
  }
  assert.deepEqual(filesHolding(rote.cwd, "label of a1"), []);
  await rote.ok("export", "out/first.ts", "--params", "customer");
  assert.match(await rote.fails(2, "export", "out/first.ts"), /--force/);
  await rote.fails(2, "export", "out/first.txt");
});

testNeeding(
  ["bwrap"],
  "an export to .sh runs by itself, and can be forked, extended and exported again",
  async () => {
    const { shop, rote } = await connected();
    await using _shop = shop;
    const odd = `it's "$(touch x)" $customer @1{.}`;
    shop.orders[odd] = ["o1"];
    await recordFirstOrder(rote);
    const path = join(rote.home, "flows/shop/first.sh");
    await rote.ok("export", path, "--params", "customer");
    const direct = await shell(rote, '"$@"', path, odd);
    assert.equal(direct.stdout, '{"label":"label of o1"}\n', direct.stderr);
    assert.deepEqual(await rote.result("first"), { label: "label of a1" });
    assert.deepEqual(await rote.result("first", "bo", "--no-sandbox"), { label: "label of b1" });
    await rote.ok("play", "release", "first");

    const forked = await rote.data(
      "flow",
      "fork",
      path,
      "--as",
      "mine",
      "--params",
      "customer=bo",
      "--replay",
    );
    assert.deepEqual(forked.result, { label: "label of b1" });
    await rote.ok(await rote.call("getOrder", { id: "@2{.id}-copy" }), ".label");
    await rote.ok("export", "longer.sh", "--params", "customer");
    assert.equal(await rote.result("longer.sh", "ada"), "label of a1-copy");
    await rote.fails(2, "flow", "fork", path, "--as", "mine");
    await rote.fails(2, "flow", "fork", path, "--as", "other", "--params", "custmer=bo");
    assert.ok(!existsSync(join(rote.home, "rote/workspaces/other")));
  },
);

testNeeding(
  ["bwrap"],
  "loops, conditions, types, scripts and odd text mean the same as commands",
  async () => {
    const { shop, rote } = await connected();
    await using _shop = shop;
    writeFiles(rote.cwd, { "data/x.txt": "inside" });
    const front = {
      parameters: [
        { name: "id", default: "ada" },
        { name: "most", type: "integer", default: 1 },
        { name: "words", type: "list", default: ["p", "q"] },
        { name: "folder", type: "path", default: "data" },
        { name: "loud", type: "boolean", default: false },
      ],
      steps: {
        stamp: call("getOrder", { id: "@jq{$most + 1}" }),
        list: call("listOrders", { customer: "$id" }, { until: ".items | length > 0" }),
        each: call("getOrder", { id: '@jq{$id}s-@jq{$item.id}-@jq{"$most @1{.}"}' }, {
          depends_on: ["list"],
          for_each: ".items[:$most]",
        }),
        said: exec(["sh", "@resource{say.sh}", "$item"], {
          for_each: "$words",
          cwd: "$folder",
          read_only: true,
        }),
        loud: call("getOrder", { id: "loud" }, when({ param: "loud" }, "eq", true)),
        after: call("getOrder", { id: "after" }, { depends_on: ["loud"] }),
        many: call(
          "getOrder",
          { id: "many" },
          when({ step: "list", path: ".items | length" }, "gt", "2"),
        ),
      },
    };
    const resources = { "say.sh": 'set -eu\nprintf \'%s %s\' "$1" "$(cat x.txt)"\n' };
    const query = "[map(.id), @said{map(.stdout.text)}, @stamp{.id}]";
    const path = install(rote, "rich", front, resultOf("each", query), {
      "resources/say.sh": resources["say.sh"],
    });
    const script = writeScript(
      "rich.sh",
      scriptOf({ "main.ts": Deno.readTextFileSync(path), "resources/say.sh": resources["say.sh"] }),
    );
    const observe = async (work) => {
      shop.requests.length = 0;
      return { result: await work(), calls: shop.calls.map(({ path }) => path).sort() };
    };
    assert.equal(await rote.ok("decompile", script), await rote.ok("decompile", "rich"));
    for (const words of [[], ["bo", "most=2", "words=r", "loud=true"]]) {
      const expected = await observe(() => rote.result("rich", ...words));
      assert.deepEqual(
        await observe(async () => (await rote.data("replay", ...words)).result),
        expected,
      );
      assert.deepEqual(await observe(() => rote.result(script, ...words)), expected);
    }
  },
);

Deno.test("a replay stops at a guarded write, and goes on from there with its token", async () => {
  const { shop, rote } = await connected("confirm");
  await using _shop = shop;
  const steps = {
    a: call("addNote", { text: "$text" }),
    b: call("listNotes", {}, { depends_on: ["a"] }),
  };
  install(rote, "note", { ...MAY_NOTE, parameters: [{ name: "text" }], steps }, resultOf("b", "."));
  await rote.ok("flow", "fork", "note", "--params", "text=a, b");
  const { error } = await rote.reply(["replay"], { exit: 5 });
  assert.match(error.hint, /rote replay --confirm \w+ -w note-fork/);
  assert.deepEqual(shop.notes, []);
  assert.deepEqual((await rote.data("replay", "--confirm", error.confirm_token)).result, ["a, b"]);
  await rote.fails(2, "replay", "--resume");
});

Deno.test("a script by another hand is read if it only runs rote, and its processes need consent", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  assert.match(await rote.fails(2, "replay"), /rote decompile/);
  const script = (text) => writeScript("flow.sh", `#!/bin/bash\nset -e\n${text}\n`);
  await rote.ok(
    "decompile",
    script(`CUSTOMER="\${1:-ada}" # whose
rote init work --seq
rote shop_call listOrders \\
  "{\\"customer\\": \\"$CUSTOMER\\"}" -s >/dev/null; rote @1 '.items | length' -r`),
  );
  assert.equal((await rote.data("replay")).result, 2);
  const second = await rote.data("replay", "customer=bo");
  assert.deepEqual([second.result, second.workspace], [3, "flow-sh-replay"]);
  for (
    const line of [
      "rote @1 | wc",
      "rote set a=$(id)",
      "if true; then rote ls; fi",
      "rote token set x",
    ]
  ) {
    assert.match(await rote.fails(2, "decompile", script(line)), /line 3/);
  }
  for (
    const flags of [
      "--no-sandbox",
      "--read-only --read-only=false",
      '--read-only "${1:---allow-write=.}"',
    ]
  ) {
    await rote.ok("decompile", script(`rote proc run ${flags} -- touch made`));
    assert.doesNotMatch(await rote.fails(5, "replay"), /no-sandbox/);
  }
});

Deno.test("what does its work in code has no commands", async () => {
  assert.match(await new Cli().fails(2, "decompile", "hello"), /work is in its code/);
});

for (const file of ["one.ts", "one.sh"]) {
  Deno.test(`an export to ${file} has its drift explained, and allowed`, async () => {
    const { shop, rote } = await connected();
    await using _shop = shop;
    await recordFirstOrder(rote);
    await rote.ok("export", file, "--params", "customer");
    shop.spec.paths["/orders/{id}"].get.parameters.push(parameter("region", "query"));
    assert.match(await rote.fails(3, "run", file), /compatible .*"region" was added/);
    assert.deepEqual(await rote.result(file, "--allow-drift=compatible"), { label: "label of a1" });
  });
}

Deno.test("an exported .sh refuses a flag, which it would take for a value", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  await recordFirstOrder(rote);
  await rote.ok("export", "one.sh", "--params", "customer");
  shop.requests.length = 0;
  for (const words of ["--customer bo", "--customer=bo"]) {
    const { code, stderr } = await shell(rote, `./one.sh ${words}`);
    assert.equal(code, 2, stderr);
    assert.match(stderr, /no flag --customer[^]*customer=VALUE/);
  }
  assert.deepEqual(shop.calls, []);
});

Deno.test("an exported .sh is held to the shape of its recording, as its Play is", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  await rote.ok(await rote.call("getOrder", { id: "a1" }), ".label | length");
  await rote.ok("export", "count.sh", "--param", "id=a1");
  const { answer } = shop;
  for (const wrong of [{ error: "maintenance" }, { id: "a1", title: "x" }]) {
    shop.answer = (request) =>
      request.path === "/orders/a1" ? Response.json(wrong) : answer(request);
    const { code, stdout, stderr } = await shell(rote, "./count.sh a1");
    assert.deepEqual([code, stdout], [3, ""], stderr);
  }
});

Deno.test("an exported .sh is one file that can be edited, and refuses what would never run", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  await recordFirstOrder(rote);
  await rote.ok("export", "one.sh", "--params", "customer");
  const script = Deno.readTextFileSync(join(rote.cwd, "one.sh"));
  const edited = (from, to) => writeScript("copy.sh", script.replaceAll(from, to));
  assert.deepEqual(await rote.result(edited("out.result(result)", "out.result([result])")), [
    { label: "label of a1" },
  ]);
  for (
    const [from, to, message] of [
      ["\nexec ", "\ncd /\nexec ", /line \d+ would never run/],
      ["\nexec ", "\n# exec ", /lacks the line/],
      ["resources/shapes.json", "resources/../../x", /no further file of a Play/],
      ["\n", "\r\n", /CRLF/],
    ]
  ) {
    assert.match(await rote.fails(2, "run", edited(from, to)), message);
  }
});
