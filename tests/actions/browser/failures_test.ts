import assert from "node:assert/strict";
import { delay } from "../../../runtime/base/time/delay.ts";
import { browserTest, Site } from "../../support/browser.ts";
import { Cli, execute } from "../../support/cli.ts";

async function browserPid(rote) {
  const { sessions } = await rote.data("ps");
  return sessions.find(({ service }) => service === "browser")?.pid;
}

/** A browser leads a process group. What is killed takes a moment to go. */
async function assertGone(leader) {
  for (let tries = 0; tries < 200; tries++) {
    const { stdout } = await execute("ps", ["-A", "-o", "pgid=,stat="]);
    if (!new RegExp(`^ *${leader} +[^Z ]`, "m").test(stdout)) return;
    await delay(50);
  }
  assert.fail(`the process group ${leader} remains`);
}

Deno.test("a missing browser is named, with the way to get one", async () => {
  const rote = new Cli();
  await rote.ok("init", "w");
  rote.configure('{"browser": "/no/such/chrome"}');
  const { code, stderr } = await rote.run(["browse", "http://127.0.0.1"], { exit: null });
  assert.notEqual(code, 0);
  assert.match(stderr, /\/no\/such\/chrome, which is no program\nhint: install Chromium/);
});

browserTest(
  "a browser that fails says why",
  async (rote, context) => {
    const asked = Promise.withResolvers();
    const ended = Promise.withResolvers();
    await using site = new Site({
      "/": `<a href="/broken">Broken</a> <a href="/never">Never</a>
      <form method="post" action="/order"><button>Order</button></form>`,
      "/broken": () => new Response("out of order", { status: 500 }),
      "/empty": () => new Response(null, { status: 403 }),
      "/never": () => ended.promise,
      "/order": () => {
        asked.resolve();
        return ended.promise;
      },
    });
    using _release = { [Symbol.dispose]: () => ended.resolve("") };

    await context.step("an address that is not http starts no browser", async () => {
      for (const address of ["about:blank", "data:text/html,hello", `file://${rote.cwd}`]) {
        assert.match(await rote.fails(2, "browse", address), /is no http or https address/);
      }
      assert.equal(await browserPid(rote), undefined);
    });

    await context.step("a refused connection is named, and the next page loads", async () => {
      const closed = new Site({});
      await closed[Symbol.asyncDispose]();
      assert.match(await rote.fails(1, "browse", closed.url), /cannot load .*CONNECTION_REFUSED/);
      await rote.browse(site.url);
    });

    await context.step("an error page fails the step, and is stored", async () => {
      const link = await rote.ref("link", "Broken");
      const { stdout, stderr } = await rote.run(["browse", "click", link], { exit: 1 });
      assert.match(stderr, /HTTP 500 from .*\/broken/);
      assert.equal(await rote.query(/@\d+/.exec(stdout)[0], ".text"), "out of order");
      assert.match(await rote.fails(1, "browse", `${site.url}/missing`), /HTTP 404/);
      assert.match(await rote.fails(1, "browse", `${site.url}/empty`), /HTTP 403/);
    });

    await context.step("a page that never loads leaves no process", async () => {
      const pid = await browserPid(rote);
      assert.match(
        await rote.fails(1, "browse", `${site.url}/never`, "--timeout-ms", 500),
        /never did not load within 500 ms, so its browser was closed/,
      );
      await assertGone(pid);
    });

    await context.step("nor does a link to one", async () => {
      await rote.browse(site.url);
      const pid = await browserPid(rote);
      assert.match(
        await rote.fails(
          1,
          "browse",
          "click",
          await rote.ref("link", "Never"),
          "--timeout-ms",
          1500,
        ),
        /the page did not load within 1500 ms/,
      );
      await assertGone(pid);
    });

    await context.step("a crash within an action leaves no process", async () => {
      await rote.browse(site.url);
      const pid = await browserPid(rote);
      const said = rote.fails(1, "browse", "click", await rote.ref("button", "Order"));
      await asked.promise;
      Deno.kill(pid, "SIGKILL");
      assert.match(await said, /the browser crashed/);
      await assertGone(pid);
    });

    await context.step("a crash between actions is told at the next", async () => {
      await rote.browse(site.url);
      const pid = await browserPid(rote);
      Deno.kill(pid, "SIGKILL");
      await assertGone(pid);
      assert.match(await rote.fails(1, "browse", "snapshot"), /crashed.*rote browse URL/s);
    });
  },
  ["ps"],
  { spawnsDaemon: true },
);
