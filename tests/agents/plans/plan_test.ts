import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { BIN, scratch } from "../../support/cli.ts";
import {
  Planning,
  planTest,
  says,
  statesOf,
  task,
  verdictText,
  WORK,
} from "../../support/agents/planning.ts";

const block = (title, file, more = "") =>
  `@@@task\n# ${title}\n## Touches\n${file}\n## Definition of Done\n- ${file} is right\n${more}@@@\n`;

planTest(
  "a spec note is carried through a repository, with a rejection and a blocked branch",
  async () => {
    const rote = await new Planning().write({ "mine.txt": "kept" }).agents({
      worker: `case "$prompt" in
      *"Mend this"*"has no header"*) echo header >> parser.txt;;
      *"attempt 1: Parser"*) echo body > parser.txt; echo "Trust me" > "$OUTPUT";;
      *": Printer"*) cp parser.txt printer.txt;;
      *) echo live > deploy.txt;; esac`,
      verifier: `case "$prompt" in
      *"Trust me"*) exit 9;;
      *": Deploy"*) ${says("BLOCKED", "no access to staging")};;
      *) if grep -q header parser.txt; then ${says("ACCEPT")}; else ${
        says("REJECT", "it has no header")
      }; fi;; esac`,
    }).commit();
    rote.write({ "mine.txt": "not committed" });
    const spec = block("Parser", "parser.txt") +
      block(
        "Printer",
        "printer.txt",
        "## Depends on\n- Parser\n## Verification\n- `cmp p*.txt`\n",
      ) +
      block("Deploy", "deploy.txt");
    await rote.run(["note", "set", "spec", "-"], { stdin: spec });

    const data = await rote.carry({ plan: "spec", exit: 1 });
    assert.deepEqual(statesOf(data), ["accepted 2", "accepted 1", "blocked 1"]);
    assert.match(data.tasks[2].reason, /no access to staging/);
    assert.equal(rote.read("printer.txt"), "body\nheader\n");
    assert.equal(await rote.git("log", "--format=%s"), "Printer\nParser\nStart");
    assert.equal(await rote.git("status", "--short"), "M mine.txt\n?? .plans/");
    assert.equal((await rote.git("worktree", "list")).split("\n").length, 1);
    const boxes = (await rote.data("note", "read", "spec")).content.match(/- \[.\]/g);
    assert.deepEqual(boxes, ["- [x]", "- [x]", "- [ ]"]);
    const record = (name) => Deno.readTextFileSync(`${data.record}/${name}`);
    assert.match(record(`${data.tasks[0].id}-attempt-1-verifier.md`), /Overall: REJECT/);
    assert.match(record("state.md"), /Initially dirty or untracked: mine.txt/);
  },
);

planTest("tasks with their own files run together, with no repository too", async () => {
  const meeting = scratch();
  const rote = new Planning().plan([task("A"), task("B"), task("C", { "Depends on": "A, B" })])
    .agents({
      worker: `touch ${meeting}/$ROTE_TASK_ID
      until [ -e ${meeting}/A -a -e ${meeting}/B ]; do sleep 0.05; done; ${WORK}`,
    });
  const data = await rote.carry({ flags: [`--allow-write=${meeting}`, "--timeout=60"] });
  assert.deepEqual(statesOf(data), ["accepted 1", "accepted 1", "accepted 1"]);
  assert.equal(rote.read("plan.md").match(/\[x\]/g).length, 3);
  assert.deepEqual([rote.read("C.txt"), existsSync(`${rote.cwd}/.git`)], ["done\n", false]);
});

planTest("a worker changes only its Touches, and neither git nor the plan", async () => {
  const rote = new Planning().plan([task("A")]).write({ "other.txt": "mine" });
  await rote.commit();
  rote.agents({
    worker: `${WORK}; echo x > other.txt; echo x > ${rote.cwd}/other.txt
      git add -A; git commit -qm Mine; git update-ref refs/heads/mine HEAD; true`,
  });
  const data = await rote.carry({ exit: 1 });
  assert.deepEqual(statesOf(data), ["rejected 2"]);
  assert.match(data.tasks[0].reason, /rejected twice.*changed other.txt/s);
  assert.deepEqual([rote.read("other.txt"), existsSync(`${rote.cwd}/A.txt`)], ["mine", false]);
  assert.equal(
    await rote.git("log", "--all", "--format=%s%d", "--decorate-refs=refs/heads/mine"),
    "Start",
  );
});

planTest("a verifier cannot change the work, and prose is never run", async () => {
  const rote = new Planning().plan([task("A", { Verify: "exit 1, and see" })])
    .agents({
      verifier: `echo spoilt > A.txt && exit 9; grep -q done "$INPUT/changes.diff" && ${
        says("ACCEPT")
      }`,
    });
  await rote.carry();
  assert.equal(rote.read("A.txt"), "done\n");
});

planTest("a verdict that is missing, malformed or partial blocks its chain alone", async () => {
  const ids = ["A", "B", "C"];
  const rote = new Planning().plan([
    task("A"),
    task("B"),
    task("C", { Acceptance: "\n        - one\n        - two" }),
    task("D", { "Depends on": "A" }),
    task("E"),
  ]).agents({
    verifier: `case $ROTE_TASK_ID in A) ;; B) echo Fine > "$OUTPUT";; *) ${says("ACCEPT")};; esac`,
  });
  const data = await rote.carry({ exit: 1 });
  assert.deepEqual(statesOf(data), [...ids.map(() => "blocked 1"), "pending 0", "accepted 1"]);
});

planTest("a changed input voids an acceptance and those built on it, and no other", async () => {
  const rote = new Planning().write({ "in.txt": "1" }).agents()
    .plan([task("A", { Inputs: "in.txt" }), task("B", { "Depends on": "A" }), task("C")]);
  await rote.carry();
  rote.write({ "in.txt": "2" });
  assert.deepEqual(statesOf(await rote.data("plan", "status")), [
    "ready 1",
    "pending 1",
    "accepted 1",
  ]);
  assert.deepEqual(statesOf(await rote.carry()), ["accepted 2", "accepted 2", "accepted 1"]);
});

planTest("work that passes alone does not land if it breaks accepted work", async () => {
  const rote = new Planning().agents({ worker: `echo $ROTE_TASK_ID > both.txt` }).plan([
    task("A", { Touches: "both.txt", Verify: "`grep -q A both.txt`" }),
    task("B", { Touches: "both.txt", Verify: "`grep -q B both.txt`" }),
  ]);
  assert.deepEqual(statesOf(await rote.carry({ exit: 1 })), ["accepted 1", "rejected 2"]);
  assert.equal(rote.read("both.txt"), "A\n");
});

planTest("the integrated acceptance decides the exit status", async () => {
  const rote = new Planning().agents().plan(
    [task("A")],
    "## Integrated acceptance\n- `test -e B.txt`\n",
  );
  const data = await rote.carry({ exit: 1 });
  assert.deepEqual([statesOf(data), data.integrated.state], [["accepted 1"], "rejected"]);
  rote.write({ "B.txt": "" });
  assert.deepEqual(statesOf(await rote.carry()), ["accepted 1"]);
});

planTest("after SIGKILL another process goes on with the same attempts and deadline", async () => {
  const gate = scratch();
  const rote = await new Planning().plan([task("A"), task("B", { "Depends on": "A" })]).agents({
    worker: `case $ROTE_TASK_ID$ROTE_TASK_ATTEMPT in
      B1) echo no > B.txt;;
      B2) [ -e ${gate}/reached ] || { touch ${gate}/reached; sleep 600; }; ${WORK};;
      *) ${WORK};; esac`,
  }).commit();
  const child = new Deno.Command(BIN, {
    args: [...rote.words(), `--allow-write=${gate}`],
    cwd: rote.cwd,
    env: rote.env,
    stdout: "null",
    stderr: "null",
  }).spawn();
  while (!existsSync(`${gate}/reached`)) await new Promise((done) => setTimeout(done, 50));
  assert.match(rote.read(".plans/plan.run/state.md"), /\| B Make B \| A \| running \| 1 \|/);
  assert.match(await rote.fails(2, "plan", "resume"), /running/);
  child.kill("SIGKILL");
  await child.status;
  const before = await rote.data("plan", "status");
  const after = await rote.data("plan", "resume", `--allow-write=${gate}`);
  assert.deepEqual(statesOf(after), ["accepted 1", "accepted 2"]);
  assert.deepEqual([after.deadline, after.run_id], [before.deadline, before.run_id]);
  assert.equal((await rote.git("worktree", "list")).split("\n").length, 1);
});

planTest("no task starts after the deadline, which a resume does not move", async () => {
  const rote = new Planning().agents({ worker: `sleep 2; ${WORK}` })
    .write({ "plan.md": `Limits: 2 seconds\n${task("A")}${task("B", { "Depends on": "A" })}` });
  assert.equal((await rote.carry({ exit: 1 })).tasks[1].attempts, 0);
  assert.match(await rote.fails(1, "plan", "resume"), /the deadline has passed/);
});

planTest(
  "a profile has no substitute but its fallback, and other rows need the user's word",
  async () => {
    const rote = new Planning().agents({ small: 'echo "done small" > "$ROTE_TASK_ID.txt"' }).plan([
      task("A", { "Worker execution": "required; big; none; small" }),
      task("B", { "Worker execution": "preferred; big; none; small" }),
    ]);
    await rote.carry({ exit: 5 });
    const data = await rote.carry({ exit: 1, flags: ["--yes"] });
    assert.deepEqual(statesOf(data), ["blocked 0", "accepted 1"]);
    assert.equal(rote.read("B.txt"), "done small\n");
    assert.match(
      rote.read(".plans/plan.run/B-attempt-1-worker.md"),
      /requested preferred; big.*resolved small/,
    );
  },
);

planTest(
  "with no model, the agent outside works under the same rules, as a self-check",
  async () => {
    const rote = await new Planning().plan([task("A"), task("B", { "Depends on": "A" })]).commit();
    assert.match(await rote.fails(2, "plan", "run", "plan.md"), /rote plan next/);
    const work = async (text) => {
      const { next } = await rote.data("plan", "next", "plan.md");
      Deno.writeTextFileSync(`${next.folder}/${next.id}.txt`, text);
      return next;
    };
    Deno.removeSync((await work("lost")).folder, { recursive: true });
    await rote.fails(2, "plan", "submit", "A");
    await work("not yet");
    await rote.fails(2, "plan", "verdict", "A", verdictText("ACCEPT"));
    assert.match(await rote.fails(1, "plan", "submit", "A"), /exited with 1/);
    for (const id of ["A", "B"]) {
      assert.equal((await work("done")).id, id);
      await rote.ok("plan", "submit", id, "it is there");
      await rote.fails(2, "plan", "verdict", id, "fine");
      assert.match(
        await rote.ok("plan", "verdict", id, verdictText("ACCEPT")),
        /accepted \(self-check\)/,
      );
    }
    assert.deepEqual(statesOf(await rote.data("plan", "next")), ["accepted 2", "accepted 1"]);
    assert.match(rote.read(".plans/plan.run/B-attempt-1-verifier.md"), /Independence: self-check/);
  },
);

Deno.test("plan check refuses a cycle, and shows what a sound plan will run", async () => {
  const rote = new Planning().plan([task("A", { "Depends on": "A" })]);
  assert.match(await rote.fails(2, "plan", "check", "plan.md"), /A depends on A/);
  assert.match(
    await rote.plan([task("A")]).ok("plan", "check", "plan.md"),
    /runs `grep -q done A.txt`/,
  );
});

Deno.test("a spec's Acceptance Criteria are not run, and its tasks are none of them", async () => {
  const rote = new Planning();
  const spec = "## Integrated acceptance\n- `make` passes\n" +
    `## Acceptance Criteria\n- \`GET /\` gives 200\n\n${block("Serve", "a.txt")}`;
  await rote.run(["note", "set", "spec", "-"], { stdin: spec });
  assert.deepEqual((await rote.data("plan", "check", "spec")).integrated, {
    criteria: ["`make` passes", "`GET /` gives 200"],
    commands: ["make"],
  });
});

planTest(
  "a self-check of files that have changed since they were submitted is refused",
  async () => {
    const rote = new Planning().plan([task("A")]);
    const { next } = await rote.data("plan", "next", "plan.md");
    Deno.writeTextFileSync(`${next.folder}/A.txt`, "done badly");
    await rote.ok("plan", "submit", "A");
    Deno.writeTextFileSync(`${next.folder}/A.txt`, "done well");
    const verdict = ["plan", "verdict", "A", verdictText("ACCEPT")];
    assert.match(await rote.fails(2, ...verdict), /changed since/);
    await rote.ok("plan", "submit", "A");
    assert.deepEqual(statesOf(await rote.data(...verdict)), ["accepted 1"]);
    assert.equal(rote.read("A.txt"), "done well");
  },
);

planTest("a rejection of the whole stands until something changes or it is renewed", async () => {
  const rote = new Planning().plan([task("A")], "## Integrated acceptance\n- it is fine\n")
    .agents({ verifier: `${says("ACCEPT")}; [ "$ROTE_TASK_ID" ] || ${says("REJECT")}` });
  await rote.carry({ exit: 1 });
  await rote.agents().fails(1, "plan", "resume");
  await rote.fails(2, "plan", "verdict", "integrated", verdictText("ACCEPT"));
  assert.equal((await rote.data("plan", "next", "--renew")).next.id, "integrated");
});

planTest("a run says which task it left to an agent outside", async () => {
  const rote = new Planning().plan([task("A")]).agents();
  await rote.ok("plan", "next", "plan.md");
  assert.match((await rote.carry({ exit: 1 })).tasks[0].reason, /an agent outside has it/);
});
