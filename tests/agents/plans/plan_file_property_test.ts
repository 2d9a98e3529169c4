import assert from "node:assert/strict";
import fc from "fast-check";
import { parsePlan, withTicks } from "../../../runtime/agents/plans/format/plan_file.ts";
import { matcherOf, overlap } from "../../../runtime/agents/plans/format/task_paths.ts";
import { holds, jumbleOf, mistyped, saving, tally } from "../../support/property.ts";

const IDS = ["T1", "t2", "parse-dates", "1.2", "A_b"];
const some = (item, minLength = 0) => fc.array(item, { minLength, maxLength: 3 });
const phrase = jumbleOf([..."aé😀 *_#<>&[]\\|", "$&", "[x]", " - ", ", b", "1. "], 5)
  .map((text) => `It is ${text}.`);
const title = jumbleOf([..."aé😀 #:", " - ", "[x]", "$&", "__init__", "**/", "`a`"], 4)
  .map((text) => `Do ${text}it`);
const path = fc.constantFrom(
  ...["src/a.ts", "docs/", "**/*.md", "src/{a,b}.ts", "{a,{b,c},d}/x", "app/[id].tsx", ".env"],
  ...["app/(shop)/a.ts", "pkg/__init__.py", "`two words.md`", "é"],
);
const command = jumbleOf([...'a "*_<>&|\\#', "$&", "- ", "Stop: a"], 4).map((text) =>
  `run ${text}x`
);

const task = fc.record({
  title,
  box: fc.constantFrom(" ", "x", "X"),
  needs: some(fc.nat()),
  criteria: some(phrase, 1),
  touches: fc.option(some(path, 1), { nil: undefined }),
  commands: some(command),
  order: fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 }),
});
const style = fc.record({
  marker: fc.constantFrom("-", "*", "1."),
  bold: fc.constantFrom("", "**", "__"),
  dash: fc.constantFrom(" - ", ": ", " — "),
  margin: fc.constantFrom("  - ", "  * ", "      ", "\t"),
  key: fc.constantFrom(
    (key) => `${key}:`,
    (key) => `**${key}:**`,
    (key) => `${key.toUpperCase()}:`,
  ),
  lineEnd: fc.constantFrom("\n", "  \n", "\n\n"),
  heading: fc.constantFrom("## Tasks", "## 2. TASKS:", "Here they are."),
  isListed: fc.boolean(),
});

/** Tasks depend on those of a lower number, and are written from the highest down. */
const plan = fc.tuple(fc.array(task, { minLength: 1, maxLength: IDS.length }), style)
  .map(([drawn, style]) => {
    const tasks = drawn.map((one, at) => ({
      ...one,
      id: IDS[at],
      dependsOn: at === 0 ? [] : one.needs.map((number) => IDS[number % at]),
    })).reverse();
    return { tasks, text: written(tasks, style), style };
  });

function written(tasks, style) {
  const { marker, bold, dash, margin, key, isListed } = style;
  const deeper = `${margin.replace(/[-*]/, " ")}  `;
  const field = (name, items, rows = items.map((item) => `- ${item}`)) =>
    isListed || (name === "Acceptance" && items.length > 1)
      ? [margin + key(name), ...rows.map((row) => deeper + row)]
      : [`${margin}${key(name)} ${items.join(", ") || "none"}`];
  const blocks = tasks.flatMap(
    ({ id, title, box, dependsOn, criteria, touches, commands, order }) => {
      const fields = [
        field("Depends on", dependsOn.map((other) => other.toUpperCase())),
        field("Acceptance", criteria),
        touches ? field("Touches", touches) : [],
        field(
          "Verify",
          commands.map((one) => `\`${one}\``),
          commands.flatMap((one) => ["```sh", one, "```"]),
        ),
      ];
      return [
        `${marker} [${box}] ${bold}${id}${dash}${title}${bold}`,
        ...order.flatMap((at) => fields[at]),
      ];
    },
  );
  const examples = ["```", "- [x] X - Shown", "```", "<!--", "- [ ] Y - Put off", "-->"];
  return ["# Plan", style.heading, ...examples, ...blocks, ""].join(style.lineEnd);
}

function assertOrdered(tasks) {
  tasks.forEach(({ dependsOn }, at) => {
    const before = tasks.slice(0, at).map(({ id }) => id);
    assert.ok(dependsOn.every((id) => before.includes(id)));
  });
}

Deno.test("a plan gives the tasks that were written, in any style and however it was saved", () => {
  const essence = (tasks) =>
    new Map(tasks.map(({ id, title, dependsOn, criteria, touches, commands }) => [
      id,
      {
        title,
        dependsOn,
        criteria,
        commands,
        touches: touches?.map((one) => one.replaceAll("`", "")),
      },
    ]));
  holds(
    fc.property(plan, saving, ({ tasks, text }, save) => {
      const read = parsePlan(save(text), "p.md");
      assert.deepEqual(essence(read.tasks), essence(tasks));
      assertOrdered(read.tasks);
    }),
    400,
  );
});

Deno.test("ticking any tasks gives the file that their author would have written", () => {
  holds(
    fc.property(plan, fc.subarray([...IDS, "X", "Y"]), saving, (one, accepted, save) => {
      const boxOf = ({ id, box }) => accepted.includes(id) ? box.replace(" ", "x") : " ";
      const ticked = one.tasks.map((task) => ({ ...task, box: boxOf(task) }));
      assert.equal(withTicks(save(one.text), new Set(accepted)), save(written(ticked, one.style)));
    }),
    400,
  );
});

Deno.test("a plan with any slip is sound or is refused as a plan, and ticks change only boxes", () => {
  const slips = [
    ..."-[]x*:;,`#\\ \t\n\r\u00a0\u2028(){}!/.|+@",
    ...["\n```\n", "\n<!--", "-->", "\n## Tasks\n", "\n## Integrated acceptance\n", "\n- [ ] "],
    ...[
      "Depends on: T1",
      "Depends: T1",
      "Touches: ",
      "Inputs: ",
      "Limits: 1",
      "Worker execution: ;",
    ]
      .map((line) => `\n  ${line}`),
  ];
  const unticked = (text) => text.replace(/\[[xX]\]/g, "[ ]").replaceAll("[\u00a0]", "[ ] ");
  const seen = tally();
  holds(
    fc.property(mistyped(plan.map(({ text }) => text), slips), (text) => {
      const ticked = withTicks(text, new Set(["T1"]));
      assert.equal(unticked(ticked), unticked(text));
      let read;
      try {
        read = parsePlan(text, "p.md");
      } catch (error) {
        seen.add("refused");
        return assert.equal(error.code, "invalid_plan", error.stack);
      }
      seen.add("read");
      assertOrdered(read.tasks);
      assert.deepEqual(parsePlan(ticked, "p.md"), read);
      for (const { criteria, touches } of read.tasks) {
        assert.ok(criteria.length > 0);
        assert.equal(matcherOf(touches)("../x"), false);
        assert.equal(overlap(touches, touches), touches?.length !== 0);
      }
    }),
    800,
  );
  seen.reaches({ read: 0.2, refused: 0.1 });
});
