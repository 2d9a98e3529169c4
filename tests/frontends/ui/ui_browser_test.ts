import assert from "node:assert/strict";
import { Cli, playSource, writeFiles } from "../../support/cli.ts";
import { testNeeding } from "../../support/needs.ts";
import { call, eventually, exec, start } from "../../support/plays.ts";
import { openBrowser } from "../../support/registry/browser.ts";
import { jsonText, Shop } from "../../support/servers.ts";
import { Ui } from "../../support/ui.ts";

const MARKUP =
  `"'></title></text></svg></pre><img src=x onerror=alert(1)><script>alert(1)</script>`;

/** The tests share it, and each page has a context of its own. */
let browser;
Deno.test.afterAll(() => browser?.close());

function pageTest(name, fn) {
  testNeeding(["chromium"], name, async () => {
    browser ??= await openBrowser();
    await fn();
  });
}

const focusOf = (page) => page.evaluate("document.activeElement.textContent.trim()");

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

pageTest("markup in responses, names and specs stays text on every page", async () => {
  await using shop = new Shop();
  shop.spec.info.title = shop.spec.paths["/notes"].get.summary = MARKUP;
  shop.special.markup = () => ({ [MARKUP]: [MARKUP, "\u202e"] });
  const rote = await new Cli().connect(shop);
  await rote.ok("set", `note=${MARKUP}`);
  await rote.call("special", { name: "markup" });
  const front = {
    name: MARKUP,
    description: MARKUP,
    parameters: [{ name: "text", type: "string", default: MARKUP, description: MARKUP }],
    steps: { a: call("special", { name: "markup" }), b: exec(["echo", MARKUP]) },
  };
  writeFiles(rote.home, { "flows/made/main.ts": playSource(front) });
  await rote.ok("play", "run", `${rote.home}/flows/made`, "--yes");
  await using ui = await Ui.host(rote);
  const page = await ui.open("", { browser });
  const showing = new Set();
  for (const path of (await ui.crawl()).keys()) {
    await page.goto(ui.url + path);
    assert.equal(await page.locator("img, body script, [onerror]").count(), 0, path);
    if ((await page.innerText("main")).includes(MARKUP)) showing.add(path.split("?")[0]);
  }
  for (const name of "workspace response plays play runs run node adapters savings".split(" ")) {
    assert.ok(showing.has(name), name);
  }
  await page.goto(`${ui.url}workspace?name=w`);
  await page.click('.graph a[href$="id=1"]');
  await page.locator("#panel", { hasText: "@1 shop special" }).getByText("\\u202e").last()
    .waitFor();
  assert.equal(await page.locator("img").count(), 0);
  assert.deepEqual(page.complaints, []);
  const blocked = page.waitForEvent("console");
  await page.evaluate(() => {
    document.body.append(Object.assign(document.createElement("script"), { text: "alert(1)" }));
  });
  assert.match((await blocked).text(), /Content Security Policy/);
});

pageTest(
  "a large response is browsed by keyboard, a part at a time and with every digit",
  async () => {
    await using shop = new Shop();
    const rote = await new Cli().connect(shop);
    const items = Array.from(
      { length: 50_000 },
      (_, at) => `{"id":9007199254740993${at},"price":1.10}`,
    );
    shop.special.large = () => jsonText(`{"items":[${items}],"log":"${"x".repeat(2000)}the end"}`);
    await rote.call("listNotes");
    await rote.call("special", { name: "large" });
    await rote.call("listOrders", { customer: "ada" });
    await using ui = await Ui.host(rote);
    const page = await ui.open("workspace?name=w", { browser });
    await press(page, "Tab", "Enter", "Tab", "ArrowDown");
    assert.match(await focusOf(page), /^@2/);
    const stroke = "getComputedStyle(document.activeElement.querySelector('rect')).strokeWidth";
    assert.equal(await page.evaluate(stroke), "3px");
    await press(page, "Enter");
    await page.getByText("50000 items").waitFor();
    await press(page, "Tab", "Enter");
    await page.getByText("49900 more").waitFor();
    await page.getByText("49900 more").press("Enter");
    await page.getByText("49800 more").waitFor();
    assert.match(await focusOf(page), /^\[100\]/);
    await press(page, "Enter");
    await page.getByText("9007199254740993100", { exact: true }).waitFor();
    assert.match(
      await page.locator("details[open] details[open]").last().innerText(),
      /price 1\.10/,
    );
    await page.getByText("1007 more characters").press("Enter");
    await page.getByText('xthe end"').waitFor();
    assert.ok((await page.content()).length < 200_000);
    await press(page, "Escape");
    assert.match(await focusOf(page), /^@2/);
    assert.deepEqual(page.complaints, []);
  },
);

pageTest("a run is followed while it goes on, and the reader keeps their place", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const answer = Promise.withResolvers();
  shop.special.slow = () => answer.promise;
  const steps = {
    slow: call("special", { name: "slow" }),
    after: call("listNotes", {}, { depends_on: ["slow"] }),
  };
  writeFiles(rote.home, { "flows/made/main.ts": playSource({ steps }) });
  await using ui = await Ui.start(rote);
  const page = await ui.open("runs", { browser });
  const running = start(rote, "play", "run", "made");
  const timeline = async () => (await page.textContent(".timeline")).replace(/\s+/g, " ");
  try {
    await eventually(() => shop.calls.length > 0);
    await page.getByRole("link", { name: "made" }).click();
    assert.match(await timeline(), /slow running .* after waiting/);
    await page.locator(".timeline a").first().press("Enter");
    await page.locator("#panel").getByText("running").waitFor();
    await press(page, "Escape", "ArrowDown");
  } finally {
    answer.resolve({ word: "at last" });
    await running.status;
  }
  await page.getByText("succeeded").waitFor();
  assert.match(await timeline(), /slow completed .* after completed/);
  await page.locator("#panel").getByText("at last").waitFor();
  assert.match(await focusOf(page), /^after/);
  await ui.stop();
  await press(page, "Enter");
  await page.getByText("rote ui has stopped").waitFor();
});

pageTest("a Play of 1,000 steps is drawn whole, in light and dark, and fits a phone", async () => {
  const rote = new Cli();
  const steps = Object.fromEntries(
    Array.from(
      { length: 1000 },
      (_, at) => [`s${at}`, exec(["true"], { depends_on: at > 0 ? [`s${at >> 1}`] : [] })],
    ),
  );
  writeFiles(rote.home, { "flows/made/main.ts": playSource({ steps }) });
  await using ui = await Ui.host(rote);
  const page = await ui.open("play?name=made", { browser, viewport: { width: 375, height: 700 } });
  assert.equal(await page.locator(".graph a").count(), 1000);
  assert.equal(await page.locator(".graph .edge").count(), 999);
  await press(page, "Tab", "Enter", "Tab", "End", "Enter");
  await page.locator("#panel").getByRole("link", { name: "s499" }).waitFor();
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 375);
  const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
});
