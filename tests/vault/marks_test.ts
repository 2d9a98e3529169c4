import assert from "node:assert/strict";
import { Redactor } from "../../runtime/vault/redaction.ts";
import { Cli, filesHolding, writePlay } from "../support/cli.ts";
import { specSession } from "../support/library.ts";
import { openapi, operation } from "../support/servers.ts";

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
