import assert from "node:assert/strict";
import { Cli, filesHolding, scratch, writePlay } from "../support/cli.ts";
import { COUNTED_CONNECTIONS, testNeeding } from "../support/needs.ts";
import { eventually, exec, sh, start, statusesOf, TEXTS, uniqueSleep } from "../support/plays.ts";

Deno.test("every form of reference reaches a process, and a value stays one word", async () => {
  const nasty = `a "b" 'c' $n @list{.} */ $(id)\nline`;
  const list = `echo '{"rows": [{"id": 12345678901234567890}, {"id": 2}], "on": true}'`;
  const words = (...given) => sh(`printf '<%s>' "$@"`, {}, ...given);
  const steps = {
    list: sh(list),
    all: words(
      "$text",
      "id=$n/v1",
      "$nn",
      "${n}",
      "$unset",
      "",
      "@list{$.stdout.text | fromjson | .on}",
    ),
    each: {
      ...words("$item_index", "$id", "$item"),
      depends_on: ["list"],
      for_each: "$.stdout.text | fromjson | .rows[0:$n]",
    },
    file: exec(["sh", "@resource{bin/run.sh}"]),
    relative: exec(["cat", "resources/bin/sibling"]),
    perl: exec(["echo", "@h{$key}"]),
  };
  const parameters = [{ name: "text" }, { name: "n", type: "integer", default: "2" }, {
    name: "unset",
  }];
  const files = {
    "resources/bin/run.sh": 'cat "${0%/*}/sibling"',
    "resources/bin/sibling": "beside",
  };
  const play = writePlay(
    { parameters, steps },
    TEXTS("all", "each", "file", "relative", "perl"),
    files,
  );
  assert.deepEqual(await new Cli().result(play, `text=${nasty}`), [
    `<${nasty}><id=2/v1><$nn><\${n}><$unset><><true>`,
    ['<0><12345678901234567890><{"id":12345678901234567890}>', '<1><2><{"id":2}>'],
    "beside",
    "beside",
    "@h{$key}",
  ]);
});

testNeeding(
  COUNTED_CONNECTIONS,
  "a body gets the outcomes in the exact shapes of the format",
  async () => {
    const steps = {
      good: sh("printf é; printf warn >&2", { timeout_ms: 9000 }),
      bad: sh("echo kept; echo why >&2; exit 3"),
      after: exec(["true"], { depends_on: ["bad", "good"] }),
      none: exec(["true"], { depends_on: ["good"], for_each: "[]" }),
    };
    const body = `const { isProcessExecBody } = await import("__ROTE_PRESENTATION_SDK__");
    const { steps } = JSON.parse(Deno.readTextFileSync(Deno.env.get("ROTE_PRESENTATION_INPUT")));
    out.result([ctx.run.status, isProcessExecBody(ctx.requireAvailable("good").body), isProcessExecBody(null), steps]);`;
    const { data } = await new Cli().reply(["run", writePlay({ steps }, body)], { exit: 1 });
    const steady = (key, value) =>
      /^(duration|duration_ms|response_id|cwd)$/.test(key) ? typeof value : value;
    const [status, isProcess, isNull, { good, bad, after, none }] = JSON.parse(
      JSON.stringify(data.result, steady),
    );
    const stream = (text, bytes) => ({
      text,
      bytes,
      preview_bytes: bytes,
      truncated: false,
      encoding: "utf8",
    });
    assert.deepEqual([status, isProcess, isNull], ["failed", true, false]);
    assert.deepEqual(good, {
      definition: { kind: "process.exec", argv: steps.good.argv, timeout_ms: 9000, depends_on: [] },
      outcome: {
        status: "completed",
        output: {
          shape: "single",
          response_id: "number",
          duration: "number",
          body: {
            schema_version: 1,
            kind: "process.exec",
            status: {
              spawned: true,
              exit: { kind: "code", code: 0 },
              timed_out: false,
              duration_ms: "number",
              timeout_ms: 9000,
            },
            stdout: stream("é", 2),
            stderr: stream("warn", 4),
            files: [],
            cwd: "string",
            invocation: { argv: steps.good.argv },
          },
        },
      },
    });
    assert.deepEqual(bad.outcome.output, {
      message: "sh failed with exit status 3: why",
      duration: "number",
      diagnostic: { response_id: "number", exit: { kind: "code", code: 3 }, stderr: "why\n" },
    });
    assert.deepEqual(after.outcome, {
      status: "blocked",
      output: { reason: "upstream_failed", blocked_by: ["bad"] },
    });
    assert.deepEqual(none.outcome.output, {
      shape: "empty_fan_out",
      duration: "number",
      body: [],
      items: [],
    });
  },
);

Deno.test("output far past 64 KiB, and bytes that are not text, arrive whole in the next step", async () => {
  const steps = {
    big: sh(`yes 'a "line" of 1234567890123456789' | head -n 400000`),
    counted: exec(["wc", "-l"], { stdin: { from: "@big{.stdout.text}" } }),
    binary: exec(["printf", "\\377\\000a"]),
    dumped: exec(["od", "-An", "-tx1"], { stdin: { from: "@binary{$.stdout.text}" } }),
    json: exec(["cat"], { stdin: { from: "@binary{.stdout | [.encoding, .base64]}" } }),
  };
  const texts = await new Cli().result(writePlay({ steps }, TEXTS("counted", "dumped", "json")));
  assert.deepEqual(texts.map((text) => text.trim().replace(/ +/g, " ")), [
    "400000",
    "ff 00 61",
    '["binary","/wBh"]',
  ]);
});

Deno.test("a word that the system cannot pass fails its step with the way out", async () => {
  const steps = {
    big: sh("yes | head -c 3000000"),
    long: exec(["echo", "@big{.stdout.text}"]),
    nul: exec(["echo", '@jq{"a\\u0000"}']),
  };
  const stderr = await new Cli().fails(1, "run", writePlay({ steps }));
  assert.match(
    stderr,
    /long failed: .*longer than the system allows\n.*nul failed: .*NUL.*\nhint: .*standard input/,
  );
});

Deno.test("ok_exit accepts grep's 1, its output is kept either way, and a failure to start is none", async () => {
  const rote = new Cli();
  const grep = (more) => sh("echo kept; grep absent /dev/null", more);
  const steps = {
    lenient: grep({ ok_exit: [0, 1] }),
    strict: grep(),
    noInput: exec(["cat"], { stdin: { file: "gone" }, ok_exit: [0, 1, 2, 126] }),
    noProgram: exec(["no-such-program"], { ok_exit: [0, 127] }),
  };
  const { data } = await rote.reply(["run", writePlay({ steps }, TEXTS(...Object.keys(steps)))], {
    exit: 1,
  });
  assert.deepEqual(data.result, ["kept", "failed", "failed", "failed"]);
  assert.equal(
    JSON.parse(await rote.ok("run", "output", data.run_id, "strict")).stdout.text,
    "kept\n",
  );
});

Deno.test("steps pass files through their folder, and captures report on them", async () => {
  const files = ["made", "changed", "same", "gone", "never"].map((label) => ({
    label,
    path: `sub/${label}`,
  }));
  const steps = {
    a: sh("mkdir sub; cd sub; echo 1 | tee changed same gone; echo e >&2", {
      capture: { stdout: { file: "logs/out" }, stderr: { file: "logs/err" } },
    }),
    b: sh("cat - logs/err; cd sub; echo 2 | tee made >changed; rm gone", {
      depends_on: ["a"],
      stdin: { file: "logs/out" },
      capture: { files },
    }),
    c: sh('echo "$(basename $PWD) $A ${B-none}"', {
      depends_on: ["b"],
      cwd: "sub",
      env: { A: "n=$n", B: "$unset" },
    }),
  };
  const body = `const [b, c] = ["b", "c"].map((name) => ctx.requireCompleted(name).body);
    out.result([b.stdout.text, b.files.map(({ kind, change }) => kind.slice(9) + " " + change), c.stdout.text]);`;
  const play = writePlay(
    { steps, parameters: [{ name: "n", default: 1 }, { name: "unset" }] },
    body,
  );
  assert.deepEqual(await new Cli().result(play), [
    "1\ne\n",
    [
      "input unchanged",
      ...["created", "modified", "unchanged", "deleted", "missing"].map((one) => `output ${one}`),
    ],
    "sub n=1 none\n",
  ]);
});

Deno.test("a secret needs approval, reaches one process, and is stored nowhere", async () => {
  const rote = new Cli();
  const secret = "planted-secret-value";
  const steps = {
    given: sh('echo "${#TOKEN} $TOKEN"; echo "$TOKEN" >&2', {
      secrets: { TOKEN: "theirs" },
      capture: { stderr: { file: "err" } },
    }),
    other: sh('echo "${TOKEN-none}"'),
  };
  const play = writePlay({ steps }, TEXTS("given", "other"));
  assert.match(await rote.fails(5, "run", play), /give the secret theirs as \$TOKEN to sh/);
  assert.match(await rote.fails(4, "run", play, "--yes"), /rote token set theirs/);
  await rote.run(["token", "set", "mine"], { stdin: secret });
  await rote.fails(5, "run", play, "--secret", "theirs=mine");
  assert.deepEqual(await rote.result(play, "--secret", "theirs=mine", "--yes"), [
    "20 [redacted:mine]",
    "none",
  ]);
  assert.deepEqual(filesHolding(rote.home, secret), []);
});

Deno.test("a capture never spoils a file: not for a process that did not start, nor with a redaction", async () => {
  const rote = new Cli();
  await rote.run(["token", "set", "it"], { stdin: "planted-secret" });
  const after = { depends_on: ["first"], capture: { stdout: { file: "kept" } } };
  const steps = {
    first: sh("echo whole > kept"),
    unstarted: exec(["cat"], { ...after, stdin: { file: "gone" } }),
    telling: sh('echo "$A"', { ...after, secrets: { A: "it" } }),
  };
  const { data } = await rote.reply(["run", writePlay({ steps }), "--yes"], { exit: 1 });
  assert.match(data.steps.telling.message, /kept would hold a secret/);
  const { cwd } = JSON.parse(await rote.ok("run", "output", "latest", "first"));
  assert.equal(Deno.readTextFileSync(`${cwd}/kept`), "whole\n");
});

Deno.test("a step's own PATH finds its program", async () => {
  const steps = {
    make: sh("mkdir bin; printf '#!/bin/sh\\necho mine' > bin/tool; chmod +x bin/tool"),
    use: exec(["tool"], { env: { PATH: "@make{.cwd}/bin" } }),
  };
  assert.deepEqual(await new Cli().result(writePlay({ steps }, TEXTS("use"))), ["mine"]);
});

Deno.test("the report names completed, failed, blocked, skipped and degraded work", async () => {
  const never = { execution: { mode: "deferred", condition: { any: [] } } };
  const steps = {
    late: exec(["true"], { depends_on: ["bad"] }),
    good: exec(["true"]),
    bad: exec(["false"]),
    off: exec(["true"], never),
    branch: exec(["true"], { depends_on: ["off"] }),
    weak: exec(["echo", '{"ok": true, "warning": "half of it"}']),
  };
  const rote = new Cli();
  const play = writePlay({ steps, metadata: {} }, "");
  const { stdout, stderr } = await rote.run(["run", play], { exit: 1 });
  const lines = stdout.replace(/@\d +[\d.]+ m?s/g, "@N TIME").replace(/ +/g, " ").trim().split(
    "\n ",
  );
  assert.deepEqual(lines, [
    "1 good completed @N TIME",
    "1 bad FAILED @N TIME",
    "1 off skipped its condition is false",
    "1 weak degraded @N TIME half of it",
    "2 late BLOCKED it needs bad",
    "2 branch skipped it needs off\n6 steps: 1 completed, 1 failed, 2 skipped, 1 degraded, 1 blocked",
  ]);
  assert.match(stderr, /\[HINT\] rote play run \S+ --resume run_/);
  const { data } = await rote.reply(["run", play], { exit: 1 });
  assert.deepEqual(data.steps.weak, { status: "completed", degraded: "half of it" });
  assert.equal(statusesOf(data).branch, "skipped");
});

Deno.test("a body can lower the status of its run, and answer all modes at once", async () => {
  const rote = new Cli();
  const play = (status) =>
    writePlay(
      {},
      `out.setRunStatus("${status}"); out.answer({ summary: "s", details: ["d"], data: 1 });`,
    );
  assert.equal((await rote.data("run", play("partial"))).status, "partial");
  assert.match(await rote.fails(1, "run", play("failed")), /says that it failed/);
  const modes = ["human", "summary", "json"].map((mode) =>
    rote.ok("run", play("succeeded"), `--output=${mode}`)
  );
  assert.deepEqual(await Promise.all(modes), ["s\nd", "s", "1"]);
});

testNeeding(["bwrap"], "a timeout, Ctrl-C and SIGKILL leave no process behind", async (test) => {
  const rote = new Cli();
  const sleep = uniqueSleep();
  const script = `trap '' TERM; setsid sleep ${sleep.seconds} & sleep ${sleep.seconds} & wait`;
  await test.step("a timeout", async () => {
    const play = writePlay({ steps: { a: sh(script, { timeout_ms: 1500 }) } });
    assert.match(await rote.fails(1, "run", play), /no end within 1500 ms/);
    await eventually(() => sleep.count() === 0);
  });
  for (const [signal, code] of [["SIGINT", 130], ["SIGKILL", 137]]) {
    await test.step(signal, async () => {
      const child = start(rote, "run", writePlay({ steps: { a: sh(script) } }));
      await eventually(() => sleep.count() === 2);
      assert.equal((await rote.data("run", "show")).status, "running");
      child.kill(signal);
      assert.equal((await child.status).code, code);
      await eventually(() => sleep.count() === 0);
      assert.equal((await rote.data("run", "show")).status, "interrupted");
    });
  }
});

Deno.test("with no bubblewrap on PATH, a local Play runs with one warning", async () => {
  const steps = { a: exec(["/bin/echo", "$item"], { for_each: "@jq{[1, 2]}" }) };
  const rote = new Cli();
  await rote.ok("version");
  const { stdout, stderr } = await rote.run(["run", writePlay({ steps }, TEXTS("a"))], {
    env: { PATH: scratch() },
  });
  assert.deepEqual(JSON.parse(stdout), [["1", "2"]]);
  assert.equal(stderr.match(/runs with your own access/g).length, 1);
});

Deno.test("a null that a process printed is a value, and a field that it did not print is none", async () => {
  const read = (key) => exec(["echo", `@a{.stdout.text | fromjson | .${key}}`]);
  const steps = { a: exec(["echo", '{"there": null}']), there: read("there"), gone: read("gone") };
  const play = writePlay({ steps }, `${TEXTS("there", "gone")} slip();`);
  const { stdout, stderr } = await new Cli().run(["run", play, "--output=json"], { exit: 1 });
  assert.deepEqual(JSON.parse(stdout), ["null", "failed"]);
  assert.match(stderr, /slip is not defined[^]*finds nothing in "stdout":\{"text":"\{/);
});
