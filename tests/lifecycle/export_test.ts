import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { filesHolding } from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";
import { writeScript } from "../support/plays.ts";
import { parameter } from "../support/servers.ts";
import { connected, recordFirstOrder } from "./setup.ts";
import { shell } from "../support/shell.ts";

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
  assert.match(
    await rote.fails(2, "export", "out/first.ts", "--description", "Another"),
    /--force/,
  );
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
    const direct = await shell(rote, '"$@"', { words: [path, odd] });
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
