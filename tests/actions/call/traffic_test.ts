import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { makeCertificates } from "../../support/certificates.ts";
import { Cli, filesHolding, scratch, writePlay } from "../../support/cli.ts";
import { shopSession, specSession } from "../../support/library.ts";
import { testNeeding } from "../../support/needs.ts";
import { jsonText, openapi, operation, Shop, Web } from "../../support/servers.ts";

const BOTH = openapi({ "/a": { get: operation("read"), post: operation("write") } });
const busy = (after) => new Response(null, { status: 429, headers: { "retry-after": after } });

Deno.test("a read is repeated while the server is busy, and a write only if it was turned away", async () => {
  const down = () => new Response(null, { status: 503 });
  const answers = [busy("0"), down(), { done: true }, busy("0"), down()];
  await using session = await specSession(BOTH, { answer: () => answers.shift() });
  assert.deepEqual((await session.work.call("api", "read")).payload, { done: true });
  await assert.rejects(session.send("write"), /HTTP 503.*outcome unknown/);
  assert.equal(session.web.requests.length, 5);
});

Deno.test("a read is not repeated before Retry-After, however it is written", async () => {
  for (const after of ["3600", new Date(Date.now() + 3600_000).toUTCString()]) {
    await using session = await specSession(BOTH, { answer: () => busy(after) });
    await assert.rejects(session.send("read"), /HTTP 429, to be retried in 3[56]\d\d s/);
    assert.equal(session.web.requests.length, 1);
  }
});

Deno.test("no more than twenty requests are in flight to one host", async () => {
  await using session = await shopSession();
  const { promise: full, resolve } = Promise.withResolvers();
  let [inFlight, most] = [0, 0];
  session.shop.orders.many = Array.from({ length: 60 }, String);
  session.shop.special.held = async () => {
    most = Math.max(most, ++inFlight);
    if (inFlight === 20) setTimeout(resolve, 50);
    await full;
    return --inFlight;
  };
  const steps = {
    list: { endpoint: "adapter/shop", method: "listOrders", params: { customer: "many" } },
    each: {
      endpoint: "adapter/shop",
      method: "special",
      params: { name: "held" },
      depends_on: ["list"],
      for_each: ".items",
      max_concurrency: 60,
    },
  };
  await session.rote.run(writePlay({ steps }));
  assert.equal(most, 20);
});

Deno.test("error_when turns a failure that came as a success into a failed call", async () => {
  let answer;
  await using session = await specSession(BOTH, { answer: () => answer });
  await assert.rejects(session.rote.setAdapter("api", { error_when: ".ok ==" }), {
    code: "invalid_query",
  });
  await session.rote.setAdapter("api", {
    error_when: ".result.ok == false",
    headers: '{"X-Version": "2"}',
  });
  for (answer of [{ ok: true }, [1]]) {
    assert.equal((await session.send("read")).headers.get("x-version"), "2");
  }
  answer = { ok: false, error: "channel_not_found" };
  await assert.rejects(session.send("read"), { code: "call_failed", message: /channel_not_found/ });
});

Deno.test("a dry run shows the request with the secret masked, and sends and records nothing", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop, "confirm");
  const shown = await rote.ok("shop_call", "addNote", { text: "hi" }, "--dry-run");
  assert.match(
    shown,
    new RegExp(`^POST ${shop.url}/notes\n[^]*authorization: Bearer \\*{8}\n[^]*\n\n{"text":"hi"}$`),
  );
  assert.deepEqual([shop.calls, (await rote.data("ls")).responses], [[], []]);
});

Deno.test("arguments read the same from a file, however it was saved, and from standard input", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const file = join(scratch({ "a.json": '\ufeff\r\n{\r\n\t"text": "é $who"\r\n}\r\n' }), "a.json");
  await rote.ok("set", "who=me");
  await rote.ok("shop_call", "addNote", `@${file}`);
  await rote.run(["shop_call", "addNote", "-"], { stdin: '{"text": "é $who"}' });
  assert.deepEqual(shop.notes, ["é me", "é me"]);
  assert.match(
    await rote.fails(2, "shop_call", "addNote", "@absent.json"),
    /absent.json: there is no such file/,
  );
});

Deno.test("a credential from a variable needs no vault, and is redacted like any other", async () => {
  await using shop = new Shop();
  shop.special.echo = () => ({ sent: shop.token });
  const rote = new Cli({ KEY: shop.token });
  await rote.ok("adapter", "new", "shop", shop.specUrl, "--auth", "bearer");
  await rote.ok("init", "w");
  assert.match(
    await rote.ok("shop_call", "special", { name: "echo" }, "--credential", "shop=env:KEY"),
    /redacted:shop/,
  );
  await rote.call("listNotes", {}, "--credential=shop=env:KEY");
  await rote.ok("play", "compile");
  assert.deepEqual(await rote.result("w", "--credential", "shop=env:KEY"), []);
  await rote.fails(4, "run", "w", "--credential", "shop=env:UNSET");
  assert.ok(
    !(await rote.fails(2, "run", "w", "--credential", `shop=${shop.token}`)).includes(shop.token),
  );
  assert.deepEqual([
    filesHolding(rote.home, shop.token),
    existsSync(join(rote.home, "rote/vault.db")),
  ], [[], false]);
});

Deno.test("a spec behind the login is fetched with the credential, then and at each run", async () => {
  await using shop = new Shop();
  shop.specAnswer = ({ headers }) =>
    headers.get("authorization") === `Bearer ${shop.token}` ? shop.spec : jsonText("{}", 401);
  const rote = new Cli();
  assert.match(await rote.fails(4, "adapter", "new", "shop", shop.specUrl), /rote token set shop/);
  await rote.run(["token", "set", "shop"], { stdin: shop.token });
  await rote.ok("adapter", "new", "shop", shop.specUrl);
  await rote.ok("init", "w");
  await rote.call("listNotes");
  await rote.ok("play", "compile");
  shop.spec.paths["/fresh"] = { get: operation("fresh") };
  assert.equal(await rote.ok("adapter", "refresh", "shop"), "shop: 6 operations, changed");
  assert.doesNotMatch((await rote.run(["run", "w"])).stderr, /warning/);
});

Deno.test("calls go through the proxy that the environment names", async () => {
  await using shop = new Shop();
  await using proxy = new Web(() => ["from the proxy"]);
  const rote = await new Cli().connect(shop);
  const env = { HTTP_PROXY: proxy.url, NO_PROXY: "", no_proxy: "" };
  assert.match((await rote.run(["shop_call", "listNotes"], { env })).stdout, /from the proxy/);
  const write = await rote.run(["shop_call", "addNote", { text: "a" }], { env });
  assert.match(write.stdout, /from the proxy/);
  assert.deepEqual(shop.calls, []);
});

testNeeding(
  ["openssl"],
  "a private certificate authority is trusted by each usual variable",
  async () => {
    const cwd = await makeCertificates();
    const [cert, key] = ["leaf.pem", "leaf.key"].map((name) =>
      Deno.readTextFileSync(join(cwd, name))
    );
    await using server = Deno.serve(
      { hostname: "127.0.0.1", port: 0, cert, key, onListen() {} },
      () => Response.json(BOTH),
    );
    const names = [
      "SSL_CERT_FILE",
      "CURL_CA_BUNDLE",
      "REQUESTS_CA_BUNDLE",
      "NODE_EXTRA_CA_CERTS",
      "DENO_CERT",
    ];
    const rote = new Cli(Object.fromEntries(names.slice(0, 3).map((name) => [name, ""])));
    const add = (id) => ["adapter", "new", id, `https://127.0.0.1:${server.addr.port}/`];
    assert.match(await rote.fails(2, ...add("untrusted")), /certificate/);
    await rote.ok("init", "w");
    for (const name of names) {
      const [id, env] = [name.toLowerCase(), { [name]: join(cwd, "ca.pem") }];
      await rote.run(add(id), { env });
      await rote.ok("adapter", "set", id, "write_guard", "audit");
      await rote.run([`${id}_call`, "write"], { env });
    }
  },
);

Deno.test("a spec's host gets no token unasked, and a token that it echoes is not stored", async () => {
  const token = "a-secret-for-the-api";
  await using api = new Web(({ query }) =>
    query.key
      ? openapi({ "/a": { get: operation("a", [], { summary: `For ${query.key}` }) } })
      : jsonText("{}", 401)
  );
  await using host = new Web(() => {
    const spec = JSON.stringify(openapi(BOTH.paths, { servers: [{ url: api.url }] }));
    return new Response(spec, { headers: { "content-type": "text/html" } });
  });
  const rote = new Cli();
  for (const id of ["hosted", "own"]) await rote.run(["token", "set", id], { stdin: token });
  await rote.ok("adapter", "new", "hosted", host.url);
  assert.deepEqual(host.requests.map(({ headers }) => headers.get("authorization")), [null]);
  await rote.ok("adapter", "new", "own", api.url, "--auth", "query:key");
  assert.deepEqual(filesHolding(rote.home, token), []);
});
