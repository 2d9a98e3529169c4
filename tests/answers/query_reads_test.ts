import assert from "node:assert/strict";
import { readsOf } from "../support/services/shapes.ts";

/** The places that are read with nothing read below them, and how each provides for absence. */
function leavesOf(reads, path = "") {
  if (reads.children.size === 0) return [path + (reads.absence ? ` ${reads.absence}` : "")];
  return [...reads.children].flatMap(([link, inner]) =>
    leavesOf(inner, path + (typeof link === "symbol" ? "[]" : `.${link}`))
  );
}

const CASES = {
  '.a.b, .["c d"], ."e", .f.[0], .g[-1].h': ".a.b;.c d;.e;.f.0;.g.-1.h",
  'map(select(.state == "open") | {id, by: .user.login})': "[].state;[].id;[].user.login",
  "sort_by(.n) | reverse | .[:3] | map(.title)": "[].n;[].title",
  "group_by(.k) | map({k: .[0].k, n: (map(.v) | add)})": "[].k;[].v",
  '.[] | "#\\(.id) \\(.tags | join(", "))" # .not': "[].id;[].tags[]",
  ".meta as $m | .rows[] | .a + $m.b": ".meta.b;.rows[].a",
  ". as {a: [$x], $b} | $x.y, $b.z": ".a.0.y;.b.z",
  "reduce .[] as $row (0; . + $row.n)": "[].n",
  "def name(f): f.name; [.[] | name(.owner)]": "[].owner.name",
  "def down: .id, (.kids[] | down); down": ".id;.kids[]",
  "if .a then .b elif .c > 1 then .d else .e end": ".a tested;.b;.c;.d;.e",
  ".a // .b?, (.c != null), (try .d catch .e)": ".a defaulted;.b allowed;.c tested;.d allowed",
  'any(.labels[]; .name == "bug")': ".labels[].name",
  "to_entries | map(.value.size) | max": "[].size",
  "[.[] | {x: .a}] | map(.x.y, .other)": "[].a.y",
  "flatten | map(.id)": "[].id",
  ".a.n = 1 | .b |= .c | del(.d)": ".a.n allowed;.b.c",
  "label $out | first(.[] | select(.ok)) | @csv": "[].ok tested",
  ".text | fromjson | .inner": ".text[].inner",
  ".[$key].x, (.. | .y)": "",
  ".a | (": "",
};

Deno.test("the places that a query reads are found without running it", () => {
  for (const [query, places] of Object.entries(CASES)) {
    assert.equal(leavesOf(readsOf(query)).join(";"), places, query);
  }
});
