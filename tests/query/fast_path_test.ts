import assert from "node:assert/strict";
import fc from "fast-check";
import { loadJq } from "jq-wasm";
import { runFastPath } from "../../runtime/query/fast_path/run.ts";
import { functionsFor } from "../../runtime/query/functions.ts";
import { withMissingAsFalse } from "../../runtime/query/missing_fields.ts";
import { holds, mistyped, tally } from "../support/property.ts";
import {
  anyJson,
  anyQuery,
  application,
  calculation,
  fittingQuery,
  operands,
  response,
} from "../support/queries.ts";

const jq = await loadJq();
const variables = { v: '{"a":1}' };
const JQ_FLAGS = ["-c", "--argjson", "v", variables.v, "--"];

const now = 1798767304.25;

function inJq(input, query) {
  return jq.raw(input, `def now: ${now}; ${functionsFor(query)}${query}`, JQ_FLAGS);
}

function agrees(inputs, queries, { numRuns, answered }) {
  const seen = tally();
  holds(
    fc.property(inputs, queries, (input, query) => {
      const outputs = runFastPath(input, query, { variables, now });
      seen.add(outputs ? "answered" : "handed over");
      if (!outputs) return;
      const real = inJq(input, query);
      assert.deepEqual([real.exitCode, real.stdout], [0, outputs.join("\n")]);
    }),
    numRuns,
  );
  seen.reaches({ answered, "handed over": 0.1 });
}

Deno.test("it answers the queries that fit a response as jq does, byte for byte", () => {
  agrees(response, fittingQuery, { numRuns: 600, answered: 0.4 });
});

Deno.test("whatever it answers of any query on any value, jq answers the same", () => {
  agrees(anyJson, anyQuery, { numRuns: 4000, answered: 0.06 });
});

Deno.test("its functions and operators give what jq's do", () => {
  agrees(fc.constant("null"), calculation, { numRuns: 2000, answered: 0.25 });
  agrees(operands, application, { numRuns: 2000, answered: 0.25 });
});

Deno.test("it answers no mistyped query that jq refuses or reads another way", () => {
  const slips = [
    ...'.,:|()[]{}"\\$-?#01e_ \t\n\r\v\f\u00a0\u2028\ufeff',
    "==",
    "//",
    "::",
    "\\(",
    ..."=;<+*/",
  ];
  const queries = mistyped(fc.oneof(fittingQuery, anyQuery, calculation), slips);
  const inputs = fc.oneof(response, fc.constantFrom("[]", "{}", "null"));
  agrees(inputs, queries, { numRuns: 10_000, answered: 0.01 });
});

Deno.test("whether a field counts as missing does not depend on which of the two answers", () => {
  // Of a path after any other term, as in (.a).b, only the fast path sees what is missing.
  const queries = fittingQuery.filter((query) => !/\)[.[]/.test(query));
  const seen = tally();
  holds(
    fc.property(response, queries, (input, query) => {
      const strict = runFastPath(input, query, { variables, missing: false })?.join("\n");
      if (strict === undefined) return;
      seen.add(
        strict === runFastPath(input, query, { variables })?.join("\n") ? "whole" : "missing",
      );
      const real = inJq(input, withMissingAsFalse(query));
      assert.deepEqual([real.exitCode, real.stdout], [0, strict]);
    }),
    600,
  );
  seen.reaches({ whole: 0.3, missing: 0.1 });
});

Deno.test("it answers the usual queries, even beside digits and dates in strings", () => {
  const input = '[{"id": 7, "sha": "12345678901234567890", "at": "00:00.0]", "tags": ["x"]}]';
  assert.deepEqual(runFastPath(input, ".[0].id", { variables: {} }), ["7"]);
  assert.deepEqual(
    runFastPath(input, "map(select(.id == $n) | {id, n: (.tags | length)})", {
      variables: { n: "7" },
    }),
    [
      '[{"id":7,"n":1}]',
    ],
  );
});

Deno.test("it hands over half a surrogate pair, and the blanks and numbers that jq refuses", () => {
  assert.equal(runFastPath('["\ud83d"]', ".[0]", { variables }), undefined);
  for (const query of ['"\ud83d"', ". |\u00a0length", ". |\flength", "map(1.a)"]) {
    assert.equal(runFastPath("[]", query, { variables }), undefined, query);
  }
});

Deno.test("it hands over a query whose work grows much faster than its input", () => {
  const list = JSON.stringify([...Array(300).keys()]);
  const pairs = ". as $all | map($all | map(1)) | length";
  assert.deepEqual(runFastPath(list, pairs, { variables }), ["300"]);
  assert.equal(
    runFastPath(list, pairs.replace("1", "$all | any(. < 0)"), { variables }),
    undefined,
  );
});

Deno.test("it counts and picks beside numbers that it could not print as jq does", () => {
  const input = String
    .raw`[{"id": 12345678901234567890, "price": 1.50, "by": {"7": "\ud83d\ude00"}}]`;
  const outputs = (query) => runFastPath(input, query, { variables });
  assert.deepEqual(outputs('.[] | select(.price > 1) | .id, .by["7"]'), [
    "12345678901234567890",
    '"😀"',
  ]);
  for (const query of [".[0].price", ".[0].by", ".[0].id + 1"]) {
    assert.equal(outputs(query), undefined);
  }
});

Deno.test("it hands over a query that doubles a value again and again", () => {
  for (const query of [`"a"${"|.+.".repeat(40)}`, `1${"|[.,.]".repeat(40)}`]) {
    assert.equal(runFastPath("null", query, { variables }), undefined);
  }
});
