import assert from "node:assert/strict";
import { join } from "node:path";
import { BIN, Cli, execute, scratch, writeFiles, writePlay } from "../support/cli.ts";

const latin1 = (text) => Uint8Array.from(text, (character) => character.charCodeAt(0));
const PRINTS = ["sh", "-c", "printf 'Jos\\351'; printf 'K\\366ln' >&2"];
const read = { type: "process.exec", read_only: true, argv: PRINTS };

Deno.test("a query cannot take output that is not UTF-8 for text, and can have its bytes", async () => {
  const rote = new Cli();
  await rote.ok("init", "w");
  await rote.ok("proc", "run", "--", ...PRINTS);
  for (const query of [".stdout.text", ".stderr | .text | length", '.stdout.text | test("é")']) {
    assert.match(await rote.fails(1, "@1", query), /not UTF-8[^]*iconv/);
  }
  assert.equal(await rote.query("@1", ".stdout.base64"), latin1("José").toBase64());
  assert.equal((await rote.query("@1", ".")).stdout.text, "Jos\\xe9");
});

Deno.test("nor can a step or a presentation, though a pipe carries it", async () => {
  const rote = new Cli();
  const next = (keys) => writePlay({ steps: { read, next: { ...read, ...keys } } }, SHOW_NEXT);
  const SHOW_NEXT = "out.result(ctx.requireCompleted('next').body.stdout.text.trim())";
  const echoed = next({ argv: ["echo", "@read{.stdout.text}"] });
  assert.match(await rote.fails(1, "play", "run", echoed), /next failed: .* not UTF-8/);
  const stdin = { from: "@read{.stdout.text}" };
  assert.equal(await rote.result(next({ argv: ["wc", "-c"], stdin })), "4");
  const shown = next({ argv: ["cat"], stdin });
  assert.match(await rote.fails(1, "play", "run", shown), /stdout of cat is not UTF-8/);
});

Deno.test("a script Play that prints such bytes, or has them in a module, fails", async () => {
  const rote = new Cli();
  const folder = scratch({
    "prints.sh": "printf 'Jos\\351'",
    "prints.ts": "Deno.stdout.writeSync(Uint8Array.of(74, 233));",
    "main.ts": 'console.log((await import("./lib/name.ts")).name);',
    "lib/name.ts": latin1('export const name = "José";'),
  });
  for (const flow of ["prints.sh", "prints.ts"]) {
    assert.match(await rote.fails(1, "play", "run", join(folder, flow)), /printed bytes that/);
  }
  const refused = await rote.fails(2, "play", "run", join(folder, "main.ts"));
  assert.match(refused, /lib\/name.ts: it is not UTF-8/);
});

Deno.test("a word or a settings file that is not UTF-8 is refused", async () => {
  const rote = new Cli();
  await rote.ok("init", "w");
  const script = `exec "$0" set "name=$(printf 'Jos\\351')"`;
  const { code, stderr } = await execute("sh", ["-c", script, BIN], { env: rote.env });
  assert.deepEqual([code, /word 2 of the command is not UTF-8/.test(stderr)], [2, true]);
  const lends = `KEY=$(printf 'Jos\\351') exec "$0" ls --credential api=env:KEY`;
  const lent = await execute("sh", ["-c", lends, BIN], { env: rote.env });
  assert.equal(lent.stderr, "error: an environment variable that rote reads is not UTF-8 text\n");
  if (Deno.build.os === "linux") await rote.ok("set", "mark=\ufffd");
  writeFiles(rote.home, { "config.jsonc": latin1('{"browser": "/opt/café"}') });
  assert.match(await rote.fails(2, "play", "run", "hello"), /config.jsonc: it is not UTF-8/);
});

const SERVER = `
const send = (text) => Deno.stdout.writeSync(Uint8Array.from(text, (one) => one.charCodeAt(0)));
send("caf\\xe9 is starting\\n");
for await (const chunk of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) {
  for (const { id, method, params } of chunk.trim().split("\\n").map((line) => JSON.parse(line))) {
    const tool = { name: "say", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } };
    const result = {
      initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } },
      "tools/list": { tools: [tool] },
      "tools/call": { content: [{ type: "text", text: params?.arguments?.text }] },
    }[method];
    const error = result ? undefined : { code: -32601, message: "no such method" };
    if (id !== undefined) send(JSON.stringify({ jsonrpc: "2.0", id, result, error }) + "\\n");
  }
}`;

Deno.test("an answer of a local MCP server that is not UTF-8 fails its call, and no other", async () => {
  const rote = new Cli();
  const server = join(scratch({ "server.js": SERVER }), "server.js");
  await rote.ok("init", "w");
  try {
    await rote.ok("adapter", "new-from-mcp", "old", "--", Deno.execPath(), "run", server);
    assert.match(await rote.fails(1, "old_call", "say", { text: "José" }), /not UTF-8 text/);
    assert.match(await rote.ok("old_call", "say", { text: "Jose" }), /Jose/);
  } finally {
    await rote.run(["daemon", "stop"], { exit: null });
  }
});
