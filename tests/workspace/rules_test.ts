import assert from "node:assert/strict";
import { Cli } from "../support/cli.ts";
import { writeScript } from "../support/plays.ts";
import { Shop } from "../support/servers.ts";

Deno.test("--for-each makes a call or runs a process for each item, as one @N under one confirmation", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop, "confirm");
  await rote.ok("set", "id=hidden", "word=seen");
  await rote.call("listOrders", { customer: "ada" });
  const each = [
    "shop_call",
    "addNote",
    { text: "$item_index $id $word" },
    "--for-each",
    "@1 .items",
  ];
  const { error } = await rote.reply(each, { exit: 5 });
  assert.equal((await rote.data(...each, "--confirm", error.confirm_token)).times, 2);
  assert.deepEqual([shop.notes, await rote.query("@2", "map(.count)")], [
    ["0 a1 seen", "1 a2 seen"],
    [1, 2],
  ]);
  await rote.ok("proc", "run", "--for-each", "@1 .items[].id", "--", "echo", "$item");
  assert.deepEqual(await rote.query("@3", "map(.stdout.text)"), ["a1\n", "a2\n"]);
  assert.match(
    await rote.ok("shop_call", "getOrder", { id: "$id" }, "--for-each", "@1 []"),
    /the list is empty/,
  );
  assert.match(
    await rote.fails(1, "shop_call", "listOrders", { customer: "$id" }, "--for-each", "@1 .items"),
    /2 of 2 items failed; item 0: .*404/,
  );
});

Deno.test("--if does nothing when its query is false, and --until repeats a read", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  await rote.call("listOrders", { customer: "ada" });
  const note = (query) => ["shop_call", "addNote", { text: query }, "--if", `@1 ${query}`];
  assert.match(
    await rote.ok(...note(".items == []")),
    /@2 nothing was done: the condition is false/,
  );
  await rote.ok(...note(".items != []"));
  assert.match(await rote.fails(1, ...note(".items")), /must give true or false/);
  assert.match(
    await rote.fails(1, "shop_call", "getOrder", { id: "@2{.count}" }),
    /@2\{.count\} has no value, since @2 was skipped/,
  );
  assert.deepEqual(shop.notes, [".items != []"]);

  let asked = 0;
  shop.special.job = () => ({ done: ++asked > 1 });
  assert.equal(
    await rote.query(await rote.call("special", { name: "job" }, "--until", ".done"), ".done"),
    true,
  );
  assert.match(
    await rote.fails(1, "proc", "run", "--until", "false", "--until-timeout-ms", "1", "--", "true"),
    /not true after 1 ms/,
  );
  assert.match(
    await rote.fails(2, "shop_call", "addNote", { text: "x" }, "--until", "true"),
    /which writes/,
  );
});

Deno.test("a shell script Play has the same rules", async () => {
  await using shop = new Shop();
  const flow = writeScript(
    "flow.sh",
    `rote shop_call listOrders '{"customer": "ada"}' >&2
    rote shop_call getOrder '{"id": "$id"}' --for-each '@1 .items' --if '@1 .items != []' >&2
    rote @2 'map(.label)'`,
  );
  assert.deepEqual(await (await new Cli().connect(shop)).result(flow), [
    "label of a1",
    "label of a2",
  ]);
});
