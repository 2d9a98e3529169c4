import assert from "node:assert/strict";
import { Rote } from "../../../mod.ts";
import { filesHolding } from "../../support/cli.ts";
import { shopSession, specSession } from "../../support/library.ts";
import { openapi, operation, parameter, Web } from "../../support/servers.ts";

const SECRET = "se cret/+0123";
const redirect = (location, status = 302) => new Response(null, { status, headers: { location } });

Deno.test("each kind of auth puts the secret in its place, and no further than its origin", async () => {
  const places = {
    bearer: ({ headers }) => headers.get("authorization") === `Bearer ${SECRET}`,
    basic: ({ headers }) => headers.get("authorization") === `Basic ${btoa(`${SECRET}:`)}`,
    "header:X-Key": ({ headers }) => headers.get("x-key") === SECRET,
    "query:key": ({ query }) => query.key === SECRET,
    "cookie:key": ({ headers }) => headers.get("cookie") === `key=${SECRET}`,
  };
  for (const [auth, carries] of Object.entries(places)) {
    await using other = new Web();
    const answer = ({ path, search }) => redirect(path === "/a" ? "/b" : `${other.url}/c${search}`);
    const declared = auth === "query:key"
      ? [parameter("key", "query", {}, { required: true })]
      : [];
    await using session = await specSession(openapi({ "/a": { get: operation("a", declared) } }), {
      auth,
      answer,
    });
    await session.rote.setToken("api", SECRET);
    await session.send("a");
    assert.deepEqual(
      [...session.web.requests, ...other.requests].map(carries),
      [true, true, false],
      auth,
    );
  }
});

Deno.test("a credential follows its adapter to another origin only when asked", async () => {
  await using session = await shopSession();
  await using other = new Web();
  const { rote, work, shop } = session;
  await rote.setAdapter("shop", { base_url: other.url });
  assert.match(session.warnings.at(-1), /--move-credential/);
  await assert.rejects(work.call("shop", "listNotes"), { code: "credential_missing" });
  assert.deepEqual(other.requests, []);
  await rote.setAdapter("shop", { base_url: other.url }, { moveCredential: true });
  await work.call("shop", "listNotes");
  assert.equal(other.requests[0].headers.get("authorization"), `Bearer ${shop.token}`);
});

Deno.test("a public operation needs no credential, and a rejected one says how to set another", async () => {
  const secured = {
    security: [{ t: [] }],
    components: { securitySchemes: { t: { type: "http", scheme: "bearer" } } },
  };
  const paths = {
    "/open": { get: operation("open", [], { security: [] }) },
    "/shut": { get: operation("shut") },
  };
  const answer = ({ path }) => new Response(null, { status: path === "/open" ? 204 : 401 });
  await using session = await specSession(openapi(paths, secured), { answer });
  await session.send("open");
  await assert.rejects(session.send("shut"), {
    code: "credential_missing",
    hint: /rote token set api/,
  });
  assert.equal(session.web.requests.length, 1);
  await session.rote.setToken("api", SECRET);
  await assert.rejects(session.send("shut"), {
    code: "credential_rejected",
    hint: /rote token set api/,
  });
});

Deno.test("a secret reaches no store, message, request or Play by way of the trace", async () => {
  await using session = await shopSession();
  const { work, shop, home } = session;
  shop.special.echo = ({ headers }) => ({ sent: headers.get("authorization") });
  assert.deepEqual((await work.call("shop", "special", { name: "echo" })).payload, {
    sent: "Bearer [redacted:shop]",
  });
  for (const id of ["@1{.sent}", "@1{.sent | @base64}"]) {
    await assert.rejects(work.call("shop", "getOrder", { id }), /was redacted/);
  }
  await assert.rejects(work.set({ key: shop.token }), /holds the credential shop/);
  await assert.rejects(work.query(1, `. == "${shop.token}"`), /holds the credential shop/);
  await assert.rejects(
    work.call("shop", "listOrders", { customer: "a", state: shop.token }),
    /got "\[redacted:shop\]"/,
  );
  await work.probe("shop", shop.token);
  await work.call("shop", "getOrder", { id: shop.token });
  await assert.rejects(work.compile(), /held a secret/);
  assert.deepEqual(filesHolding(home, shop.token), []);
});

Deno.test("a credential given for a mistyped adapter does not fall back on the vault's", async () => {
  await using session = await shopSession();
  using rote = new Rote({ home: session.home, credentials: { shpo: "another-identity" } });
  await assert.rejects(rote.workspace("w").call("shop", "listNotes"), /did you mean shop/);
  assert.deepEqual(session.shop.calls, []);
});

Deno.test("a credential given for an adapter that sends none is refused", async () => {
  await using session = await shopSession();
  await session.rote.setAdapter("shop", { auth: "none" });
  using rote = new Rote({ home: session.home, credentials: { shop: "a-lent-secret" } });
  await assert.rejects(rote.workspace("w").call("shop", "listNotes"), /whose auth is none/);
  assert.deepEqual(session.shop.calls, []);
});
