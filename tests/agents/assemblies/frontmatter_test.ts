import assert from "node:assert/strict";
import fc from "fast-check";
import {
  decodeDocument,
  splitFrontmatter,
} from "../../../runtime/agents/assemblies/format/frontmatter.ts";
import { isObject } from "../../../runtime/base/json.ts";
import { toYaml } from "../../../runtime/compiler/emit/yaml_text.ts";
import { holds, jumbleOf, mistyped, saving, tally } from "../../support/property.ts";
import { mapping, YAML_SIGNS } from "../../support/yaml_values.ts";

const read = (text) => splitFrontmatter(decodeDocument(new TextEncoder().encode(text)));
const fence = fc.constantFrom("---\n", "--- \t\n");
const document = fc.record({
  above: fc.constantFrom("", "\n", " \n\n"),
  opening: fence,
  keys: mapping,
  closing: fence,
  rest: jumbleOf(YAML_SIGNS.filter((sign) => sign !== "\r")),
});
const written = ({ above, opening, keys, closing, rest }) =>
  above + opening + toYaml(keys, { spacedKeys: ["a"] }) + closing + rest;

Deno.test("any keys and any body are read back, however they were saved", () => {
  holds(
    fc.property(document, saving, (one, save) => {
      assert.deepEqual(read(save(written(one))), { keys: one.keys, rest: one.rest });
    }),
    500,
  );
});

Deno.test("a document with any slip gives keys and all that follows a fence, or says what is wrong", () => {
  const seen = tally();
  holds(
    fc.property(mistyped(document.map(written), YAML_SIGNS), (text) => {
      let found;
      try {
        found = read(text);
      } catch (error) {
        seen.add("refused");
        return assert.match(error.message, /^(it must start with|its) frontmatter /);
      }
      seen.add("read");
      const lines = text.trimStart().split(/\r\n?|\n/);
      const closing = lines.findIndex((line, at) => at > 0 && /^---[ \t]*$/.test(line));
      assert.ok(isObject(found.keys));
      assert.equal(found.rest, lines.slice(closing + 1).join("\n"));
    }),
    1000,
  );
  seen.reaches({ read: 0.15, refused: 0.15 });
});

Deno.test("dashes between Unicode's line separators do not end the frontmatter", () => {
  const value = "x\u2028---\u2028y";
  assert.deepEqual(read(`---\na: ${value}\n---\nbody`), { keys: { a: value }, rest: "body" });
});
