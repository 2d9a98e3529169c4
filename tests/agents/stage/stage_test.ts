import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { scratch, writeFiles } from "../../support/cli.ts";
import { ModelServer } from "../../support/agents/model_server.ts";
import { testNeeding } from "../../support/needs.ts";
import { eventually, start, uniqueSleep } from "../../support/plays.ts";
import {
  bash,
  doc,
  ECHO,
  flow,
  script,
  stage,
  Staging,
  STOP,
  write,
} from "../../support/agents/stages.ts";

/** One stage, with these files in its folder. */
function single(files = {}, keys = {}, manifest = {}) {
  const own = Object.entries(files).map(([name, text]) => [`1-x/${name}`, text]);
  return new Staging().install(
    { "1-x/STAGE.md": stage(keys), ...Object.fromEntries(own) },
    manifest,
  );
}

const TWICE = [write("one"), STOP, write("two"), STOP];

const ENDINGS = {
  "a gate that keeps refusing": [
    { "gate.sh": script("echo no; exit 1") },
    { retries: 1 },
    TWICE,
    1,
    "exhausted",
    /attempt 2 was its last[^]*no$/,
  ],
  "a gate that exits with 75 and says why": [
    { gate: script("echo ask legal; exit 75") },
    {},
    TWICE,
    1,
    "blocked",
    /ask legal/,
  ],
  "a silent 75": [{ gate: script("exit 75") }, { retries: 0 }, TWICE, 1, "exhausted", /no reason/],
  "a gate with a missing program": [
    { gate: script("no-such-program") },
    {},
    TWICE,
    2,
    "fault",
    /exit 127/,
  ],
  "a gate that floods": [{ gate: script("yes") }, {}, TWICE, 2, "fault", /more than 16 MiB/],
  "a gate that hangs": [
    { gate: script("sleep 60") },
    { timeout: 3 },
    TWICE,
    2,
    "timeout",
    /gate did not end/,
  ],
  "a gate that changes the output": [
    { gate: script('echo x >> "$1"') },
    {},
    TWICE,
    2,
    "fault",
    /changed after/,
  ],
  "an agent that hangs": [{}, { timeout: 1 }, [bash("sleep 60")], 1, "timeout", /within 1 s/],
  "an agent that refuses": [
    {},
    {},
    [{ refuse: { reason: "not mine" } }, write("x")],
    1,
    "refused",
    /not mine/,
  ],
  "an agent that reports a fault": [
    {},
    {},
    [{ fault: { reason: "no disk" } }],
    2,
    "fault",
    /no disk/,
  ],
  "an agent that writes nothing": [{}, { retries: 0 }, [STOP], 1, "exhausted", /was not written/],
  "an output that is a link": [
    {},
    { retries: 0 },
    [bash('ln -s /etc/hostname "$OUTPUT"')],
    1,
    "exhausted",
    /not a plain file/,
  ],
  "a before hook that fails": [
    { "before.sh": script("echo unfit; exit 3") },
    {},
    [],
    1,
    "rejected",
    /unfit/,
  ],
  "a success hook that fails": [
    { "success.sh": script("exit 1") },
    {},
    TWICE,
    1,
    "rejected",
    /success.sh exited/,
  ],
  "too much in $TMP": [
    {},
    {},
    [bash('head -c 5000 /dev/zero > "$TMP/big"'), write("x")],
    2,
    "fault",
    /more than 4000 bytes/,
  ],
};

for (const [name, [files, keys, turns, exit, cause, pattern]] of Object.entries(ENDINGS)) {
  Deno.test(`${name} ends the stage as ${cause}, and the failure hook hears of it`, async () => {
    const failure = script('{ echo "$CAUSE"; cat "$REASON"; } > heard; exit 9');
    const rote = single({ ...files, failure }, keys, { "tmp-max-bytes": 4000 });
    rote.env.TMPDIR = scratch();
    const { data, error } = await rote.start({ "1-x": turns }, { exit });
    assert.deepEqual([error.cause, error.stage, data.result], [cause, "1-x", null]);
    assert.match(error.message, pattern);
    const heard = Deno.readTextFileSync(join(rote.cwd, "heard")).trimEnd();
    assert.ok(heard.startsWith(`${cause}\n`) && pattern.test(heard), heard);
    assert.deepEqual([...Deno.readDirSync(rote.env.TMPDIR)], []);
  });
}

Deno.test("checks run in order from the top, and their text goes to the same session", async () => {
  const rote = new Staging().install({
    "1-x/STAGE.md": stage({ retries: 4 }, "Do it.\n\n## Checklist\n\n- Looked"),
    "1-x/schema.json": '{"required": ["n"]}',
    "1-x/gate/a.sh": script('grep -q 7 "$1" || { seq 9000; exit 1; }'),
    "1-x/gate/b.sh": script("echo b >> ran"),
    "1-x/before": script('echo more > "$INPUT/extra.txt"'),
  });
  const mark = (state) => ({ mark: { item: 1, state, evidence: "e" } });
  const turns = [
    STOP,
    write("{}"),
    mark("skipped"),
    STOP,
    mark("done"),
    STOP,
    write('{"n": 1}'),
    STOP,
    write('{"n": 12345678901234567890123}'),
    STOP,
  ];
  const { stdout } = await rote.run([
    "run",
    "start",
    "a/main",
    "go",
    ...rote.transcript({ "1-x": turns }),
  ]);
  assert.equal(stdout, '{"n": 12345678901234567890123}');
  const [task, ...feedback] = await rote.said("user", "1-x");
  assert.match(task, /- extra.txt\n- request.txt/);
  [/not written/, /1\. Looked/, /n is required/, /^A check.*\n1\n2[^]*left out[^]*9000$/].forEach((
    pattern,
    at,
  ) => assert.match(feedback[at], pattern));
  assert.ok(feedback[3].length < 10_100);
  assert.equal(Deno.readTextFileSync(join(rote.cwd, "ran")), "b\n");
});

Deno.test("the file tools read, write and edit, and a bad call is only an error for the agent", async () => {
  const rote = single();
  writeFiles(rote.cwd, { "dos.txt": "\uFEFFone\r\ntwo\r\ntwo\r\n" });
  const edit = (old, replacement) => ({ edit: { path: "dos.txt", old, new: replacement } });
  await rote.start({
    "1-x": [
      edit("two", "2"),
      edit("one\ntwo", "$&\n1"),
      { read: { path: "dos.txt", offset: 2, limit: 1 } },
      { read: { path: "~/x" } },
      { raed: {} },
      { write: { path: "x" } },
      write("kept", "new/-folder/a b.txt"),
      write("stray", "${TMP}/note"),
      write("result"),
      STOP,
      { "clean-temp": {} },
    ],
  });
  const results = await rote.said("tool", "x");
  [
    /2 times/,
    /wrote/,
    /^1\r\n\n\[lines 3 to 3/,
    /cannot start with ~/,
    /did you mean read/,
    /content is required/,
  ].forEach((pattern, at) => assert.match(results[at], pattern));
  assert.deepEqual(
    Deno.readFileSync(join(rote.cwd, "dos.txt")),
    new TextEncoder().encode("\uFEFF$&\r\n1\r\ntwo\r\n"),
  );
  assert.equal(Deno.readTextFileSync(join(rote.cwd, "new/-folder/a b.txt")), "kept");
  assert.match((await rote.said("user", "x"))[1], /still holds note/);
  assert.equal((await rote.events("stage_end"))[0].attempts, 1);
});

Deno.test("a turn that is cut by its length is no stop", async () => {
  const turns = [{ text: "I will", stop: "length" }, {
    calls: [{ name: "write", input: { path: "$OUTPUT", content: "all" } }],
  }, { text: "done" }];
  await using server = new ModelServer(() => turns.shift());
  const rote = await single({}, { retries: 0 }).serve(server, "anthropic");
  assert.equal(await rote.output(), "all");
});

Deno.test("slots, skills, a workdir and a shared $TMP reach the agent", async () => {
  const skill = (text) => doc({ description: text }, text);
  const rote = new Staging().install({
    "skills/tone/SKILL.md": skill("wide"),
    "flows/main/FLOW.md": flow({ tmp: "flow" }),
    "1-first.md": stage(),
    "2-x/STAGE.md": stage({ workdir: "sub", "local-context": "use" }),
    "2-x/skills/tone/SKILL.md": skill("narrow"),
  }, { slots: { notes: "Where notes go" } });
  const [work, notes] = [
    scratch({ "sub/AGENTS.md": "Use tabs.", "sub/skills/own/SKILL.md": skill("local") }),
    scratch(),
  ];
  const sessions = {
    "1-first": [bash('echo left > "$TMP/f"; tail -1 "$SKILLS/tone/SKILL.md" > "$OUTPUT"')],
    "2-x": [
      bash(
        '{ cat "$INPUT/first.txt" "$TMPDIR/f"; tail -qn1 "$SKILLS"/*/SKILL.md; pwd; } | tee "$NOTES/n" > "$OUTPUT"',
      ),
    ],
  };
  const { error } = await rote.start(sessions, { flags: ["--in", work, "--nots", notes], exit: 2 });
  assert.deepEqual(error.faults.map(({ code }) => code), ["key-unknown", "slot-missing"]);
  const expected = `wide\nleft\nlocal\nnarrow\n${work}/sub\n`;
  assert.equal(await rote.output(sessions, { flags: ["--in", work, "--notes", notes] }), expected);
  assert.equal(Deno.readTextFileSync(join(notes, "n")), expected);
  assert.match(
    (await rote.said("system", "x"))[0],
    /^The purpose\.[^]*Use tabs\.[^]*\$NOTES \(.*\): Where notes go/,
  );
  assert.doesNotMatch((await rote.said("system", "first"))[0], /Use tabs/);
});

Deno.test("a request is a word, a file with options, or standard input, and stays text", async () => {
  const rote = single({ gate: script('! grep -q never "$1"') });
  const words = ["run", "start", "a/main", ...rote.transcript({ "1-x": ECHO })];
  assert.equal(await rote.ok(...words, "--", "--in $(x) @1{.}"), "request.txt=--in $(x) @1{.}");
  assert.equal(
    (await rote.run([...words, "--id-file", "id"], { stdin: "piped" })).stdout,
    "request.txt=piped\n",
  );
  assert.equal(
    `${(await rote.data("run", "show")).run_id}\n`,
    Deno.readTextFileSync(join(rote.cwd, "id")),
  );
  writeFiles(rote.cwd, { "ask.md": "---\r\nretries: 0\r\n---\r\nnever" });
  assert.match(await rote.fails(1, ...words, "@ask.md"), /attempt 1 was its last/);
});

testNeeding(
  ["bwrap"],
  "an agent can change only its own folders, and sees neither gates nor secrets",
  async () => {
    const rote = single({ gate: script("true") }, { retries: 1 });
    const [secret, outside] = ["tok-5a1c77e2b84d05aa", Deno.makeTempDirSync({ dir: "/var/tmp" })];
    await rote.run(["token", "set", "api"], { stdin: secret });
    writeFiles(rote.cwd, { leaked: secret });
    rote.env.PRIVATE = "mine";
    try {
      await rote.start({
        "1-x": [
          write("x", `${outside}/f`),
          bash(`touch "$SKILLS/f"`),
          { read: { path: join(rote.home, "assemblies/a/flows/main/1-x/gate") } },
          bash('echo "[$PRIVATE]"; cat leaked; cp leaked "$OUTPUT"'),
          STOP,
          write("clean"),
        ],
      });
      assert.ok(!existsSync(`${outside}/f`));
    } finally {
      Deno.removeSync(outside, { recursive: true });
    }
    const results = await rote.said("tool", "x");
    [/Read-only/, /Read-only/, /cannot read/, /^\[\]\n\[redacted:api\]$/].forEach((pattern, at) =>
      assert.match(results[at], pattern)
    );
    assert.match((await rote.said("user", "x"))[1], /holds a secret/);
  },
);

for (const [signal, status] of [["SIGTERM", 143], ["SIGKILL", 137]]) {
  Deno.test(`after ${signal} nothing runs on, and the run can be resumed`, async () => {
    const rote = new Staging().install({
      "1-a.md": stage(),
      "2-b/STAGE.md": stage(),
      "2-b/failure": script("touch failed"),
    });
    const sleep = uniqueSleep();
    const first = [bash('echo a >> count; echo a > "$OUTPUT"')];
    const child = start(
      rote,
      "run",
      "start",
      "a/main",
      "go",
      ...rote.transcript({ "1-a": first, "2-b": [bash(`sleep ${sleep.seconds}`)] }),
    );
    await eventually(() => sleep.count() > 0);
    assert.match(await rote.fails(2, "run", "resume"), /still running/);
    child.kill(signal);
    assert.equal((await child.status).code, status);
    await eventually(() => sleep.count() === 0);
    assert.equal((await rote.data("run", "show")).status, "interrupted");

    rote.transcript({ "1-a": first, "2-b": ECHO });
    rote.install({ "1-a.md": stage({}, "Do it otherwise.") });
    assert.match(await rote.fails(2, "run", "resume"), /has changed since/);
    assert.equal(await rote.ok("run", "resume", "--force-resume"), "a.txt=a");
    assert.deepEqual([...Deno.readDirSync(rote.cwd)].map(({ name }) => name), ["count"]);
    assert.equal(Deno.readTextFileSync(join(rote.cwd, "count")), "a\n");
  });
}
