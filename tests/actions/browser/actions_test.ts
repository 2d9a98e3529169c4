import assert from "node:assert/strict";
import { join } from "node:path";
import { browserTest, redirect, Site } from "../../support/browser.ts";

const QUOTED = `it's "x" \`y\` \\n <b>&amp; åß 東京 😀`;
const AWKWARD = `${QUOTED} $city @1{.url} \${1}`;

const FORM = `<form action="/sent">
  <input name="city" aria-label="City" value="old">
  <textarea name="note" aria-label="Note"></textarea>
  <select name="land" aria-label="Land"><option value="no">Norway<option value="pt">Portugal</select>
  <select aria-label="Tags" multiple><option>red<option>green<option>blue</select>
  <select aria-label="Boxes"><option value="2">1<option value="3">2</select>
  <label><input type="checkbox"> Agree</label>
  <label><input type="checkbox" style="position: absolute; z-index: -1"><span>Styled box</span></label>
  <input aria-label="Zip" maxlength="4">
  <input type="date" aria-label="Day">
  <button>Send</button></form>
  <div contenteditable role="textbox" aria-label="Story">draft</div>`;

browserTest("a browser goes where it is sent", async (rote, context) => {
  await using site = new Site({
    "/": `<h1>Home</h1><a href="/next">Next</a> <a href="/next" target="_blank">Tab</a>
      <button onclick="window.open('/popup')">Popup</button> <a href="#end">Down</a>`,
    "/next": `<h1>Second</h1><a href="/deleted">Delete</a>`,
    "/popup":
      `<button onclick="opener.document.body.append('chosen'); window.close()">Pick</button>`,
    "/moved": () => redirect("/next"),
  });

  await context.step("a page is stored, and outlined with its refs", async () => {
    const said = await rote.ok("browse", site.url.replace("http://", ""));
    assert.match(said, /^@1 Site, http:.*\n {2}e\d+ heading "Home"\n {2}e\d+ link "Next"/);
    assert.equal(await rote.query("@1", ".status"), 200);
    rote.page = "@1";
    assert.match(await rote.fails(2, "browse", "back"), /no page to go back to/);
  });

  await context.step("a ref of the last page clicks nothing on the next", async () => {
    const link = await rote.ref("link", "Next");
    assert.equal((await rote.data("browse", "click", link)).url, `${site.url}/next`);
    assert.match(await rote.fails(2, "browse", "click", link), /is not on the page now/);
    assert.equal(site.got("/deleted").length, 0);
    assert.equal(await rote.query(await rote.browse("back"), ".url"), `${site.url}/`);
  });

  await context.step("a new tab is followed, and back closes it", async () => {
    const tab = await rote.click("link", "Tab");
    assert.deepEqual(await rote.query(tab, "[.url, .status]"), [`${site.url}/next`, 200]);
    assert.equal(await rote.query(await rote.browse("back"), ".url"), `${site.url}/`);
  });

  await context.step("a popup that closes itself leads back to its opener", async () => {
    await rote.click("button", "Popup");
    assert.match(await rote.query(await rote.click("button", "Pick"), ".text"), /chosen/);
  });

  await context.step("back undoes a jump within the page", async () => {
    assert.equal(await rote.query(await rote.click("link", "Down"), ".url"), `${site.url}/#end`);
    assert.equal((await rote.data("browse", "back")).url, `${site.url}/`);
  });

  await context.step("a redirect is followed, and a value stays within its place", async () => {
    assert.equal((await rote.data("browse", "/moved")).url, `${site.url}/next`);
    await rote.ok("set", `site=${site.url}`, "word=a&b=c #d");
    await rote.browse("$site/next?q=$word");
    assert.deepEqual(site.got("/next").at(-1).fields, { q: "a&b=c #d" });
  });

  await context.step("a screenshot is a PNG, and is copied where it is asked for", async () => {
    const { file } = await rote.data("browse", "screenshot", "shots/@1{.title}.png", "--full-page");
    const copy = Deno.readFileSync(join(rote.cwd, "shots/Site.png"));
    assert.equal(new TextDecoder().decode(copy.slice(1, 4)), "PNG");
    assert.deepEqual(copy, Deno.readFileSync(file));
  });

  await context.step("each workspace has a browser of its own", async () => {
    await rote.ok("init", "other");
    assert.match(await rote.fails(1, "browse", "snapshot"), /no browser is open/);
    assert.equal(await rote.ok("browse", "close"), "no browser is open");
    await rote.ok("cd", "w");
    assert.equal(await rote.ok("browse", "close"), "closed the browser");
    assert.match(await rote.fails(1, "browse", "snapshot"), /no browser is open/);
  });
});

// These share a browser, since the full build is slow to start.
browserTest("in full Chromium", async (rote, context) => {
  await context.step("a form is filled in", (context) => testForm(rote, context));
  await context.step(
    "a click reaches its element, or says why not",
    (context) => testClicks(rote, context),
  );
}, ["chromium"]);

async function testForm(rote, context) {
  await using site = new Site({ "/": FORM, "/sent": "<h1>Thanks</h1>" });
  await rote.ok("set", "city=Oslo", `awkward=${QUOTED}`);
  await rote.browse(site.url);
  const city = await rote.ref("textbox", "City");
  const valueOf = (name) => rote.query(rote.page, `.elements[] | select(.name == "${name}").value`);

  await context.step("text takes the place of what a field holds", async () => {
    await rote.browse("type", city, "$city on @1{.title} for $5");
    assert.equal(await valueOf("City"), "Oslo on Site for $5");
    await rote.type("Story", "final");
    assert.match(await rote.query(rote.page, ".text"), /final$/);
  });

  await context.step("a key goes to its element, in any spelling", async () => {
    await rote.browse("press", "ctrl+a", city);
    await rote.browse("press", "é");
    assert.equal(await valueOf("City"), "é");
    assert.match(await rote.fails(2, "browse", "press", "Shift+Entr"), /there is no key/);
    await rote.browse("code", "void addEventListener('keydown', (e) => self.shift = e.shiftKey)");
    await rote.browse("press", "End");
    assert.equal((await rote.data("browse", "code", "self.shift")).result, false);
  });

  await context.step("options are chosen by label or by value", async () => {
    const land = await rote.ref("combobox", "Land");
    assert.match(await rote.ok("browse", "select", land, "pt"), /"Land" = "Portugal"/);
    await rote.browse("select", await rote.ref("listbox", "Tags"), "red", "blue");
    const chosen = await rote.query(rote.page, "[.elements[] | select(.selected).name]");
    assert.deepEqual(chosen, ["Portugal", "red", "blue", "1"]);
    assert.match(
      await rote.fails(2, "browse", "select", land, "Spain", "--timeout-ms", 1000),
      /no option "Spain"; it has Norway, Portugal/,
    );
    assert.match(await rote.fails(2, "browse", "select", land, "no", "pt"), /takes one option/);
    assert.match(await rote.fails(1, "browse", "select", city, "x"), /is no <select>/);
  });

  await context.step("a label comes before another option's value", async () => {
    const boxes = await rote.ref("combobox", "Boxes");
    assert.match(await rote.ok("browse", "select", boxes, "2"), /"Boxes" = "2"/);
  });

  await context.step("a box says that it is checked, and takes no text", async () => {
    const box = await rote.ref("checkbox", "Agree");
    assert.match(await rote.ok("browse", "click", box), /checkbox "Agree" \(checked\)/);
    assert.match(await rote.fails(1, "browse", "type", box, "x"), /it takes no text/);
    const styled = await rote.ref("checkbox", "Styled");
    assert.match(await rote.ok("browse", "click", styled), /"Styled box" \(checked\)/);
  });

  await context.step("a text that its field cuts short is not submitted", async () => {
    const zip = await rote.ref("textbox", "Zip");
    const said = await rote.fails(1, "browse", "type", zip, "12345", "--submit");
    assert.match(said, /it takes at most 4 characters/);
    assert.equal(site.got("/sent").length, 0);
    await rote.browse("type", zip, "1234");
    assert.equal(await valueOf("Zip"), "1234");
  });

  await context.step("a date that its field cannot read fails the step", async () => {
    const day = await rote.ref("textbox", "Day");
    assert.match(await rote.fails(1, "browse", "type", day, "soon"), /takes no such text/);
    assert.match(await rote.ok("browse", "type", day, "2024-02-29"), /= "2024-02-29"/);
  });

  await context.step("code is given variables as values, and gives its result", async () => {
    const resultOf = async (code) => (await rote.data("browse", "code", code)).result;
    assert.equal(await resultOf("$awkward"), QUOTED);
    assert.deepEqual(await resultOf("const n = await $city.length; return { n };"), { n: 4 });
    assert.deepEqual(await resultOf("() => document.querySelectorAll('button')"), ["Send"]);
    assert.match(await rote.fails(1, "browse", "code", "nothing.here"), /threw ReferenceError/);
    assert.match(await rote.fails(2, "browse", "code", "1 +"), /no JavaScript/);
  });

  await context.step("awkward text reaches the server as it was typed", async () => {
    await rote.type("Note", "one\ntwo");
    await rote.browse("type", city, AWKWARD, "--literal", "--submit");
    assert.equal(await rote.query(rote.page, ".text"), "Thanks");
    assert.deepEqual(site.got("/sent")[0].fields, {
      city: AWKWARD,
      note: "one\r\ntwo",
      land: "pt",
    });
  });

  await context.step("code that outlives its page leaves the browser open", async () => {
    const code = "location = '/'; await new Promise(() => {})";
    assert.match(await rote.fails(1, "browse", "code", code), /went on to another/);
    assert.equal((await rote.data("browse", "snapshot")).url, `${site.url}/`);
  });
}

async function testClicks(rote, context) {
  await using site = new Site({
    "/": `<p id="log"></p><button disabled>Off</button>
      <div style="position: relative"><button>Under</button>
        <div style="position: absolute; inset: 0"></div></div>
      <button onclick="this.remove()">Once</button>
      <button onclick="alert('Noted')">Tell</button>
      <button onclick="log.append(confirm('Sure?') ? 'yes' : 'no')">Ask</button>
      <a href="/report">Report</a> <input type="file" aria-label="Upload">
      <iframe src="/frame"></iframe>
      <div><template shadowrootmode="open">
        <button onclick="this.textContent = 'Shade pressed'">Shade</button></template></div>`,
    "/frame": `<a href="/framed">Inner</a>`,
    "/framed": "<p>Inner pressed</p>",
    "/paper": () => new Response("%PDF-1.4", { headers: { "content-type": "application/pdf" } }),
    "/report": () =>
      new Response("a,b", { headers: { "content-disposition": "attachment; filename=r.csv" } }),
  });
  await rote.browse(site.url);
  const refusal = async (role, name, ...flags) =>
    rote.fails(1, "browse", "click", await rote.ref(role, name), ...flags);

  await context.step("within a frame and a shadow root", async () => {
    await rote.click("link", "Inner");
    await rote.click("button", "Shade");
    assert.match(await rote.query(rote.page, ".text"), /Shade pressed.*Inner pressed/s);
  });

  await context.step("not one that is disabled, covered or gone", async () => {
    assert.match(await refusal("button", "Off", "--timeout-ms", 1000), /"Off": it is disabled/);
    assert.match(await refusal("button", "Under", "--timeout-ms", 1000), /something else covers/);
    const once = await rote.ref("button", "Once");
    await rote.browse("click", once);
    assert.match(await rote.fails(2, "browse", "click", once), /not on the page now/);
  });

  await context.step("an alert is shown, and a question needs --accept-dialog", async () => {
    assert.deepEqual(await rote.query(await rote.click("button", "Tell"), ".dialogs"), ["Noted"]);
    assert.match(await refusal("button", "Ask"), /asked "Sure\?", and was told no/);
    await rote.click("button", "Ask", "--accept-dialog");
    assert.match(await rote.query(rote.page, ".text"), /^noyes/);
  });

  await context.step("a download and an upload are refused, and the page stays", async () => {
    assert.match(await refusal("link", "Report"), /offers the file r\.csv/);
    assert.match(await refusal("button", "Upload"), /asks for a file/);
    assert.match(await rote.fails(1, "browse", `${site.url}/report`), /offers the file r\.csv/);
    assert.equal((await rote.data("browse", "snapshot")).url, `${site.url}/`);
  });

  await context.step("a PDF does not pass for a page with no text", async () => {
    assert.match(await rote.fails(1, "browse", `${site.url}/paper`), /is a PDF/);
  });
}
