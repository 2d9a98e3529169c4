import assert from "node:assert/strict";
import { SpawningCli, writePlay } from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";
import { call, MAY_NOTE, writeScript } from "../support/plays.ts";
import { Shop } from "../support/servers.ts";

const WRITES = { ...MAY_NOTE, steps: { note: call("addNote", { text: "a" }) } };

Deno.test("a body that cannot be loaded stops the run before its first step", async () => {
  await using shop = new Shop();
  const rote = await new SpawningCli().connect(shop);
  const broken = writePlay(WRITES, "out.result({ a: );");
  const plays = [
    broken,
    writePlay(WRITES, "let a; let a;"),
    writePlay(WRITES, 'import { a } from "./lib/a.ts";', { "lib/a.ts": "export const a = ;" }),
    writePlay(WRITES, 'await import("./lib/a.ts");', { "lib/a.ts": "export const a = ;" }),
    writePlay(WRITES, 'import { a } from "./lib/gone.ts"; out.result(a);'),
    writePlay({
      ...WRITES,
      steps: { ...WRITES.steps, inner: { type: "play", play: broken, depends_on: ["note"] } },
    }),
  ];
  for (const play of plays) {
    assert.match(await rote.fails(2, "run", play, "--yes"), /body of made cannot be loaded/);
  }
  assert.match(await rote.fails(2, "run", plays[4], "--yes"), /lib\/gone.ts, which does not exist/);
  assert.deepEqual(shop.notes, []);
});

Deno.test("the check runs none of the body", async () => {
  const play = writePlay({ steps: {} }, 'console.error("it ran"); out.result(1);');
  const { stderr } = await new SpawningCli().run(["run", play]);
  assert.equal(stderr.match(/it ran/g).length, 1);
});

testNeeding(
  ["python3"],
  "a script with a slip in its last line runs none of the others",
  async () => {
    const rote = new SpawningCli();
    for (
      const [name, source] of [["a.sh", "echo first\nif true"], ["a.py", "print('first')\nif"]]
    ) {
      const { stdout, stderr } = await rote.run(["run", writeScript(name, source)], { exit: 2 });
      assert.deepEqual([stdout, /cannot be loaded/.test(stderr)], ["", true]);
    }
  },
);
