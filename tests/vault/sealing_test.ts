import assert from "node:assert/strict";
import { Home } from "../../runtime/base/home.ts";
import { marksIn } from "../../runtime/query/sealed_marks.ts";
import { Vault } from "../../runtime/vault/vault.ts";
import { Cli, filesHolding, scratch, writePlay } from "../support/cli.ts";
import { specSession } from "../support/library.ts";
import { testNeeding } from "../support/needs.ts";
import { jsonBody, openapi, operation, parameter, Web } from "../support/servers.ts";

const MARK = /^\[sealed:[\w.-]+#[\da-f]{16}\]$/;
const PASSWORD = "swordfish";
const text = { type: "string" };
const object = (properties) => ({ type: "object", properties });
const SPEC = openapi({
  "/login": { post: operation("login", [], jsonBody(object({ user: text, password: text }))) },
  "/me": { get: operation("me", [parameter("X-Session", "header")]) },
  "/notes": { post: operation("addNote", [], jsonBody({ type: "object" })) },
  "/pin": {
    post: operation("setPin", [], {
      ...jsonBody(object({ digits: { ...text, format: "password" } })),
      responses: {
        200: {
          description: "ok",
          content: {
            "application/json": { schema: object({ word: { ...text, format: "password" } }) },
          },
        },
      },
    }),
  },
});

/** Each login gives a new token, and only the newest works. */
function loginService() {
  const issued = [];
  const answer = ({ path, headers, body }) => {
    if (path === "/login") {
      issued.push(`tok-${crypto.randomUUID()}`);
      return { access_token: issued.at(-1), token_type: "Bearer", user: JSON.parse(body).user };
    }
    if (path === "/pin") return { word: "marmalade" };
    if (path !== "/me") return JSON.parse(body);
    const given = headers.get("x-session") ?? headers.get("authorization");
    const isKnown = [issued.at(-1), `Bearer ${issued.at(-1)}`].includes(given);
    return Response.json({ name: "ada", seen: given }, { status: isKnown ? 200 : 401 });
  };
  return { issued, answer };
}

async function loginSession() {
  const { issued, answer } = loginService();
  const session = await specSession(SPEC, { answer });
  const stored = (...values) => values.flatMap((value) => filesHolding(session.home, value));
  const login = (password = PASSWORD) =>
    session.work.call("api", "login", { user: "ada", password });
  return { ...session, issued, stored, login };
}

for (
  const [way, given] of Object.entries({
    "a reference": () => ({ "X-Session": "@1{.access_token}" }),
    "a pasted mark": (mark) => ({ "X-Session": `Bearer ${mark}` }),
    "the call's own credential": () => ({ __credential__: "@1{.access_token}" }),
  })
) {
  Deno.test(`"log in, then call" compiles and replays with ${way}, and stores no credential`, async () => {
    await using session = await loginSession();
    const { work, rote, issued, web } = session;
    const { payload } = await session.login();
    assert.match(payload.access_token, MARK);
    assert.equal(payload.token_type, "Bearer");
    await work.call("api", "me", given(payload.access_token));
    await work.query(2, ".name");
    const { parameters, path } = await work.compile({
      name: "p",
      shareFixture: true,
      constants: ["all"],
    });
    assert.deepEqual(parameters.map((one) => [one.name, one.default]), [["password", null]]);
    assert.match(Deno.readTextFileSync(path), /secret: true/);

    const run = await rote.run("p", { password: "another one" }, { approve: () => true });
    assert.equal(run.result, "ada");
    assert.equal(JSON.parse(web.requests.at(-2).body).password, "another one");
    await new Cli({ ROTE_HOME: session.home }).ok("play", "release", "p");
    assert.deepEqual(session.stored(PASSWORD, "another one", ...issued), []);
    const inFixture = filesHolding(`${session.home}/flows`, payload.access_token);
    assert.deepEqual(inFixture, [], "not even a mark that the vault could open");
  });
}

Deno.test("a Play that logs in learns from another workspace, and keeps no mark that opens", async () => {
  await using session = await loginSession();
  const { work, rote, home, web } = session;
  await session.login();
  for (const [workspace, text] of [[work, "first"], [rote.workspace("second"), "other"]]) {
    if (workspace !== work) {
      await workspace.call("api", "login", { user: "ada", password: PASSWORD });
    }
    const { payload } = await workspace.call("api", "me", { "X-Session": "@1{.access_token}" });
    await workspace.call("api", "addNote", { text, seen: payload.seen });
  }
  await work.compile({ name: "p", param: { word: PASSWORD } });
  const { parameters, demonstrations } = await rote.learn("p", { workspaces: ["second"] });
  assert.deepEqual(parameters.map(({ name }) => name), ["word", "text"]);
  assert.deepEqual(demonstrations.map(({ used }) => used), ["whole", "whole"]);
  assert.equal((await rote.learn("p")).changed, false);
  await rote.run("p", { word: "another one", text: "third" }, { approve: () => true });
  assert.deepEqual(JSON.parse(web.requests.at(-1).body), {
    text: "third",
    seen: session.issued[2],
  });

  const kept = `${home}/flows/p/.rote`;
  const files = [...Deno.readDirSync(`${kept}/demonstrations`)].map(({ name }) => `/${name}`);
  const texts = [".json", ...files].map((end) =>
    Deno.readTextFileSync(`${kept}/demonstrations${end}`)
  );
  const marks = marksIn(texts.join());
  assert.equal(marks.length, 3, "one password and two tokens");
  const { sealer } = await new Vault(new Home(home)).open();
  assert.deepEqual(await sealer.openMarks(marks), new Map());
});

Deno.test("a password is sealed however it was given, and the parameter keeps its name", async () => {
  for (const name of ["password", "x", undefined]) {
    await using session = await loginSession();
    const { work, web } = session;
    if (name) await work.set({ [name]: PASSWORD });
    await session.login(name && `$${name}`);
    assert.equal(JSON.parse(web.requests[0].body).password, PASSWORD);
    await work.query(1, ".user");
    const options = name ? { params: [name] } : { param: { word: PASSWORD } };
    const { parameters } = await work.compile({ name: "p", ...options });
    assert.deepEqual(parameters.map((one) => [one.name, one.default]), [[name ?? "word", null]]);
    assert.deepEqual(session.stored(PASSWORD), [], name);
  }
});

Deno.test("format: password seals an argument and an answer, whatever they are called", async () => {
  await using session = await loginSession();
  const { payload } = await session.work.call("api", "setPin", { digits: "90817263" });
  assert.match(payload.word, MARK);
  assert.deepEqual(JSON.parse(session.web.requests[0].body), { digits: "90817263" });
  assert.deepEqual(session.stored("90817263", "marmalade"), []);
});

Deno.test("a sealed credential goes to no other origin", async () => {
  await using session = await loginSession();
  await using other = new Web();
  const { rote, work } = session;
  const spec = `${scratch({ "api.json": JSON.stringify(SPEC) })}/api.json`;
  await rote.addAdapter("other", spec, { baseUrl: other.url });
  await session.login();
  for (
    const given of [{ "X-Session": "a @1{.access_token}" }, { __credential__: "@1{.access_token}" }]
  ) {
    await assert.rejects(work.call("other", "me", given), { code: "credential_confined" });
  }
  assert.deepEqual(other.requests, []);
});

Deno.test("text from an API that looks like a mark goes back as that text", async () => {
  await using session = await loginSession();
  const { work, web } = session;
  const mark = (await session.login()).payload.access_token;
  for (const spelled of [mark, mark.replace("s", "\\u0073")]) {
    web.answer = () =>
      new Response(`{"title":"${spelled}"}`, { headers: { "content-type": "application/json" } });
    const { id } = await work.call("api", "me");
    await work.call("api", "addNote", { quote: `@${id}{.title}` });
    assert.equal(JSON.parse(web.requests.at(-1).body).quote, mark);
  }
});

Deno.test("a query passes a sealed credential on, and refuses to compute with it", async () => {
  await using session = await loginSession();
  const { work } = session;
  const mark = (await session.login()).payload.access_token;
  assert.deepEqual(await work.query(1, '{a: "Bearer \\(.access_token)"}'), [{
    a: `Bearer ${mark}`,
  }]);
  assert.deepEqual(await work.query(1, '.access_token != null and .access_token != ""'), [true]);
  for (
    const query of [
      ".access_token | length",
      ".access_token | @base64",
      ".access_token[:4]",
      '.access_token == "tok"',
      '.access_token | startswith("tok")',
    ]
  ) {
    await assert.rejects(work.query(1, query), /computes with a sealed credential/, query);
  }
});

Deno.test("an adapter's settings say which fields are credentials and which are not", async () => {
  await using session = await loginSession();
  await session.rote.setAdapter("api", { secret_fields: "us*", plain_fields: "access_token" });
  const { payload } = await session.login();
  assert.equal(payload.access_token, session.issued[0]);
  assert.match(payload.user, MARK);
});

Deno.test("on the command line a credential is printed only by token get --reveal", async () => {
  const { issued, answer } = loginService();
  await using web = new Web(answer);
  const rote = new Cli();
  const spec = `${scratch({ "api.json": JSON.stringify(SPEC) })}/api.json`;
  await rote.ok("adapter", "new", "api", spec, "--base-url", web.url);
  await rote.ok("init", "w");
  const login = ["api_call", "login", { user: "ada", password: PASSWORD }];
  const { error } = await rote.reply(login, { exit: 5 });
  assert.match(error.message, /"password":"\[sealed:password#/);
  assert.match(await rote.ok(...login, "--confirm", error.confirm_token), /\[sealed:access_token#/);
  assert.equal(await rote.ok("token", "get", "@1{.access_token}", "--reveal"), issued[0]);
  assert.match(
    await rote.fails(6, "proc", "run", "--", "echo", "@1{.access_token}"),
    /a credential of http/,
  );

  const script = ["sh", "-c", 'test "$2" = "$PGPASSWORD" && echo "${#2} password=$2"', "sh"];
  const flags = ["--read-only", "--env", "PGPASSWORD=letmein"];
  await rote.ok("proc", "run", ...flags, "--", ...script, "--password", "letmein");
  assert.match(await rote.query("@2", ".stdout.text"), /^7 password=\[sealed:\w+#\w{16}\]\n$/);

  await rote.ok("adapter", "set", "api", "auth", "bearer");
  await rote.ok("token", "set", "api", "--from", "@1{.access_token}");
  await rote.ok("api_call", "me");
  for (const value of [PASSWORD, issued[0], "letmein"]) {
    assert.deepEqual(filesHolding(rote.home, value), []);
  }
});

testNeeding(
  ["curl"],
  "a token that curl prints is sealed, and its Play logs in on each run",
  async () => {
    const { issued, answer } = loginService();
    await using web = new Web(answer);
    const rote = new Cli();
    await rote.ok("init", "w");
    const curl = (...words) =>
      rote.ok("proc", "run", "--read-only", "--", "curl", "-fsS", "--noproxy", "*", ...words);
    assert.match(await curl("-d", '{"user":"ada"}', `${web.url}/login`), /\[sealed:access_token#/);
    await curl("-H", "X-Session: @1{.stdout.text | fromjson | .access_token}", `${web.url}/me`);
    assert.equal(await rote.query("@2", ".stdout.text | fromjson | .name"), "ada");
    await rote.ok("play", "compile", "--name", "me", "--share-fixture");
    assert.equal(await rote.result("me"), "ada");
    assert.equal(issued.length, 2);
    for (const token of issued) assert.deepEqual(filesHolding(rote.home, token), []);
  },
);

Deno.test("a parameter marked secret reaches its steps, is never stored, and a resume still has it", async () => {
  let fails = true;
  await using web = new Web(({ body }) =>
    Response.json(JSON.parse(body), { status: fails ? 400 : 200 })
  );
  const rote = new Cli();
  const spec = `${scratch({ "api.json": JSON.stringify(SPEC) })}/api.json`;
  await rote.ok("adapter", "new", "api", spec, "--base-url", web.url);
  await rote.ok("init", "w");
  const play = writePlay({
    parameters: [{ name: "word", secret: true, required: true }],
    write_permissions: [{ adapter: "api", tool: "addNote" }],
    steps: {
      note: { endpoint: "adapter/api", method: "addNote", params: { text: "it is $word" } },
    },
  }, "out.result(ctx.params);");
  const failed = await rote.fails(1, "play", "run", play, "word=marmalade", "--yes");
  fails = false;
  const resumed = await rote.ok("play", "run", play, "--resume", "latest", "--yes");
  assert.doesNotMatch(failed + resumed, /marmalade/);
  assert.deepEqual(
    web.requests.map(({ body }) => body),
    Array(2).fill('{"text":"it is marmalade"}'),
  );
  assert.deepEqual(filesHolding(rote.home, "marmalade"), []);
});

Deno.test("a compiled Play's folder keeps its recording out of git, beside the user's own lines", async () => {
  await using session = await loginSession();
  await session.work.call("api", "addNote", { a: 1 });
  const file = `${session.home}/flows/p/.gitignore`;
  await session.work.compile({ name: "p" });
  assert.equal(Deno.readTextFileSync(file), ".rote/\n");
  Deno.writeTextFileSync(file, "mine");
  for (const _again of [1, 2]) await session.work.compile({ name: "p" });
  assert.equal(Deno.readTextFileSync(file), "mine\n.rote/\n");
});

Deno.test("keys in a spec's URL and in headers are sent, and neither stored, shown nor packed", async () => {
  const keys = ["u7Kq2mX9vB4n", "h3Lp8sT1wZ6c"];
  await using web = new Web(({ path, query, headers }) => {
    if (path !== "/spec") return { ok: headers.get("x-api-key") === keys[1] };
    return query.api_key === keys[0] ? SPEC : new Response(null, { status: 404 });
  });
  const rote = new Cli();
  const url = `${web.url}/spec?v=2&api_key=${keys[0]}`;
  const said = [
    await rote.ok("adapter", "new", "api", url, "--base-url", web.url),
    await rote.ok("adapter", "set", "api", "headers", { "X-Api-Key": keys[1], "X-Version": "2" }),
    await rote.ok("init", "w"),
    await rote.ok("api_call", "me", "--dry-run"),
    await rote.ok("api_call", "me"),
    await rote.ok("@1", ".ok"),
    await rote.ok("play", "compile", "w", "--name", "p"),
    await rote.ok("adapter", "keys", "api"),
  ];
  assert.equal(await rote.result("p"), true);
  const { adapters } = JSON.parse(
    Deno.readTextFileSync(`${rote.home}/flows/p/resources/adapters.json`),
  );
  assert.equal(adapters["adapter/api"].spec, `${web.url}/spec?v=2`);
  assert.deepEqual(adapters["adapter/api"].headers, { "x-version": "2" });
  const { stderr } = await rote.run(["play", "pack", "p"]);
  assert.match(stderr, /others need their own header x-api-key and key in the spec's URL/);
  for (const key of keys) {
    assert.deepEqual(
      [...filesHolding(rote.home, key), ...said.filter((one) => one.includes(key))],
      [],
    );
  }
});

Deno.test("pack refuses a shared fixture that was recorded with a credential in clear", async () => {
  await using session = await loginSession();
  await session.rote.setAdapter("api", { plain_fields: "access_token" });
  await session.login();
  await session.work.query(1, ".user");
  await session.work.compile({ name: "p", shareFixture: true });
  const rote = new Cli({ ROTE_HOME: session.home });
  assert.match(await rote.fails(6, "play", "pack", "p"), /fixture.json looks like a credential/);
});

Deno.test("a key in an MCP server's URL reaches the server, and is not stored", async () => {
  const key = "k7Qm2xV9pL4sT8wZ3nB6cD1f";
  await using web = new Web(({ path, body, method }) => {
    if (path !== `/s/${key}/mcp` || method !== "POST") return new Response(null, { status: 405 });
    const { id, method: asked, params } = JSON.parse(body);
    const results = {
      initialize: {
        protocolVersion: params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: "s", version: "1" },
      },
      "tools/list": {
        tools: [{
          name: "get",
          inputSchema: { type: "object" },
          annotations: { readOnlyHint: true },
        }],
      },
      "tools/call": { content: [{ type: "text", text: JSON.stringify({ api_key: "abc123xyz" }) }] },
    };
    if (id === undefined) return new Response(null, { status: 202 });
    const error = { code: -32601, message: "unknown" };
    return { jsonrpc: "2.0", id, ...results[asked] ? { result: results[asked] } : { error } };
  });
  const rote = new Cli();
  const said = [await rote.ok("adapter", "new-from-mcp", "m", `${web.url}/s/${key}/mcp`)];
  await rote.ok("init", "w");
  try {
    said.push(
      await rote.ok("init-session", "m"),
      await rote.ok("m_call", "get"),
      await rote.ok("ps"),
    );
  } finally {
    await rote.ok("daemon", "stop");
  }
  assert.match(await rote.query("@1", ".api_key"), MARK);
  await rote.ok("play", "compile", "w", "--name", "p");
  for (const value of [key, "abc123xyz"]) {
    assert.deepEqual([
      ...filesHolding(rote.home, value),
      ...said.filter((one) => one.includes(value)),
    ], []);
  }
});
