import assert from "node:assert/strict";
import { readDefinition } from "../../runtime/plays/format/definition.ts";
import { bindParameters, namedValues } from "../../runtime/plays/format/parameters.ts";
import { playSource } from "../support/cli.ts";

const step = (more) => ({ endpoint: "adapter/a", method: "m", ...more });
const read = (front) => readDefinition(playSource(front), "file");

Deno.test("frontmatter reads the same however the file was saved or laid out", () => {
  const clean =
    "/**\n * @rote-frontmatter\n * ---\n * name: it\n * parameters:\n *   - name: a\n * ---\n */\n";
  const variants = [
    clean.replaceAll("\n", "\r\n"),
    `#!/usr/bin/env -S rote play run\n\n${clean.replace("/**", "/**\n * Some prose.\n *")}`,
    clean.replaceAll("\n *", "  \n\t*"),
    clean.replace("---\n */", "--- */").replace("@rote", "@dex"),
    clean.replace("/**\n *", "/**").replace("it\n", "it\n *\n\n"),
  ];
  assert.equal(readDefinition(clean, "file").parameters[0].name, "a");
  for (const source of variants) {
    assert.deepEqual(readDefinition(source, "file"), readDefinition(clean, "file"));
  }
});

Deno.test("a malformed Play is refused by line or key", () => {
  const faults = [
    [
      { steps: { a: step({ depends_on: ["b"] }), b: step({ params: { x: "@a{.id}" } }) } },
      /cycle: a needs b needs a/,
    ],
    [
      { steps: { list: step(), b: step({ depends_on: ["lsit"] }) } },
      /steps.b: there is no step lsit; did you mean list/,
    ],
    [
      { steps: { list: step(), b: step({ params: { x: "@lsit{.id}" } }) } },
      /there is no step lsit/,
    ],
    [
      { steps: { a: { type: "teleport" } } },
      /steps.a.type: "teleport" is not a supported step type/,
    ],
    [{ steps: { a: step({ unless: true }) } }, /steps.a has no key unless/],
    [{ steps: { a: { endpoint: "adapter/a" } } }, /steps.a.method is required/],
    [{ steps: { a: step({ for_each: "." }) } }, /for_each needs exactly one depends_on/],
    [{ parameters: [{ name: "n", type: "integer", default: "many" }] }, /n must be an integer/],
    [{ parameters: [{ name: "n" }, { name: "n" }] }, /declared twice/],
    [
      { parameters: [{ name: "a-b" }], steps: { a: step({ params: { x: "$a-b" } }) } },
      /cannot be a reference/,
    ],
  ];
  for (const [front, message] of faults) assert.throws(() => read(front), message);
  const comment = (yaml) => `\n/**\n * @rote-frontmatter\n * ---\n * ${yaml}\n * ---\n */`;
  assert.throws(() => readDefinition(comment("name: a: b"), "file"), /line 5/);
  assert.throws(() => readDefinition(comment('name: "*/"'), "file"), /the comment ends at line 5/);
});

Deno.test("values are bound by name, then by position, then by default", () => {
  const play = read({
    parameters: [
      { name: "id", required: true, default: "null" },
      { name: "count", param_type: "integer", default: "5" },
      { name: "mode", valid_values: ["a", "b"] },
      { name: "deep", type: "boolean", default: "false" },
    ],
  });
  const bind = (...words) => bindParameters(play, namedValues(play, words));
  assert.deepEqual(bind("007"), { id: "007", count: 5, deep: false });
  assert.deepEqual(bind("deep=TRUE", "id=", "12345678901234567890", "a"), {
    id: "",
    count: 12345678901234567890n,
    mode: "a",
    deep: true,
  });
  assert.throws(() => bind(), /id is required/);
  assert.throws(() => bind("x", "cont=1"), /no parameter cont; did you mean count/);
  assert.throws(() => bind("x", "count=1.5"), /count must be an integer/);
  assert.throws(() => bind("x", "mode=A"), /mode must be a or b/);
  assert.throws(() => bind("id=1", "id=2"), /given twice/);
  assert.throws(() => bind("x", "1", "a", "true", "more"), /1 value too many/);
});

Deno.test("a key that is meant as one of the format is refused, and an author's own is not", () => {
  const list = [{ name: "repo" }];
  const cases = [
    ...["params", "Parameters", "paramaters", "inputs"].map((
      key,
    ) => [{ [key]: list }, "parameters"]),
    ...["permission", "PERMISSIONS", "perms"].map((key) => [{ [key]: {} }, "mean permissions"]),
    [{ metadata: { permission: { net: false } } }, "metadata.permission would"],
    [{ writePermissions: [] }, "mean write_permissions"],
    [{ metadata: { executionModel: "steps_only" } }, "mean execution_model"],
    [{ execution_model: "steps_only", metadata: {} }, "move it under metadata"],
    [{ metadata: { steps: { a: step() } } }, "move it out of metadata"],
    [{ parameters: [{ name: "a", defualt: 1 }] }, "mean default"],
    [{ parameters: [{ name: "a", tpye: "int" }] }, "mean type"],
    [{ parameters: [{ name: "a", choices: ["x"] }] }, "mean valid_values"],
    [{ parameters: list, steps: { a: step({ params: { x: "$rpeo" } }) } }, "mean repo"],
  ];
  for (const [front, message] of cases) assert.throws(() => read(front), new RegExp(message));
  const { parameters } = read({
    ...{ inputs: "a repository", args: list, writes: [], tags: [], "x-params": list },
    parameters: [{ name: "repo", examples: ["a/b"], input: { label: "Repository" } }],
    metadata: { exploration_model: "big", requires_sessions: false, kind: "atomic" },
  });
  assert.equal(parameters.length, 1);
});

Deno.test("likely slips get a warning, and a number for a string keeps its spelling", () => {
  const { warnings } = read({
    metadata: {},
    parameters: [{ name: "repo", default: "a" }],
    steps: { a: step({ params: { x: "of $rpeo", y: "$repo", z: '@jq{"$other"}' } }) },
  });
  assert.equal(warnings.length, 2);
  assert.match(
    warnings.join("\n"),
    /\$rpeo as text.*did you mean repo.*\n.*does not run/,
  );
  const source = playSource({ parameters: "LIST" }).replace(
    '"LIST"',
    "[{name: a, default: 007}, {name: b, default: 1.10}]",
  );
  assert.deepEqual(readDefinition(source, "file").parameters.map((one) => one.default), [
    "007",
    "1.10",
  ]);
  assert.throws(() => readDefinition("\n", "file"), /it is empty/);
});
