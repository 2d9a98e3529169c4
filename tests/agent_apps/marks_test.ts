import assert from "node:assert/strict";
import fc from "fast-check";
import { Conflict, withoutPart, withPart } from "../../runtime/agent_apps/marks.ts";

const pieces = ["\n", "\r\n", "\r", " ", "# Rules", "caf\xe9", "\xef\xbb\xbf", "$&", "<!-- a -->"];
const texts = fc.array(fc.constantFrom(...pieces)).map((parts) => parts.join(""));

Deno.test("a block goes in, is upgraded and comes out, and the user's bytes stay", () => {
  fc.assert(
    fc.property(texts, texts, (before, later) => {
      const first = withPart(before, "old\n", "block");
      assert.equal(withPart(first, "old\n", "block"), first);
      assert.equal(withoutPart(first, "block"), before);
      const upgraded = withPart(first + later, "new $&\n", "block");
      assert.ok(upgraded.includes("new $&") && !upgraded.includes("old"));
      assert.equal(withoutPart(upgraded, "block"), before + later);
    }),
    { numRuns: 2000 },
  );
});

Deno.test("a file that an editor saved with CRLF and a BOM is still ours, and stays so", () => {
  const saved = (text) => `\xef\xbb\xbf${withPart(undefined, text, "md").replaceAll("\n", "\r\n")}`;
  assert.equal(withPart(saved("old\n"), "old\n", "md"), saved("old\n"));
  assert.equal(withPart(saved("old\n"), "new\n", "md"), saved("new\n"));
  assert.equal(withoutPart(saved("old\n"), "md"), undefined);
});

Deno.test("a block that is edited, cut, doubled or of a later version is refused both ways", () => {
  const file = withPart("mine\n", "ours\n", "block");
  const damaged = [
    file.replace("ours", "ours and mine"),
    file.replace("<!-- rote:begin -->", ""),
    file.replace(/<!-- rote:end.*/, ""),
    file.replace("v1", "v2"),
    file + file,
  ];
  for (const text of damaged) {
    assert.throws(() => withPart(text, "new\n", "block"), Conflict);
    assert.throws(() => withoutPart(text, "block"), Conflict);
  }
  assert.throws(() => withPart("\xff\xfea\0", "ours\n", "block"), /not UTF-8/);
});
