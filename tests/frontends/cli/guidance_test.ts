import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { pages, show } from "../../../runtime/frontends/cli/guidance/manual.ts";
import { plain, sectionsOf } from "../../../runtime/frontends/cli/guidance/markdown.ts";
import { Cli, filesUnder, ROOT } from "../../support/cli.ts";
import { runGuide } from "../../support/guide.ts";
import { testNeeding } from "../../support/needs.ts";

const GUIDES = filesUnder(join(ROOT, "docs/guide")).sort();

for (const file of GUIDES) {
  const page = Deno.readTextFileSync(file);
  if (!page.includes("```")) continue;
  const needs = page.includes("rote browse") ? ["chromium"] : [];
  testNeeding(
    needs,
    `the examples of ${relative(ROOT, file)} do what it says`,
    () => runGuide(page),
  );
}

Deno.test("every page of docs/ has a command, and a guide is short", () => {
  const files = filesUnder(join(ROOT, "docs")).filter((file) => file.endsWith(".md"));
  assert.deepEqual(pages().map(({ file }) => fileURLToPath(file)).sort(), files.sort());
  for (const { name } of pages()) {
    const { text } = show(name.split(" "));
    assert.match(text, /^# /);
    assert.ok(name.startsWith("machine ") || text.length < 3000, `${name} has ${text.length}`);
  }
});

Deno.test("every link becomes a command that works, or a path that exists", () => {
  for (const { name } of pages()) {
    const { text } = show(name.split(" "));
    assert.doesNotMatch(text, /\]\(\S+\.md|^\| *:?---| {2}\|$/m, name);
    for (const [, words] of text.matchAll(/\(`rote ((?:machine|grammar|guidance) [^`]+)`\)/g)) {
      assert.doesNotThrow(() => show(words.split(" ")), `${name} points to rote ${words}`);
    }
    for (const [, path] of text.matchAll(new RegExp(`\\((${RegExp.escape(ROOT)}[^)]*)\\)`, "g"))) {
      assert.ok(existsSync(path), `${name} points to ${path}`);
    }
  }
});

Deno.test("code is left as it is, though it looks like a link, a table or a heading", () => {
  const code = "```sh\n# [a](b.md)\n| a   | b |\n```";
  const page = `# T\n\n\`.[0](x)\` [\`a[]\`](b.md)\n\n| a   | b |\n| --- | -: |\n\n${code}\n`;
  assert.equal(plain(page, () => "B"), `# T\n\n\`.[0](x)\` \`a[]\` (B)\n\n| a | b |\n\n${code}`);
  assert.deepEqual(sectionsOf(page).map(({ title }) => title), ["T"]);
});

Deno.test("topics are listed, found in any case and suggested, with no home", async () => {
  const rote = new Cli();
  const topics = async (shelf) => (await rote.data(shelf)).topics.map(({ topic }) => topic).join();
  assert.equal(await topics("grammar"), "batch,deno,export,http,iteration,query,session");
  assert.equal(
    await topics("guidance"),
    "adapters,agent,browser,typescript,typescript flow-creation",
  );
  assert.match(await rote.ok("machine"), /^ {2}drift: fingerprints /m);
  assert.match(await rote.ok("machine", "flows"), /^# Script Plays\n/);
  assert.equal(await rote.ok("guidance", "Agent", "ESSENTIAL"), await rote.ok("guidance", "agent"));
  assert.deepEqual((await rote.ok("machine", "workspaces", "queries")).match(/^#+ .*/gm), [
    "## Queries",
    "### Over several responses",
    "### In TypeScript",
  ]);
  for (
    const [line, message] of [
      ["grammar qeury", /no topic qeury; did you mean query\?\nhint: rote grammar\n/],
      ["guidance query", /did you mean rote grammar query\?/],
      ["guidance agnet essential", /no topic agnet; did you mean agent\?/],
      ["guidance typescript flow", /no module flow; did you mean flow-creation\?/],
      ["machine drift level", /no section level; did you mean levels\?/],
      ["machine ../README", /no topic/],
      ["how --tree --compact", /not both/],
    ]
  ) assert.match(await rote.fails(2, ...line.split(" ")), message);
  assert.ok(!existsSync(rote.home));
});

Deno.test("how has the same commands whole, compact and as an ASCII tree", async () => {
  const rote = new Cli();
  const [whole, tree] = [await rote.ok("how"), await rote.ok("how", "--tree")];
  const compact = (await rote.ok("how", "--compact")).split("\n");
  assert.equal(compact.length, whole.match(/^rote /gm).length);
  assert.deepEqual(tree.match(/(?<=-- )rote .*/g), compact);
  assert.match(tree, /^rote\n\|-- 1\. [ -~\n]+$/);
});
