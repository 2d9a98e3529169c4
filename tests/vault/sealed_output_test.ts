import assert from "node:assert/strict";
import { Home } from "../../runtime/base/home.ts";
import { sealPrinted } from "../../runtime/actions/process/sealed_output.ts";
import { Vault } from "../../runtime/vault/vault.ts";
import { Cli, filesHolding, scratch, writeFiles, writePlay } from "../support/cli.ts";
import { Web } from "../support/servers.ts";
import { bash, stage, Staging, STOP, write } from "../support/agents/stages.ts";
import { testNeeding } from "../support/needs.ts";

const TOKEN = "k7Qm2xV9pL4sT8wZ3nB6cD1f";
const CONFIG = String.raw`{ "url":"https:\/\/ada:hunter22@db\/x",${"\r"}
  "api_key": "${TOKEN}\/Hj5Kr0Ye8", "password": "pa\"ss$1\u00e9x", "again": "${TOKEN}" }
`;

async function inVault(home, work) {
  const opened = new Home(home);
  try {
    return await work(await new Vault(opened).open());
  } finally {
    opened.close();
  }
}

Deno.test("sealed output is restored byte for byte by a later command, however many values it has", async () => {
  const home = scratch();
  const log = Array.from({ length: 5000 }, (_, at) => `GET / token=${TOKEN}${at}\n`).join("");
  for (const text of [CONFIG, log]) {
    const sealed = await inVault(home, (vault) => sealPrinted(text, vault));
    assert.doesNotMatch(sealed, new RegExp(`${TOKEN}|Hj5Kr0Ye8|hunter22`));
    assert.equal(sealed.split("\n").length, text.split("\n").length);
    assert.equal(await inVault(home, ({ sealer }) => sealer.restore(sealed)), text);
  }
  assert.deepEqual(filesHolding(home, TOKEN), []);
});

Deno.test("a file that one step prints and the next writes is the same, and its credentials are not stored", async () => {
  const rote = new Cli();
  const latin1 = Uint8Array.from(`# caf\xe9\nAPI_KEY=x${TOKEN}\n`, (one) => one.charCodeAt(0));
  writeFiles(rote.cwd, { a: CONFIG });
  Deno.writeFileSync(`${rote.cwd}/b`, latin1);
  const copy = (name, stream) => ({
    [name]: {
      type: "process.exec",
      argv: ["sh", "-c", `cat ${rote.cwd}/${name} >&${stream === "stdout" ? 1 : 2}`],
    },
    [`${name}2`]: {
      type: "process.exec",
      argv: ["sh", "-c", `cat > ${rote.cwd}/${name}2`],
      stdin: { from: `@${name}{.${stream}.text}` },
    },
  });
  const play = writePlay({
    permissions: { write: [rote.cwd] },
    steps: { ...copy("a", "stderr"), ...copy("b", "stdout") },
  });
  await rote.ok("play", "run", play, "--yes");
  assert.equal(Deno.readTextFileSync(`${rote.cwd}/a2`), CONFIG);
  assert.deepEqual(Deno.readFileSync(`${rote.cwd}/b2`), latin1);
  assert.deepEqual(filesHolding(rote.home, TOKEN), []);
  assert.deepEqual(filesHolding(rote.home, latin1.toBase64()), []);
});

testNeeding(["curl"], '"log in by script, then use the token" compiles and replays', async () => {
  const issued = [];
  await using web = new Web(({ path, headers }) => {
    if (path === "/login") issued.push(crypto.randomUUID().replaceAll("-", ""));
    const isKnown = headers.get("authorization") === `Bearer ${issued.at(-1)}`;
    return new Response(path === "/login" ? issued.at(-1) : isKnown ? "ada" : "nobody");
  });
  const rote = new Cli();
  const script = `t=$(curl -fsS --noproxy '*' ${web.url}/login); echo "Signed in, token: $t."`;
  writeFiles(rote.cwd, { "start.sh": script });
  await rote.ok("init", "w");
  const run = (...words) => rote.ok("proc", "run", "--read-only", "--", ...words);
  const [mark] = /\[sealed:token#\w{16}\]/.exec(await run("sh", "start.sh"));
  const header = `Authorization: Bearer ${mark}`;
  assert.equal(await rote.query("@1", String.raw`.stdout.text | capture("n: (?<t>\\w+)").t`), mark);
  await run("curl", "-fsS", "--noproxy", "*", "-H", header, `${web.url}/me`);
  assert.equal(await rote.query("@2", ".stdout.text"), "ada");
  await rote.ok("play", "compile", "--name", "me", "--share-fixture");
  assert.equal(await rote.result("me"), "ada");
  assert.equal(issued.length, 2);
  for (const token of issued) assert.deepEqual(filesHolding(rote.home, token), []);
});

Deno.test("a stage is shown marks, and whatever way it writes one, the file gets the value", async () => {
  const rote = new Staging().install({ "1-x.md": stage(), "2-y.md": stage() });
  const text = `API_TOKEN=${TOKEN}\nDB_PASSWORD=swordfish\nPORT=1\n`;
  writeFiles(rote.cwd, { ".env": text });
  const shown = await inVault(rote.home, (vault) => sealPrinted(text, vault));
  const [line] = shown.split("\n");
  const result = await rote.output({
    "1-x": [
      { read: { path: ".env" } },
      bash("cat .env"),
      write(shown, "written"),
      { edit: { path: ".env", old: line, new: `${line} # kept` } },
      bash(`cat > typed <<'END'\n${shown}END`),
      bash(`echo ${btoa(shown)} | base64 -d > decoded`),
      write(shown),
      STOP,
    ],
    "2-y": [bash('cat "$INPUT"/* | tee handed > "$OUTPUT"'), STOP],
  });
  assert.deepEqual((await rote.said("tool", "x")).slice(0, 2), [shown, shown]);
  const read = (name) => Deno.readTextFileSync(`${rote.cwd}/${name}`);
  assert.deepEqual(
    [result, ...["written", "typed", "decoded", "handed"].map(read)],
    Array(5).fill(text),
  );
  assert.equal(read(".env"), text.replace("\n", " # kept\n"));
  for (const value of [TOKEN, "swordfish"]) assert.deepEqual(filesHolding(rote.home, value), []);
});

Deno.test("a query or a body over a word that was taken for a password stops, until its output is called plain", async () => {
  const rote = new Cli();
  writeFiles(rote.cwd, { a: "mail_password: unreachable\nnote: not-reachable\n" });
  const count = '.stdout.text | split("\\n") | map(select(test("reach"))) | length';
  await rote.ok("init", "w");
  await rote.ok("proc", "run", "--read-only", "--", "cat", "a");
  assert.match(await rote.fails(1, "@1", count), /sealed credential[^]*--plain-output/);
  assert.equal(await rote.query("@1", '.stdout.text | contains("note")'), true);
  const counting = (extra) =>
    writePlay(
      {
        permissions: { read: [rote.cwd] },
        steps: { a: { type: "process.exec", argv: ["cat", `${rote.cwd}/a`], ...extra } },
      },
      'out.result(ctx.requireCompleted("a").body.stdout.text.match(/reach/g).length);',
    );
  assert.match(await rote.fails(1, "play", "run", counting()), /computes with[^]*plain_output/);
  assert.equal(await rote.result(counting({ plain_output: true })), 2);

  await rote.ok("init", "v");
  await rote.ok("proc", "run", "--read-only", "--plain-output", "--", "cat", "a");
  assert.equal(await rote.query("@1", count), 2);
  await rote.ok("play", "compile", "v", "--name", "p");
  assert.equal(await rote.result("p"), 2);
});

testNeeding(["curl"], "a token that curl has made is sealed under any name", async () => {
  const token = "9fe2c41b7a6d03e85f1c2b49d7a0e6358c4f1b2d";
  await using web = new Web(() => Response.json({ id: 1, sha1: token }));
  const rote = new Cli();
  await rote.ok("init", "w");
  const curl = ["curl", "--noproxy", "*", "-sd", "name=ci", `${web.url}/users/ada/tokens`];
  await rote.ok("proc", "run", "--", ...curl);
  assert.match(await rote.query("@1", ".stdout.text | fromjson | .sha1"), /^\[sealed:sha1#/);
  assert.deepEqual(filesHolding(rote.home, token), []);
});
