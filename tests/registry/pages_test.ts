import assert from "node:assert/strict";
import { scratch } from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";
import { openBrowser } from "../support/registry/browser.ts";
import { serveFiles } from "../support/registry/files.ts";
import { REFUNDS } from "../support/registry/plays.ts";
import { adapterPackage, Registry, SHOP } from "../support/registry/server.ts";

const hostile = (field) =>
  `${field}"'><img src=x onerror=alert(1)></title></text></svg></pre><script>alert(1)</script>`;
const FIELDS = "description default help choice method argv secret host path sentence body";

function hostilePlay() {
  const recipe = { ...SHOP, base_url: `http://[${hostile("host")}` };
  const parameter = { name: "p", default: hostile("default"), description: hostile("help") };
  return [{
    name: "hostile",
    description: hostile("description"),
    tags: [hostile("tag")],
    parameters: [parameter, { name: "q", valid_values: [hostile("choice")] }],
    writes: [hostile("sentence")],
    permissions: { write: [hostile("path")] },
    steps: {
      constructor: { endpoint: "adapter/shop", method: hostile("method") },
      run: {
        type: "process.exec",
        argv: [hostile("argv")],
        secrets: { KEY: hostile("secret") },
        depends_on: ["constructor"],
      },
    },
    body: `// ${hostile("body")} \u202e`,
  }, { adapters: { shop: recipe }, files: { "play/resources/<img src=x>": "" } }];
}

testNeeding(["chromium"], "users' text stays text on every page, served or exported", async () => {
  await using registry = await Registry.start();
  const [front, manifest] = hostilePlay();
  await registry.publish(front, manifest);
  await registry.put(
    "acme/shop.adapter@1.0.0.tgz",
    await adapterPackage("shop", manifest.adapters.shop),
  );
  const out = scratch();
  await registry.command("export", out);
  await using site = serveFiles(out, "/plays");
  await using browser = await openBrowser();
  const page = await browser.newPage();
  const events = [];
  page.on("console", (message) => events.push(message.text()));
  page.on("dialog", (dialog) => events.push(dialog.message()) && dialog.dismiss());
  const search = `?q=${encodeURIComponent(hostile("description"))}`;
  for (const { url } of [registry, site]) {
    for (const path of ["", search, "acme", "acme/shop.adapter", "acme/hostile@1.0.0"]) {
      assert.equal((await page.goto(`${url}/${path}`)).status(), 200);
      assert.equal(await page.locator("img, script, [onerror]").count(), 0, path);
      assert.match(await page.innerText("main"), /<script>alert\(1\)<\/script>/);
    }
    const text = await page.innerText("main");
    for (const field of FIELDS.split(" ")) assert.match(text, new RegExp(`${field}\\\\?"'.*<img`));
    assert.ok(text.includes("\\u202e") && !text.includes("\u202e"));
    assert.equal(await page.locator("svg g").count(), 2);
    assert.match(await page.textContent("svg g title"), /<\/svg><\/pre>/);
    assert.deepEqual(events.splice(0).filter((event) => !event.includes("404")), []);
    const blocked = page.waitForEvent("console");
    await page.evaluate(() => {
      document.body.append(Object.assign(document.createElement("script"), { text: "alert(1)" }));
    });
    assert.match((await blocked).text(), /Content Security Policy/);
    events.length = 0;
  }
});

testNeeding(
  ["chromium"],
  "a Play is found by keyboard with no script, and fits a phone",
  async () => {
    await using registry = await Registry.start();
    const { digest, card } = await registry.publish(...REFUNDS);
    await using browser = await openBrowser();
    const viewport = { width: 375, height: 700 };
    const page = await browser.newPage({ javaScriptEnabled: false, viewport });
    async function press(...keys) {
      for (const key of keys) await page.keyboard.press(key);
    }
    await page.goto(`${registry.url}/acme/`);
    await press("Tab", "Tab", "Tab", ..."refund", "Enter");
    await page.waitForURL(`${registry.url}/?q=refund`);
    await press("Tab", "Enter", "Tab", "Enter");
    await page.waitForURL(`${registry.url}/acme/refund-late`);
    const text = await page.innerText("main");
    for (
      const part of [card.actions.run, card.publisher.key, digest, "smtp", "@rote-frontmatter"]
    ) {
      assert.ok(text.includes(part), part);
    }
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), viewport.width);
    const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await background(), light);
  },
);

Deno.test("a huge or tangled Play gets a page of bounded size, with no graph", async () => {
  await using registry = await Registry.start();
  for (const [name, count, needs] of [["long", 2000, 1], ["tangled", 50, 50]]) {
    const names = Array.from({ length: count }, (_, at) => `s${at}`);
    const steps = Object.fromEntries(names.map((step, at) => {
      const depends_on = names.slice(Math.max(0, at - needs), at);
      return [step, { endpoint: "shop", method: step, depends_on }];
    }));
    await registry.publish({ name, steps, description: "word ".repeat(100_000) });
    const { text } = await registry.ask(`acme/${name}`);
    assert.ok(text.includes(`The graph of its ${count} steps is too large to draw`));
    assert.ok(text.length < 400_000);
  }
  assert.ok((await registry.ask("index.json")).text.length < 3000);
});
