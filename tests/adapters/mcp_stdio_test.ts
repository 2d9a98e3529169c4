import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Home } from "../../runtime/base/home.ts";
import { daemonStatus } from "../../runtime/daemon/client.ts";
import { filesHolding, writePlay } from "../support/cli.ts";
import { isRunning, ITEMS, McpCli, QUIRKS } from "../support/mcp/servers.ts";
import { Shop } from "../support/servers.ts";

const SECRET = "tok-5b1e77c0d94a2f68";
const text = (text) => ({ type: "text", text });

Deno.test("a stdio server with bad manners", async (t) => {
  await using rote = new McpCli({ PRIVATE: "not for servers" });
  await rote.run(["token", "set", "mine"], { stdin: SECRET });
  await rote.add("--env", "LIST=a,b=c d", "--secret", "API_TOKEN=mine", "--", ...QUIRKS);

  await t.step("has all pages of its tools read, and the same text each time", async () => {
    const { operations, changed, auth } = await rote.data("adapter", "refresh", "shop");
    assert.deepEqual([operations, changed, auth], [6, false, "none"]);
    assert.deepEqual((await rote.data("ps")).sessions, []);
  });

  await t.step("gets a minimal environment and its declared variables", async () => {
    const { env } = await rote.payload("state");
    assert.equal(env.LIST, "a,b=c d");
    assert.match(env.API_TOKEN, /mine/);
    assert.deepEqual([env.PRIVATE, env.ROTE_HOME, env.DENO_DIR], [undefined, undefined, undefined]);
    assert.ok(env.PATH);
  });

  await t.step("keeps every digit both ways, and a large value whole", async () => {
    const numbers = '{"big":12345678901234567890,"fine":0.12345678901234567890123,"id":"007"}';
    assert.ok((await rote.ok("shop_call", "echo", numbers)).endsWith(`\n${numbers}`));
    const long = "é\n".repeat(25_000);
    assert.equal((await rote.payload("echo", { long })).long, long);
  });

  await t.step("gives as the payload what the result holds", async () => {
    assert.deepEqual(await rote.payload("raw", { content: [text(" [1] ")] }), [1]);
    assert.equal(await rote.payload("raw", { content: [text("42")] }), "42");
    const several = { content: [text("a"), text("b")] };
    assert.deepEqual(await rote.payload("raw", several), several);
    const failure = { isError: true, content: [text("no luck")] };
    assert.match(await rote.fails(1, "shop_call", "raw", failure), /a tool error: "no luck"/);
  });

  await t.step("may flood stderr, and its last words are shown when it dies", async () => {
    assert.equal(await rote.payload("flood"), "still here");
    const said = await rote.fails(1, "shop_call", "die");
    assert.match(said, /ended with status 3.*noise out of luck with .*mine/);
    assert.ok(said.length < 2000 && !said.includes(SECRET));
    assert.deepEqual((await rote.payload("state")).calls, ["state"]);
  });

  await t.step("is not sent a write again when it times out", async () => {
    await rote.ok("adapter", "set", "shop", "timeout", "0.3");
    assert.match(await rote.fails(1, "shop_call", "hang"), /within 0.3 s.*outcome unknown/);
    await rote.ok("adapter", "set", "shop", "timeout", "60");
    assert.deepEqual((await rote.payload("state")).calls, ["state", "hang", "state"]);
  });

  await t.step("has one session per workspace, and a new one for a changed secret", async () => {
    const first = await rote.payload("state");
    await rote.ok("init", "other");
    await rote.fails(1, "has-session", "adapter/shop");
    await rote.ok("init-session", "adapter/shop", "-s");
    await rote.ok("has-session", "adapter/shop", "-s");
    assert.notEqual((await rote.payload("state")).pid, first.pid);
    assert.match(await rote.ok("ps"), new RegExp(`shop +workspace w +process ${first.pid}`));
    await rote.run(["token", "set", "mine"], { stdin: `${SECRET}-2` });
    assert.deepEqual((await rote.payload("state", {}, "-w", "w")).calls, ["state"]);
    assert.equal(await isRunning(first.pid), false);
  });

  await rote.ok("daemon", "stop");
  assert.deepEqual(filesHolding(rote.home, SECRET), []);
});

Deno.test("a server's whole process group ends with its session, and with the daemon", async () => {
  await using rote = new McpCli();
  const launcher = `(trap '' TERM; exec sleep 600) & echo $! > child; "$@"`;
  const child = () => Deno.readTextFileSync(join(rote.cwd, "child")).trim();
  await rote.add("--", "sh", "-c", launcher, "sh", ...ITEMS);
  assert.equal(await isRunning(child()), false);
  await rote.ok("init-session", "adapter/shop");
  assert.equal(await isRunning(child()), true);
  await rote.ok("daemon", "stop");
  assert.equal(await isRunning(child()), false);

  await rote.ok("init-session", "adapter/shop");
  Deno.kill((await daemonStatus(new Home(rote.home))).pid, "SIGKILL");
  for (let tries = 0; tries < 500 && await isRunning(child()); tries++) {
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  assert.equal(await isRunning(child()), false);
});

Deno.test("a Play has a session of its own, which ends with the run", async () => {
  await using rote = new McpCli();
  await rote.add("--env", "ITEMS_LOG=log", "--", ...ITEMS);
  const step = (id) => ({ get: { endpoint: "adapter/shop", method: "getItem", params: { id } } });
  const body = 'out.result(String(ctx.requireCompleted("get").body.big));';
  assert.equal(await rote.result(writePlay({ steps: step("a") }, body)), "12345678901234567890");
  await rote.fails(1, "play", "run", writePlay({ steps: step("missing") }));
  assert.deepEqual((await rote.data("ps")).sessions, []);
  await rote.ok("adapter", "set", "shop", "write_guard", "confirm");
  await rote.fails(5, "shop_call", "addItem", { text: "x" });
  await rote.fails(2, "shop_call", "getItem", {});
  assert.equal(existsSync(join(rote.cwd, "log")), false);
});

Deno.test("a server that cannot start says why, and adds no adapter", async () => {
  await using rote = new McpCli();
  const add = (...words) => rote.fails(2, "adapter", "new-from-mcp", ...words);
  assert.match(await add("x", "--", "./absent"), /there is no program/);
  await rote.run(["token", "set", "mine"], { stdin: SECRET });
  const said = await add("x", "--secret", "T=mine", "--", "sh", "-c", 'echo "bad $T" >&2; exit 7');
  assert.match(said, /status 7; its last output: bad .*mine/);
  assert.ok(!said.includes(SECRET));
  await rote.fails(4, "adapter", "new-from-mcp", "x", "--secret", "T=absent", "--", "sh");
  for (const words of [["x"], ["x", "node"], ["--", "x", "sh"], ["x", "--env", "A", "--", "sh"]]) {
    assert.match(await add(...words), /cannot add the MCP server/);
  }
  rote.configure('{"request_timeout": 0.3}');
  assert.match(await add("x", "--", "sleep", "600"), /no answer within 0.3 s/);
  assert.deepEqual((await rote.data("adapter", "list")).adapters, []);
});

Deno.test("an adapter with no sessions always has one, and starts no daemon", async () => {
  await using shop = new Shop();
  await using rote = new McpCli();
  await rote.ok("adapter", "new", "shop", shop.specUrl);
  await rote.ok("has-session", "adapter/shop");
  await rote.ok("init-session", "adapter/shop");
  assert.equal(existsSync(join(rote.home, "rote/daemon")), false);
});
