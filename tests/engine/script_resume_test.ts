/** A shell or Python script Play resumes from its top, which is safe only if all its writes are on record. */
import assert from "node:assert/strict";
import { pythonUsesOnlyRote, shellUsesOnlyRote } from "../../runtime/engine/bodies/script_reach.ts";
import { Cli } from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";
import { writeScript } from "../support/plays.ts";
import { jsonText, Shop } from "../support/servers.ts";

const HEAD = "# @rote-frontmatter\n# ---\n# name: notes\n" +
  "# write_permissions: [{adapter: shop, tool: addNote}]\n# ---\n";

Deno.test("a shell script uses only rote if each of its commands is known to", async () => {
  const plain = [
    '[ -n "${ROTE_BROKER-}" ] || exec rote play run "$0" "$@"',
    'resource() { mkdir -p "$(dirname "$resources/$1")"; printf %s "$2" >"$resources/$1"; }',
    "case $1 in a|b) echo curl ;; esac\ncat <<'END'\n$(curl URL)\nEND",
    `# curl is not used\nid=$(rote @1 -r '.id; curl') && echo "a; curl $id" >&2`,
    'for n in 1 2; do\n  if rote shop_call add "{\\"n\\": $n}" | grep -q ok; then :; fi\ndone',
    "rote proc run --no-sandbox \\\n  --read-only -- git log",
  ];
  for (const source of plain) assert.ok(await shellUsesOnlyRote(source), source);
  const others = [
    "curl -d a URL",
    "rote @1 . | curl -d @- URL",
    'echo "made $(curl -d a URL)"',
    "id=`./deploy`",
    "A=1 git push",
    '"$@"',
    "$tool",
    "cat <<END\n$(curl URL)\nEND",
    'echo "${a:-$(curl URL)}"',
    "echo 'never closed",
    "send() { wget URL; }; send",
    "rote proc run -- curl URL",
    ". ./lib.sh",
    "echo a >/dev/tcp/example.com/80",
  ];
  for (const source of others) assert.ok(!await shellUsesOnlyRote(source), source);
});

Deno.test("a Python script does if it imports nothing that reaches out", () => {
  assert.ok(pythonUsesOnlyRote("import asyncio, json as j\nfrom rote import Rote  # os\n"));
  const others = [
    "import json, subprocess",
    "def f():\n    from urllib import request",
    "from . import helper",
    "import asyncio\nasyncio.open_connection()",
  ];
  for (const source of others) assert.ok(!pythonUsesOnlyRote(source), source);
});

testNeeding(
  ["bwrap", "curl"],
  "a failed script resumes only if it wrote nothing by itself",
  async () => {
    await using shop = new Shop();
    const rote = await new Cli().connect(shop);
    const rest =
      `rote shop_call special '{"name": "late"}'\nrote shop_call addNote '{"text": "b"}'`;
    const failing = async (first) => {
      const script = writeScript("notes.sh", `#!/bin/sh -e\n${HEAD}${first}\n${rest}\n`);
      shop.special.late = () => jsonText("{}", 404);
      await rote.fails(1, "run", script, "--yes");
      shop.special.late = () => ({});
    };
    await failing(`rote shop_call addNote '{"text": "a"}'`);
    await rote.ok("run", "resume");
    assert.deepEqual(shop.notes.splice(0), ["a", "b"]);

    await failing(`curl -s --noproxy '*' -d '{"text": "a"}' ${shop.url}/notes`);
    const sent = shop.calls.length;
    assert.match(await rote.fails(6, "run", "resume"), /did by itself[^]*--force-resume/);
    await rote.fails(2, "run", "resume", "--assume-done", "@script");
    assert.equal(shop.calls.length, sent);
  },
);
