/** Runs the examples of a guide as a reader would type them. docs/help.md gives the conventions. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { shellQuote } from "../../runtime/base/text.ts";
import { trackerApi } from "../../runtime/demo/tracker_api.ts";
import { scratch, writeFiles } from "./cli.ts";
import { ITEMS, McpCli } from "./mcp/servers.ts";
import { jsonBody, operation, parameter, Web } from "./servers.ts";
import { staff } from "./services/sites.ts";
import { shell } from "./shell.ts";

const SECRET = "tok-5c1d7e90a4b3f268";

/** The demo's tracker, with a write and a third project. */
function tracker() {
  const { app } = trackerApi(SECRET);
  return new Web(async ({ method, path, headers, body }) => {
    if (method === "POST") return JSON.parse(body);
    if (path === "/v1/projects/docs/tickets") {
      return [{ id: 12, title: "Explain the exit statuses" }];
    }
    const response = await app.request(path, { headers });
    if (path !== "/openapi.json") return response;
    const spec = await response.json();
    spec.paths["/tickets/{ticket}/comments"].post = operation(
      "addComment",
      [parameter("ticket", "path", { type: "integer" })],
      jsonBody({ type: "object", required: ["text"], properties: { text: { type: "string" } } }),
    );
    return spec;
  });
}

/** A command goes on while its lines are indented or close a bracket. */
function examplesOf(page) {
  const blocks = [...page.matchAll(/^```sh\n([^]*?)\n```$/gm)].map(([, block]) => block);
  return blocks.flatMap((block) => block.split(/\n(?![ \]]|#>)/)).map((text) => {
    const [command, ...shown] = text.split(/\n#> ?/);
    const status = Number(/# exits with (\d+)/.exec(command)?.[1] ?? 0);
    return { command, shown, status, address: /# (@\d+)$/.exec(command)?.[1] };
  });
}

function filesOf(page) {
  const blocks = [...page.matchAll(/(?:`([\w.-]+)`:\n\n)?^```(?!sh\n)\w+\n([^]*?)^```$/gm)];
  assert.ok(blocks.every(([, name]) => name && page.split(name).length > 2), "a block never runs");
  return Object.fromEntries(blocks.map(([, name, code]) => [name, code]));
}

function compact(text) {
  try {
    return JSON.stringify(JSON.parse(text));
  } catch {
    return text;
  }
}

export async function runGuide(page) {
  await using api = tracker();
  await using site = staff();
  await using rote = new McpCli({ URL: api.url, SITE: site.url, HOME: scratch() });
  await rote.hostDaemon();
  writeFiles(rote.cwd, {
    ...filesOf(page),
    "token.txt": `${SECRET}\n`,
    "items-server": `#!/bin/sh\nexec ${ITEMS.map(shellQuote).join(" ")}\n`,
  });
  Deno.chmodSync(join(rote.cwd, "items-server"), 0o755);
  if (!page.includes("adapter new tracker")) {
    await rote.ok("adapter", "new", "tracker", `${api.url}/openapi.json`);
    await rote.run(["token", "set", "tracker"], { stdin: SECRET });
  }
  const env = {};
  for (const { command, shown, status, address } of examplesOf(page)) {
    const { code, stdout, stderr } = await shell(rote, command, { env });
    const transcript = `${command}\n${stdout}${stderr}`;
    assert.equal(code, status, transcript);
    if (shown.length > 0) assert.equal(compact(stdout.trimEnd()), shown.join("\n"), transcript);
    if (address) assert.equal(/@\d+/.exec(stdout)?.[0], address, transcript);
    env.TOKEN = /--confirm (\w+)/.exec(stderr)?.[1] ?? env.TOKEN ?? "";
  }
}
