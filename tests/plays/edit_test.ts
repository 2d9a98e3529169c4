import assert from "node:assert/strict";
import { readFrontmatter } from "../../runtime/plays/format/frontmatter.ts";
import { setMetadata, withFrontmatter } from "../../runtime/plays/format/edit.ts";

const released = (source, fileName = "main.ts") =>
  withFrontmatter(source, {
    fileName,
    change: (front) => setMetadata(front, "status", "released"),
  });

const comment = (...lines) =>
  [
    "/**",
    " * Prose --- above.",
    " * @rote-frontmatter",
    " * ---",
    ...lines.map((one) => ` * ${one}`.trimEnd()),
  ]
    .join("\n") + "\n * --- */\nconst a = 1; // ---\n";

Deno.test("an edit changes one line, and keeps comments, prose, numbers and the body", () => {
  const source = comment(
    "name: a # its name",
    "",
    "ids: [12345678901234567890, 007, 1.10, 0x1F, 1e3, 0.1234567890123456789012, '5']",
    'text: "a *\\/ b"',
    "block: |",
    "  one",
    "  ---",
    "metadata:",
    "  status: draft",
  );
  assert.equal(released(source), source.replace("draft", "released"));
});

Deno.test("an edit keeps CRLF and a byte order mark, and adds metadata where there is none", () => {
  const source = `\uFEFF${comment("name: a", "description: Takes: two")}`.replaceAll("\n", "\r\n");
  const edited = released(source);
  assert.ok(edited.startsWith("\uFEFF/**\r\n") && !/[^\r]\n/.test(edited));
  assert.deepEqual(readFrontmatter(edited, "main.ts"), {
    name: "a",
    description: "Takes: two",
    metadata: { status: "released" },
  });
});

Deno.test("any text that is put in comes out the same, in both kinds of comment", () => {
  const script = "#!/bin/sh\n# @rote-frontmatter\n# ---\n# name: a\n# ---\necho\n";
  const texts = [
    "*/ x",
    "a \nb",
    "a\n\n",
    "\ta",
    "---",
    "x\n---\ny",
    "007",
    "a\u2028b",
    "a\rb",
    "",
    "\n",
    " a\nb",
  ];
  for (const [fileName, source] of [["main.ts", comment("name: a")], ["a.sh", script]]) {
    for (const text of texts) {
      const change = (front) => setMetadata(front, "note", text);
      const edited = withFrontmatter(source, { fileName, change });
      assert.equal(readFrontmatter(edited, fileName).metadata.note, text);
    }
  }
});

Deno.test("an edit leaves the line ends of other lines alone, even where they are mixed", () => {
  const source = `#!/bin/x\n${comment("metadata:", "  status: draft")}// pasted\r\n// older\r`;
  assert.equal(released(source), source.replace("draft", "released"));
});

Deno.test("a description that needs quotes does not get them for a script or a comment too", () => {
  const source = comment("description: a: b", "  # c", "script: |", "  description: d: e");
  const front = { description: "a: b", script: "description: d: e\n" };
  assert.deepEqual(readFrontmatter(source, "main.ts"), front);
});
