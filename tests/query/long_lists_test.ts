import assert from "node:assert/strict";
import { loadJq } from "jq-wasm";
import { outputsInPieces } from "../../runtime/query/long_lists.ts";
import { shopSession } from "../support/library.ts";

const jq = await loadJq();
const rowsOf = (length) =>
  Array.from({ length }, (_, id) => ({ id, title: `Part ${id} of ${"the whole ".repeat(500)}` }));
const rows = rowsOf(250);
const payload = JSON.stringify({ data: { rows }, total: 250 });

function inJq({ payload, program }) {
  const { stdout, stderr } = jq.raw(payload, program, ["-c", "--"]);
  assert.equal(stderr, "");
  return stdout === "" ? [] : stdout.split("\n");
}

const RUN = { piece: inJq, rest: inJq };

Deno.test("a query that starts with each item gives in pieces what it gives on the whole", async () => {
  const cases = [
    [payload, '.data.rows | map(select(.title | test("7 of")) | .id)'],
    [payload, '.data.rows|map(.id, ")") | length, .[-2] # of both'],
    [payload, "[ .data.rows[] | .id as $id | {$id} ] | . as $all | reduce .[] as $one (0; . + 1)"],
    [payload, ".data.rows[] | select(.id % 100 == 0) | .id, 1"],
    [JSON.stringify(rows), "map(.id) | add"],
    [JSON.stringify(rows), ".[] | .id # each"],
  ];
  for (const [payload, program] of cases) {
    const given = { payload, program, variables: {} };
    assert.deepEqual(await outputsInPieces(given, RUN), inJq(given), program);
  }
});

Deno.test("any other query, and a list that would be respelled, is left whole", async () => {
  const others = [
    ".data.rows | map(.id), 1",
    ".data.rows | map(.id) + [1]",
    "[.data.rows[] | .id] as $ids | .total",
    "[.data.rows[] | .id] |= 1",
    ".data.rows[] |= 1",
    ".data.rows | map(.id) |",
    ".data.rows | map(.id",
    ".data | map(length)",
    ".absent | map(.id)",
    ".data.rows[] | .id, halt",
    ".data.rows | map(.id / 1e7) | max",
  ];
  const outputs = (payload, program) => outputsInPieces({ payload, program, variables: {} }, RUN);
  for (const program of others) assert.equal(await outputs(payload, program), undefined, program);
  const respelled = payload.replace('"id":249', '"id":249.0');
  assert.equal(await outputs(respelled, ".data.rows | map(.id)"), undefined);
});

Deno.test("a field that is missing in one piece still fails a reference", async () => {
  await using session = await shopSession();
  const { shop, work } = session;
  shop.special.long = () => [...rowsOf(500), { id: 500 }];
  await work.call("shop", "special", { name: "long" });
  const note = (field) =>
    work.call("shop", "addNote", {
      text: `n=@1{map("\\(.${field})" | ltrimstr("P")[:3]) | .[-1]}`,
    });
  await note("id");
  await assert.rejects(note("title"), /reads a field that is missing/);
  const provided =
    '@1{map(select(.id | tostring | test("0")) | {title}) | map(select(.title == null)) | length}';
  await work.call("shop", "addNote", { text: `n=${provided}` });
  assert.deepEqual(shop.notes, ["n=500", "n=1"]);
});
