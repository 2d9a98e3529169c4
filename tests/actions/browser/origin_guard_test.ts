import assert from "node:assert/strict";
import { browserTest, redirect, Site } from "../../support/browser.ts";
import { writePlay } from "../../support/cli.ts";
import { IS_THOROUGH } from "../../support/depth.ts";
import { click, open, READ, read } from "../../support/services/sites.ts";

browserTest("a Play's browser stays on the origins that it declares", async (rote, test) => {
  await using other = new Site({
    "/": "elsewhere",
    "/data": () => new Response("shared", { headers: { "access-control-allow-origin": "*" } }),
  });
  const socket = other.url.replace("http", "ws");
  await using site = new Site({
    "/": `<a href="${other.url}">Link</a> <a href="${other.url}" target="_blank">Tab</a>`,
    "/away": () => redirect(other.url),
    "/parts": `<p>own</p><img src="${other.url}/image"><iframe src="${other.url}"></iframe>
      <script src="${other.url}/script"></script>
      <script>new WebSocket("${socket}/socket"); navigator.sendBeacon("${other.url}/beacon");
      new Worker("/worker");</script>`,
    "/worker": () =>
      new Response(
        `fetch("${other.url}/fetched"); fetch("/worked")`,
        { headers: { "content-type": "text/javascript" } },
      ),
    "/borrows": `<script>fetch("${other.url}/data").then((got) => got.text())
      .then((text) => document.body.append(text))</script><body>`,
  });
  const play = (steps, front) =>
    writePlay({ ...front, steps: { ...steps, read: read("text") } }, READ);
  const ways = {
    "a redirect": { open: open(`${site.url}/away`) },
    "a link": { open: open(site.url), go: click("link", "Link") },
    "a new tab": { open: open(site.url), go: click("link", "Tab") },
  };
  for (const [way, steps] of Object.entries(ways)) {
    await test.step(`${way} to another is refused`, async () => {
      const said = await rote.fails(6, "run", play(steps), "--yes");
      assert.ok(said.includes(`may not go to ${other.url}`), said);
      assert.deepEqual(other.requests, []);
    });
  }

  await test.step("so is an address that a parameter gives", async () => {
    const front = { parameters: [{ name: "url" }], browser: { origins: [site.url] } };
    await rote.fails(6, "run", play({ open: open("$url") }, front), `url=${other.url}`);
    assert.deepEqual(other.requests, []);
  });

  await test.step("a page gets nothing from another, and the run says so", async () => {
    const steps = { open: open(`${site.url}/parts`), wait: { type: "browser.wait", ms: 500 } };
    const { stderr } = await rote.run(["run", play(steps)]);
    assert.match(stderr, /was refused scripts or data from/);
    assert.equal(site.got("/worked").length, 1);
    assert.deepEqual(other.requests.map(({ path }) => path), []);
  });

  // What a browser is refused depends on its build. What is allowed does not.
  if (!IS_THOROUGH) rote.configure("{}");

  await test.step("--allow-origin widens one run", async () => {
    assert.equal(
      await rote.result(play(ways["a redirect"]), "--allow-origin", other.url),
      "elsewhere",
    );
  });

  await test.step("the compiler declares what the recorded pages loaded", async () => {
    await rote.ok("init", "second");
    await rote.browse(`${site.url}/borrows`);
    await rote.extract("text");
    await rote.ok("play", "compile", "--name", "borrows");
    assert.equal(await rote.result("borrows"), "shared");
    site.pages["/borrows"] = () => redirect(other.url);
    await rote.fails(6, "run", "borrows");
  });
}, ["chromium"]);
