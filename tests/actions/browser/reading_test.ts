import assert from "node:assert/strict";
import { browserTest, Site } from "../../support/browser.ts";

const SHOP = `<nav><a href="/">Home</a></nav><main><h1>Shop</h1><h2>Tea &amp; more</h2>
  <p>Green <b>tea</b> costs $5.</p><p hidden>Unseen</p><pre>a  b</pre>
  <ul><li class="item" data-id="1"><a href="/green">Green tea</a><li class="item" data-id="2">Café</ul>
  <form><input aria-label="Amount" value="3" aria-invalid="true"><button>Tea</button></form>
  <div role="alert">Sold out</div><p class="error">Too many</p>
  <div style="cursor: pointer">More</div></main>`;

const TABLES = {
  "cells that span": [
    `<table><tr><th>A<th>B<th>C<tr><td rowspan=2>1<td colspan=2>2<tr><td>3<td>4</table>`,
    [{ A: "1", B: "2", C: "" }, { A: "1", B: "3", C: "4" }],
  ],
  "no header": [`<table><tr><td>1<td>2</table>`, [{ "column 1": "1", "column 2": "2" }]],
  "repeated and empty headers": [
    `<table><tr><th>A<th>A<th><tr><td>1<td>2<td>3</table>`,
    [{ A: "1", "A 2": "2", "column 3": "3" }],
  ],
  "two rows of headers": [
    `<table><tr><th rowspan=2>Tea<th colspan=2>Price<tr><th>Net<th>Gross<tr><th>Green<td>4<td>5</table>`,
    [{ Tea: "Green", "Price Net": "4", "Price Gross": "5" }],
  ],
  "a table within a cell": [
    `<table><tr><th>Outer<tr><td><table><tr><th>Inner<tr><td>1</table></table>`,
    [{ Outer: "Inner\n1" }],
  ],
  "hidden cells and a footer that is written first": [
    `<table><thead><tr><th>A<th hidden>B<tfoot><tr><td>Sum<tbody><tr><td>1<td hidden>2<tr hidden><td>3</table>`,
    [{ A: "1" }, { A: "Sum" }],
  ],
  "fields, boxes and images": [
    `<table><tr><th>Count<th>State<th>Paid<th>Rank<th>Key
      <tr><td><input value="3"> kg<td><select><option>open<option selected>shut</select>
      <td><input type="checkbox" checked><td><img alt="Gold" src="data:,"><td><input type="password" value="x">
      <tr><td><input disabled value="4"><td><textarea>new</textarea>
      <td><input type="checkbox" disabled><td><img alt="Tin" src="data:,">Last<td></table>`,
    [
      { Count: "3 kg", State: "shut", Paid: "true", Rank: "Gold", Key: "" },
      { Count: "4", State: "new", Paid: "false", Rank: "Last", Key: "" },
    ],
  ],
  "no rows": [`<table><thead><tr><th>A</table>`, []],
  "ARIA roles": [
    `<div role="grid"><div role="row"><span role="columnheader">A</span><span role="columnheader">B</span></div>
      <div role="row"><span role="rowheader">1</span><span role="gridcell">2</span></div></div>`,
    [{ A: "1", B: "2" }],
  ],
};

browserTest("a stored page is read without its browser", async (rote, context) => {
  const sections = Object.values(TABLES).map(([html], at) => `<div id="t${at}">${html}</div>`);
  await using site = new Site({ "/": SHOP, "/tables": sections.join("") });
  const tables = await rote.browse(`${site.url}/tables`);
  const shop = await rote.browse(site.url);
  await rote.ok("browse", "close");
  const find = async (...flags) => (await rote.data("browser-find", shop, ...flags)).matches;
  const texts = async (...words) => (await rote.extract(...words)).map(({ text }) => text);

  await context.step("browser-find puts the exact name first", async () => {
    const [first, second] = await find("--text", "TEA");
    assert.deepEqual(first, { ref: first.ref, role: "button", name: "Tea" });
    assert.equal(second.url, `${site.url}/green`);
    assert.deepEqual(await find("--text", "Unseen"), []);
    const [{ context }] = await find("--ref", first.ref, "--context", 1);
    assert.deepEqual(context.map(({ role }) => role), ["textbox", "button", "alert"]);
    assert.match(await rote.fails(2, "browser-find", shop, "--ref", "e999"), /no element e999/);
  });

  await context.step("browser-find finds words that markup divides", async () => {
    const [match] = await find("--text", "Green tea costs $5");
    assert.equal(match?.role, "paragraph");
  });

  await context.step("each slice gives its elements", async () => {
    const [home] = await rote.extract("links");
    assert.deepEqual(home, {
      ref: home.ref,
      element_type: "link",
      text: "Home",
      url: `${site.url}/`,
    });
    assert.deepEqual(await texts("clickable"), ["Home", "Green tea", "Tea", "More"]);
    assert.deepEqual(await texts("headings"), ["Shop", "Tea & more"]);
    assert.deepEqual(await texts("forms"), ["Amount", "Tea"]);
    assert.deepEqual(await texts("errors"), ["Amount", "Sold out", "Too many"]);
  });

  await context.step("a role, a selector and the text are read", async () => {
    assert.deepEqual(await texts("listitem"), ["Green tea", "Café"]);
    assert.deepEqual(await texts("links", "--within", "main"), ["Green tea"]);
    const [item] = await rote.extract("li.item[data-id='2']");
    assert.deepEqual([item.text, item.attributes["data-id"]], ["Café", "2"]);
    assert.match(
      await rote.extract("text"),
      /^Home\nShop\nTea & more\nGreen tea costs \$5\.\na {2}b\n/,
    );
  });

  await context.step("what cannot be read is explained", async () => {
    assert.match(await rote.fails(2, "browser-extract", shop, "li["), /no CSS selector/);
    assert.match(await rote.fails(2, "browser-extract", shop, "headigns"), /headings/);
    assert.match(await rote.fails(2, "browser-extract", shop, "table"), /has no table/);
    const { id } = await rote.data("browser-extract", shop, "links");
    assert.match(await rote.fails(2, "browser-extract", `@${id}`, "text"), /was read from @2/);
  });

  rote.page = tables;
  for (const [at, [name, [, rows]]] of Object.entries(TABLES).entries()) {
    await context.step(`a table with ${name}`, async () => {
      assert.deepEqual(await rote.extract("table", "--within", `#t${at} > *`), rows);
    });
  }

  await context.step("of several tables one must be chosen", async () => {
    assert.match(await rote.fails(2, "browser-extract", tables, "table"), /10 tables.*--columns/s);
    assert.deepEqual(await rote.extract("table", "--columns", "Inner"), [{ Inner: "1" }]);
  });
});
