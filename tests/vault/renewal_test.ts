import assert from "node:assert/strict";
import { filesHolding } from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";
import { Authority, PROVIDER } from "../support/services/oauth_server.ts";
import { User } from "../support/services/oauth_user.ts";

function test(name, fn, { lifetime = 3600 } = {}) {
  testNeeding([PROVIDER], name, async () => {
    await using authority = await Authority.start();
    const user = await User.of(authority.api);
    authority.lifetime = lifetime;
    await user.signIn(["--issuer", authority.url, "--client-id", "public"]);
    authority.lifetime = 3600;
    await fn(authority, user);
    for (const token of authority.issued) {
      assert.deepEqual(filesHolding(user.home, token), []);
      assert.ok(!user.shown.includes(token), "a token was printed");
    }
  });
}

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Holds the next request to the token endpoint. `release(true)` drops it unanswered. */
function holdNext(authority) {
  const [arrival, release] = [Promise.withResolvers(), Promise.withResolvers()];
  authority.intercept = () => {
    authority.intercept = () => false;
    arrival.resolve();
    return release.promise;
  };
  return { arrived: arrival.promise, release: release.resolve };
}

test("a token that has expired at the server is renewed, once", async (authority, user) => {
  const headers = { authorization: `Bearer ${authority.issued[0]}` };
  while (!(await (await fetch(`${authority.api.url}/me`, { headers })).json()).message) {
    await pause(100);
  }
  await pause((await user.grant()).tokens.expiresAt - Date.now());
  assert.equal((await user.me()).user, "ada");
  assert.deepEqual(await user.query("@1", ".echo[:2]"), Array(2).fill("[redacted:shop]"));
  await user.me();
  assert.equal(authority.refreshes, 1);
}, { lifetime: 1 });

test("several processes refresh one rotating token once", async (authority, user) => {
  await user.age();
  // A slow answer lets the others reach the lock.
  authority.intercept = () => pause(700);
  await Promise.all(Array.from({ length: 5 }, () => user.call("me")));
  assert.equal(authority.refreshes, 1);
  await user.age(30);
  await user.call("me");
  assert.equal(authority.refreshes, 2);
});

test("calls in one process share the renewal of a rejected token", async (authority, user) => {
  await user.withVault(async (vault, home) => {
    home.lentSecrets.set("other", "lent-secret");
    const [one, two] = [await vault.open(), await vault.open()];
    const old = await one.current("shop");
    const tokens = await Promise.all([one, one, two, two].map((open) => open.current("SHOP", old)));
    const [access, refresh] = authority.issued.slice(-2);
    assert.deepEqual([...tokens, await one.current("shop", old)], Array(5).fill(access));
    assert.equal(authority.refreshes, 1);
    assert.equal((await user.grant()).tokens.refresh, refresh);
    for (const { redactor } of [one, two]) {
      const names = [old, access, refresh, "lent-secret"].map((text) => redactor.find(text));
      assert.deepEqual(names, ["shop", "shop", "shop", "other"]);
    }
  });
});

test("a process that is killed while it holds the lock blocks no one", async (authority, user) => {
  await user.age();
  const held = holdNext(authority);
  const holder = user.start(["shop_call", "me"]);
  await held.arrived;
  const waiting = user.me();
  holder.kill("SIGKILL");
  await holder.stdin.close();
  await holder.output();
  held.release(true);
  assert.equal((await waiting).user, "ada");
  assert.equal(authority.refreshes, 1);
});

test("a dead refresh token asks for a new sign-in, which mends it", async (authority, user) => {
  await authority.revoke(authority.issued[1]);
  await user.age();
  const { error } = await user.reply(["shop_call", "me"], { exit: 4 });
  assert.deepEqual([error.code, error.hint], ["credential_rejected", "rote adapter reauth shop"]);
  await user.signIn([]);
  assert.equal((await user.me()).user, "ada");
});

test("a server that is down costs neither the grant nor a valid token", async (authority, user) => {
  authority.intercept = (context) => Object.assign(context, { status: 503, body: "down" });
  await user.age(50);
  assert.equal((await user.me()).user, "ada");
  await user.age();
  assert.match(await user.fails(1, "shop_call", "me"), /cannot renew .* HTTP 503/);
  authority.intercept = () => false;
  assert.equal((await user.me()).user, "ada");
});

test("a refusal that repeats the refresh token is redacted", async (authority, user) => {
  const body = { error: "invalid_grant", error_description: `bad ${authority.issued[1]}` };
  authority.intercept = (context) => Object.assign(context, { status: 400, body });
  await user.age();
  assert.match(await user.fails(4, "shop_call", "me"), /bad \[redacted/);
});

test("token set replaces a grant, even one that is being renewed", async (authority, user) => {
  await user.age();
  const held = holdNext(authority);
  const call = user.fails(4, "shop_call", "me");
  await held.arrived;
  await user.run(["token", "set", "shop"], { stdin: "by-hand" });
  held.release(false);
  assert.match(await call, /replaced/);
  const [{ kind, expires_at }] = (await user.data("token", "list")).tokens;
  assert.deepEqual([kind, expires_at], ["static", null]);
  assert.equal(await user.ok("token", "get", "shop", "--reveal"), "by-hand");
});

test("a grant moves whole, and is not renewed for its old origin", async (authority, user) => {
  await user.withVault(async (vault) => {
    const before = await vault.open();
    await vault.bind("shop", authority.url);
    await assert.rejects(before.current("shop", authority.issued[0]), /moved/);
    const after = await vault.open();
    assert.equal(after.secret("shop").origin, authority.url);
    assert.equal(await after.current("shop", authority.issued[0]), authority.issued[2]);
  });
});
