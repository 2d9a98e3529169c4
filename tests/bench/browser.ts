/** Times a warm `rote browse click` against the same click and snapshot by Playwright alone. */
import { chromium } from "playwright-core";
import { findChromium } from "../../runtime/actions/browser/chromium.ts";
import { Browsing, Site } from "../support/browser.ts";

const RUNS = Number(Deno.args[0] ?? 40);
const WARM_UP = 5;

const rows = Array.from({ length: 50 }, (_, n) => `<tr><td><a href="/${n}">Row ${n}</a><td>${n}`);
await using site = new Site({
  "/": `<button onclick="count.textContent++">Add</button><p id="count">0</p>
    <table>${rows.join("")}</table>`,
});
await using rote = new Browsing();
await rote.ok("init", "w");
await rote.browse(site.url);
const ref = await rote.ref("button", "Add");

await using browser = await chromium.launch({
  executablePath: findChromium({ browser: "" }),
  args: ["--disable-gpu"],
});
const page = await browser.newPage();
await page.goto(site.url);

const WAYS = {
  "rote browse click": () => rote.ok("browse", "click", ref),
  "Playwright's click": () => page.getByRole("button", { name: "Add" }).click(),
  "Playwright's snapshot": () => page.ariaSnapshot({ mode: "ai" }),
};
const times = Object.values(WAYS).map(() => []);
for (let run = 0; run < WARM_UP + RUNS; run++) {
  for (const [at, way] of Object.values(WAYS).entries()) {
    const began = performance.now();
    await way();
    times[at].push(performance.now() - began);
  }
}
console.log(`Chromium ${browser.version()}, medians of ${RUNS}`);
for (const [at, name] of Object.keys(WAYS).entries()) {
  console.log(
    `${name}: ${times[at].slice(WARM_UP).sort((a, b) => a - b)[RUNS >> 1].toFixed(0)} ms`,
  );
}
