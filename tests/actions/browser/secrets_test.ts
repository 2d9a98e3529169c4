import assert from "node:assert/strict";
import { browserTest, escapeHtml, Site } from "../../support/browser.ts";
import { filesHolding } from "../../support/cli.ts";

const MARK = "Zq7xKv93";
const PASSWORD = `${MARK}  "a&b" <é>!`;

const LOGIN = `<form action="/in">
  <input type="password" name="password" aria-label="Password"
    oninput="this.setAttribute('value', this.value)">
  <button type="button" onclick="password.type = 'text'">Reveal</button>
  <button>Enter</button></form>
  <iframe srcdoc="<input type=password aria-label=Framed>"></iframe>
  <div><template shadowrootmode="open"><input type="password" aria-label="Shaded"></template></div>`;

browserTest("a password is typed from the vault only", async (rote, context) => {
  await using site = new Site({
    "/": LOGIN,
    "/in": ({ fields }) => `<h1>Welcome, ${escapeHtml(fields.password)}</h1>`,
  });
  await using other = new Site({ "/": LOGIN });
  await rote.run(["token", "set", "shop"], { stdin: `${PASSWORD}\n` });
  await rote.browse(site.url);
  const field = await rote.ref("textbox", "Password");

  await context.step("not as text, and not key by key", async () => {
    assert.match(await rote.fails(2, "browse", "type", field, "plain-words"), /--secret NAME/);
    for (const label of ["Password", "Framed", "Shaded"]) {
      const ref = await rote.ref("textbox", label);
      assert.match(await rote.fails(2, "browse", "press", "x", ref), /typed from the vault/);
    }
    assert.deepEqual(filesHolding(rote.home, "plain-words"), []);
  });

  await context.step("it is in no output and no file, though the page shows it", async () => {
    const said = [
      await rote.run(["browse", "type", field, "--secret", "shop"]),
      await rote.run(["browse", "click", await rote.ref("button", "Reveal")]),
      await rote.run(["browse", "code", "document.forms[0].password.value"]),
      await rote.run(["browse", "click", await rote.ref("button", "Enter"), "--json"]),
      await rote.run(["browse", "wait", PASSWORD], { exit: 2 }),
    ];
    assert.equal(site.got("/in")[0].fields.password, PASSWORD);
    assert.doesNotMatch(JSON.stringify(said), new RegExp(MARK));
    assert.deepEqual(filesHolding(rote.home, MARK), []);
  });

  await context.step("it stays with the origin where it was first typed", async () => {
    await rote.browse(other.url);
    const words = ["browse", "type", await rote.ref("textbox", "Password"), "--secret"];
    const { stderr, code } = await rote.run([...words, "shop", "--submit"], { exit: null });
    assert.notEqual(code, 0);
    assert.ok(stderr.includes(`is for ${site.url}, and this field is on ${other.url}`), stderr);
    assert.equal(other.got("/in").length, 0);
  });

  await context.step("it stays hidden once the vault holds another", async () => {
    await rote.browse("back");
    await rote.run(["token", "set", "shop"], { stdin: "another-one\n" });
    assert.doesNotMatch(await rote.ok("browse", "snapshot"), new RegExp(MARK));
    assert.deepEqual(filesHolding(rote.home, MARK), []);
  });
});
