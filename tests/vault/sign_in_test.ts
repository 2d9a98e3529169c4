import assert from "node:assert/strict";
import { findAdapter } from "../../runtime/adapters/adapter.ts";
import { authorizationPage } from "../../runtime/vault/oauth/flows.ts";
import { secureUrl } from "../../runtime/vault/oauth/transport.ts";
import { BIN, execute, filesHolding, scratch } from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";
import { Authority, CLIENT_SECRET, PROVIDER } from "../support/services/oauth_server.ts";
import { browse, User } from "../support/services/oauth_user.ts";
import { openapi, operation, Web } from "../support/servers.ts";

const PRIVATE = ["--client-id", "private", "--client-secret-stdin"];

function test(name, fn) {
  testNeeding([PROVIDER], name, async () => {
    await using authority = await Authority.start();
    const user = await User.of(authority.api);
    await fn(authority, user, ["--issuer", authority.url, "--client-id", "public"]);
    for (const secret of [...authority.issued, CLIENT_SECRET]) {
      assert.deepEqual(filesHolding(user.home, secret), []);
      assert.ok(!user.shown.includes(secret), "a secret was printed");
    }
  });
}

test("the code flow signs in, and again with no flags", async (authority, user) => {
  const flags = ["--issuer", authority.url, ...PRIVATE, "--scope", "openid read", "--no-browser"];
  const { data, page } = await user.signIn(flags, { stdin: `\ufeff${CLIENT_SECRET}\r\n` });
  assert.equal(page.searchParams.get("code_challenge_method"), "S256");
  assert.equal(data.renewable, true);
  const me = { user: "ada", client: "private", scope: "openid read offline_access" };
  assert.deepEqual(await user.me(), me);
  assert.deepEqual(await user.query("@1", ".echo"), Array(3).fill("[redacted:shop]"));
  assert.equal((await user.data("adapter", "info", "shop")).auth, "bearer");
  assert.match(await user.ok("token", "list"), new RegExp(`oauth .* expires ${data.expires_at}`));
  await user.ok("token", "get", "shop", "--json");
  await user.signIn([]);
  assert.deepEqual(await user.me(), me);
  assert.deepEqual([authority.tokenRequests.length, authority.refreshes], [2, 0]);
});

test("the device flow polls until its code is confirmed", async (authority, user, flags) => {
  const polled = Promise.withResolvers();
  authority.intercept = () => void (authority.tokenRequests.length > 0 && polled.resolve());
  const visit = (page) => polled.promise.then(() => browse(page));
  const { stderr, data } = await user.signIn([...flags, "--flow", "device"], { visit });
  assert.match(stderr, /code [A-Z]{4}-[A-Z]{4}/);
  assert.equal(data.renewable, true);
  assert.equal((await user.me()).user, "ada");
});

test("client credentials are used again when the token expires", async (authority, user) => {
  const flags = ["--flow", "client-credentials", "--token-url", `${authority.url}/token`];
  const refused = await user.signIn([...flags, ...PRIVATE], { stdin: "not-the-one", exit: 4 });
  assert.match(refused.error.message, /invalid_client/);
  await user.signIn([...flags, ...PRIVATE, "--scope", "read"], { stdin: CLIENT_SECRET });
  await user.age();
  assert.deepEqual(await user.me(), { user: null, client: "private", scope: "read" });
  assert.equal(authority.issued.length, 2);
});

test("endpoints given one by one need no issuer, and the port is kept", async ({ url }, user) => {
  const taken = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const flags = [
    ...["--authorization-url", `${url}/auth?login_hint=ada`, "--token-url", `${url}/token`],
    ...["--client-id", "public", "--scope", "openid", "--port", `${taken.addr.port}`],
  ];
  assert.match((await user.signIn(flags, { exit: 2 })).error.message, /cannot listen on port/);
  taken.close();
  assert.match((await user.signIn(flags)).stderr, /no refresh token/);
  const { searchParams } = (await user.signIn([])).page;
  assert.equal(searchParams.get("redirect_uri"), `http://127.0.0.1:${taken.addr.port}/callback`);
  assert.equal(searchParams.get("login_hint"), "ada");
  assert.equal((await user.me()).user, "ada");
  await user.age();
  assert.match(await user.fails(4, "shop_call", "me"), /hint: rote adapter reauth shop/);
});

test("the endpoints and scopes of the spec are the defaults", async ({ url }, user) => {
  const oauth = { authorizationUrl: `${url}/auth`, tokenUrl: `${url}/token`, scopes: ["openid"] };
  await user.withVault((_vault, home) =>
    findAdapter(home, "shop").database
      .run("UPDATE adapter SET spec = json_set(spec, '$.oauth', json(?))", JSON.stringify(oauth))
  );
  assert.match((await user.signIn([], { exit: 2 })).error.hint, /--client-id/);
  await user.signIn(["--client-id", "public"]);
  assert.deepEqual(await user.me(), { user: "ada", client: "public", scope: "openid" });
});

test("a resource's URL is enough, before its adapter exists", async (authority, user) => {
  const { resource, api } = authority;
  await user.ok("adapter", "remove", "shop");
  assert.match((await user.signIn([], { exit: 2 })).error.hint, /--url/);
  for (const [announces, flow] of [["header", "code"], ["path", "device"], ["root", "code"]]) {
    authority.announces = announces;
    const { data } = await user.signIn(["--url", resource, "--flow", flow]);
    assert.deepEqual([data.origin, data.scopes, data.renewable], [api.url, ["tools"], true]);
  }
  await user.signIn([]);
  await user.ok("adapter", "new", "shop", `${api.url}/openapi.json`, "--auth", "bearer");
  await user.age();
  const client = authority.registered.at(-1).client_id;
  assert.deepEqual(await user.me(), { user: "ada", client, scope: "tools", audience: resource });
  assert.equal(authority.refreshes, 1);
  assert.ok(authority.tokenRequests.every((request) => request.resource === resource));
});

test("metadata for another resource or issuer is refused", async (authority, user) => {
  const url = authority.resource;
  authority.resource = `${authority.url}/mcp`;
  authority.announces = "path";
  assert.match(
    (await user.signIn(["--url", url], { exit: 1 })).error.message,
    /metadata .* is for/,
  );
  await using other = new Web(() => ({ issuer: authority.url, token_endpoint: authority.url }));
  const { error } = await user.signIn(["--issuer", other.url], { exit: 1 });
  assert.match(error.message, /is for the issuer/);
  assert.match((await user.signIn(["--url", other.url], { exit: 2 })).error.message, /calls go to/);
  assert.deepEqual(authority.registered, []);
});

test("a denied consent changes nothing", async (_authority, user, flags) => {
  const visit = (page) => browse(page, { consents: false });
  for (const flow of ["code", "device"]) {
    const { error } = await user.signIn([...flags, "--flow", flow], { visit, exit: 4 });
    assert.match(error.message, /access_denied/);
  }
  assert.deepEqual(await user.data("token", "list"), { tokens: [] });
  assert.equal((await user.data("adapter", "info", "shop")).auth, "none");
});

test("a redirect with a wrong state is ignored", async (authority, user, flags) => {
  let idle;
  async function visit(page) {
    const wrong = new URL(page);
    wrong.searchParams.set("state", "another");
    assert.match(await browse(wrong), /not the sign-in/);
    assert.deepEqual(authority.tokenRequests, []);
    // Browsers open spare connections, which must not keep rote from ending.
    const { port } = new URL(wrong.searchParams.get("redirect_uri"));
    idle = await Deno.connect({ hostname: "127.0.0.1", port: Number(port) });
    assert.match(await browse(page), /see the terminal/);
  }
  assert.match((await user.signIn(flags, { visit })).stderr, /Ignored a redirect/);
  idle.close();
});

test("waiting has a limit", async (_authority, user, flags) => {
  await Promise.all(["code", "device"].map(async (flow) => {
    const words = ["adapter", "reauth", "shop", ...flags, "--flow", flow, "--timeout", 1];
    assert.match(await user.fails(4, ...words), /not finished within 1 s/);
  }));
});

test("a remembered client secret goes to no other server", async ({ url }, user) => {
  await using other = new Web();
  const flags = ["--flow", "client-credentials", "--token-url"];
  await user.signIn([...flags, `${url}/token`, ...PRIVATE], { stdin: CLIENT_SECRET });
  await user.signIn([...flags, other.url, "--client-id", "private"], { exit: 2 });
  assert.deepEqual(other.requests, []);
});

Deno.test("a server that bends the RFCs as large providers do can be signed in to", async () => {
  const answers = [{ error: "authorization_pending" }, { access_token: "tok-1234", id_token: "x" }];
  await using web = new Web(({ path, body, headers }) => {
    if (path === "/openapi.json") return openapi({ "/me": { get: operation("me") } });
    if (path === "/me") return { known: headers.get("authorization") === "Bearer tok-1234" };
    if (!body.includes("client_secret=")) return new Response("no", { status: 401 });
    if (path === "/token") return { ...answers.shift(), refresh_token: null };
    const times = { expires_in: "60", interval: "0.05" };
    return { device_code: "d", user_code: "U", verification_url: web.url, ...times };
  });
  const user = await User.of(web);
  const endpoints = ["--device-url", `${web.url}/device`, "--token-url", `${web.url}/token`];
  const options = { visit() {}, stdin: CLIENT_SECRET };
  const { data } = await user.signIn(["--flow", "device", ...endpoints, ...PRIVATE], options);
  assert.equal(data.expires_at, null);
  assert.deepEqual(await user.me(), { known: true });
});

// setpriv stands for util-linux, whose script takes these options.
testNeeding(
  ["script", "setpriv"],
  "a browser opens at a terminal, unless it is declined",
  async () => {
    await using web = new Web();
    const opener = '#!/bin/sh\necho "$1" >> "${0%/*}/opened"\n';
    const folder = scratch({ "xdg-open": opener, open: opener, opened: "" });
    for (const name of ["xdg-open", "open"]) Deno.chmodSync(`${folder}/${name}`, 0o755);
    const env = { ...new User().env, PATH: `${folder}:${Deno.env.get("PATH")}` };
    const line = (client) =>
      `'${BIN}' adapter reauth a --url ${web.url} --authorization-url ${web.url} ` +
      `--token-url ${web.url} --timeout 1 --client-id ${client}`;
    await Promise.all([
      execute("script", ["-qec", line("terminal"), "/dev/null"], { env }),
      execute("script", ["-qec", line("declined --no-browser"), "/dev/null"], { env }),
      execute("sh", ["-c", line("piped")], { env }),
    ]);
    const opened = Deno.readTextFileSync(`${folder}/opened`);
    assert.deepEqual(opened.match(/client_id=\w+/g), ["client_id=terminal"]);
  },
);

Deno.test("bad flags are refused, and a secret among them is not repeated", async () => {
  const user = new User();
  const refused = (...flags) => user.fails(2, "adapter", "reauth", "shop", ...flags);
  assert.match(await refused("--flow", "implicit"), /code, device or client-credentials/);
  assert.match(await refused("--port", "70000"), /from 0 to 65535/);
  assert.match(await refused("--client-secret-stdin"), /not empty/);
  await refused("--client-secret", "s3cret");
  await refused("--client-secret-stdin", "s3cret");
  assert.doesNotMatch(user.shown, /s3cret/);
});

Deno.test("plain http passes only on loopback", () => {
  for (const url of ["https://id.example", "http://localhost:1", "http://[::1]", "http://127.1"]) {
    assert.ok(secureUrl(url, "it"));
  }
  for (const url of ["http://id.example", "http://127.0.0.1.example", "file:///a", "id.example"]) {
    assert.throws(() => secureUrl(url, "it"), { code: "usage" });
  }
});

Deno.test("Google is asked for offline access in its own way", () => {
  const server = { authorizationUrl: "https://accounts.google.com/o/oauth2/v2/auth" };
  const page = authorizationPage({ server, client: { id: "a" }, scopes: ["email"] }, {});
  assert.match(page, /\?access_type=offline&prompt=consent&.*scope=email$/);
});
