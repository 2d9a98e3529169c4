import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { withPart } from "../../runtime/agent_apps/marks.ts";
import { execute, ROOT, scratch, writeFiles } from "../support/cli.ts";
import { skillsIn, User } from "./user.ts";

const SKILL = ".claude/skills/rote/SKILL.md";
const actionsOf = ({ files }) => [...new Set(files.map(({ action }) => action))];

Deno.test("each app gets the skills once, again changes nothing, and undoing leaves no file", async () => {
  const cases = [
    [[".claude"], [".claude/skills"]],
    [[".codex"], [".agents/skills"]],
    [[".cursor"], [".cursor/skills"]],
    [[".claude", ".cursor"], [".claude/skills"]],
    [[".claude", ".codex", ".cursor"], [".agents/skills", ".claude/skills"]],
  ];
  for (const [apps, folders] of cases) {
    const user = new User(...apps);
    assert.deepEqual(actionsOf(await user.data("install", "skill")), ["installed"]);
    assert.deepEqual(user.files(), skillsIn(...folders));
    assert.deepEqual(actionsOf(await user.data("install", "skill")), ["unchanged"]);
    await user.ok("uninstall", "skill");
    assert.deepEqual([...Deno.readDirSync(user.path(folders[0]))], []);
    assert.deepEqual(user.files(), []);
  }
});

Deno.test("Cursor's own copy goes once it can read another app's", async () => {
  const user = new User(".cursor");
  await user.ok("install", "skill");
  Deno.mkdirSync(user.path(".codex"));
  await user.ok("install", "skill");
  assert.deepEqual(user.files(), skillsIn(".agents/skills"));
});

Deno.test("an app is found by its variable or its program, and one that is not is said", async () => {
  const user = new User("work");
  assert.match(await user.fails(2, "install", "skill"), /found no Claude Code.*\nhint: .*--dir/);
  const programs = scratch({ codex: "" });
  Deno.chmodSync(join(programs, "codex"), 0o755);
  const env = { CLAUDE_CONFIG_DIR: user.path("work"), PATH: `${programs}:${user.env.PATH}` };
  await user.run(["install", "skill"], { env });
  assert.deepEqual(user.files(), skillsIn(".agents/skills", "work/skills"));
});

Deno.test("--dir writes there and nowhere else", async () => {
  const user = new User(".claude");
  writeFiles(user.cwd, { "AGENTS.md": "mine\n" });
  await user.ok("install", "skill", "--dir", user.path("my skills"));
  assert.deepEqual(user.files(), skillsIn("my skills"));
  assert.equal(Deno.readTextFileSync(join(user.cwd, "AGENTS.md")), "mine\n");
  await user.ok("uninstall", "skill", "--dir", user.path("my skills"));
  assert.deepEqual(user.files(), []);
});

Deno.test("an older skill is upgraded, and notes below it survive both ways", async () => {
  const user = new User();
  user.write(SKILL, `${withPart(undefined, "older words\n", "md")}My notes ✓\n`);
  await user.ok("install", "skill");
  assert.match(user.read(SKILL), /^---\nname: rote\n.*-->\nMy notes ✓\n$/s);
  assert.doesNotMatch(user.read(SKILL), /older words/);
  assert.match(await user.ok("uninstall", "skill"), /your own text stays/);
  assert.equal(user.read(SKILL), "My notes ✓\n");
});

Deno.test("a foreign or edited skill is left and named, and the rest is done", async () => {
  const user = new User();
  const foreign = ".claude/skills/play/SKILL.md";
  user.write(foreign, "Plays music\n");
  assert.match((await user.run(["install", "skill"], { exit: 2 })).stdout, /play.*did not write/);
  const edited = user.read(SKILL).replace("Ask before", "Never ask before");
  user.write(SKILL, edited);
  for (const verb of ["install", "uninstall"]) {
    assert.match((await user.run([verb, "skill"], { exit: 2 })).stdout, /rote\/SKILL.md.*edited/);
    assert.deepEqual([user.read(foreign), user.read(SKILL)], ["Plays music\n", edited]);
  }
});

Deno.test("a linked AGENTS.md keeps its link, its mode and its bytes", async () => {
  for (const link of [Deno.symlinkSync, Deno.linkSync]) {
    const user = new User();
    const bytes = "\xef\xbb\xbf# Caf\xe9\r\n\r\nNo last line break";
    user.write("rules.md", Uint8Array.from(bytes, (one) => one.charCodeAt(0)));
    Deno.chmodSync(user.path("rules.md"), 0o660);
    link(user.path("rules.md"), join(user.cwd, "AGENTS.md"));
    const read = () => readFileSync(user.path("rules.md"), "latin1");
    await user.ok("install", "skill");
    assert.ok(read().startsWith(bytes) && read().includes("rote play search"));
    assert.doesNotMatch(read(), /[^\r]\n/);
    await user.ok("uninstall", "skill");
    assert.equal(read(), bytes);
    assert.equal(Deno.statSync(user.path("rules.md")).mode & 0o777, 0o660);
  }
});

Deno.test("a file that cannot be written is named, and does not stop the others", async () => {
  const user = new User(".codex");
  user.write(".claude/skills", "a file in the way");
  writeFiles(user.cwd, { "AGENTS.md": "mine\n" });
  Deno.chmodSync(join(user.cwd, "AGENTS.md"), 0o444);
  const { stdout } = await user.run(["install", "skill"], { exit: 2 });
  assert.match(
    stdout,
    /skipped .*claude.*not a directory.*skipped .*AGENTS.md \(it is read-only/is,
  );
  assert.deepEqual(user.files(), [...skillsIn(".agents/skills"), ".claude/skills"]);
});

Deno.test("apps whose folders are links to one folder share one copy", async () => {
  const user = new User(".claude", ".codex", ".cursor");
  for (const app of [".claude", ".cursor"]) {
    Deno.symlinkSync("../.agents/skills", user.path(`${app}/skills`));
  }
  assert.deepEqual(actionsOf(await user.data("install", "skill")), ["installed"]);
  assert.deepEqual(actionsOf(await user.data("install", "skill")), ["unchanged"]);
  assert.match(user.read(".cursor/skills/rote/SKILL.md"), /name: rote/);
  await user.ok("uninstall", "skill");
  assert.deepEqual(user.files(), []);
  for (const app of [".claude", ".cursor"]) {
    assert.equal(Deno.readLinkSync(user.path(`${app}/skills`)), "../.agents/skills");
  }
});

Deno.test("setup prepares the home with no app, and later serves the apps that came", async () => {
  const user = new User();
  assert.match(await user.ok("setup"), /sandbox.*found no Claude Code/s);
  assert.equal((await user.data("sdk", "status")).copy, "current");
  assert.equal(Deno.statSync(user.home).mode & 0o777, 0o700);
  await user.addAdapter("shop");
  Deno.mkdirSync(user.path(".claude"));
  assert.match(await user.ok("setup"), /for Claude Code:.*type \/play/s);
  assert.deepEqual(user.files(), [".claude/agents/rote-shop.md", ...skillsIn(".claude/skills")]);
  assert.deepEqual(actionsOf(await user.data("setup")), ["unchanged"]);
});

/** Pipes install.sh to a shell on a machine whose programs of these names are those scripts. */
function pipeInstaller(user, programs, ...words) {
  const folder = scratch();
  for (const [name, script] of Object.entries(programs)) {
    Deno.writeTextFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  return execute("sh", ["-s", "--", ...words], {
    stdin: Deno.readTextFileSync(join(ROOT, "install.sh")),
    cwd: user.cwd,
    env: { ...user.env, ROTE_SOURCE: "", PATH: `${folder}:${user.env.PATH}` },
  });
}

Deno.test("install.sh only runs setup where rote is installed", async () => {
  const user = new User(".claude");
  const done = await pipeInstaller(user, { rote: `exec "${ROOT}/bin/rote" "$@"`, npm: "exit 9" });
  assert.equal(done.code, 0, done.stderr);
  assert.match(done.stdout, /installed already/);
  assert.deepEqual(user.files(), skillsIn(".claude/skills"));
});

Deno.test("install.sh refuses a machine or a source that will not do, and never installs by name", async () => {
  const user = new User();
  const npm = '[ "$1" = prefix ] && echo "$HOME/global" || touch "$HOME/installed"';
  const cases = [
    [{ uname: "echo MINGW64_NT" }, [], /use WSL 2/],
    [{ uname: '[ "$1" = -s ] && echo Linux || echo 4.4.0-19041-Microsoft' }, [], /WSL 1/],
    [{ node: "echo v18.20.0" }, [], /Node 20 or later, and found v18/],
    [{}, [], /nothing to install rote from/],
    [{}, ["rote"], /rote is no git URL/],
    [{}, ["rote@latest"], /is no git URL/],
  ];
  for (const [programs, words, message] of cases) {
    const machine = { rote: "echo another program", node: "echo v20.0.0", npm, ...programs };
    const { code, stderr } = await pipeInstaller(user, machine, ...words);
    assert.equal(code, 2);
    assert.match(stderr, message);
  }
  assert.deepEqual(user.files(), []);
});
