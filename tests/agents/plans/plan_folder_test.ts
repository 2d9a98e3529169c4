import assert from "node:assert/strict";
import { Planning, planTest, statesOf, task, WORK } from "../../support/agents/planning.ts";

const ONCE = ["--attempts=1"];

planTest("no ignored file of the user's is overwritten or deleted by a task", async () => {
  const mine = { ".env": "mine", "old/run.log": "mine", "cache.log": "mine" };
  const rote = await new Planning()
    .write({ ...mine, ".gitignore": ".env\n*.log\n", "old/a": "" })
    .plan([task("A", { Touches: "." })])
    .agents({
      worker: `${WORK}; rm -r .gitignore old; mkdir cache.log; touch .env old cache.log/a`,
    }).commit();
  const data = await rote.carry({ exit: 1, flags: ONCE });
  assert.match(data.tasks[0].reason, /would destroy .env, cache.log,? and old\/run.log/);
  for (const name of Object.keys(mine)) assert.equal(rote.read(name), "mine");
});

planTest("files are renamed and deleted, and swap places with folders", async () => {
  const rote = await new Planning().write({ "old/a": "a", "file": "f", "gone": "" })
    .plan([task("A", { Touches: "." })])
    .agents({
      worker: `${WORK}; mv old/a 'new "é*'; rm -r old file gone; mkdir file; touch old file/a`,
    })
    .commit();
  assert.deepEqual(statesOf(await rote.carry()), ["accepted 1"]);
  assert.deepEqual(['new "é*', "old", "file/a"].map((name) => rote.read(name)), ["a", "", ""]);
  assert.equal(await rote.git("status", "--short"), "M plan.md\n?? .plans/");
});

planTest("what the user has only staged is not replaced by a commit", async () => {
  const rote = await new Planning().write({ "A.txt": "first" }).plan([task("A")]).agents().commit();
  await rote.write({ "A.txt": "staged" }).git("add", "A.txt");
  await rote.write({ "A.txt": "first" }).carry();
  assert.deepEqual([rote.read("A.txt"), await rote.git("show", ":A.txt")], ["done\n", "staged"]);
});

planTest("nothing is committed in the middle of a rebase", async () => {
  const rote = await new Planning().plan([task("A")]).agents().commit();
  await rote.git("rebase", "--root", "--exec", "false");
  await rote.carry();
  assert.deepEqual([rote.read("A.txt"), await rote.git("log", "--format=%s")], ["done\n", "Start"]);
});

planTest("work within a nested repository is rejected, and not dropped in silence", async () => {
  const rote = new Planning().write({ "lib/a": "old" }).plan([task("A", { Touches: "." })])
    .agents({ worker: `${WORK}; echo new > lib/a` });
  await rote.git("-C", "lib", "init", "-q");
  await rote.git("-C", "lib", "add", "a");
  await rote.git(
    "-C",
    "lib",
    "-c",
    "user.name=t",
    "-c",
    "user.email=t@t",
    "commit",
    "-qm",
    "Start",
  );
  const data = await rote.carry({ exit: 1, flags: ONCE });
  assert.match(data.tasks[0].reason, /lib is a repository of its own/);
});

planTest("a file that git is told to take as unchanged is seen as it is", async () => {
  const rote = await new Planning().write({ "A.txt": "", "B.txt": "" })
    .plan([task("A"), task("B")]).agents({ worker: "echo done >> $ROTE_TASK_ID.txt" }).commit();
  await rote.git("update-index", "--skip-worktree", "A.txt");
  await rote.git("update-index", "--assume-unchanged", "B.txt");
  await rote.write({ "A.txt": "mine ", "B.txt": "mine " }).carry();
  assert.deepEqual([rote.read("A.txt"), rote.read("B.txt")], ["mine done\n", "mine done\n"]);
  assert.equal(await rote.git("log", "--format=%s"), "Start");
});
