import assert from "node:assert/strict";
import { Redactor } from "../../runtime/vault/redaction.ts";
import { Cli, filesHolding, writePlay } from "../support/cli.ts";
import { specSession } from "../support/library.ts";
import { testNeeding } from "../support/needs.ts";
import { writeScript, writeTypeScript } from "../support/plays.ts";
import { jsonBody, openapi, operation } from "../support/servers.ts";

const TOKEN = "tok_1NirD82eZvKYlo2CIvbtLWuY";
const SPEC = openapi({ "/db": { get: operation("db") } });
const answer = () => ({ name: "postgres", password: "postgres", card_token: TOKEN });
const steps = { db: { endpoint: "adapter/api", method: "db" } };
const BODY = 'const b = ctx.requireCompleted("db").body;\n';

Deno.test("in data, an ordinary word is redacted only where it is labelled as a credential", () => {
  const redactor = new Redactor([{
    name: "word",
    value: "postgres",
    isWord: true,
    isOrdinary: true,
  }]);
  const labelled = [
    "PGPASSWORD=X",
    '{"password": "X"}',
    "bad password X",
    "word: X",
    "postgres://postgres:X@db",
  ];
  for (const text of labelled) {
    assert.equal(
      redactor.forData.text(text.replace("X", "postgres")),
      text.replace("X", "[redacted:word]"),
    );
  }
  assert.deepEqual(redactor.forData.value({ name: "postgres", db_pass: "postgres" }), {
    name: "postgres",
    db_pass: "[redacted:word]",
  });
  assert.equal(redactor.forData.text("password\npostgres\n"), "password\npostgres\n");
  assert.equal(redactor.text("psql postgres"), "psql [redacted:word]");
});

Deno.test("a weak password leaves the answers, output and other parameters of a Play as they are", async () => {
  await using session = await specSession(SPEC, { answer });
  const list = {
    type: "process.exec",
    argv: ["printf", "postgres\\napp"],
    env: { PGPASSWORD: "$password" },
  };
  const play = writePlay(
    { parameters: [{ name: "password" }, { name: "q" }], steps: { ...steps, list } },
    `${BODY}out.result([b.name, await ctx.query("list", ".stdout.text"), ctx.params, b.password]);`,
  );
  const given = { password: "postgres", q: "postgres 17" };
  const { result } = await session.rote.run(play, given, { approve: () => true });
  assert.match(result.pop(), /^\[sealed:/);
  assert.deepEqual(result, ["postgres", "postgres\napp", {
    ...given,
    password: "[redacted:password]",
  }]);
});

Deno.test("a weak secret that is echoed is not stored, and data that equals it is still data", async () => {
  const rote = new Cli();
  await rote.ok("init", "w");
  const code = `printf '{"port": %s, "said": "as\\\\n%s"}' "$A" "$B"`;
  const echo = { type: "process.exec", argv: ["sh", "-c", code], env: { A: "$a", B: "$b" } };
  const play = writePlay(
    { parameters: [{ name: "a", secret: true }, { name: "b", secret: true }], steps: { echo } },
    `const { port, said } = await ctx.query("echo", ".stdout.text | fromjson");
    out.result({ port, next: port + 1, said });`,
  );
  const result = { port: 4821937, next: 4821938, said: "as\nminioadmin" };
  assert.deepEqual(await rote.result(play, "a=4821937", "b=minioadmin", "--yes"), result);
  assert.deepEqual(await rote.query("@1", "[.port * 2, (.said | length)]"), [9643874, 13]);
  for (const value of ["4821937", "minioadmin"]) {
    assert.deepEqual(filesHolding(rote.home, value), []);
  }
});

Deno.test("a body that computes with a mark stops, even if it catches errors", async () => {
  await using session = await specSession(SPEC, { answer });
  const uses = [
    'b.card_token.startsWith("tok_")',
    "b.card_token.slice(0, 4)",
    "b.card_token.length",
    'b.card_token.split(".")',
    "/^tok_/.test(b.card_token)",
    "btoa(`ada:${b.card_token}`)",
    'alias === "tok"',
    '(await ctx.query("db", ".card_token")).length',
  ];
  for (const use of uses) {
    const code = `${BODY}const alias = b.card_token;\ntry { out.result(${use}); } catch {}`;
    await assert.rejects(
      session.rote.run(writePlay({ steps }, code), {}, { approve: () => true }),
      /computes with \[sealed:card_token#/,
      use,
    );
  }
});

Deno.test("a use of a mark that no call gives away is found by running the body on a stand-in", async () => {
  await using session = await specSession(SPEC, { answer });
  const run = (code) =>
    session.rote.run(writePlay({ steps }, BODY + code), {}, { approve: () => true });
  const uses = [
    "((text) => text.length)(b.card_token)",
    '((text) => text[0] === "t")(b.card_token)',
    '["postgres"].includes(b.password)',
    'Buffer.from(`ada:${b.card_token}`).toString("base64")',
  ];
  for (const use of uses) {
    await assert.rejects(
      run(`out.result([crypto.randomUUID(), ${use}]);`),
      /computes with \[sealed:/,
      use,
    );
  }
  const { result } = await run(`out.result([
    crypto.randomUUID(), new Date(), Math.random(), ["other"].includes(b.card_token),
    /token: (\\w+)/.exec("token: " + b.card_token)[1] === Object.values(b).at(-1),
  ]);`);
  assert.deepEqual(result.slice(3), [false, true]);
});

Deno.test("a body that tosses a coin does not compute with the mark that it passes on", async () => {
  await using session = await specSession(SPEC, { answer });
  const tosses = "[...crypto.getRandomValues(new Uint8Array(40))].map((byte) => byte % 2)";
  const play = writePlay({ steps }, `${BODY}out.result([b.card_token, ...${tosses}]);`);
  const { result } = await session.rote.run(play, {}, { approve: () => true });
  assert.equal(result.length, 41);
});

testNeeding(
  ["python3"],
  "a script Play that computes with a mark stops before it writes",
  async () => {
    const spec = openapi({
      ...SPEC.paths,
      "/notes": { post: operation("addNote", [], jsonBody({ type: "object" })) },
    });
    await using session = await specSession(spec, { answer });
    const front = {
      metadata: { requires_endpoints: ["adapter/api"] },
      write_permissions: [{ adapter: "api", tool: "addNote" }],
    };
    const typescript = (text) =>
      writeTypeScript(
        front,
        `const api = rote.adapter("api");
      const [t] = [(await api.call("db", {})).card_token];
      await api.call("addNote", { text: ${text} }).catch(() => {});`,
      );
    const python = (text) =>
      writeScript(
        "flow.py",
        `# @rote-frontmatter
# ---
# ${JSON.stringify({ name: "flow", ...front })}
# ---
import asyncio, base64
from rote import Rote
async def main():
    api = Rote().adapter("api")
    t = (await api.call("db"))["card_token"]
    await api.call("addNote", {"text": ${text}})
asyncio.run(main())`,
      );
    const run = (flow) => session.rote.run(flow, {}, { approve: () => true });
    const notes = () => session.web.requests.filter(({ path }) => path === "/notes");
    const wrong = ["t[:4]", 'base64.b64encode(f"a:{t}".encode()).decode()', 'len(f"a {t}")'];
    for (const flow of [typescript("[...t].length"), ...wrong.map(python)]) {
      await assert.rejects(run(flow), /computes with .*\[sealed:card_token#/);
    }
    assert.deepEqual(notes(), []);
    await run(typescript("`is ${t}`"));
    await run(python('f"is {t}" if len(t) > 0 else ""'));
    assert.deepEqual(
      notes().map(({ body }) => JSON.parse(body).text),
      Array(2).fill(`is ${TOKEN}`),
    );
  },
);

Deno.test("a body prints a mark, passes it on and reads the text around it", async () => {
  await using session = await specSession(SPEC, { answer });
  const code = `${BODY}const { readable } = await import("__ROTE_PRESENTATION_SDK__");
    out.human(readable([b]) + readable({ b }));
    console.log(b);
    const text = "id=7\\nBearer " + b.card_token;
    out.result([
      typeof b.card_token === "string" && b.card_token.length > 0,
      /id=(\\d+)/.exec(text)[1],
      text.split(/\\n/)[1].slice(7).replace(/[&<>]/g, (one) => "&#" + one.charCodeAt(0)),
    ]);`;
  const { result } = await session.rote.run(writePlay({ steps }, code), {}, {
    approve: () => true,
  });
  assert.match(result.pop(), /^\[sealed:card_token#\w{16}\]$/);
  assert.deepEqual(result, [true, "7"]);
});

Deno.test("a query over sealed output is right or fails", async () => {
  const rote = new Cli();
  await rote.ok("init", "w");
  const print = (word) =>
    rote.ok(
      "proc",
      "run",
      "--read-only",
      "--env",
      `PGPASSWORD=${word}`,
      "--",
      "sh",
      "-c",
      "echo app; printenv PGPASSWORD",
    );
  const lines = '.stdout.text | split("\\n")';
  await print("postgres");
  assert.equal(await rote.query("@1", `${lines} | map(select(startswith("post"))) | length`), 1);
  await print("post9Xq27Lm");
  assert.match((await rote.query("@2", lines)).join(), /^app,\[sealed:PGPASSWORD#\w{16}\],$/);
  assert.equal(await rote.query("@2", `${lines} | .[0] == "app"`), true);
  for (const rest of ['map(select(startswith("post"))) | length', ".[1] | length", ".[1][:4]"]) {
    assert.match(
      await rote.fails(1, "@2", `${lines} | ${rest}`),
      /computes with a sealed credential/,
      rest,
    );
  }
  assert.deepEqual(filesHolding(rote.home, "post9Xq27Lm"), []);
});
