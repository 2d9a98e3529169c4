import assert from "node:assert/strict";
import { join } from "node:path";
import { bash, doc, ECHO, flow, stage, Staging, STOP, write } from "../../support/agents/stages.ts";

const answer = (decision) => ({ continue: { decision, reason: "because" } });
const call = (...calls) => ({ subflow: { calls } });
const logOf = (rote) => Deno.readTextFileSync(join(rote.cwd, "log")).trim().split("\n");

Deno.test("branches of each kind are named for the branch, and run no wider than they may", async () => {
  const rote = new Staging().install({
    "1-p/PARALLEL.md": doc({ width: 1 }),
    "1-p/a/1-one.md": stage(),
    "1-p/a/2-two.md": stage(),
    "1-p/b/LOOP.md": doc({ repeat: 2 }),
    "1-p/b/1-again.md": stage(),
    "1-p/c/CHOOSE.md": doc({}, "- `x`\n- `y`"),
    "1-p/c/x.md": stage(),
    "1-p/c/y/1-deep.md": stage(),
    "2-end.md": stage(),
  });
  const logs = (word) => [bash(`echo ${word} >> log; echo ${word} $(ls "$INPUT") > "$OUTPUT"`)];
  const output = await rote.output({
    "1-p/a/1-one": logs("one"),
    "1-p/a/2-two": logs("two"),
    "1-p/b/1-again": logs("again"),
    "1-p/c": [{ select: { name: "z", reason: "r" } }, STOP, { select: { name: "y", reason: "r" } }],
    "1-p/c/y/1-deep": logs("deep"),
    "2-end": ECHO,
  });
  assert.equal(
    output,
    "a.txt=two one.txt\nb.txt=again again.txt request.txt\nc.txt=deep request.txt\n",
  );
  assert.deepEqual(logOf(rote), ["one", "two", "again", "again", "deep"]);
});

Deno.test("after a branch fails, those that run finish and no more start", async () => {
  const branches = ["a", "b", "c"].map((name) => [`1-p/${name}.md`, stage()]);
  const rote = new Staging().install({
    "1-p/PARALLEL.md": doc({ width: 2 }),
    ...Object.fromEntries(branches),
    "2-end.md": stage(),
  });
  const a = [
    bash('until [ -e go ]; do sleep 0.05; done; sleep 1; echo a | tee -a log > "$OUTPUT"'),
  ];
  const c = [bash('echo c | tee -a log > "$OUTPUT"')];
  const { error } = await rote.start({
    "1-p/a": a,
    "1-p/b": [bash("touch go"), { refuse: { reason: "no" } }],
    "1-p/c": c,
  }, { exit: 1 });
  assert.deepEqual([error.stage, logOf(rote)], ["1-p/b", ["a"]]);
  rote.transcript({ "1-p/a": a, "1-p/b": [write("b")], "1-p/c": c, "2-end": ECHO });
  assert.equal(await rote.ok("run", "resume"), "a.txt=a\nb.txt=b\nc.txt=c");
  assert.deepEqual(logOf(rote), ["a", "c"]);
});

Deno.test("a loop's question costs a retry if it is not answered, and continue fails at the ceiling", async () => {
  const rote = new Staging().install({
    "1-l/LOOP.md": doc({ repeat: 2 }, "Again?"),
    "1-l/1-x.md": stage({ retries: 1 }),
    "2-end.md": stage(),
  });
  const start = (turns, exit) =>
    rote.start({ "1-l/1-x": [write("x"), ...turns], "2-end": ECHO }, { exit });
  assert.equal((await start([STOP, STOP, answer("stop")], 0)).data.result, "l.txt=x\n");
  assert.equal((await start([answer("stop"), STOP, STOP, STOP], 1)).error.cause, "exhausted");
  assert.equal((await start([STOP, write("other"), answer("stop")], 2)).error.cause, "fault");
  const { error } = await start([STOP, answer("continue")], 1);
  assert.deepEqual([error.cause, error.stage], ["rejected", "1-l"]);
});

Deno.test("a fan-out runs a subflow for each item, all of which must succeed", async () => {
  const rote = new Staging().install({
    "1-list/STAGE.md": stage(),
    "1-list/schema.json": "{}",
    "2-each/FANOUT.md": doc({ items: "jobs", subflow: "job", width: 1, "max-items": 3 }),
    "3-end.md": stage(),
    "subflows/job/FLOW.md": flow(),
    "subflows/job/1-do.md": stage(),
  });
  const job = [bash('cat "$INPUT/request.json" | tee -a log > "$OUTPUT"; echo >> log')];
  const sessions = (jobs, more) => ({
    "1-list": [write(`{"jobs": ${jobs}}`)],
    "job/1-do": job,
    "3-end": ECHO,
    ...more,
  });
  const jobs = '[{"id": "b", "input": 12345678901234567890}, {"id": "a", "input": 1}]';
  const { error } = await rote.start(
    sessions(jobs, { "job/1-do#a": [{ refuse: { reason: "not a" } }] }),
    { exit: 1 },
  );
  assert.match(error.message, /^2-each\/a ended as refused: .*not a/);
  rote.transcript(sessions(jobs));
  assert.equal(
    await rote.ok("run", "resume"),
    'a.txt={"id":"a","input":1}\nb.txt={"id":"b","input":12345678901234567890}',
  );
  assert.equal(logOf(rote).length, 2);

  const faulty = {
    "[]": /empty/,
    '[{"id": "../x", "input": 1}]': /the id of entry 1/,
    '[{"id": "a"}]': /entry 1 must have/,
    "[1, 2, 3, 4]": /max-items is 3/,
    '[{"id": "a", "input": 1}, {"id": "a", "input": 2}]': /twice/,
  };
  for (const [list, pattern] of Object.entries(faulty)) {
    assert.match((await rote.start(sessions(list), { exit: 1 })).error.message, pattern);
  }
});

Deno.test("a subflow that fails is an answer to its caller, and its time is not the caller's", async () => {
  const rote = new Staging().install({
    "1-x.md": stage({ timeout: 3 }),
    "subflows/slow/FLOW.md": flow(),
    "subflows/slow/1-s.md": stage(),
    "subflows/shy/FLOW.md": flow(),
    "subflows/shy/1-s.md": stage(),
  });
  const output = await rote.output({
    "1-x": [
      call({ flow: "shy", input: "hi" }),
      call({ flow: "slow", "input-file": "$INPUT/request.txt" }),
      bash('cd "$SUBFLOWS"; grep -r . | sort > "$OUTPUT"'),
    ],
    "shy/1-s": [{ refuse: { reason: "too shy" } }],
    "slow/1-s": [bash("sleep 3.5"), ...ECHO],
  });
  assert.equal(output, "1/input.txt:hi\n2/input.txt:go\n2/output.txt:request.txt=go\n");
  const [shy, slow] = await rote.said("tool", "x");
  assert.match(shy, /^1\. shy: refused\n.*too shy/);
  assert.match(slow, /^2\. slow: success, in \$SUBFLOWS\/2\/output.txt \(15 bytes, 1 line\)/);
});

Deno.test("a DESCEND flow calls itself down to its depth, and an assembly with no flow calls any", async () => {
  const rote = new Staging().install({
    "1-x.md": stage(),
    "flows/down/DESCEND.md": flow({ "max-depth": 3 }),
    "flows/down/1-d.md": stage(),
  });
  const deeper = [
    call({ flow: "down", input: "more" }),
    bash('echo "($(cat "$SUBFLOWS/1/output.txt" 2>/dev/null))" > "$OUTPUT"'),
  ];
  assert.equal(await rote.output({ "1-d": deeper }, { target: "a/down" }), "((()))\n");
  assert.equal(
    await rote.output({ assembly: deeper, "1-d": deeper }, { target: "a" }),
    "(((())))\n",
  );
});

Deno.test("an output keeps its byte order mark, for the next stage and for the user", async () => {
  const rote = new Staging().install({ "1-x.md": stage(), "2-end.md": stage() });
  const csv = "\uFEFFname\r\nZoë\r\n";
  const sessions = { "1-x": [write(csv)], "2-end": [bash('cp "$INPUT/x.txt" "$OUTPUT"')] };
  assert.equal(await rote.output(sessions), csv);
});

Deno.test("run output knows a stage of a loop by the name that run show gives it", async () => {
  const rote = new Staging().install({
    "1-l/LOOP.md": doc({ repeat: 2 }),
    "1-l/1-x.md": stage(),
    "2-end.md": stage(),
  });
  await rote.start({ "1-l/1-x#1": [write("one")], "1-l/1-x#2": [write("two")], "2-end": ECHO });
  assert.equal(await rote.ok("run", "output", "latest", "1-l/1-x"), "two");
  assert.equal(await rote.ok("run", "output", "latest", "1-l/1/1-x"), "one");
});
