import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Cli, scratch, writePlay } from "../support/cli.ts";
import { COUNTED_CONNECTIONS, testNeeding } from "../support/needs.ts";
import {
  call,
  eventually,
  MAY_NOTE,
  sh,
  start,
  statusesOf,
  TEXTS,
  writeTypeScript,
} from "../support/plays.ts";
import { jsonText, Shop } from "../support/servers.ts";

/** Does the work of the first request that fits, and kills the run before it hears the answer. */
async function killAt(rote, shop, fits, words) {
  const [route, killed] = [shop.answer, Promise.withResolvers()];
  let reached = false;
  shop.answer = async (request) => {
    const answer = route(request);
    if (fits(request) && !reached) {
      reached = true;
      await killed.promise;
    }
    return answer;
  };
  const child = start(rote, "run", ...words, "--yes");
  await eventually(() => reached);
  assert.match(await rote.fails(2, "run", words[0], "--resume", "latest"), /is still running/);
  child.kill("SIGKILL");
  await child.status;
  killed.resolve();
}

const NOTES = {
  ...MAY_NOTE,
  parameters: [{ name: "texts", type: "list" }],
  steps: {
    notes: call("addNote", { text: "$item" }, { for_each: "$texts", max_concurrency: 1 }),
    after: call("listNotes", {}, { depends_on: ["notes"] }),
  },
};
const isNote = (text) => ({ body }) => body.includes(`"${text}"`);

Deno.test("after SIGKILL during a read, a resume repeats no finished step and keeps values and clock", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const play = writePlay(
    NOTES,
    'out.result([ctx.step("notes").outcome.status, ctx.requireCompleted("notes").body, ctx.run.started_at]);',
  );
  await killAt(rote, shop, ({ method, path }) => method === "GET" && path === "/notes", [
    play,
    "a,b",
  ]);
  const killed = await rote.data("run", "show");
  assert.deepEqual([killed.status, statusesOf(killed)], ["interrupted", {
    notes: "completed",
    after: "unfinished",
  }]);
  const resumed = await rote.data("run", play, "--resume", "latest");
  assert.deepEqual([resumed.run_id, statusesOf(resumed)], [killed.run_id, {
    notes: "restored",
    after: "completed",
  }]);
  assert.deepEqual(resumed.result, ["restored", [{ count: 1 }, { count: 2 }], killed.started_at]);
  assert.deepEqual(shop.notes, ["a", "b"]);
});

Deno.test("a write whose outcome is unknown is not guessed at, until the user says", async (test) => {
  const cases = [[["--assume-done", "notes/1"], ["a", "b", "c"]], [["--force-resume"], [
    "a",
    "b",
    "b",
    "c",
  ]]];
  for (const [flags, notes] of cases) {
    await test.step(flags[0], async () => {
      await using shop = new Shop();
      const rote = await new Cli().connect(shop);
      const play = writePlay(NOTES);
      await killAt(rote, shop, isNote("b"), [play, "a,b,c"]);
      const resume = ["run", play, "--resume", "latest"];
      assert.match(
        await rote.fails(6, ...resume),
        /unknown\n +notes\/1: shop addNote \{"text":"b"\}\nhint: .*--assume-done notes\/1/,
      );
      assert.match(
        await rote.fails(2, ...resume, "--assume-done", "notes/2"),
        /is no write with an unknown outcome/,
      );
      assert.deepEqual((await rote.data("run", "show")).writes.map(({ outcome }) => outcome), [
        "done",
        "unknown",
      ]);
      await rote.ok(...resume, ...flags);
      assert.deepEqual(shop.notes, notes);
    });
  }
});

Deno.test("a write that was answered is not repeated, even if its end was never journalled", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const play = writePlay(NOTES);
  await rote.ok("run", play, "a", "--yes");
  using store = new DatabaseSync(join(rote.home, "rote/runs.db"));
  store.exec("DELETE FROM events WHERE number > 2; UPDATE runs SET status = NULL");
  await rote.ok("run", play, "--resume", "latest");
  assert.deepEqual(shop.notes, ["a"]);
});

testNeeding(
  COUNTED_CONNECTIONS,
  "a process that failed runs again in the same folder, and one that was cut short only if it is read-only",
  async () => {
    const rote = new Cli();
    const play = (ending, more) =>
      writePlay({
        steps: {
          first: sh("echo ran >> tally"),
          second: sh(`[ -e seen ] || { touch seen; ${ending}; }; cat tally`, {
            depends_on: ["first"],
            ...more,
          }),
        },
      }, TEXTS("second"));
    for (const path of [play("exit 1"), play("kill -9 $$", { read_only: true })]) {
      await rote.fails(1, "run", path);
      assert.deepEqual(await rote.result(path, "--resume", "latest"), ["ran"]);
    }
    const writing = play("kill -9 $$");
    await rote.fails(1, "run", writing);
    assert.match(await rote.fails(6, "run", writing, "--resume", "latest"), /second: sh -c/);
  },
);

Deno.test("other values are refused, and an edited Play resumes only by force", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const play = writePlay(NOTES, 'throw new Error("a slip");');
  assert.match(await rote.fails(2, "run", play, "--resume", "latest"), /made has not run yet/);
  await rote.fails(1, "run", play, "a", "--yes");
  assert.match(
    await rote.fails(2, "run", play, "b", "--resume", "latest"),
    /it ran with texts=\["a"\], and not texts=\["b"\]/,
  );
  Deno.writeTextFileSync(play, Deno.readTextFileSync(play).replace("throw", "void"));
  assert.match(
    await rote.fails(2, "run", play, "a", "--resume", "latest", "--yes"),
    /has changed since/,
  );
  await rote.ok("run", play, "--resume", "latest", "--force-resume", "--yes");
  assert.deepEqual(shop.notes, ["a"]);
});

Deno.test("from another folder, dir=. is another value, and a called Play's . is still the first", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const parameters = [{ name: "dir", type: "path" }];
  const inner = writePlay({
    ...MAY_NOTE,
    parameters,
    steps: { a: call("addNote", { text: "$dir" }) },
  });
  const steps = {
    note: call("addNote", { text: "$dir" }),
    gate: call("special", { name: "gate" }, { depends_on: ["note"] }),
    inner: { type: "play", play: inner, params: { dir: "." }, depends_on: ["gate"] },
  };
  const play = writePlay({ ...MAY_NOTE, parameters, steps });
  shop.special.gate = () => jsonText("{}", 409);
  await rote.fails(1, "run", play, "dir=.", "--yes");
  shop.special.gate = () => ({});
  await rote.run(["run", play, "dir=.", "--resume", "latest"], { cwd: scratch(), exit: 2 });
  await rote.run(["run", play, "--resume", "latest"], { cwd: scratch() });
  assert.deepEqual(shop.notes, [rote.cwd, rote.cwd]);
});

testNeeding(
  COUNTED_CONNECTIONS,
  "a process that gave up waiting may have written, and is neither retried nor resumed",
  async () => {
    const rote = new Cli();
    const endings = {
      "exit 28": 6,
      "echo 'TimeoutError: timed out' >&2; exit 1": 6,
      "echo 'fatal: the remote end hung up unexpectedly' >&2; exit 128": 6,
      ": curl -s -m 0.1; sleep 0.1; exit 1": 6,
      ": curl -s -m 600; echo 'error: line 512' >&2; exit 1": 1,
      "echo 'unknown option --timeout' >&2; exit 2": 1,
    };
    for (const [script, status] of Object.entries(endings)) {
      const log = join(scratch(), "log");
      const step = sh(`echo >> "$1"; ${script}`, { retry: { attempts: 2, delay_ms: 1 } }, log);
      const play = writePlay({ permissions: { write: [dirname(log)] }, steps: { step } });
      await rote.fails(1, "run", play, "--yes");
      await rote.fails(status, "run", play, "--resume", "latest");
      assert.equal(Deno.readTextFileSync(log).length, status === 6 ? 1 : 4, script);
    }
  },
);

Deno.test("a resume goes on within a called Play", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  shop.special.gate = () => jsonText("{}", 409);
  const steps = {
    note: call("addNote", { text: "once" }),
    gate: call("special", { name: "gate" }, { depends_on: ["note"] }),
  };
  const play = writePlay({
    steps: { a: { type: "play", play: writePlay({ ...MAY_NOTE, steps }) } },
  });
  await rote.fails(1, "run", play, "--yes");
  shop.special.gate = () => ({});
  await rote.ok("run", play, "--resume", "latest");
  assert.deepEqual(shop.notes, ["once"]);
});

Deno.test("a resumed script Play gets its earlier answers, and is stopped if it writes differently", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const flow = (text) =>
    writeTypeScript(
      MAY_NOTE,
      `const first = await shop.call("addNote", { text: ${text} });
      const second = await shop.call("addNote", { text: ${text} });
      await shop.call("getOrder", { id: "x" });
      out.result([first, second, FlowOutput.args]);`,
    );
  const isRead = ({ path }) => path === "/orders/x";
  const steady = flow('"same"');
  await killAt(rote, shop, isRead, [steady, "word"]);
  assert.deepEqual(await rote.result(steady, "--resume", "latest"), [{ count: 1 }, { count: 2 }, [
    "word",
  ]]);
  const unsteady = flow("crypto.randomUUID()");
  await killAt(rote, shop, isRead, [unsteady]);
  assert.match(
    await rote.fails(6, "run", unsteady, "--resume", "latest"),
    /writes differently than before/,
  );
  assert.equal(shop.notes.length, 4);
});

Deno.test("a parallel batch that an outage stopped is finished by a resume", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const { answer } = shop;
  shop.answer = (request) =>
    shop.notes.length < 30 || request.method !== "POST"
      ? answer(request)
      : new Response("{}", { status: 401 });
  const flow = writeTypeScript(
    MAY_NOTE,
    `const calls = shop.buildBatchCalls([...Array(80).keys()], "addNote", (n) => ({ text: "n" + n }));
    await shop.batchCall(calls, { parallel: true });`,
  );
  await rote.fails(4, "run", flow, "--yes");
  shop.answer = answer;
  await rote.ok("run", "resume");
  assert.deepEqual([shop.notes.length, new Set(shop.notes).size], [80, 80]);
});

testNeeding(
  COUNTED_CONNECTIONS,
  "a resumed script Play repeats no process that it went on from, in the foreground or the background",
  async () => {
    const rote = new Cli();
    const flow = writeTypeScript(
      { parameters: [{ name: "who", required: true }, { name: "n", default: 5 }] },
      `const sh = (script) => ({ argv: ["sh", "-c", script] });
    await rote.exec(sh("echo failed >> log; exit 1"));
    await (await rote.execBackground(sh("echo job >> log"))).wait();
    const last = await rote.exec(sh("[ -e seen ] && cat log || { touch seen; exit 1; }"));
    if (!last.success) Rote.exit(1);
    out.result([await last.stdout.text(), Deno.args]);`,
    );
    await rote.fails(1, "run", flow, "who=bo", "--loud");
    assert.deepEqual(await rote.result(flow, "--resume", "latest"), ["failed\njob\n", [
      "bo",
      "--loud",
    ]]);
  },
);

Deno.test("a resume keeps the runner's choice of adapter, and notices a change in a called Play", async () => {
  await using shop = new Shop();
  await using staging = new Shop();
  const rote = await new Cli().connect(shop);
  await rote.ok("adapter", "new", "staging", staging.specUrl, "--auth", "bearer");
  await rote.run(["token", "set", "staging"], { stdin: staging.token });
  staging.special.gate = () => jsonText("{}", 409);
  const steps = {
    gate: call("special", { name: "gate" }),
    note: call("addNote", { text: "x" }, { depends_on: ["gate"] }),
  };
  const child = writePlay({ ...MAY_NOTE, steps });
  const resume = [
    "run",
    writePlay({ steps: { a: { type: "play", play: child } } }),
    "--yes",
    "--resume",
    "latest",
  ];
  await rote.fails(1, ...resume.slice(0, 3), "--adapter", "shop=staging");
  staging.special.gate = () => ({});
  assert.match(
    await rote.fails(2, ...resume, "--adapter", "shop=shop"),
    /it ran with shop=staging/,
  );
  Deno.writeTextFileSync(child, "// edited\n", { append: true });
  assert.match(await rote.fails(2, ...resume), /or a Play that it calls, has changed/);
  await rote.ok(...resume, "--force-resume");
  assert.deepEqual([shop.calls, staging.notes], [[], ["x"]]);
});
