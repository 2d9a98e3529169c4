import assert from "node:assert/strict";
import fc from "fast-check";
import { toYaml } from "../../runtime/compiler/emit/yaml_text.ts";
import { readDefinition } from "../../runtime/plays/format/definition.ts";
import { setMetadata, withFrontmatter } from "../../runtime/plays/format/edit.ts";
import { embedFrontmatter, readFrontmatter } from "../../runtime/plays/format/frontmatter.ts";
import { holds, jumbleOf, mistyped, saving, tally } from "../support/property.ts";
import { mapping, value, YAML_SIGNS } from "../support/yaml_values.ts";

const BODY = "\nconst a = 1; /* --- */\n# ---\n";

/** Each puts lines of YAML into a file, as some author would. */
const layout = fc.constantFrom(
  ["main.ts", "/**\n * @rote-frontmatter\n * ---", " * ", " * ---\n */"],
  [
    "main.ts",
    "#!/bin/x\n\n/**\n * Prose --- above.\n *\n * @dex-frontmatter\n * ---",
    " * ",
    " * --- */",
  ],
  ["main.ts", "/** a */\n/** @rote-frontmatter\n\t* ---  ", "\t* ", "\t* ---\n\t* Below.\n*/"],
  ["a.sh", "#!/bin/sh\n# @rote-frontmatter\n# ---", "# ", "# ---"],
  ["a.py", "# Prose.\n\n#@rote-frontmatter\n#\n# ---", "  # ", "# ---\n# Below."],
).map(([fileName, above, margin, below]) => ({
  [fc.toStringMethod]: () => JSON.stringify(above),
  fileName,
  above,
  end: `${below}${BODY}`,
  around: (yaml) =>
    [above, ...yaml.split("\n").map((line) => margin + line), below].join("\n") + BODY,
}));
const yamlOf = (front) => toYaml(front, { spacedKeys: ["a"] });

Deno.test("any frontmatter that is compiled reads back the same, in any layout and however saved", () => {
  holds(
    fc.property(mapping, layout, saving, (front, { fileName, around }, save) => {
      assert.deepEqual(readFrontmatter(save(embedFrontmatter(yamlOf(front))), "main.ts"), front);
      assert.deepEqual(readFrontmatter(save(around(yamlOf(front))), fileName), front);
    }),
    500,
  );
});

Deno.test("an edit puts in any value, and changes no other value and nothing around them", () => {
  holds(
    fc.property(mapping, value, layout, saving, (own, note, { fileName, ...file }, save) => {
      const change = (document) => setMetadata(document, "note", note);
      const source = save(file.around(yamlOf({ name: "a", own })));
      const edited = withFrontmatter(source, { fileName, change });
      assert.deepEqual(readFrontmatter(edited, fileName), { name: "a", own, metadata: { note } });
      assert.ok(edited.startsWith(save(file.above)));
      assert.ok(edited.endsWith(save(file.end).replace("\uFEFF", "")));
      assert.equal(withFrontmatter(edited, { fileName, change }), edited);
    }),
    400,
  );
});

Deno.test("a description that is not quoted keeps its words, and the keys beside it", () => {
  const words = jumbleOf(["a", "é", " b", ": c", "'", '"', ", ", "[", "}", "$&", " - ", ":/"], 5);
  const text = words.map((rest) => `Do it${rest}.`);
  const rows = fc.array(text, { minLength: 1, maxLength: 3 });
  holds(
    fc.property(rows, rows, rows, layout, (top, first, last, { fileName, around }) => {
      const yaml = [
        `description: ${top.join("\n  ")}`,
        "parameters:",
        `  - description: ${first.join("\n      ")}`,
        "    # A comment: no part of it.",
        "    name: a",
        "  - name: b",
        `    description: ${last.join("\n      ")}`,
        "texts:",
        "  - block: |",
        "      a",
        "",
        "      description: a: b",
        `    description: ${top[0]}`,
        "  - 'a",
        "    description: a: b'",
      ].join("\n");
      assert.deepEqual(readFrontmatter(around(yaml), fileName), {
        description: top.join(" "),
        parameters: [
          { description: first.join(" "), name: "a" },
          { name: "b", description: last.join(" ") },
        ],
        texts: [{ block: "a\n\ndescription: a: b\n", description: top[0] }, "a description: a: b"],
      });
    }),
    300,
  );
});

const PLAY = {
  name: "a",
  description: "Does it",
  parameters: [
    { name: "n", type: "integer", default: 1, valid_values: [1, 2] },
    { name: "days", type: "list", items: "date", default: ["today"] },
  ],
  permissions: { read: ["$n"] },
  write_permissions: [{ adapter: "shop", tool: "add" }],
  mcp_servers: { shop: {} },
  writes: ["orders"],
  output: { schema: {} },
  steps: {
    list: { endpoint: "adapter/shop", method: "list", params: { n: "$n" } },
    each: {
      type: "process.exec",
      argv: ["echo", "@list{.id}"],
      depends_on: ["list"],
      for_each: ".[]",
      execution: {
        mode: "deferred",
        condition: { not: { compare: { left: { param: "n" }, op: "eq", right: 1 } } },
      },
    },
  },
  metadata: { version: "1.0.0", execution_model: "steps_only", pins: { "adapter/shop": {} } },
};

function placesIn(part) {
  if (typeof part !== "object") return [];
  return Object.keys(part)
    .flatMap((key) => [[key], ...placesIn(part[key]).map((path) => [key, ...path])]);
}

function withValueAt(path, put) {
  const front = structuredClone(PLAY);
  path.slice(0, -1).reduce((part, key) => part[key], front)[path.at(-1)] = put;
  return front;
}

Deno.test("a Play with any slip in it is read, or refused with a reason", () => {
  const sourceOf = (front) => embedFrontmatter(yamlOf(front));
  const odd = fc.oneof(
    value,
    fc.constantFrom(undefined, "constructor", "__proto__", "@list{", "$x"),
  );
  const source = fc.oneof(
    fc.tuple(fc.constantFrom(...placesIn(PLAY)), odd).map((slip) => sourceOf(withValueAt(...slip))),
    mistyped(fc.constant(sourceOf(PLAY)), [...YAML_SIGNS, "\n * "]),
  );
  const seen = tally();
  holds(
    fc.property(source, (text) => {
      let play;
      try {
        play = readDefinition(text, "main.ts");
      } catch (error) {
        seen.add("refused");
        // YAML's own refusal of a stray * is a ReferenceError.
        return assert.match(error.stack, /^(Error|RoteError|ReferenceError: Unresolved alias)\b/);
      }
      seen.add("read");
      const names = play.steps.map(({ name }) => name);
      assert.equal(typeof play.name, "string");
      assert.ok(play.steps.flatMap(({ needs }) => needs).every((name) => names.includes(name)));
    }),
    400,
  );
  seen.reaches({ read: 0.15, refused: 0.15 });
});
