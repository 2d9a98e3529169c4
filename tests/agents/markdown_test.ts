import assert from "node:assert/strict";
import fc from "fast-check";
import { markdownLines } from "../../runtime/agents/markdown.ts";

const kindsOf = (lines, options) =>
  markdownLines(lines.join("\r\n"), options).map(({ kind, heading }) => heading?.title ?? kind);

Deno.test("a fence counts at any indentation, and only a line with # is a heading", () => {
  assert.deepEqual(
    kindsOf([
      "\uFEFF# A #",
      "- Verify:",
      "\t\t````sh",
      "# no",
      "```",
      "````",
      "b",
      "---",
      "~~~",
      "c",
    ]),
    ["A", "prose", "fence", "code", "code", "fence", "prose", "prose", "fence", "code"],
  );
});

Deno.test("a comment hides what is in it only if comments are asked for", () => {
  const lines = ["<!--", "## Old", "-->"];
  assert.deepEqual(kindsOf(lines), ["prose", "Old", "prose"]);
  assert.deepEqual(kindsOf(lines, { comments: true }), ["comment", "comment", "comment"]);
});

Deno.test("every line comes back as it was written, with its number", () => {
  const part = fc.constantFrom(
    "```",
    "~~~",
    "# ",
    "<!--",
    "-->",
    "a",
    " ",
    "\t",
    "\u2028",
    "\u00a0",
  );
  const line = fc.array(part, { maxLength: 4 }).map((parts) => parts.join(""));
  fc.assert(fc.property(fc.array(line, { minLength: 1 }), (lines) => {
    const read = markdownLines(lines.join("\n"), { comments: true });
    assert.deepEqual(read.map(({ at, text }) => [at, text]), [...lines.entries()]);
  }));
});
