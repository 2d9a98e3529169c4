import assert from "node:assert/strict";
import { filesUnder, writeFiles } from "../support/cli.ts";
import { userWith } from "../support/homes.ts";
import { McpCli, READER } from "../support/mcp/servers.ts";
import { testNeeding } from "../support/needs.ts";

testNeeding(["bwrap"], "a local MCP server has the user's files, and none of rote's", async () => {
  const { home, env } = userWith({ "notes/day.md": "made-up" });
  await using rote = new McpCli(env);
  await rote.run(["token", "set", "mine"], { stdin: "made-up-token" });
  // As npx does, it fills a cache in the user's home before it starts.
  await rote.add("--", "sh", "-c", 'echo cached > ~/cache && exec "$@"', "sh", ...READER);
  const users = [`${home}/notes/day.md`, `${home}/cache`];
  assert.deepEqual(await rote.payload("readable", { paths: users }), users);

  const { pid } = (await rote.data("ps")).daemon;
  assert.ok(pid > 0);
  const own = filesUnder(rote.home);
  const paths = [...own, ...own.map((path) => `/proc/${pid}/root${path}`)];
  assert.deepEqual(await rote.payload("readable", { paths }), []);
});

testNeeding(["bwrap"], "a server that needs rote's home is told of --no-sandbox", async () => {
  await using rote = new McpCli();
  await rote.ok("init", "w");
  const note = `${writeFiles(rote.home, { note: "made-up" })}/note`;
  const command = ["--", "sh", "-c", `cat ${note} >&2 && exec "$@"`, "sh", ...READER];
  assert.match(await rote.fails(2, "adapter", "new-from-mcp", "shop", ...command), /--no-sandbox/);
  await rote.add("--no-sandbox", ...command);
  assert.deepEqual(await rote.payload("readable", { paths: [note] }), [note]);
});
