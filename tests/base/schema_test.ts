import assert from "node:assert/strict";
import { join } from "node:path";
import * as z from "zod";
import { parseJson, stringifyJson } from "../../runtime/base/json.ts";
import {
  checked,
  count,
  jsonObject,
  jsonSchemaOf,
  nonBlank,
  text,
  variableName,
} from "../../runtime/base/schema.ts";
import { filesUnder, ROOT } from "../support/cli.ts";

const SCHEMA = z.strictObject({
  path: text,
  state: z.enum(["open", "closed"]).optional(),
  reason: nonBlank.optional(),
  ratio: z.number().optional(),
  retry: z.union([z.int(), z.strictObject({ attempts: count })]).optional(),
  env: z.record(variableName, z.string()).optional(),
  data: jsonObject.optional(),
  step: z.discriminatedUnion("type", [
    z.object({ type: z.literal("a") }),
    z.object({ type: z.literal("b") }),
  ]).optional(),
});

const check = (json) =>
  checked(SCHEMA, parseJson(json), { code: "usage", prefix: "cannot read", hint: "mend it" });

Deno.test("a value that fits comes back as it was written", () => {
  const json = '{"ratio":12345e678,"data":{"__proto__":1,"id":12345678901234567890},"path":"a"}';
  assert.equal(stringifyJson(check(json)), json);
});

Deno.test("a value that does not fit is refused with the key, the rule and what was given", () => {
  for (
    const [json, reason] of [
      ["3", "it must be an object, got 3"],
      ['{"pth":"a"}', "path is required; it has no key pth; did you mean path?"],
      ['{"path":""}', 'path must not be empty, got ""'],
      ['{"path":"a","state":"opened"}', 'state must be open or closed, got "opened"'],
      ['{"path":"a","reason":" "}', "reason is blank"],
      ['{"path":"a","retry":"x"}', 'retry must be an integer or an object, got "x"'],
      ['{"path":"a","retry":{"attempts":0}}', "retry.attempts must be at least 1, got 0"],
      ['{"path":"a","retry":{"attempts":1.5}}', "retry.attempts must be an integer, got 1.5"],
      ['{"path":"a","env":{"1":""}}', 'env has the key "1", which must match /^[A-Za-z_]\\w*$/'],
      ['{"path":"a","env":{"__proto__":1}}', "env.__proto__ must be a string, got 1"],
      ['{"path":"a","__proto__":1}', "it has no key __proto__"],
      ['{"path":"a","step":{"type":"c"}}', 'step.type must be a or b, got "c"'],
      ['{"path":"a","step":{}}', "step.type is required"],
      ['{"path":1e999}', "path must be a string, got 1e999"],
      ['{"path":"a","step":1}', "step must be an object, got 1"],
    ]
  ) {
    const message = `cannot read: ${reason}`;
    assert.throws(() => check(json), { code: "usage", message, hint: "mend it" });
  }
});

Deno.test("no more than five faults are told", () => {
  const env = Object.fromEntries([..."abcdefg"].map((name) => [name, 1]));
  assert.throws(
    () => check(JSON.stringify({ path: "a", env })),
    ({ message }) => message.split("; ").length === 5,
  );
});

Deno.test("a listed schema has only the keywords that say something", () => {
  const schema = z.strictObject({ id: z.int().describe("Which"), data: jsonObject.optional() });
  assert.deepEqual(jsonSchemaOf(schema), {
    type: "object",
    properties: { id: { type: "integer", description: "Which" }, data: { type: "object" } },
    required: ["id"],
    additionalProperties: false,
  });
});

Deno.test("no source takes zod as a whole, which would bundle its locales", () => {
  for (const file of filesUnder(join(ROOT, "runtime")).filter((path) => path.endsWith(".ts"))) {
    const source = Deno.readTextFileSync(file);
    if (!/^import (?!type ).* from "zod";/m.test(source)) continue;
    assert.match(source, /^import \* as z from "zod";/m, file);
    assert.doesNotMatch(source.replace(/\/\*[^]*?\*\//g, ""), /[({,=:] ?z ?[,;})]/, file);
  }
});
