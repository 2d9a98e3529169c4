import assert from "node:assert/strict";
import { join } from "node:path";
import { findChromium } from "../../../runtime/actions/browser/chromium.ts";
import { BrowserDriver } from "../../../runtime/actions/browser/driver.ts";
import { LocalNetwork } from "../../../runtime/actions/browser/tunnel/local_network.ts";
import { proxyFor } from "../../../runtime/actions/browser/tunnel/proxies.ts";
import { Tunnel } from "../../../runtime/actions/browser/tunnel/tunnel.ts";
import { makeCertificates } from "../../support/certificates.ts";
import { ROOT } from "../../support/cli.ts";
import { oneIn } from "../../support/depth.ts";
import { testNeeding } from "../../support/needs.ts";

const form = (url, more = "") =>
  `<form method="post" action="${url}" ${more}><button>Order</button></form>`;
const script = (code) => `<button onclick="${code}">Order</button>`;
/** Pages whose button sends one write. */
const PAGES = {
  form,
  fetch: (url) => script(`fetch('${url}', {method: 'DELETE'}).then((answer) => answer.text())`),
  frame: (url) => `<iframe name="inner"></iframe>${form(url, 'target="inner"')}`,
  upload: (url) =>
    script(`const body = new FormData(); body.append('f', new File(['x'.repeat(2e5)], 'f.txt'));
      const request = new XMLHttpRequest(); request.open('POST', '${url}'); request.send(body)`),
  popup: (url) => form(url, 'target="_blank"'),
};

/** A Chromium that takes any certificate, within a fence, and the site that it visits. */
async function start(stack) {
  const folder = await makeCertificates();
  const site = stack.use(new Deno.Command("node", {
    args: [join(ROOT, "tests/support/services/dropping_site.mjs"), folder],
    stdout: "piped",
  }).spawn());
  const urls = JSON.parse(new TextDecoder().decode((await site.stdout.values().next()).value));
  const program = join(folder, "chromium");
  const command = `exec '${findChromium({ browser: "" })}' --ignore-certificate-errors "$@"`;
  Deno.writeTextFileSync(program, `#!/bin/sh\n${command}\n`, { mode: 0o755 });
  // A second tunnel is the user's SOCKS proxy, and goes on through the site's HTTP proxy.
  const socks = new Tunnel({ http_proxy: urls.plain, HTTPS_PROXY: urls.plain });
  stack.defer(() => socks.close());
  const env = {
    PATH: Deno.env.get("PATH"),
    HOME: folder,
    ALL_PROXY: (await socks.listen()).server,
  };
  const origins = [...Object.values(urls), "http://shop.test", "https://shop.test"];
  const launch = {
    program,
    sandbox: false,
    headed: false,
    env,
    originGuard: { origins, resources: [] },
  };
  const driver = stack.use(new BrowserDriver());
  const act = (action, timeoutMs = 20_000) => driver.act({ action, launch, timeoutMs });
  /** Clicks the button of a page, and gives the outcome and the writes that the site took. */
  const order = async (origin, kind, query) => {
    const html = encodeURIComponent(PAGES[kind](`/order?${query}`));
    const { page } = await act({ op: "navigate", url: `${origin}/?html=${html}` });
    // The write takes one of these connections, and the others stay idle.
    const reads = "[1, 2, 3].map((n) => fetch(`/?after=5&n=${n}`).then((one) => one.text()))";
    if (query.includes("closeIdle")) await act({ op: "code", code: `Promise.all(${reads})` });
    const { ref } = page.elements.find(({ role }) => role === "button");
    const outcome = await act({ op: "click", ref });
    return { ...outcome, taken: await (await fetch(`${urls.plain}/taken`)).json() };
  };
  return { urls, act, order };
}

function assertDropped({ problem, taken }, name) {
  assert.equal(taken.length, 1, name);
  assert.match(problem.message, /^the connection dropped before \w+ \S+\/order\S+ was answered/);
  assert.equal(problem.uncertain, true, name);
}

testNeeding(["chromium", "node", "openssl"], "a browser's connections", async (context) => {
  await using stack = new AsyncDisposableStack();
  const { urls, act, order } = await start(stack);

  await context.step("a write whose connection drops is sent once, and is in doubt", async () => {
    const cases = Object.values(urls).flatMap((origin) =>
      ["reset", "close", "end"].flatMap((drop) =>
        ["form", "fetch", "frame", "upload"].map((kind) => [origin, kind, `drop=${drop}`])
      )
    );
    for (const one of oneIn(7, cases)) assertDropped(await order(...one), one.join(" "));
  });

  await context.step("a write that outlasts the page's time to settle is waited for", async () => {
    assertDropped(await order(urls.plain, "fetch", "after=5500&drop=reset"));
    const html = encodeURIComponent(PAGES.fetch("/order?after=60000"));
    const { page } = await act({ op: "navigate", url: `${urls.plain}/?html=${html}` });
    const click = { op: "click", ref: page.elements.find(({ role }) => role === "button").ref };
    const { problem } = await act(click, 1000);
    assert.match(problem.message, /^DELETE \S+ was not answered in time/);
    assert.equal(problem.uncertain, true);
    assert.equal((await (await fetch(`${urls.plain}/taken`)).json()).length, 1);
  });

  await context.step("a read whose connection drops is repeated", async () => {
    await act({ op: "navigate", url: urls.h2 });
    const { page } = await act({ op: "navigate", url: `${urls.h2}/order?drop=end` });
    assert.equal(page.text, "done");
    assert.equal((await (await fetch(`${urls.plain}/taken`)).json()).length, 2);
  });

  await context.step("a slow write outlasts idle connections that close", async () => {
    for (const origin of [urls.plain, urls.tls]) {
      const { problem, page, taken } = await order(origin, "form", "closeIdle=end");
      assert.deepEqual([problem, page.text, taken.length], [undefined, "done", 1]);
    }
  });

  await context.step("an answer that only its close ends is whole", async () => {
    for (const origin of [urls.plain, urls.tls]) {
      const { problem, page } = await order(origin, "form", "unsized=1");
      assert.deepEqual([problem, page.text], [undefined, "done"]);
    }
  });

  await context.step("an upload follows a 307, and is sent once from there", async () => {
    const to = encodeURIComponent("/order?drop=close");
    const { taken: [first, ...taken], problem } = await order(
      urls.h2,
      "upload",
      `status=307&to=${to}`,
    );
    assertDropped({ problem, taken });
    assert.ok(first.size > 2e5 && taken[0].size === first.size);
  });

  await context.step("the user's proxies are followed", async () => {
    const plain = await order("http://shop.test", "form", "drop=reset");
    assertDropped(plain);
    assert.equal(plain.taken[0].url, "http://shop.test/order?drop=reset");
    const { taken, page } = await order("https://shop.test", "form", "status=303&to=/");
    assert.deepEqual([taken[0].method, taken[0].url], ["CONNECT", "shop.test:443"]);
    assert.deepEqual([page.url, page.text], ["https://shop.test/", "done"]);
  });

  await context.step("a new tab's write is sent once", async () => {
    assertDropped(await order(urls.tls, "popup", "drop=end"));
  });
});

Deno.test("NO_PROXY names domains, ports and networks, and loopback needs no mention", () => {
  const env = { HTTPS_PROXY: "proxy:3128", no_proxy: ".a.test, b.test:8443,10.0.0.0/8,[fd00::1]" };
  const proxyOf = (hostname, port = 443) => proxyFor({ hostname, port }, "https", env);
  const direct = "a.test www.a.test 10.1.2.3 fd00::1 localhost app.localhost 127.0.0.2 ::1";
  for (const host of direct.split(" ")) assert.equal(proxyOf(host), undefined, host);
  for (const host of ["nota.test", "b.test", "11.1.2.3", "fd00::2"]) {
    assert.equal(proxyOf(host), "http://proxy:3128", host);
  }
  assert.equal(proxyOf("b.test", 8443), undefined);
  const destination = { hostname: "c.test", port: 80 };
  assert.equal(proxyFor(destination, "http", env), undefined);
  assert.equal(proxyFor(destination, "https", { ...env, no_proxy: "*" }), undefined);
});

Deno.test("the local network is closed while every tab shows a public site", async () => {
  const tabs = [{ type: "page", targetId: "tab", url: "about:blank" }];
  const network = new LocalNetwork();
  let paused;
  network.watch({ on: (_, listener) => paused = listener, send: () => ({ targetInfos: tabs }) });
  const load = (frameId, url) => paused({ resourceType: "Document", frameId, request: { url } });
  load("tab", tabs[0].url = "https://news.example/");
  assert.equal(await network.admits("news.example:443", "203.0.113.5"), true);
  load("frame", "http://localhost:3000/");
  for (const address of ["127.0.0.1", "::1", "192.168.1.1", "::ffff:10.0.0.1", "fd00::1"]) {
    assert.equal(await network.admits("localhost:3000", address), false, address);
  }
  assert.equal(await network.admits("news.example:443", "127.0.0.1"), false);
  load("tab", "http://localhost:3000/");
  assert.equal(await network.admits("localhost:3000", "127.0.0.1"), true);
  assert.equal(await network.admits("localhost:8080", "127.0.0.1"), true);
});
