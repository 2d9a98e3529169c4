import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { gitGuardFor } from "../../runtime/sandbox/git/guard.ts";
import { RepositoryWatch } from "../../runtime/sandbox/git/new_repositories.ts";
import { userWith } from "../support/homes.ts";
import { testNeeding } from "../support/needs.ts";
import { bash, stage, Staging, write } from "../support/agents/stages.ts";

const NEEDS = ["bwrap", "git"];

/** A stage that works in ~/project, a repository that `setUp` goes on to arrange. */
async function project(setUp = "") {
  const { home, env, shell } = userWith({ "project/file": "one\n" });
  await shell(`cd project; git init -qb main; git add .; git commit -qm one\n${setUp}`);
  const rote = new Staging(env).install({ "1-x/STAGE.md": stage() });
  rote.cwd = `${home}/project`;
  const run = async (script, options) =>
    (await rote.output({ "1-x": [bash(`(${script}) > "$OUTPUT" 2>&1`)] }, options)).trimEnd();
  return { home, rote, shell, run };
}

testNeeding(NEEDS, "a stage commits, branches and merges as the user, hooks and all", async () => {
  const { shell, run } = await project(
    "printf '#!/bin/sh\\necho hooked >> $1' > .git/hooks/commit-msg; chmod +x .git/hooks/commit-msg",
  );
  const work = `git switch -qc topic; echo two > file; git commit -qam two; git switch -q main
    git merge -q topic; git tag v1; echo three > file; git stash -q; git gc -q; echo worked`;
  assert.equal(await run(`set -e; ${work}`), "worked");
  assert.equal(await shell("git -C project log -1 --format='%an %B' v1"), "Tester two\nhooked");
});

testNeeding(NEEDS, "a stage cannot change a file whose commands git would run", async () => {
  const { shell, run } = await project(`
    mkdir -p scripts .husky/_; touch scripts/check shared.config .husky/pre-commit
    ln -s ../../scripts/check .git/hooks/pre-push
    git config include.path ../shared.config; git config core.hooksPath .husky/_
    git init -q nested; git init -q --bare bare.git; git worktree add -q linked
    git clone -q . ../origin; git -c protocol.file.allow=always submodule -q add ~/origin module`);
  const guarded = [
    ".git/config .git/hooks/pre-commit scripts/check shared.config .husky/pre-commit",
    "nested/.git/config nested/.git/hooks/pre-commit bare.git/hooks/update linked/.git",
    "module/.git .git/modules/module/config .git/modules/module/hooks/pre-commit",
  ].join(" ");
  const script = `exec 2>/dev/null
    for f in file ${guarded}; do echo changed >> $f && echo $f; done
    for f in .git .git/hooks .git/config nested scripts; do mv $f $f.old && echo $f; done
    git config core.pager changed && echo config; git config --global core.pager changed && echo global; true`;
  assert.equal(await run(script), "file");
  assert.equal(await shell("grep -rlx changed project"), "project/file");
});

testNeeding(NEEDS, "a file that would give git other settings is taken away again", async () => {
  const { home, rote } = await project("git config core.hooksPath hooks");
  const turns = [bash("echo ../other > .git/commondir; mkdir hooks"), write("x")];
  await rote.output({ "1-x": turns });
  assert.match((await rote.said("tool", "1-x"))[0], /was undone/);
  for (const path of [".git/commondir", "hooks"]) assert.ok(!existsSync(`${home}/project/${path}`));
});

testNeeding(NEEDS, "the user can let a stage change git's config, and it is told so", async () => {
  const { rote, shell, run } = await project();
  const adding = "git remote add origin ../origin";
  await rote.output({ "1-x": [bash(adding), write("x")] });
  assert.match((await rote.said("tool", "1-x"))[0], /--allow-write/);
  const flags = ["--allow-write=.git/config"];
  assert.equal(
    await run(`${adding} && ! touch .git/hooks/new 2>&- && echo added`, { flags }),
    "added",
  );
  assert.equal(await shell("git -C project remote"), "origin");
});

testNeeding(NEEDS, "a stage in a linked worktree reads its history", async () => {
  const { home, rote, run } = await project("git worktree add -q ../linked");
  rote.cwd = `${home}/linked`;
  assert.equal(await run("git log --format=%s; git status --short"), "one");
});

testNeeding(
  NEEDS,
  "a stage's own repository keeps its settings, and loses what git would run",
  async () => {
    const { rote, shell } = await project();
    const ordinary =
      `git clone -q . copy; cd copy; git config user.name Zoë; git remote add up ../x`;
    const more =
      `cd copy; git config core.fsmonitor ./watch; echo mine > .git/hooks/pre-commit; exit 1`;
    await rote.output({ "1-x": [bash(`${ordinary}; echo done`), bash(more), write("x")] });
    const [first, second] = await rote.said("tool", "1-x");
    assert.equal(first.trim(), "done");
    assert.match(second, /copy\/\.git\/config and .*pre-commit was undone/);
    const kept = `cd project/copy; git config user.name; git remote; git config core.fsmonitor ||
    cat .git/hooks/pre-commit.refused-*; grep -c fsmonitor .git/config.refused-*`;
    assert.equal(await shell(kept), "Zoë\norigin\nup\nmine\n1");
  },
);

/** Runs a script in ~/project between the two halves of the watch, and gives what was undone. */
async function watched(setUp, script) {
  const { home, shell } = userWith({ "project/file": "one\n" });
  const root = Deno.realPathSync(`${home}/project`);
  await shell(`cd project; git init -qb main\n${setUp}\ngit add .; git commit -qm one`);
  const watch = new RepositoryWatch(gitGuardFor([root], []), undefined);
  await shell(`cd project\n${script}`);
  return { shell, undone: watch.undoChanges().map((path) => path.slice(root.length + 1)).sort() };
}

testNeeding(["git"], "ordinary work in new repositories is left as it is", async () => {
  const setUp = `mkdir .githooks; echo : > .githooks/pre-push; git config core.hooksPath .githooks
    git init -q node_modules/own; git -C node_modules/own config alias.s status
    echo : > node_modules/own/.git/hooks/pre-push; echo node_modules > .gitignore`;
  const { undone } = await watched(
    setUp,
    `git init -q --bare bare.git; git clone -q --mirror . mirror.git; git worktree add -q linked
    git clone -q . copy; cd copy; git sparse-checkout set a; git push -qu ../bare.git main
    git remote add a git@example.com:a/b.git; git remote add b 'ssh://[::1]/a'
    git -c protocol.file.allow=always submodule -q add ~/project a/module
    git -C ../node_modules/own config user.name 'A "B" #1'; mkdir ../cache; touch ../cache/.git`,
  );
  assert.deepEqual(undone, []);
});

testNeeding(["git"], "hooks and settings are found in each form of a new repository", async () => {
  const { shell, undone } = await watched(
    "git config core.hooksPath .githooks",
    `git init -q --bare bare.git; echo : > bare.git/hooks/update
    git init -q node_modules/a; git -C node_modules/a config include.path ../more
    git init -q --separate-git-dir store apart; git -C apart config filter.x.clean x
    git init -q --separate-git-dir ~/outside away; mkdir linked; ln -s ~/outside linked/.git
    git init -q common; echo ~/outside > common/.git/commondir
    git init -q moved; rm -r moved/.git/hooks; ln -s .. moved/.git/hooks
    mkdir -p half/.git/hooks; echo : > half/.git/hooks/pre-push; chmod 100 half/.git/hooks half
    git worktree add -q tree; mkdir tree/.githooks; echo : > tree/.githooks/pre-push
    git init -q spelt; printf '%s\\n' '[core] pager = x' 'editor = x' '[user]' 'name = a\\' '[user]' \\
      '[CORE]' 'sshCommand = x' '[remote "a"]' 'url = "e"xt::x' >> spelt/.git/config`,
  );
  assert.deepEqual(undone, [
    ...["away/.git", "bare.git/hooks/update", "common/.git/commondir", "half/.git/hooks/pre-push"],
    ...["linked/.git", "moved/.git/hooks", "node_modules/a/.git/config", "spelt/.git/config"],
    ...["store/config", "tree/.githooks/pre-push"],
  ]);
  await shell("chmod 700 project/half project/half/.git/hooks");
  assert.doesNotMatch(await shell("git -C project/spelt config --local -l"), /x$/m);
});
