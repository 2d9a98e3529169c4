import assert from "node:assert/strict";
import { join } from "node:path";
import { planServer, readServers } from "../../runtime/adapter_admin/mcp_config.ts";
import { looksSecret } from "../../runtime/vault/detect/secret_settings.ts";
import { filesHolding, scratch, writeFiles } from "../support/cli.ts";
import { McpCli, McpWeb, QUIRKS } from "../support/mcp/servers.ts";

const [TOKEN, KEY, LOST] = ["tok-5b1e77c0d94a2f68", "key-0c2d88a1e35b4f79", "key-never-stored-1"];

Deno.test("an import puts secrets in the vault, and goes on after a bad server", async () => {
  await using web = new McpWeb();
  await using rote = new McpCli({ FROM_SHELL: KEY });
  web.tokens = [TOKEN];
  const [command, ...args] = QUIRKS;
  const mcpServers = {
    broken: { command: "./absent", env: { API_KEY: LOST } },
    shop: { command, args, env: { API_TOKEN: "${FROM_SHELL}", MODE: "${UNSET:-calm}", PORT: 80 } },
    "My Web": { url: web.address, headers: { Authorization: `Bearer ${TOKEN}`, "X-Team": "lab" } },
    asks: { command, env: { A: "${input:key}" } },
    off: { command, disabled: true },
  };
  writeFiles(rote.cwd, { "mcp.json": `// mine\n${JSON.stringify({ mcpServers })}` });
  const { data } = await rote.reply(["adapter", "import", "mcp.json"], { exit: 2 });
  assert.deepEqual(
    data.servers.map(({ id, status }) => `${id} ${status}`),
    ["broken failed", "shop added", "My-Web added", "asks failed", "off disabled"],
  );
  assert.deepEqual(
    (await rote.data("token", "list")).tokens.map(({ name, origin }) => [name, origin]),
    [["My-Web", web.url], ["shop.API_TOKEN", null]],
  );
  await rote.ok("init", "w");
  const { env } = await rote.payload("state");
  assert.deepEqual([env.MODE, env.PORT], ["calm", "80"]);
  assert.match(env.API_TOKEN, /shop\.API_TOKEN/);
  await rote.ok("My-Web_call", "echo");
  assert.equal(web.requests.at(-1).headers.get("x-team"), "lab");
  assert.match(
    (await rote.run(["adapter", "import", "mcp.json"], { exit: 2 })).stdout,
    /exists already/,
  );
  await rote.ok("daemon", "stop");
  assert.deepEqual([TOKEN, KEY, LOST].flatMap((text) => filesHolding(rote.home, text)), []);
});

Deno.test("a config reads the same however it was saved", () => {
  const text = '{\n\t// mine\n\t"servers": {"a": {"url": "http://127.0.0.1/é"},},\n}\n';
  const folder = scratch({
    plain: text,
    windows: `\ufeff${text.replaceAll("\n", "\r\n")}`,
    wide: new Uint8Array(Uint16Array.from(`\ufeff${text}`, (one) => one.charCodeAt(0)).buffer),
    settings: `{"mcp": ${text}}`,
    broken: `{"servers": ${TOKEN}}`,
  });
  for (const name of ["plain", "windows", "wide", "settings"]) {
    assert.deepEqual(readServers(join(folder, name)), [["a", { url: "http://127.0.0.1/é" }]]);
  }
  assert.throws(() => readServers(join(folder, "broken")), /it is not valid JSON$/);
});

Deno.test("a server is refused where a secret or a variable has no safe place", () => {
  const plan = (server) => planServer("a", server, "/project/.vscode/mcp.json");
  const { adapter, secrets } = plan({ url: `http://127.0.0.1/mcp?api_key=${KEY}&v=2` });
  assert.deepEqual(
    [adapter.spec, adapter.settings.auth, secrets],
    ["mcp+http://127.0.0.1/mcp?v=2", "query:api_key", { a: KEY }],
  );
  const { launch } = plan({ command: "x", args: ["${workspaceFolder}/a"] }).adapter;
  assert.deepEqual([launch.argv, launch.cwd], [["x", "/project/a"], "/project"]);
  const refused = [
    [{ command: "x", args: ["--api-key", KEY] }, /argument 2 looks like a secret/],
    [{ command: "x", args: ["postgres://me:hunter2@db/x"] }, /argument 1 looks like a secret/],
    [{ command: "x", env: { A: "${NOT_SET_ANYWHERE}" } }, /NOT_SET_ANYWHERE is not set/],
    [{ url: "http://127.0.0.1/", headers: { "X-Key": KEY, Cookie: TOKEN } }, /several secrets/],
    [{ command: "x", args: "a b" }, /not a list/],
    [{}, /neither/],
  ];
  for (const [server, reason] of refused) assert.throws(() => plan(server), reason);
});

Deno.test("a secret is told by its name or by its shape", () => {
  const secrets = {
    GITHUB_PAT: "abc",
    PGPASSWORD: "123456",
    apiKey: "abc",
    DATABASE_URL: "postgres://me:hunter2@db/x",
    HEADERS: `{"Authorization": "Bearer ${TOKEN}"}`,
  };
  const plain = {
    MAX_TOKENS: "4096",
    USE_AUTH: "true",
    TOKEN_FILE: "t",
    PATH: "/bin",
    AUTHOR: "Bo",
  };
  assert.deepEqual(Object.entries(secrets).filter((one) => !looksSecret(...one)), []);
  assert.deepEqual(Object.entries(plain).filter((one) => looksSecret(...one)), []);
});
