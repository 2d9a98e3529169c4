import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { Cli, filesHolding } from "../support/cli.ts";
import { Shop } from "../support/servers.ts";
import { shell } from "../support/shell.ts";

const ORDERS = [
  { id: "ord_11aa", state: "open", size: 3, shop: "north" },
  { id: "ord_22bb", state: "done", size: 9, shop: "north" },
  { id: "ord_33cc", state: "open", size: 1, shop: "north" },
];
const OPEN = '@1 .[] | select(.state == "open")';

/** A workspace whose @1 lists the orders, and whose next responses are notes with these texts. */
async function noted(shop, ...texts) {
  const rote = await new Cli().connect(shop);
  shop.special.list = () => ORDERS;
  await rote.call("special", { name: "list" });
  for (const text of texts) await rote.call("addNote", { text });
  return rote;
}

const stated = async (rote, ...words) => (await rote.data("rule", ...words)).rules;

Deno.test("a loop's requests are paired with its items by what they sent, and nothing is sent", async () => {
  await using shop = new Shop();
  const rote = await noted(shop, "ship ord_33cc today", "ship ord_11aa today");
  assert.deepEqual((await stated(rote, "@2..@3", "--for-each", OPEN))[0].targets, [3, 2]);
  const [alone] = await stated(rote, "@2", "--for-each", "@1{map(select(.size < 2).id)}");
  assert.deepEqual(alone.targets, [2]);
  assert.equal(shop.calls.length, 3);
});

Deno.test("requests that name no item are paired in order, and a batch counts as its calls", async () => {
  await using shop = new Shop();
  const rote = await noted(shop, "first");
  await rote.ok("shop_probe", "notes");
  await rote.call("addNote", { text: "second" });
  assert.deepEqual((await stated(rote, "@2..@4", "--for-each", OPEN))[0].targets, [2, 4]);
  const calls = ORDERS.map(({ id }) => ({ tool_name: "getOrder", arguments: { id } }));
  await rote.ok("shop_batch_call", calls);
  assert.deepEqual((await stated(rote, "@5", "--for-each", "@1 .[]"))[0].targets, [5]);
  assert.match(await rote.fails(2, "rule", "@5", "--for-each", "@1 reverse"), /call 1 of @5/);
});

Deno.test("a rule that does not fit says what does not, and nothing is stored", async () => {
  await using shop = new Shop();
  const rote = await noted(shop, "north: ord_11aa", "north: ord_22bb");
  await rote.call("getOrder", { id: "@1{.[0].id}" });
  await rote.ok("@4", ".label", "-s", "label");
  for (
    const [words, expected] of [
      [["@2", "@3", "--for-each", OPEN], /item with \.id "ord_33cc", and no item is left for @3/],
      [["@2", "@3", "--for-each", "@1 .[]"], /3 items for 2 requests: .* \.id "ord_33cc"$/m],
      [["@2", "--for-each", "@1 .[2:]"], /no item is left for @2 \(text "north: ord_11aa"\)/],
      [["@2..@4", "--for-each", "@1 .[]"], /@2 is shop addNote, and @4 is shop getOrder/],
      [["@2", "--if", "@1 length == 0"], /not true, yet @2 was done/],
      [["@2", "--if", "@3 true"], /reads @3, which did not come before @2/],
      [["@2", "--if", '@1 $label != ""'], /reads @4, which did not come before @2/],
      [["@2", "--bind", "text=north: @1{.[1].id}"], /"north: ord_22bb", and @2 sent "north: ord_1/],
      [["@2", "--bind", "text=$shop: @1{.[0].id}"], /rote set shop=/],
      [["@2", "--bind", "text=north: ord_11aa"], /reads no response/],
      [["@2", "--const", "text", "--bind", "txet=@1 .[0].id"], /no argument txet.*text/],
      [["@4", "--const", "id"], /as "@1\{\.\[0\]\.id\}", which is no literal/],
      [["--if", "@1 true"], /which responses/],
      [["@2"], /--for-each, --if, --bind or --const/],
      [["@3..@2", "--const", "text"], /backwards/],
      [["@2..@9", "--const", "text"], /no @9/],
      [["--remove", "1"], /no rule 1/],
    ]
  ) assert.match(await rote.fails(2, "rule", ...words), expected);
  await rote.fails(2, "rule", "@2", "--if", `@1 "${shop.token}" != ""`);
  assert.deepEqual(filesHolding(rote.home, shop.token), []);
  assert.equal(await rote.ok("rule"), "no rules");
});

Deno.test("a later rule replaces an earlier one, and each is listed as it can be typed", async () => {
  await using shop = new Shop();
  const rote = await noted(shop, "ord_11aa", "ord_33cc");
  await rote.ok("rule", "@2", "@3", "--for-each", OPEN, "--const", "text");
  assert.match(await rote.ok("rule", "--bind", "@3.text=@1 min_by(.size).id"), /place of rule 2/);
  await rote.ok("rule", "@2", "--for-each", "@1 .[:1]");
  const lines = [
    "rule 2: @2 --const text",
    "rule 3: @3 --bind 'text=@1{min_by(.size).id}'",
    "rule 4: @2 --for-each '@1 .[:1]'",
  ].join("\n");
  for (const words of [["rule"], ["ls"], ["workspace", "inspect"]]) {
    assert.ok((await rote.ok(...words)).includes(lines));
  }
  const texts = (await stated(rote)).map(({ text }) => text);
  await rote.ok("rule", "--remove", "2,3,4");
  assert.deepEqual(await stated(rote), []);
  for (const text of texts) await shell(rote, `rote rule ${text}`);
  assert.deepEqual((await stated(rote)).map(({ text }) => text), texts);
});

Deno.test("a compile follows --bind and --const, and keeps them as rules, which can be removed", async () => {
  await using shop = new Shop();
  const rote = await noted(shop, "ada: ord_22bb has 9", "ord_11aa", "a dead end");
  await rote.ok("set", "who=ada");
  await rote.ok("@1", "map(.size) | max", "-s", "most");
  await rote.ok("rule", "@2", "--bind", "text=$who: @1{max_by(.size).id} has $most");
  await rote.ok("rule", "@3", "@4", "--const", "text");
  await rote.ok("skip", "@4");
  await rote.ok("@3", ".count");
  await rote.ok("play", "compile", "--params", "who");
  shop.special.list = () => [{ id: "ord_44dd", size: 2 }, { id: "ord_55ee", size: 5 }];
  await rote.result("w", "who=bo", "--yes");
  assert.deepEqual(shop.notes.slice(3), ["bo: ord_55ee has 5", "ord_11aa"]);
  const kept = Deno.readTextFileSync(`${rote.home}/flows/w/.rote/demonstrations.json`);
  assert.deepEqual(JSON.parse(kept).demonstrations[0].decisions.bind, []);
});

Deno.test("a workspace from before there were rules opens whole, and takes one", async () => {
  await using shop = new Shop();
  const rote = await noted(shop, "ord_11aa");
  const store = new DatabaseSync(`${rote.home}/rote/workspaces/w/.rote/workspace.db`);
  store.exec("DROP TABLE rules; ALTER TABLE bindings DROP COLUMN after; PRAGMA user_version = 5");
  store.close();
  await rote.ok("rule", "@2", "--if", "@1 length > 0");
  const { responses, rules } = await rote.data("ls");
  assert.deepEqual([responses.length, rules.length], [2, 1]);
});
