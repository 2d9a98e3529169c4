import assert from "node:assert/strict";
import { Notes } from "../../../runtime/agents/notes/notes.ts";
import { parsePlan } from "../../../runtime/agents/plans/format/plan_file.ts";
import { sourceAt, specAddress } from "../../../runtime/agents/plans/format/source.ts";
import { Home } from "../../../runtime/base/home.ts";
import { scratch } from "../../support/cli.ts";

const FIRST = "## Tasks\n- [ ] **T1 - One**\n  - Acceptance: it works\n";
const planWith = (lines, title = "Two") =>
  parsePlan(`${FIRST}- [ ] **T2 - ${title}**\n  - Acceptance: done\n  ${lines}\n`, "p.md");
const second = (...written) => planWith(...written).tasks[1];
const REFUSED = /would be taken for prose/;

async function specWith(block, outside = "") {
  const home = new Home(scratch());
  const blocks = ["# Add login\n## Definition of Done\n- a", `# Add logout\n${block}`];
  const content = blocks.map((one) => `@@@task\n${one}\n@@@\n`).join("") + outside;
  await new Notes(home, { workspace: "w", warn() {} }).setNoteContent({ noteId: "spec", content });
  return sourceAt(home, specAddress("w")).read();
}

Deno.test("a command is read under each usual label", () => {
  const labels = [
    ...["Verification:", "Verify :", "VERIFY:", "**Verify**:", "**Verification:**", "`Verify`:"],
    ...["Verify (unit):", "Verify：", "How to verify:", "✅ Verify:", "[ ] Verify:"],
  ];
  const forms = [
    ...labels.map((label) => `- ${label} \`npm test\``),
    "- Verify:`npm test`",
    "1. Verify: `npm test`",
    "- **Verification**\n    - `npm test`",
    "\n#### Verification\n\n```console\n$ npm test\n3 passed\n```",
    "- Verify: `npm test`\n  - Note: never run `make clean`",
  ];
  for (const form of forms) assert.deepEqual(second(form).commands, ["npm test"], form);
});

Deno.test("a dependency is read under each usual label", () => {
  const labels = [
    "Dependencies:",
    "Blocked by:",
    "Depends:",
    "depends_on:",
    "DependsOn:",
    "Deps :",
  ];
  for (const label of labels) {
    assert.deepEqual(second(`- ${label} T1`).dependsOn, ["T1"], label);
    assert.deepEqual(second(`${label}\n  - t1`).dependsOn, ["T1"], label);
    assert.deepEqual(second(`- ${label} None (can start at once)`).dependsOn, [], label);
  }
});

Deno.test("what may be meant as a field, and would be lost, is refused", () => {
  const forms = [
    ...["Verfiy: `make`", "Verifcation: look at it", "Test: `npm test`", "Run: `./check.sh`"],
    ...["Validation:\n    - `pytest`", "Verify - `npm test`", "Verify with `npm test`"],
    ...["Depnds on: T1", "Requires: T1", "After: T1", "Blocks: T1", "Prerequisites:\n    - T1"],
    ...["Depends on T1", "Depends on: none, apart from T1", "Toches: src/", "Input: a.csv"],
    ...["Acceptance: fast. Verify: `npm test`", "Acceptance:\n    - Verification: `npm test`"],
    ...["Worker: quick", "Requires T1", "After T1", "Verify; `npm test`", "Gate: `npm test`"],
  ];
  for (const form of forms) assert.throws(() => planWith(`- ${form}`), REFUSED, form);
  for (const title of ["Two (after T1)", "Two, depends on T1"]) {
    assert.throws(() => planWith("", title), REFUSED, title);
  }
  for (const box of ["- []", "-[ ]", "- [~]", "[ ]"]) {
    assert.throws(
      () => parsePlan(`${FIRST}${box} T2 - Two\n  Acceptance: b`, "p.md"),
      /T2: its line/,
    );
  }
});

Deno.test("prose that only looks like a field stays prose", () => {
  const forms = [
    ...["Requires: Node 20", "Tests: `test/date_test.ts`", "Dependency injection: by constructor"],
    ...["Input: a date as typed", "Outputs: JSON", "Steps:\n    - Run: `npm install zod`"],
    ...["Related: T1", "Note: it does not depend on T1", "Validation: `month` is 1 to 12"],
    ...["Depends on: T1\n  - Requires: the parser of T1", "See https://example.com/verify"],
  ];
  for (const form of forms) assert.deepEqual(second(`- ${form}`).commands, [], form);
  const nested = "- Acceptance:\n    - Verification: a mail is sent\n    - Verify that `a b` holds";
  assert.equal(second(nested).criteria.length, 3);
});

Deno.test("the commands for the whole are read under each usual heading", async () => {
  for (const title of ["Final acceptance", "Integrated verification", "Verification"]) {
    const { integrated, tasks } = planWith(`\n## ${title}\n- \`make all\` passes`);
    assert.deepEqual([integrated.commands, tasks[1].commands], [["make all"], []], title);
  }
  const done = "## Definition of Done\n- b";
  assert.deepEqual((await specWith(done, "## Verification Plan\n- `make`")).integrated.commands, [
    "make",
  ]);
  assert.deepEqual(
    (await specWith(done, "## Verification\n- `make` passed")).integrated.commands,
    [],
  );
});

Deno.test("a task block may head or label its parts in each usual way", async () => {
  const blocks = [
    "## Acceptance Criteria\n- b\n## Dependencies\n- Add login\n## Verify\n- `make test`",
    "### Done when\n- b\n### **Blocked by**\nAdd login\n### Verification:\n`make test`\n### Notes\n`x`",
    "Depends on: Add login\nEdit `src`.\n\n**Acceptance:**\n- b\n\n**Verify:** `make test`\nSee `x`.",
    "- Blocked by: Add login\n- Definition of done:\n  - b\n- Verify: `make test`\n- Note: `x`",
    "## Definition of Done\n- b\n## Depends on: Add login\n## Verification\n## Verification\n`make test`",
  ];
  for (const block of blocks) {
    const [first, { criteria, commands, dependsOn }] = (await specWith(block)).tasks;
    assert.deepEqual([criteria, commands, dependsOn], [["b"], ["make test"], [first.id]], block);
  }
});

Deno.test("a near miss in a task block stops its plan", async () => {
  const misses = [
    ...["## Verfication\n- `make`", "## Tests\n```\nmake\n```", "## Requires\n- Add login"],
    ...["- Verify: `make test`", "## Objective\nThis depends on Add login."],
  ];
  for (const miss of misses) {
    await assert.rejects(specWith(`## Definition of Done\n- b\n${miss}`), REFUSED, miss);
  }
});

Deno.test("a block that made no task stops its plan", async () => {
  const done = "## Definition of Done\n- b";
  await assert.rejects(specWith(done, `@@@Task\n# Third\n${done}\n@@@`), /is no task yet/);
  await assert.rejects(specWith(done, `@@@task\nThird\n${done}\n@@@`), /had no title/);
  await assert.rejects(specWith(done, `@@@task Third\n${done}\n@@@`), /is no task yet/);
});

Deno.test("a line under Verify that is a command is run without backticks", async () => {
  const lines = [
    ...["npm test", "pytest -q tests/", "./check.sh", "make lint && make test", "pytest", "make"],
    ...[
      "go test ./...",
      "CI=1 npm run test:unit -- --watch=false",
      "test -f out.csv",
      "ruff check .",
    ],
    ...[
      "python -m pytest -k 'a and b'",
      "grep -q done a.txt",
      "cd web && yarn build",
      "bash ci.sh",
    ],
  ];
  for (const line of lines) assert.deepEqual(second(`- Verify: ${line}`).commands, [line]);
  const forms = {
    "- Verify: $ cargo test": ["cargo test"],
    "- Verify:\n    - npm test\n    - the page loads\n    - `true`": ["npm test", "true"],
    "- Verify:\n    cd web\n    npm test \\\n      unit": ["cd web\nnpm test \\\nunit"],
    "- Verify:\n\n        mytool check\n        other": ["mytool check\nother"],
    "Verify:\n      for f in *; do\n        wc $f\n      done": ["for f in *; do\n  wc $f\ndone"],
    "- Verify: at the root\n\n        $ mytool\n        ok": ["mytool"],
  };
  for (const [form, commands] of Object.entries(forms)) {
    assert.deepEqual(second(form).commands, commands, form);
  }
  for (const label of ["## Verification\n\n    ", "Verify:\n\n\t", "Verify: $ "]) {
    const { tasks } = await specWith(`## Definition of Done\n- b\n${label}mytool check`);
    assert.deepEqual(tasks[1].commands, ["mytool check"], label);
  }
  const { integrated } = planWith("\n## Verification\n\n    mytool check");
  assert.deepEqual(integrated.commands, ["mytool check"]);
});

Deno.test("a command among other words is refused, with the line to write", async () => {
  const marked = [
    ...["`npm test` passes", "production, `make test` at root, exit 0", "Run `pytest -q`."],
    ...["`mytool --check`", "`make docs`", "`./check.sh` exits with 0", "`./gradlew test`"],
  ];
  for (const line of marked) {
    const says = ({ message }) => message.includes(`write "${line}"`);
    assert.throws(() => second(`- Verify: ${line.replaceAll("`", "")}`), says, line);
  }
  assert.throws(() => second("- Verify: `make lint` and npm test"), /and `npm test`"/);
  assert.throws(() => second("- Test: npm test"), REFUSED);
  await assert.rejects(specWith("Done when: b\nVerify: npm test passes"), /`npm test` passes/);
});

Deno.test("a sentence under Verify stays prose", () => {
  const sentences = [
    ...["make sure the page loads", "test passes", "go to the page", "git history is linear"],
    ...["pytest covers the new branch", "./out.csv has a header", "docs/a.md", "manual", "none"],
    ...["the --help text lists it", "find the button", "Check the diff.", "never run make clean"],
    ...["node starts", "make changes and reload", "npm packages are current", "diff looks right"],
    ...["open the page\n          and look around", "\n        the page loads"],
  ];
  for (const text of sentences) assert.deepEqual(second(`- Verify: ${text}`).commands, [], text);
});
