import assert from "node:assert/strict";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { contractOf } from "../../runtime/contracts/contract.ts";
import { diffContracts } from "../../runtime/contracts/diff.ts";
import { worstOf } from "../../runtime/contracts/levels.ts";
import { IS_THOROUGH } from "../support/depth.ts";

const [B, W, C] = ["breaking", "warning", "compatible"];
const [text, whole, nothing] = [{ type: "string" }, { type: "integer" }, { type: "null" }];
const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const json = (schema) => ({ "application/json": { schema } });
const takes = (schema) => ({ body: { required: true, content: json(schema) } });
const gives = (schema, status = 200) => ({ responses: { 200: {}, [status]: json(schema) } });
const parameter = (name, more = {}) => (
  { name, in: "query", required: false, style: "form", explode: true, schema: text, ...more }
);

function changesOf(before, after) {
  const contract = ({ shared = {}, ...parts }) =>
    contractOf(
      { method: "POST", path: "/a", parameters: [], responses: {}, ...parts },
      (key) => shared[key],
    );
  return diffContracts(contract(before), contract(after));
}

function levelOf(before, after) {
  const changes = changesOf(before, after);
  assert.notDeepEqual(changes, []);
  return worstOf(changes.map(({ level }) => level));
}

const one = object({ a: text });
const demanding = (schema, ...required) => ({ ...schema, required });
const closed = (schema) => ({ ...schema, additionalProperties: false });
const kind = (name) => demanding(object({ kind: { enum: [name] } }), "kind");

/** Old, new, and then the levels in a request and in a response: forwards, and taken back. */
const SCHEMA_CHANGES = {
  "another type": [text, whole, B, B, B, B],
  "integer to number": [whole, { type: "number" }, C, B, B, C],
  "null allowed": [text, { ...text, nullable: true }, C, B, B, C],
  "null allowed by a union": [text, { anyOf: [text, nothing] }, C, B, B, C],
  "null refused": [{}, { not: nothing }, B, C, C, B],
  "a type named": [{}, text, B, C, C, W],
  "choices named": [text, { ...text, enum: ["a"] }, B, C, C, W],
  "another choice": [{ enum: [1] }, { enum: [1, 2] }, C, W, B, C],
  "a looser bound": [{ maximum: 5 }, { maximum: 9 }, C, W, B, C],
  "a looser bound of the other kind": [{ minimum: 1 }, { exclusiveMinimum: 0 }, C, W, B, C],
  "a bound past doubles": [{ maximum: 2n ** 63n }, { maximum: 2n ** 63n - 1n }, W, W, W, W],
  "a divisor of the step": [{ multipleOf: 4 }, { multipleOf: 2 }, C, W, B, C],
  "a pattern": [text, { ...text, pattern: "^a" }, B, C, C, W],
  "another pattern": [{ pattern: "^a" }, { pattern: "^b" }, W, W, W, W],
  "a wider format": [{ format: "int32" }, { format: "int64" }, C, W, B, C],
  "another default": [{ default: 1 }, { default: 2 }, W, W, W, W],
  "an optional field": [one, object({ a: text, b: text }), C, C, W, W],
  "a field with a default": [one, object({ a: text, b: { default: 30 } }), W, C, W, W],
  "a field of a closed object": [closed(one), closed(object({ a: text, b: text })), C, W, B, W],
  "a field of a map": [
    { additionalProperties: whole },
    { additionalProperties: whole, properties: { b: text } },
    ...[W, W, W, W],
  ],
  "a required field": [one, demanding(object({ a: text, b: text }), "b"), B, C, W, B],
  "a field demanded": [one, demanding(one, "a"), B, C, C, B],
  "a name demanded and not described": [one, demanding(one, "b"), W, C, C, B],
  "a required read-only field": [
    one,
    demanding(object({ a: text, b: { readOnly: true } }), "b"),
    ...[C, C, W, B],
  ],
  "a required write-only field": [
    one,
    demanding(object({ a: text, b: { writeOnly: true } }), "b"),
    ...[B, C, W, C],
  ],
  "a required field made read-only": [
    demanding(one, "a"),
    demanding(object({ a: { ...text, readOnly: true } }), "a"),
    ...[W, C, B, C],
  ],
  "a tagged alternative": [
    { oneOf: [kind("a"), kind("b")] },
    { oneOf: [kind("a"), kind("b"), kind("c")] },
    ...[C, B, B, C],
  ],
  "an alternative that may overlap": [{ oneOf: [one] }, { oneOf: [one, kind("a")] }, W, B, B, C],
  "a change under not": [{ not: { enum: [1] } }, { not: { enum: [1, 2] } }, W, W, W, W],
};

for (const [name, [old, now, ...expected]] of Object.entries(SCHEMA_CHANGES)) {
  Deno.test(`${name} is judged by the direction that the value travels in`, () => {
    const levels = [[old, now], [now, old]].flatMap(([from, to]) =>
      [takes, gives].map((place) => levelOf(place(from), place(to)))
    );
    assert.deepEqual(levels, expected);
  });
}

Deno.test("a new parameter is compatible only if no earlier call can notice it", () => {
  const adding = (added) => levelOf(takes(one), { ...takes(one), parameters: [added] });
  assert.equal(adding(parameter("q")), C);
  assert.equal(adding(parameter("q", { required: true })), B);
  assert.equal(adding(parameter("limit", { schema: { default: 30 } })), W);
  assert.equal(adding(parameter("a")), W);
});

Deno.test("a renamed path parameter is a warning, and is still compared", () => {
  const at = (name, schema) => ({
    path: `/a/{${name}}`,
    parameters: [parameter(name, { in: "path", required: true, schema })],
  });
  assert.deepEqual(changesOf(at("id", text), at("key", text)), [
    { level: W, message: 'path parameter "id" was renamed to "key"' },
  ]);
  assert.equal(levelOf(at("id", text), at("key", whole)), B);
});

Deno.test("the answer of a failure never breaks, and that of a success can", () => {
  const plain = { responses: { 200: {} } };
  assert.deepEqual([levelOf(plain, gives(text, 404)), levelOf(gives(text, 404), plain)], [C, C]);
  assert.deepEqual([levelOf(plain, gives(text, 202)), levelOf(gives(text, 202), plain)], [W, B]);
  assert.equal(levelOf(gives(text, 404), gives(whole, 404)), W);
});

Deno.test("a new media type is compatible only while JSON stays the one in use", () => {
  const offering = (...types) => ({
    body: { required: true, content: Object.fromEntries(types.map((t) => [t, { schema: one }])) },
  });
  assert.equal(levelOf(offering("application/json"), offering("application/json", "text/csv")), C);
  assert.equal(levelOf(offering("text/csv"), offering("application/json", "text/csv")), W);
});

Deno.test("a cyclic schema in both directions is judged in each, at its shortest path", () => {
  const using = (name) => ({
    ...takes({ $ref: "node" }),
    ...gives({ $ref: "node" }),
    shared: { node: object({ name, next: { $ref: "node" } }) },
  });
  const changes = changesOf(using(text), using({ ...text, nullable: true }));
  assert.deepEqual(changes.map(({ level, message }) => [level, message.split(":")[0]]), [
    [B, "field .name of response 200"],
    [C, "field .name of request body"],
  ]);
});

const LEAVES = [
  ...[{}, text, whole, nothing, { type: "number" }, { type: ["string", "null"] }],
  ...[{ enum: [1] }, { enum: [1, "a"] }, { minimum: 1 }, { exclusiveMinimum: 1 }, { maximum: 1 }],
  ...[{ maxLength: 1 }, { pattern: "^a" }, { multipleOf: 2 }, { not: nothing }, { not: text }],
];
const FORMS = [
  (a) => a,
  (a) => ({ type: "array", items: a }),
  (a) => ({ items: a, minItems: 1 }),
  (a) => object({ a }),
  (a) => demanding(object({ a }), "a"),
  (a, b) => closed(object({ a, b })),
  (a, b) => object({ a }, { additionalProperties: b }),
  (a, b) => ({ anyOf: [a, b] }),
  (a, b) => ({ oneOf: [a, b] }),
  (a, b) => ({ if: a, then: b }),
  (a) => ({ not: a }),
];
const wrapped = (values) => [...values, ...values.flatMap((a) => [[a], { a }])];
const SCALARS = [null, 0, 1, 1.5, 2, "", "a", "bb", [], {}];
const VALUES = [...wrapped(wrapped(SCALARS)), ...SCALARS.map((b) => ({ a: b, b }))];

Deno.test("whatever is called compatible is so for an independent validator", () => {
  const ajv = new Ajv2020({ strict: false, validateSchema: false, meta: false });
  const build = ([outer, inner, ...picks]) => {
    const [a, b, c] = picks.map((at) => LEAVES[at % LEAVES.length]);
    return FORMS[outer % FORMS.length](FORMS[inner % FORMS.length](a, b), c);
  };
  const pick = fc.noBias(fc.nat(1000));
  const samples = fc.tuple(fc.tuple(pick, pick, pick, pick, pick), fc.noBias(fc.nat(4)), pick);
  let proved = 0;
  const numRuns = IS_THOROUGH ? 6000 : 1000;
  for (const [picks, at, other] of fc.sample(samples, { seed: 1, numRuns })) {
    const [old, now] = [build(picks), build(picks.with(at, other))];
    for (const [place, from, to] of [[takes, old, now], [gives, now, old]]) {
      const changes = changesOf(place(old), place(now));
      if (changes.length === 0 || changes.some(({ level }) => level !== C)) continue;
      // A caller is taken to send no field that the spec did not name, and to read any that fits.
      if (place === takes && changes.some(({ message }) => /^field [^:]* added/.test(message))) {
        continue;
      }
      const lenient = JSON.parse(JSON.stringify(to).replaceAll("oneOf", "anyOf"));
      const isNegated = /"(not|if)":.*oneOf/.test(JSON.stringify(to));
      const [was, is] = [from, place === gives && !isNegated ? lenient : to].map((s) =>
        ajv.compile(s)
      );
      const refused = VALUES.filter((value) => was(value) && !is(value));
      assert.deepEqual(refused, [], JSON.stringify({ old, now, changes }));
      proved++;
    }
  }
  assert.ok(proved > numRuns / 30, `only ${proved} pairs were compatible`);
});
