import assert from "node:assert/strict";
import fc from "fast-check";
import { blocksOf, splitBlocks } from "../../../runtime/agents/notes/blocks.ts";
import { convertBlocks } from "../../../runtime/agents/notes/convert.ts";
import { linkedNotes, withTrueBoxes } from "../../../runtime/agents/notes/links.ts";
import { taskOf } from "../../../runtime/agents/notes/spec.ts";
import { holds, jumbleOf, saving, tally } from "../../support/property.ts";

const WORDS = [..."aé😀 \t\u00a0#`*[]\\", "$&", "$1", "@ @ ", "## Scope", "- b", "```", "]("];
const phrase = jumbleOf(WORDS, 5).map((text) => `T${text}`.trim());
const lines = fc.array(jumbleOf(WORDS, 4), { maxLength: 4 }).map((all) => all.join("\n"));

Deno.test("any blocks are read back with the text between them, however they were saved", () => {
  const block = fc.record({
    opener: fc.constantFrom("@@@task", "@@@tasks ", "@@@\t", "@@@task\n\n"),
    title: phrase,
    body: lines,
    after: lines.map((text) => `\n${text}\n`),
  });
  holds(
    fc.property(fc.array(block), saving, (blocks, save) => {
      const text = blocks
        .map(({ opener, title, body, after }) => `${opener}\n# ${title}\n${body}\n@@@${after}`);
      assert.deepEqual(splitBlocks(save(text.join(""))), [
        { kind: "text", text: "" },
        ...blocks.flatMap(({ title, body, after }) => [
          { kind: "block", title, content: body.trim() },
          { kind: "text", text: after },
        ]),
      ]);
    }),
    500,
  );
});

Deno.test("a task has the sections and items that were written, in any order and style", () => {
  const item = fc.record({
    marker: fc.constantFrom("- ", "* ", "+\t", "• ", "1. ", "12) ", "- [ ] ", "- [x] ", "  - "),
    rows: fc.array(phrase, { minLength: 1, maxLength: 3 }),
    gap: fc.constantFrom("", "\n", " \n"),
  });
  const items = fc.array(item, { maxLength: 4 });
  const listed = (all) =>
    all.map(({ marker, rows, gap }) => `${marker}${rows.join("\n    ")}\n${gap}`).join("");
  const meant = (all) => all.map(({ rows }) => rows.join(" "));
  const heading = fc.constantFrom(
    (name) => `## ${name}`,
    (name) => `##\t${name.toUpperCase()}:`,
    (name) => `##  ${name.toLowerCase()} ##\n`,
  );
  const order = fc.shuffledSubarray([0, 1, 2, 3, 4], { minLength: 5 });
  const written = fc.record({ objective: phrase, criteria: items, needs: items, code: lines });
  holds(
    fc.property(written, heading, order, saving, (task, headingOf, places, save) => {
      const verification = `~~~sh\n${task.code}\n## Objective\n\`\`\`\n~~~`;
      const sections = [
        ["Objective", task.objective],
        ["Definition of Done", listed(task.criteria)],
        ["Depends on", listed(task.needs)],
        ["Verification", verification],
        ["Remarks", "- no criterion"],
      ].map(([name, text]) => `${headingOf(name)}\n${text}\n`);
      const note = `@@@task\n# One\n${places.map((at) => sections[at]).join("")}@@@`;
      const read = taskOf(blocksOf(splitBlocks(save(note)))[0]);
      assert.deepEqual(
        [read.sections.objective, read.sections.verification, read.criteria, read.dependsOn],
        [task.objective, verification, meant(task.criteria), meant(task.needs)],
      );
    }),
    500,
  );
});

const jumble = jumbleOf([
  ...["@@@", "@@@task\n", "@@@task\n# T", "\n@@@\n", "@", "task", "\n", "# ", "# T\n", " ", "x"],
  ...["\u2028", "\u00a0", "- ", "[", "]", "](task://task-0000000a)", "$&"],
], 30);

Deno.test("in any jumble of markers, no block swallows another and saving changes nothing", () => {
  const seen = tally();
  holds(
    fc.property(jumble, saving, (text, save) => {
      const pieces = splitBlocks(text);
      seen.add(["no block", "one"][blocksOf(pieces).length] ?? "several");
      assert.deepEqual(splitBlocks(save(text)), pieces);
      let position = 0;
      for (const piece of pieces) {
        for (const part of [piece.text, piece.title, piece.content]) {
          position = text.indexOf(part ?? "", position);
          assert.notEqual(position, -1, `${part} is not in the note, or out of order`);
          position += part?.length ?? 0;
        }
        if (piece.kind !== "block") continue;
        assert.match(piece.title, /^\S/);
        assert.doesNotMatch(`${piece.title}\n${piece.content}`, /@@@/);
      }
      if (pieces.length === 1) assert.equal(pieces[0].text, text);
    }),
    2000,
  );
  seen.reaches({ "no block": 0.1, one: 0.1, several: 0.1 });
});

const store = { tasks: () => [], note() {}, saveTask() {}, saveNote() {} };

Deno.test("each block of any note becomes one link, with a box that can be ticked", () => {
  const ticks = (text) => text.split("[x]").length - 1;
  holds(
    fc.property(jumble.filter((text) => text.includes("# T")), (note) => {
      const { content, tasks } = convertBlocks(store, { id: "spec", content: note });
      const pieces = splitBlocks(note);
      if (blocksOf(pieces).length === 0) return assert.deepEqual([content, tasks], [note, []]);
      const ids = tasks.map(({ noteId }) => noteId);
      const own = pieces.flatMap(({ text = "" }) => linkedNotes(text));
      assert.deepEqual(tasks.map(({ title }) => title), blocksOf(pieces).map(({ title }) => title));
      assert.deepEqual(linkedNotes(content).filter((id) => !own.includes(id)), ids);
      const done = tasks.map((task) => ({ ...task, status: "COMPLETED" }));
      assert.equal(
        ticks(withTrueBoxes(content, done)),
        ticks(withTrueBoxes(content, [])) + ids.length,
      );
    }),
    2000,
  );
});

Deno.test("the box of a block that was indented with no-break spaces can be ticked", () => {
  const note = { id: "spec", content: "\u00a0\u00a0@@@task\n# One\n@@@" };
  const { content, tasks: [task] } = convertBlocks(store, note);
  assert.match(withTrueBoxes(content, [{ ...task, status: "COMPLETED" }]), /^- \[x\] \[One\]/m);
});
