import assert from "node:assert/strict";
import { blocksOf, splitBlocks } from "../../../runtime/agents/notes/blocks.ts";
import { sectionItems, taskSections } from "../../../runtime/agents/notes/sections.ts";

const found = (text) => blocksOf(splitBlocks(text)).map(({ title, content }) => [title, content]);

Deno.test("a block opens in three ways, anywhere on a line, and in lower case only", () => {
  for (const opener of ["@@@task", "@@@tasks", "@@@", "see @@@task \t"]) {
    assert.deepEqual(found(`${opener}\ndropped\n# One\nbody @@@`), [["One", "body"]]);
  }
  assert.deepEqual(found("@@@TASK\n# One\n@@@"), []);
});

Deno.test("a lone opener is text, and a forgotten closer loses neither block", () => {
  assert.deepEqual(splitBlocks("@@@task\n# One\n"), [{ kind: "text", text: "@@@task\n# One\n" }]);
  assert.deepEqual(found("@@@task\n# One\na\n@@@task\n# Two\nb\n@@@"), [["One", "a"], [
    "Two",
    "b",
  ]]);
});

Deno.test("only a first-level heading at the margin is a title", () => {
  for (const line of ["## Objective", " # Indented", "#", "#Tight"]) {
    assert.equal(splitBlocks(`@@@task\n${line}\n@@@`)[1].kind, "untitled");
  }
});

Deno.test("a section keeps all its lines, and the first of two with one name counts", () => {
  const code = "```sh\n## not a heading\n```";
  const text =
    `## OBJECTIVE\na\n\nb\n## Scope\n## Other\nc\n## Verification:\n${code}\n## Objective\nd`;
  assert.deepEqual(taskSections(text), { objective: "a\n\nb", verification: code });
});

Deno.test("the no-break spaces of pasted text hide no block, title or section", () => {
  const pasted = "@@@task \n# One\n## Definition of Done\n- a\n@@@".replaceAll(" ", "\u00A0");
  const [[title, content]] = found(pasted);
  assert.deepEqual([title, sectionItems(taskSections(content).definitionOfDone)], ["One", ["a"]]);
});

Deno.test("items lose their markers and nothing else", () => {
  const section = "- a\n  wrapped\n* [x] b\n\n2. c\n-1 is refused\n```\n- d\n```";
  assert.deepEqual(sectionItems(section), ["a wrapped", "b", "c", "-1 is refused", "- d"]);
});
