import assert from "node:assert/strict";
import { BIN, Cli, scratch, writePlay } from "../../support/cli.ts";
import { testNeeding } from "../../support/needs.ts";
import { Authority, PROVIDER } from "../../support/services/oauth_server.ts";
import { browse, User } from "../../support/services/oauth_user.ts";
import { Shop } from "../../support/servers.ts";

/** Runs a line on a pseudo-terminal, and types the keys once the prompt has appeared. */
async function atTerminal(rote, line, { prompt, keys, onScreen } = {}) {
  const child = new Deno.Command("script", {
    args: ["--quiet", "--return", "--command", `exec "$ROTE" ${line}`, "/dev/null"],
    env: { ...rote.env, ROTE: BIN, SHELL: "/bin/sh" },
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  const keyboard = child.stdin.getWriter();
  let screen = "";
  for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
    const hadPrompt = screen.includes(prompt);
    screen += text.replaceAll("\r", "");
    await onScreen?.(screen);
    if (!hadPrompt && screen.includes(prompt)) await keyboard.write(new TextEncoder().encode(keys));
  }
  await keyboard.close().catch(() => {});
  return { screen, code: (await child.status).code };
}

// setpriv stands for util-linux, whose script takes these options.
const NEEDS = ["script", "setpriv"];

testNeeding(NEEDS, "a secret typed at a terminal is not shown", async () => {
  const rote = new Cli();
  const { screen } = await atTerminal(rote, "token set one", {
    prompt: "Secret for",
    keys: "hunter2x\x7f2\r",
  });
  assert.doesNotMatch(screen, /hunter/);
  assert.equal(await rote.ok("token", "get", "one", "--reveal"), "hunter22");
});

testNeeding(NEEDS, "at a terminal a query is indented, and a writing Play asks first", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  await rote.call("addNote", { text: "a" });
  assert.equal((await atTerminal(rote, "@1")).screen, '{\n  "count": 1\n}\n');
  await rote.ok("play", "compile");
  assert.equal((await atTerminal(rote, "run w", { prompt: "[y/N]", keys: "\x03" })).code, 130);
  assert.equal((await atTerminal(rote, "run w", { prompt: "[y/N]", keys: "\r" })).code, 5);
  assert.equal((await atTerminal(rote, "run w", { prompt: "[y/N]", keys: "y\r" })).code, 0);
  assert.deepEqual(shop.notes, ["a", "a"]);
});

testNeeding(NEEDS, "at a terminal a question is asked until its answer fits", async () => {
  const steps = { count: { type: "ask", question: "How many?", answer_type: "integer" } };
  const rote = new Cli();
  const prompt = "Your answer";
  const done = await atTerminal(rote, `run ${writePlay({ steps })}`, { prompt, keys: "few\r3\r" });
  assert.match(done.screen, /How many\?[^]*must be an integer[^]*1 completed/);
  assert.equal(await rote.ok("run", "output", "latest", "count"), "3");
  assert.equal(
    (await atTerminal(rote, `run ${writePlay({ steps })}`, { prompt, keys: "\r" })).code,
    7,
  );
});

testNeeding(
  [...NEEDS, PROVIDER],
  "adapter.auth.ensure renews a token, and signs in again at a terminal",
  async () => {
    await using authority = await Authority.start();
    const user = await User.of(authority.api);
    await user.signIn(["--issuer", authority.url, "--client-id", "public"]);
    const steps = {
      auth: { type: "adapter.auth.ensure", endpoint: "adapter/shop", on_missing: "authorize" },
      me: { endpoint: "adapter/shop", method: "me", depends_on: ["auth"] },
    };
    const play = writePlay({ steps }, 'out.result(await ctx.query("me", ".user"));');
    await user.age();
    assert.deepEqual([await user.result(play), authority.refreshes], ["ada", 1]);

    await user.age();
    const grant = await user.grant();
    const spent = { ...grant, tokens: { ...grant.tokens, refresh: "no-longer-valid" } };
    await user.withVault((vault) => vault.set("shop", spent, vault.find("shop").origin));
    await user.fails(4, "run", play);
    // A stand-in for the desktop's opener, so that no real browser starts.
    const openers = scratch({ "xdg-open": "#!/bin/sh\n" });
    Deno.chmodSync(`${openers}/xdg-open`, 0o755);
    user.env.PATH = `${openers}:${Deno.env.get("PATH")}`;
    let page;
    const { code, screen } = await atTerminal(user, `run ${play}`, {
      async onScreen(screen) {
        if (!page && (page = /^ {2}(http\S+)\n/m.exec(screen)?.[1])) await browse(page);
      },
    });
    assert.equal(code, 0);
    assert.match(screen, /^ada$/m);
  },
);
