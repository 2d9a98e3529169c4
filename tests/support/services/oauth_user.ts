/** A person who signs in: at the command line, and in a browser that is made of fetch. */
import assert from "node:assert/strict";
import { Home } from "../../../runtime/base/home.ts";
import { Vault } from "../../../runtime/vault/vault.ts";
import { BIN, Cli } from "../cli.ts";

/** Follows redirects and submits forms until a page asks for nothing more, and gives that page. */
export async function browse(address, { consents = true } = {}) {
  const cookies = new Map();
  let [url, body] = [new URL(address), undefined];
  for (let pages = 0; pages < 20; pages++) {
    assert.equal(url.hostname, "127.0.0.1");
    const headers = { cookie: [...cookies.values()].join("; ") };
    const method = body ? "POST" : "GET";
    const response = await fetch(url, { method, body, headers, redirect: "manual" });
    for (const [pair] of response.headers.getSetCookie().map((cookie) => cookie.split(";"))) {
      cookies.set(pair.split("=")[0], pair);
    }
    const page = await response.text();
    const next = response.headers.get("location") ?? /<form[^>]* action="([^"]+)"/.exec(page)?.[1];
    if (!next || page.includes("op.deviceInputForm")) return page;
    body = response.headers.has("location") ? undefined : filledForm(page);
    url = new URL(next, url);
    if (!consents && body?.get("prompt") === "consent") [url, body] = [new URL(`${url}/abort`)];
  }
  assert.fail("the pages do not end");
}

function filledForm(page) {
  const hidden = page.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g);
  const fields = [...hidden].map(([, name, value]) => [name, value]);
  return new URLSearchParams([...fields, ["login", "ada"], ["password", "any"]]);
}

/** A Cli that can sign in, and that keeps all that it was shown. */
export class User extends Cli {
  shown = "";

  /** With the adapter "shop" for an API, and an open workspace. */
  static async of(api) {
    const user = new User();
    await user.ok("adapter", "new", "shop", `${api.url}/openapi.json`);
    await user.ok("init", "w");
    return user;
  }

  async run(words, options) {
    const done = await super.run(words, options);
    this.shown += done.stdout + done.stderr;
    return done;
  }

  start(words) {
    const streams = { stdin: "piped", stdout: "piped", stderr: "piped" };
    return new Deno.Command(BIN, { args: words, cwd: this.cwd, env: this.env, ...streams }).spawn();
  }

  /** Runs `adapter reauth`, and hands `visit` the page that it names. */
  async signIn(flags, { id = "shop", visit = browse, stdin = "", exit = 0 } = {}) {
    const child = this.start(["adapter", "reauth", id, "--timeout", "60", "--json", ...flags]);
    await new Blob([stdin]).stream().pipeTo(child.stdin).catch(() => {});
    let [stderr, page] = ["", undefined];
    for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
      stderr += text;
      if (page) continue;
      page = /^ {2}(http\S+)\n/m.exec(stderr)?.[1];
      if (page) await visit(page);
    }
    const stdout = await new Response(child.stdout).text();
    this.shown += stdout + stderr;
    assert.equal((await child.status).code, exit, stdout + stderr);
    return { ...JSON.parse(stdout), stderr, page: page && new URL(page) };
  }

  async me() {
    return this.query(await this.call("me"), "del(.echo)");
  }

  async withVault(use) {
    const home = new Home(this.home);
    try {
      return await use(new Vault(home), home);
    } finally {
      home.close();
    }
  }

  grant() {
    return this.withVault(async (vault) => (await vault.open()).grant("shop"));
  }

  /** Makes the stored token an hour old, with so many seconds left. */
  async age(secondsLeft = -1) {
    const grant = await this.grant();
    const times = { issuedAt: Date.now() - 3_600_000, expiresAt: Date.now() + secondsLeft * 1000 };
    const aged = { ...grant, tokens: { ...grant.tokens, ...times } };
    await this.withVault((vault) => vault.set("shop", aged, vault.find("shop").origin));
  }
}
