import assert from "node:assert/strict";
import { parsePlan, withTicks } from "../../../runtime/agents/plans/format/plan_file.ts";
import { matcherOf, overlap } from "../../../runtime/agents/plans/format/task_paths.ts";

const PLAN = `# Dates

**Revision:** 2
**Limits:** 2 attempts per task, 1 worker, 1 hour

## Goal

Read dates.

## Tasks

- [ ] **T2 - Parse dates**
      Depends on: T1
      Touches: src/date.ts, \`docs/two words.md\` (new)
      Artifact: a parser
      Acceptance:
        - month 13 is refused
        - leap days
          are kept
      Verify: production, \`make test\` at root; then look at it
      Worker execution: preferred; big; High; small
- [x] **T1 - Lay out**
      Depends on: none
      Acceptance: src exists

\`\`\`
- [ ] **T9 - An example**
\`\`\`

## Integrated acceptance

- \`make all\` passes
`;

const faultsOf = (text) => {
  try {
    parsePlan(text, "p.md");
  } catch (error) {
    return error.details.faults.map(({ code }) => code);
  }
};
const task = (id, more = "") => `- [ ] **${id} - Do**\n  Acceptance: done\n  ${more}\n`;

Deno.test("a plan gives its tasks in order, with their contracts", () => {
  const { tasks: [first, second, ...rest], limits, revision, integrated } = parsePlan(PLAN, "p.md");
  assert.deepEqual([first.id, first.touches, rest], ["T1", undefined, []]);
  assert.deepEqual(second.touches, ["src/date.ts", "docs/two words.md"]);
  assert.deepEqual(second.criteria, ["month 13 is refused", "leap days are kept"]);
  assert.deepEqual(second.commands, ["make test"]);
  assert.deepEqual(second.worker, {
    isRequired: false,
    model: "big",
    effort: "high",
    fallback: "small",
  });
  assert.deepEqual([limits, revision], [{ attempts: 2, workers: 1, minutes: 60 }, "2"]);
  assert.deepEqual(integrated.commands, ["make all"]);
});

Deno.test("a plan reads the same however it was saved", () => {
  for (
    const saved of [
      `\uFEFF${PLAN.replaceAll("\n", "\r\n")}`,
      PLAN.replaceAll("\n", "  \n"),
      PLAN.replaceAll("Depends on: T1", "DEPENDS ON: t1").replace("## Tasks", "## TASKS"),
      PLAN.replaceAll("      ", "\t"),
    ]
  ) assert.deepEqual(parsePlan(saved, "p.md").tasks, parsePlan(PLAN, "p.md").tasks);
});

Deno.test("a full stop alone is the working directory", () => {
  assert.deepEqual(parsePlan(task("A", "Touches: ."), "p.md").tasks[0].touches, ["."]);
});

Deno.test("limits may be written out in words", () => {
  const header =
    "Limits: at most five attempts per task, one active worker, no dispatch after 9 min";
  const { limits } = parsePlan(`${header}\n${task("A")}`, "p.md");
  assert.deepEqual(limits, { attempts: 5, workers: 1, minutes: 9 });
});

Deno.test("each fault of a plan is named", () => {
  const cases = {
    "dependency-cycle": task("A", "Depends on: B") + task("B", "Depends on: A"),
    "dependency-unknown": task("A", "Depends on: Z"),
    "criterion-missing": "- [ ] **A - Do**\n  Acceptance: none\n",
    "id-duplicate": task("A") + task("a"),
    "id-missing": "## Tasks\n- [ ] do it all\n",
    "key-unknown": task("A", "Depnds on: B"),
    "path-invalid": task("A", "Touches: ../up"),
    "limits-invalid": `Limits: plenty\n${task("A")}`,
    "tasks-missing": "# Nothing\n",
  };
  for (const [code, text] of Object.entries(cases)) assert.deepEqual(faultsOf(text), [code]);
});

Deno.test("ticking changes the boxes of tasks and no other byte", () => {
  const saved = `\uFEFF${PLAN.replaceAll("\n", "\r\n")}`;
  assert.equal(
    withTicks(saved, new Set(["T2", "T9"])),
    saved.replace("[ ] **T2", "[x] **T2").replace("[x] **T1", "[ ] **T1"),
  );
});

Deno.test("a path names a file or a folder, and globs overlap where their folders do", () => {
  const paths = ["src/a.ts", "src2/a.ts", "app/[id].tsx", "doc/x/.y.md", "../src/a.ts"];
  assert.deepEqual(
    paths.map(matcherOf(["./src/", "app/[id].tsx", "doc/**/*.md"])),
    [true, false, true, true, false],
  );
  assert.ok(overlap(["src/*.ts"], ["src/a.css"]) && overlap(undefined, ["a"]));
  assert.ok(!overlap(["src/*.ts"], ["src2"]) && !overlap([], undefined));
});

Deno.test("a title loses the bold around it, and keeps the same signs within it", () => {
  const title = "Move __init__.py and **/*.md";
  for (
    const head of [`A - ${title}`, `**A - ${title}**`, `__A__: ${title}`, `**A:** **${title}**`]
  ) {
    assert.equal(
      parsePlan(`- [ ] ${head}\n  Acceptance: done`, "p.md").tasks[0].title,
      title,
      head,
    );
  }
});

Deno.test("a comma within nested braces does not end a path", () => {
  const [{ touches }] = parsePlan(task("A", "Touches: {a,{b,c},d}/x, e"), "p.md").tasks;
  assert.deepEqual(touches, ["{a,{b,c},d}/x", "e"]);
});

Deno.test("a field may have very many lines, and a path may not be very long", () => {
  const [{ description }] = parsePlan(task("A", `Artifact:${"\na".repeat(150_000)}`), "p.md").tasks;
  assert.equal(description.split("\n").length, 150_000);
  assert.deepEqual(faultsOf(task("A", `Touches: ${"(".repeat(20_000)}`)), ["path-invalid"]);
});

Deno.test("tasks that all depend on each other give no more faults than there are tasks", () => {
  const ids = Array.from({ length: 40 }, (_, at) => `T${at}`);
  const text = ids.map((id) => task(id, `Depends on: ${ids.join(", ")}`)).join("");
  assert.deepEqual(faultsOf(text), ids.map(() => "dependency-cycle"));
});

Deno.test("a box with a no-break space is ticked in as many bytes, and its title is left alone", () => {
  const text = "- [\u00a0] A - Draw [ ] and [x]";
  assert.equal(withTicks(text, new Set()), text);
  assert.equal(withTicks(text, new Set(["A"])), "- [x]  A - Draw [ ] and [x]");
});

Deno.test("a forgotten closing fence is refused, since it would hide the next task", () => {
  const task = (id, end) =>
    `- [ ] ${id} - Do\n  Acceptance: done\n  Verify:\n  \`\`\`sh\n  make\n${end}`;
  assert.equal(parsePlan(task("T1", "  ```\n") + task("T2", "  ```\n"), "p").tasks.length, 2);
  assert.throws(
    () => parsePlan(task("T1", "") + task("T2", "  ```\n"), "p"),
    /line 4: its block of code is still open at line 9; close it with a line of just ```/,
  );
});

Deno.test("a line that opens thousands of lists is refused", () => {
  for (const marker of ["- ", "> ", "-\u00a0"]) {
    const source = `- [ ] T1 - Do\n  Acceptance:\n    ${marker.repeat(50_000)}a\n`;
    assert.throws(() => parsePlan(source, "p"), {
      code: "invalid_plan",
      message: /over 200 lists/,
    });
  }
});
