import assert from "node:assert/strict";
import fc from "fast-check";
import { contractOf, fingerprintOf } from "../../runtime/contracts/contract.ts";
import { diffContracts } from "../../runtime/contracts/diff.ts";

const text = { type: "string" };
const query = (name, schema = text, required = false) => (
  { name, in: "query", required, style: "form", explode: true, schema }
);

function contract(schema, shared = {}, more = {}) {
  const responses = { 200: { "application/json": { schema } } };
  return contractOf(
    { method: "GET", path: "/a", parameters: [], responses, ...more },
    (key) => shared[key],
  );
}

const print = (...parts) => fingerprintOf(contract(...parts));

Deno.test("the fingerprint of the first canonical form never changes", async () => {
  const node = {
    type: "object",
    required: ["id"],
    properties: {
      id: { type: "integer", minimum: 1 },
      kind: { type: "string", enum: ["b", "a"], nullable: true },
      children: { type: "array", items: { $ref: "node" } },
      either: { oneOf: [text, { allOf: [{ $ref: "node" }, { required: ["kind"] }] }] },
    },
  };
  assert.equal(
    await print({ $ref: "node" }, { node }, { parameters: [query("q")] }),
    "sha256:62659cf4e85617c40d4a8a61ebf3c28a2f9b8cb8ead1e96f70ff0535c13e7b47",
  );
});

Deno.test("prose, order, $ref and allOf layout leave the fingerprint alone", async () => {
  const plain = {
    type: "object",
    required: ["a", "b"],
    properties: { a: text, b: { enum: [1, 2] } },
  };
  const expected = await print(plain, {}, { parameters: [query("x"), query("y")] });
  const shared = {
    base: { description: "Base", required: ["b"], properties: { b: { enum: [2, 1] } } },
    text,
  };
  const scattered = {
    allOf: [{ required: ["a"], properties: { a: { $ref: "text", description: "A" } } }, {
      $ref: "base",
    }],
    type: "object",
  };
  assert.equal(await print(scattered, shared, { parameters: [query("y"), query("x")] }), expected);
});

Deno.test("a property named description is structure", async () => {
  assert.notEqual(
    await print({ properties: { description: text } }),
    await print({ properties: { title: text } }),
  );
});

Deno.test("a schema that is only a reference to itself allows anything", async () => {
  assert.equal(await print({ $ref: "self" }, { self: { $ref: "self" } }), await print({}));
});

Deno.test("unrolling, renaming and reordering a cyclic graph leave the fingerprint alone", async () => {
  const edge = fc.nat(4);
  const node = fc.record({
    type: fc.constantFrom("object", "string"),
    a: edge,
    b: edge,
    union: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(node, { minLength: 5, maxLength: 5 }), async (nodes) => {
      const write = ({ type, a, b, union }, link, flip) =>
        union
          ? { oneOf: flip ? [link(b), link(a)] : [link(a), link(b)] }
          : { type, properties: flip ? { b: link(b), a: link(a) } : { a: link(a), b: link(b) } };
      const direct = Object.fromEntries(
        nodes.map((one, n) => [n, write(one, (to) => ({ $ref: `${to}` }))]),
      );
      const inlined = (to) => write(nodes[to], (next) => ({ $ref: `copy${next}` }), true);
      const unrolled = Object.fromEntries(
        nodes.map((one, n) => [`copy${n}`, write(one, inlined, true)]),
      );
      assert.equal(await print(inlined(0), unrolled), await print({ $ref: "0" }, direct));
    }),
    { seed: 1, numRuns: 200 },
  );
});

Deno.test("each kind of change is named", () => {
  const list = (item) => ({ type: "array", items: { type: "object", ...item } });
  const before = contract(
    list({ properties: { id: text, old: text, state: { enum: ["a", "b"] } } }),
    {},
    {
      parameters: [query("gone"), query("page")],
    },
  );
  const after = contract(
    list({
      required: ["id"],
      properties: { id: { type: "integer" }, state: { enum: ["a", "c"] } },
    }),
    {},
    { path: "/b", parameters: [query("page", text, true), query("region", text, true)] },
  );
  assert.deepEqual(
    diffContracts(before, after).map(({ level, message }) => `${level}: ${message}`),
    [
      "breaking: it moved from GET /a to GET /b",
      'breaking: query parameter "page" became required',
      'breaking: query parameter "region" was added and is required',
      'breaking: field .[].id of response 200: type changed from "string" to "integer"',
      'warning: query parameter "gone" was removed',
      "warning: field .[].old of response 200 was removed",
      'warning: field .[].state of response 200: enum lost "b" and gained "c"',
      "compatible: field .[].id of response 200 became required",
    ],
  );
  assert.deepEqual(diffContracts(before, before), []);
});

Deno.test("a restated default, and prose within repeated alternatives, leave the fingerprint alone", async () => {
  assert.equal(
    await print({ type: "object", additionalProperties: {} }),
    await print({ type: "object" }),
  );
  const either = (description) => ({ oneOf: [{ ...text, description }, { type: "null" }] });
  assert.equal(
    await print({ allOf: [either("One"), either("Other")] }),
    await print(either("One")),
  );
});
