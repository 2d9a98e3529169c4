import assert from "node:assert/strict";
import { join } from "node:path";
import { execute, ROOT, scratch } from "../support/cli.ts";
import { McpCli, McpWeb } from "../support/mcp/servers.ts";
import { Shop } from "../support/servers.ts";

// The last timer holds nothing open, so it fires only if something else does.
const PROGRAM = `import { Rote } from ${JSON.stringify(join(ROOT, "mod.ts"))};
const [spec, token, mcp] = Deno.args;
{
  using rote = new Rote();
  await rote.addAdapter("shop", spec, { auth: "bearer" });
  await rote.setToken("shop", token);
  await rote.addAdapter("tools", "mcp+" + mcp);
  const work = rote.workspace("w");
  await work.call("tools", "echo", {});
  const { id } = await work.call("shop", "listOrders", { customer: "ada" });
  await work.query(id, ".items | group_by(.) | length");
  await work.compile({ constants: ["all"], keep: [1] });
  console.log((await rote.run("w")).status);
}
Deno.unrefTimer(setTimeout(() => Deno.exit(9), 20_000));`;

Deno.test("a program that uses the library ends without waiting for time limits", async () => {
  await using shop = new Shop();
  await using mcp = new McpWeb();
  await using rote = new McpCli();
  const args = [
    "run",
    "-A",
    "--config",
    join(ROOT, "deno.json"),
    "main.js",
    shop.specUrl,
    shop.token,
    mcp.address,
  ];
  const cwd = scratch({ "main.js": PROGRAM });
  const { code, stdout, stderr } = await execute(Deno.execPath(), args, { cwd, env: rote.env });
  assert.deepEqual([code, stdout], [0, "succeeded\n"], stderr);
});
