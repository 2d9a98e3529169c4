import assert from "node:assert/strict";
import { compileSchema } from "../../../runtime/agents/checks/schema.ts";

const json = (schema) => compileSchema({ kind: "json", text: JSON.stringify(schema) });
const template = (keys) => compileSchema({ kind: "md", text: `---\n${keys}\n---\n# Anything` });

Deno.test("each fault of a JSON output is a line that names its place", () => {
  const check = json({
    required: ["n", "constructor"],
    properties: { kind: { const: "a" }, pair: { prefixItems: [{ type: "string" }] } },
    unevaluatedProperties: false,
  });
  assert.deepEqual(check('{"kind": "b", "pair": [12345678901234567890], "extra": 1}'), [
    "output.n is required",
    "output.constructor is required",
    'output.kind must be a, got "b"',
    "output.pair.0 must be a string, got 12345678901234567890",
    "output.extra is not allowed",
  ]);
});

Deno.test("an output that is not JSON is told why", () => {
  const check = json(true);
  assert.deepEqual(check("null\r\n"), []);
  for (
    const [output, why] of [["", /empty/], ["```json\n1\n```", /fence/], ["\uFEFF1", /mark/], [
      "{",
      /./,
    ]]
  ) {
    assert.match(check(output)[0], /^the output is not JSON: /);
    assert.match(check(output)[0], why);
  }
});

Deno.test("a flood of faults is cut short, and a bottomless output fails", () => {
  const lines = json({ items: { type: "string" } })(JSON.stringify(Array(50).fill(1)));
  assert.deepEqual([lines.length, lines.at(-1)], [21, "and 30 more"]);
  const deep = "[".repeat(100_000) + "]".repeat(100_000);
  assert.match(json({ items: { $ref: "#" } })(deep)[0], /too deeply/);
});

Deno.test("a schema that is invalid, of another draft or leans on another file is refused", () => {
  assert.throws(() => compileSchema({ kind: "json", text: "{,}" }), /not JSON/);
  assert.throws(() => json([]), /must be an object/);
  assert.throws(() => json({ required: "n" }), /schema.required must be an array/);
  assert.throws(() => json({ $schema: "http://json-schema.org/draft-07/schema#" }), /2020-12/);
  assert.throws(() => json({ $ref: "other.json" }), /other.json/);
  assert.throws(() => json({ pattern: "(" }), /regular expression/);
});

Deno.test("annotations check nothing, and $async does not let everything pass", () => {
  assert.deepEqual(json({ format: "email", "x-note": 1 })('"a"'), []);
  assert.equal(json({ $async: true, type: "string" })("1").length, 1);
});

Deno.test("a template holds each key to its type, and leaves the rest alone", () => {
  const check = template("a: str\nb: int\nc: float\nd: bool\ne: list\nf: date\ng:");
  const good =
    "---\na: x\nb: 12345678901234567890\nc: 2\nd: false\ne: []\nf: 2024-02-29\ng:\nh: 1\n---\n";
  for (const saved of [good, good.replaceAll("\n", "\r\n"), `\uFEFF${good}`]) {
    assert.deepEqual(check(saved), []);
  }
  assert.deepEqual(check("---\na: 1\nb: 1.5\nc: x\nd: yes\ne: x\nf: 2023-02-29\n---\n"), [
    "a must be text, got 1",
    "b must be a whole number, got 1.5",
    'c must be a number, got "x"',
    'd must be true or false, got "yes"',
    'e must be a list, got "x"',
    'f must be a date as YYYY-MM-DD, got "2023-02-29"',
    "g is required in the frontmatter, as any value",
  ]);
  assert.match(check("Just prose.")[0], /must start with frontmatter/);
});

Deno.test("a template with an unknown type or no frontmatter is refused", () => {
  assert.throws(() => template("a: string"), /type of a must be str, int/);
  assert.throws(() => compileSchema({ kind: "md", text: "# Title" }), /frontmatter/);
});
