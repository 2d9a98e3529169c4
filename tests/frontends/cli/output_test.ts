import assert from "node:assert/strict";
import { escapeControls } from "../../../runtime/base/standard_streams.ts";
import { BIN, Cli, execute, writePlay } from "../../support/cli.ts";
import { testNeeding } from "../../support/needs.ts";
import { call, writeTypeScript } from "../../support/plays.ts";
import { jsonText, Shop } from "../../support/servers.ts";

const CODES = "a\x1b]0;title\x07b\x1b[2Jc\x9b31md\re\bf\x7f";
const SHOWN = "a\\u001b]0;title\\u0007b\\u001b[2Jc\\u009b31md\\u000de\\u0008f\\u007f";

function inShell(rote, line, env) {
  return execute("/bin/sh", ["-c", line], { env: { ...rote.env, ROTE: BIN, ...env } });
}

async function screenOf(rote, line) {
  const { stdout } = await inShell(rote, 'script -qec "$LINE" /dev/null', {
    LINE: line,
    SHELL: "/bin/sh",
  });
  return stdout.replaceAll("\r\n", "\n");
}

Deno.test("control characters are spelled out, and JSON keeps its value", () => {
  assert.equal(escapeControls(CODES), SHOWN);
  assert.equal(JSON.parse(escapeControls(JSON.stringify(CODES))), CODES);
  assert.equal(escapeControls("José\t😀\r\nnext\n"), "José\t😀\r\nnext\n");
});

// setpriv stands for util-linux, whose script takes these options.
const NEEDS = ["script", "setpriv"];

testNeeding(NEEDS, "an API's escape codes reach a pipe exactly, and never a terminal", async () => {
  await using shop = new Shop();
  shop.spec.paths["/notes"].get.description = CODES;
  shop.special.text = () => ({ text: CODES });
  shop.special.error = () => jsonText(JSON.stringify({ message: CODES }), 400);
  const rote = await new Cli().connect(shop);
  const play = writePlay(
    { requires_endpoints: ["adapter/shop"], steps: { a: call("special", { name: "text" }) } },
    'const { text } = ctx.requireCompleted("a").body; console.error(text); out.human(text);',
  );
  const lines = [
    `shop_call special '{"name": "text"}'`,
    `shop_call special '{"name": "error"}'`,
    "@1 .text -r",
    "@1 . --json",
    "shop_probe listNotes",
    `run ${play}`,
  ];
  const screen = await screenOf(rote, lines.map((line) => `"$ROTE" ${line}`).join("; "));
  assert.doesNotMatch(screen, /[^\P{Cc}\n]/u);
  assert.equal(screen.split("\n").filter((line) => line === SHOWN).length, 3);
  assert.equal(await rote.ok("@1", ".text", "-r"), CODES);
});

Deno.test("a reader that has all it wants is no failure", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  await rote.call("listNotes");
  const { stdout, stderr } = await inShell(
    rote,
    `{ "$ROTE" @1 'range(100000)'; echo "exit $?" >&2; } | head -n 1`,
  );
  assert.equal(stdout, "0\n");
  assert.equal(stderr, "exit 0\n");
});

testNeeding(["/dev/full"], "a full disk fails the command, and cuts no work short", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  for (const words of ["version", "help --json", "shop_call listNotes", "run hello"]) {
    const { code, stderr } = await inShell(rote, `"$ROTE" ${words} >/dev/full`);
    assert.equal(code, 1);
    assert.match(stderr, /^error: cannot write to standard output: No space left on device$/m);
    assert.doesNotMatch(stderr, /^\s+at /m);
  }
  const flow = writeTypeScript(
    {},
    'console.error("first"); await new Promise((go) => setTimeout(go, 50)); out.human("done");',
  );
  const { code, stdout } = await inShell(rote, `"$ROTE" run ${flow} 2>/dev/full`);
  assert.deepEqual([code, stdout], [1, "done\n"]);
  assert.equal((await inShell(rote, '"$ROTE" no-such-command 2>/dev/full')).code, 2);
});
