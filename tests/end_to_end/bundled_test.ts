import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { copyRote, QUICK_BUNDLING } from "../support/bundles.ts";
import { Cli, execute, filesUnder, scratch, writeFiles } from "../support/cli.ts";
import { example } from "../support/manual.ts";
import { testNeeding } from "../support/needs.ts";
import { writeScript } from "../support/plays.ts";
import { Shop } from "../support/servers.ts";

Deno.test("the demo does the whole loop, and leaves the user's home alone", async () => {
  const rote = new Cli({ ROTE_WORKSPACE: "mine" });
  const transcript = await rote.ok("demo");
  assert.match(
    transcript,
    /\["Seen at 100 a minute","Fix is in review"\][^]*"visibility" was added/,
  );
  assert.ok(!existsSync(rote.home));
});

Deno.test("hello runs in the sandbox, in an empty home", async () => {
  const rote = new Cli();
  assert.deepEqual(await rote.result("hello", "Zoë"), { greeting: "Hello, Zoë!", sandboxed: true });
  assert.deepEqual((await rote.data("play", "list")).plays.map(({ name }) => name), [
    "find-markers",
    "git-digest",
    "hello",
  ]);
});

testNeeding(["git"], "the bundled Plays work on the folder that they are called in", async () => {
  const rote = new Cli();
  writeFiles(rote.cwd, { "a: b.txt": "TODO\nFIXME\nTODO\n", "c.txt": "nothing\n" });
  assert.deepEqual(await rote.result("find-markers"), {
    total: 3,
    files: [{ file: "a: b.txt", count: 3 }],
  });
  const commit =
    "git init -q && git add c.txt && git -c user.name=tester -c user.email=t@example.com commit -qm First";
  await execute("sh", ["-c", commit], { cwd: rote.cwd });
  const { authors, uncommitted } = await rote.result("git-digest", "status=true", "--check-output");
  assert.deepEqual([authors, uncommitted], [{ tester: ["First"] }, 1]);
  assert.deepEqual((await rote.result("git-digest", "since=tomorrow")).authors, {});
});

testNeeding(["python3"], "the Play and the script Plays in the manual run", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  writeFiles(rote.cwd, { "a.md": "1\n2\n", "b c.md": "3\n" });
  const run = (name, page, language, ...words) =>
    rote.result(writeScript(name, example(page, language)), ...words);
  assert.equal(await run("main.ts", "docs/plays.md", "ts"), 3);
  assert.deepEqual(await run("flow.ts", "docs/scripts.md", "ts", "ada"), [
    "label of a1",
    "label of a2",
  ]);
  assert.deepEqual(await run("flow.py", "docs/scripts.md", "python", "ada"), ["a1", "a2"]);
  assert.deepEqual(await run("flow.sh", "docs/scripts.md", "sh", "ada"), ["a1", "a2"]);
});

Deno.test("an installed copy runs from under node_modules, and an edit reaches its bundle", async () => {
  const [prefix, cache] = [join(scratch(), "a prefix"), scratch()];
  const copy = join(prefix, "node_modules/rote");
  copyRote(copy, /^(run|version)$/, ["flows"]);
  Deno.symlinkSync(join(copy, "bin/rote"), join(prefix, "rote"));
  const env = { ...new Cli(QUICK_BUNDLING).env, XDG_CACHE_HOME: cache };
  const rote = async (...args) => {
    const { stdout, stderr } = await execute(join(prefix, "rote"), args, { env, cwd: "/" });
    return stdout + stderr;
  };
  for (const text of await Promise.all([1, 2].map(() => rote("run", "hello")))) {
    assert.match(text, /^Hello, world!/);
  }
  assert.ok(!existsSync(join(copy, ".cache")));
  Deno.writeTextFileSync(join(copy, "runtime/base/version.ts"), 'export const VERSION = "9.9.9";');
  assert.match(await rote("--version"), /^rote 9\.9\.9/);
});

Deno.test("in a clone, an edit that one bundle notices reaches the others", async () => {
  const copy = scratch();
  const { env } = new Cli(QUICK_BUNDLING);
  copyRote(copy, /^(query|ls|export|workspace ls|help)$/);
  const rote = async (...args) => {
    const { stdout, stderr } = await execute(join(copy, "bin/rote"), args, { env });
    return stdout + stderr;
  };
  assert.match(await rote("@1", "."), /^error: /);
  const edit = (file, from, to) => {
    const path = join(copy, "runtime/frontends/cli", file);
    Deno.writeTextFileSync(path, Deno.readTextFileSync(path).replace(from, to));
  };
  const listing = await rote("workspace", "--help");
  assert.ok(filesUnder(join(copy, ".cache/call")).some((file) => file.endsWith(".js.json")));
  assert.equal(await rote("workspace", "--help"), listing);
  edit("export/export.ts", "Compile the workspace", "Edited");
  edit("export/export.ts", "can only be steps", "is edited");
  assert.match(await rote("workspace", "export", "a.ts", "--format=x"), /--format is edited/);
  assert.match(await rote("workspace", "--help"), /workspace export PATH +Edited/);

  assert.match(await rote("ls", "--nope"), /usage: rote ls/);
  edit("help/pages.ts", '["rote", name', '["edited", name');
  assert.match(await rote("ls", "--nope"), /usage: edited ls/);
  assert.match(await rote("@1", "--nope"), /usage: edited query/);
  edit("main.ts", "`error: ", "`edited: ");
  assert.match(await rote("@1", "."), /^edited: /);
});
