import assert from "node:assert/strict";
import { writeFiles } from "../support/cli.ts";
import { shopSession } from "../support/library.ts";
import { jsonText } from "../support/servers.ts";

async function holding(text) {
  const session = await shopSession();
  session.shop.special.it = () => jsonText(text);
  await session.work.call("shop", "special", { name: "it" });
  return session;
}

Deno.test("the envelope's paths read the payload", async () => {
  await using session = await holding('{"items": [{"id": 1}]}');
  const queries = [
    "$.items[0].id",
    ".result.items[0].id",
    ".content[0].text | fromjson | .items[0].id",
  ];
  for (const query of queries) assert.deepEqual(await session.work.query(1, query), [1]);
  assert.deepEqual(await session.work.query(1, ".is_error, .result.items[0].id"), [false, 1]);
  assert.deepEqual(await session.work.query(1, '.result // "none"'), ["none"]);
  assert.deepEqual(await session.work.query(1, ".content"), [null]);
  assert.deepEqual(await session.work.query(1, ".content[0].text"), ['{"items":[{"id":1}]}']);
});

Deno.test("a payload's own result and content win over the envelope's", async () => {
  await using session = await holding('{"result": "mine", "content": "aGk="}');
  assert.deepEqual(await session.work.query(1, ".result"), ["mine"]);
  assert.deepEqual(await session.work.query(1, ".content"), ["aGk="]);
  assert.deepEqual(await session.work.query(1, ".content[0].text | fromjson | .result"), ["mine"]);
});

Deno.test("real jq keeps a big integer, and reads variables and other responses", async () => {
  await using session = await holding('{"ids": [12345678901234567890, 2]}');
  const { work } = session;
  await work.call("shop", "getOrder", { id: "x" });
  await work.set({ word: "hi" });
  assert.deepEqual(await work.query(1, '.ids | max, "\\($word) \\(@2{.id})"'), [
    12345678901234567890n,
    "hi x",
  ]);
});

Deno.test("a variable takes exactly one value that is really there", async () => {
  await using session = await holding('{"list": [1, 2], "none": [], "unset": null}');
  const save = (query) => session.work.query(1, query, { save: "v" });
  await assert.rejects(save(".list[]"), /gives 2 values/);
  for (const query of [".none[]", ".none[0].id", ".absent"]) {
    await assert.rejects(save(query), /finds nothing/);
  }
  assert.deepEqual(await save(".unset"), [null]);
});

Deno.test("a whole reference keeps its type, and what is put in is not scanned again", async () => {
  await using session = await holding('{"n": 5, "trap": "$word @1{.n}"}');
  const { work, shop } = session;
  await work.set({ word: "hi" });
  const extra = ["@1{.n}", "n=@1{.n} $word", "@1{.trap}", "$words", "a@b{c}"];
  await work.call("shop", "addNote", { text: "x", extra });
  assert.deepEqual(JSON.parse(shop.calls.at(-1).body).extra, [
    5,
    "n=5 hi",
    "$word @1{.n}",
    "$words",
    "a@b{c}",
  ]);
  await work.call("shop", "addNote", { text: "$word" }, { literal: true });
  assert.equal(shop.notes.at(-1), "$word");
  await assert.rejects(
    work.call("shop", "addNote", { text: "$wrd" }, { strict: true }),
    /did you mean word/,
  );
});

Deno.test("an endless query is stopped, and the next one works", async () => {
  await using session = await holding("[3, 1]");
  writeFiles(session.home, { "config.jsonc": '{"query_timeout": 0.01}' });
  await assert.rejects(session.work.query(1, "last(range(1e7))"), /ran for more than 0.01 s/);
  writeFiles(session.home, { "config.jsonc": "{}" });
  assert.deepEqual(await session.work.query(1, "sort"), [[1, 3]]);
});

Deno.test("a missing field deep in a reference fails it, unless the query provides for that", async () => {
  await using session = await holding(
    '{"none": [], "rows": [{"t": 1}, {}], "unset": null, "big": 12345678901234567890}',
  );
  const save = (query) => session.work.query(1, query, { save: "v" });
  const gaps = [
    '"#\\(.none[0].id)"',
    ".nope | tostring",
    '"v" + .nope',
    "{t: .none[0].t}",
    ".rows | map(.t)",
    ".nope | length",
    "[.rows[].t] | sort",
    ".rows | map({t})",
    '.rows | map(.["t"])',
  ];
  for (const query of gaps) await assert.rejects(save(query), /a field that is missing/, query);
  const provided = {
    '.nope // "d"': "d",
    '"\\(.unset) \\(.nope?) \\(.["rows"][-2].t) .nope"': "null null 1 .nope",
    ".rows | map(select(.t)) | length": 1,
    ".rows | map(select(.t == null)) | length": 1,
    "{big, nope} | with_entries(select(.value != null)) | length": 1,
    "if .nope.deeper then 1 else 2 end": 2,
    ".rows[1] | .a = 1 | del(.b) | .a": 1,
  };
  for (const [query, value] of Object.entries(provided)) {
    assert.deepEqual(await save(query), [value]);
  }
});

Deno.test("a query fails where it would give a rounded integer", async () => {
  await using session = await holding(
    '{"big": 12345678901234567890, "rows": [9007199254740993, 2]}',
  );
  await session.work.query(1, ".big", { save: "big" });
  for (const query of [".big + 1", ".rows | add", "$big - 1", '"#\\(.big | floor)"']) {
    await assert.rejects(session.work.query(1, query), /which jq rounds/, query);
  }
  const exact = "[(.big | tostring), (.rows | max | tojson), .big > 5]";
  assert.deepEqual(await session.work.query(1, exact), [
    ["12345678901234567890", "9007199254740993", true],
  ]);
});

Deno.test("a reference to now is not taken for one with a missing field, though time passes", async () => {
  await using session = await shopSession();
  await session.work.call("shop", "getOrder", { id: "x" });
  await session.work.call("shop", "addNote", { text: '@1{now | tostring | ltrimstr("x")}' });
  assert.match(session.shop.notes[0], /^\d{10}/);
});
