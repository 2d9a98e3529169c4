import assert from "node:assert/strict";
import { Rote } from "../../mod.ts";
import { browserTest, Site } from "../support/browser.ts";
import { scratch } from "../support/cli.ts";
import { shopSession } from "../support/library.ts";

Deno.test("the library records processes, alone and under a rule, and compiles them", async () => {
  await using session = await shopSession();
  const { rote, work } = session;
  const cwd = scratch({ "a.txt": "one\n", "b.txt": "two\n" });
  const listed = await work.process(["ls"], { cwd, readOnly: true });
  assert.equal(listed.payload.stdout.text, "a.txt\nb.txt\n");
  const forEach = `@${listed.id} .stdout.text | split("\\n")[:-1][]`;
  const each = await work.process(["cat", "$item"], { cwd, readOnly: true, forEach });
  assert.deepEqual(await work.query(each.id, "map(.stdout.text)"), [["one\n", "two\n"]]);
  const { parameters: [folder] } = await work.compile({ constants: ["all"] });
  const other = scratch({ "c.txt": "three\n" });
  assert.deepEqual((await rote.run("w", { [folder.name]: other })).result, ["three\n"]);
});

Deno.test("a process that fails is on record, and one that cannot start is not", async () => {
  await using session = await shopSession();
  const { work } = session;
  const failed = await work.process(["sh", "-c", "exit 3"], { readOnly: true, cwd: scratch() })
    .catch((error) => error);
  assert.deepEqual([failed.code, failed.details.id], ["call_failed", 1]);
  await assert.rejects(work.process(["true"], { cwd: "/no/such/folder" }), /no folder/);
  await assert.rejects(work.process(["true"], { background: true }), { code: "usage" });
  await assert.rejects(work.query(2, "."), { code: "not_found" });
});

Deno.test("a mistyped option is refused before anything is sent", async () => {
  await using session = await shopSession();
  const { work, shop } = session;
  await assert.rejects(work.call("shop", "addNote", { text: "x" }, { iff: "@1 false" }), {
    code: "invalid_arguments",
    message: /did you mean if/,
  });
  assert.deepEqual(shop.notes, []);
});

browserTest("the library drives a page, and its work compiles", async ({ home }) => {
  await using site = new Site({
    "/": '<form action="/found"><input aria-label="City" name="q"></form>',
    "/found": ({ fields }) => `<h1>Weather in ${fields.q}</h1>`,
  });
  using rote = new Rote({ home });
  const work = rote.workspace("pages");
  await work.set({ city: "Oslo" });
  const { page } = await work.browse({ op: "navigate", url: site.url });
  const { ref } = page.elements.find(({ role }) => role === "textbox");
  const { id } = await work.browse({ op: "type", ref, text: "$city", submit: true });
  const heading = await work.extract(id, "text", { within: "h1" });
  assert.equal(heading.payload, "Weather in Oslo");
  await assert.rejects(work.browse({ op: "click" }), /ref is required/);
  await work.closeBrowser();
  await work.query(heading.id, ".");
  await work.compile({ params: ["city"], constants: ["all"] });
  const { result } = await rote.run("pages", { city: "Rome" }, { approve: () => true });
  assert.equal(result, "Weather in Rome");
});
