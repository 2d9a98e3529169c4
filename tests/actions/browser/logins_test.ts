import assert from "node:assert/strict";
import { gunzipSync } from "node:zlib";
import { browserTest, Browsing } from "../../support/browser.ts";
import { filesHolding, scratch, writePlay } from "../../support/cli.ts";
import { bank, open, PASSWORD } from "../../support/services/sites.ts";

const ROWS = [{ Account: "Savings", Sum: "12" }];

async function logIn(rote, site) {
  await rote.run(["token", "set", "bank"], { stdin: PASSWORD });
  await rote.browse(`${site.url}/login`);
  await rote.type("Password", "--secret", "bank");
  await rote.click("button", "Sign in");
}

async function packed(rote, name) {
  const { path } = await rote.data("play", "pack", name, "--out", scratch());
  return { path, text: gunzipSync(Deno.readFileSync(path)).toString() };
}

browserTest("a saved login", async (rote, test) => {
  await using site = bank();
  await logIn(rote, site);
  await rote.ok("browse", "profile", "save", "mine");
  await rote.ok("browse", "close");

  await test.step("is stored encrypted, and is declared by the Play that used it", async () => {
    await rote.ok("init", "second");
    await rote.browse(`${site.url}/accounts`, "--profile", "mine");
    await rote.extract("table");
    await rote.ok("play", "compile", "--name", "sums");
    assert.match(await rote.fails(5, "run", "sums"), /use the saved login mine/);
    assert.deepEqual(await rote.result("sums", "--yes"), ROWS);
    assert.deepEqual(filesHolding(rote.home, site.session), []);
  });

  await test.step("is not packed, and a Play from elsewhere gets one only by name", async () => {
    const { path, text } = await packed(rote, "sums");
    assert.ok(text.includes("profile: mine") && !text.includes(site.session));
    await using other = new Browsing();
    await other.ok("init", "w");
    await other.hostDaemon();
    await logIn(other, site);
    await other.ok("browse", "profile", "save", "mine");
    assert.match(await other.fails(5, "run", path, "--yes"), /--browser-profile mine=MINE/);
    assert.deepEqual(await other.result(path, "--yes", "--browser-profile", "mine=mine"), ROWS);
  });

  await test.step("that has expired or is gone is a missing credential, and no drift", async () => {
    site.session = "another";
    assert.match(await rote.fails(4, "run", "sums"), /asks for a password/);
    assert.match(await rote.ok("browse", "profile", "list"), /^mine +127\.0\.0\.1/);
    await rote.ok("browse", "profile", "remove", "mine");
    assert.match(await rote.fails(4, "run", "sums"), /there is no browser profile mine/);
  });
});

browserTest("a login with a password from the vault", async (rote, test) => {
  await using site = bank();
  await logIn(rote, site);
  await rote.browse(`${site.url}/accounts`);
  await rote.extract("table");

  await test.step("is replayed, and its password is in no file", async () => {
    await rote.ok("play", "compile", "--name", "sums");
    await rote.ok("init", "runs");
    assert.deepEqual(await rote.result("sums", "--yes"), ROWS);
    assert.deepEqual(filesHolding(rote.home, "correct horse"), []);
    assert.ok(!(await packed(rote, "sums")).text.includes("correct horse"));
  });

  await test.step("is typed at no other origin", async () => {
    await using copy = bank();
    const type = {
      type: "browser.type",
      target: { role: "textbox", name: "Password" },
      secret: "bank",
      submit: true,
    };
    const play = writePlay({ steps: { open: open(`${copy.url}/login`), type } });
    assert.match(await rote.fails(4, "run", play, "--yes"), /the credential bank is for http/);
    assert.equal(copy.got("/login").length, 1);
  });

  await test.step("that is skipped is a health finding, and the compiler refuses", async () => {
    await rote.ok("cd", "w");
    await rote.ok("skip", "@1", "@2", "@3");
    const { stdout } = await rote.run(["workspace", "health"], { exit: null });
    assert.match(stdout, /@4 leaned on the login of @2, which is skipped/);
    assert.match(await rote.fails(2, "play", "compile", "--name", "bare"), /leaned on the login/);
  });
});
