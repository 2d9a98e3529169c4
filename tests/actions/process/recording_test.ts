import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Cli, filesHolding, scratch, writeFiles } from "../../support/cli.ts";
import { COUNTED_CONNECTIONS, testNeeding } from "../../support/needs.ts";
import { eventually, uniqueSleep } from "../../support/plays.ts";
import { Web } from "../../support/servers.ts";

async function recording() {
  const rote = new Cli();
  await rote.ok("init", "w");
  const proc = (flags, script, options) =>
    rote.run(["proc", "run", ...flags, "--", "sh", "-c", script], options);
  return { rote, proc };
}

testNeeding(
  COUNTED_CONNECTIONS,
  "a process runs in the caller's folder, takes the next @N and reads earlier ones",
  async () => {
    const { rote, proc } = await recording();
    writeFiles(rote.cwd, { in: "b\na\n" });
    await rote.ok("set", "word=two words");
    await proc(
      ["--stdin-file", "in", "--stdout-file", "out", "--capture-file", "m:made"],
      "sort; touch made",
    );
    assert.equal(Deno.readTextFileSync(join(rote.cwd, "out")), "a\nb\n");
    assert.deepEqual(await rote.query("@proc.1.files", "map(.change)"), [
      "unchanged",
      "created",
      "created",
    ]);
    await rote.ok(
      "proc",
      "run",
      "--stdin",
      "@1{.stdout.text}",
      "--env",
      "A=$word",
      "--",
      "sh",
      "-c",
      'cat; echo "$A|$1|$2"',
      "sh",
      "@1{.stdout.bytes}",
      "--json",
    );
    assert.equal(await rote.ok("@proc.last.stdout", "-r"), "a\nb\ntwo words|4|--json");
    await proc([], "echo kept; echo why >&2; exit 3", { exit: 1 });
    assert.deepEqual(await rote.query("@3", "[.stdout.text, .status.exit.code]"), ["kept\n", 3]);
    await rote.ok("is-error", "@3");
    await proc(["--ok-exit", "0,3", "--literal"], "echo '$word'; exit 3");
    assert.equal(await rote.query("@proc.4.stdout", "."), "$word\n");
    await rote.run(["proc", "run", "--stdin-file", "-", "--", "cat", "/dev/null", "-"], {
      stdin: "piped",
    });
    assert.equal(await rote.query("@proc.last.stdout", "."), "piped");
    assert.match(await rote.ok("ls"), /@3 +process +sh -c .*write, exit status 3/);
    assert.match(await rote.fails(2, "play", "compile"), /@5 leaned on --stdin-file -/);
  },
);

testNeeding(
  ["bwrap", "curl"],
  "--read-only and --no-net are enforced, and only the caller's folder can be changed",
  async () => {
    await using web = new Web();
    const { rote, proc } = await recording();
    const [other, fetch] = [scratch(), `curl -sS --noproxy '*' ${web.url}`];
    assert.match(
      (await proc(["--read-only"], "touch new", { exit: 1 })).stderr,
      /hint: with --read-only/,
    );
    assert.match((await proc(["--no-net"], fetch, { exit: 1 })).stderr, /hint: with --no-net/);
    assert.match(
      await rote.fails(1, "proc", "run", "--", "sh", "-c", 'touch "$0/new"', other),
      /--allow-write/,
    );
    assert.deepEqual([web.requests, existsSync(`${rote.cwd}/new`), existsSync(`${other}/new`)], [
      [],
      false,
      false,
    ]);
    await proc([`--allow-write=${other}`], `${fetch} > ${other}/new`);
  },
);

testNeeding(["bwrap"], "a workspace's folder can be worked in, but not its store", async () => {
  const { rote, proc } = await recording();
  const cwd = await rote.ok("cd", "w");
  await proc([], "touch mine && ! ls .rote && ! ls ../../keys ../../vault.db", { cwd });
  assert.ok(existsSync(`${cwd}/mine`));
  assert.match(
    (await proc([], "true", { cwd: `${cwd}/.rote`, exit: 2 })).stderr,
    /rote's home is hidden/,
  );
});

Deno.test("a secret is a variable of the process, and is redacted from its record", async () => {
  const { rote, proc } = await recording();
  await proc(["--secret", "A=it"], "true", { exit: 4 });
  await rote.run(["token", "set", "it"], { stdin: "planted-secret" });
  assert.match((await proc(["--secret", "A=it"], 'echo "${#A} $A"')).stdout, /14 \[redacted:it\]/);
  await proc(["--secret", "A=it", "--background", "--ready-log", "up"], 'echo "$A up"; sleep 600');
  assert.match(await rote.ok("proc", "status", "proc-1"), /\[redacted:it\] up/);
  await rote.ok("proc", "stop", "proc-1");
  assert.deepEqual(filesHolding(rote.home, "planted-secret"), []);
});

Deno.test("a background process is watched, waited for, and asked to stop before it is killed", async () => {
  const { rote, proc } = await recording();
  const { lease, id } = JSON.parse(
    (await proc(
      ["--background", "--ready-log", "up", "--json"],
      "echo up; until [ -e go ]; do sleep 0.05; done; echo done",
    )).stdout,
  ).data;
  assert.deepEqual([lease, id, (await rote.data("proc", "status", lease)).state], [
    "proc-1",
    1,
    "running",
  ]);
  assert.match(await rote.fails(1, "proc", "wait", lease, "--timeout-ms", "10"), /still running/);
  assert.match(await rote.fails(2, "proc", "run", "--", "echo", "@1{.stdout.text}"), /no end yet/);
  writeFiles(rote.cwd, { go: "" });
  assert.deepEqual((await rote.data("proc", "wait", lease)).exit, { kind: "code", code: 0 });
  assert.equal(await rote.query("@1", ".stdout.text"), "up\ndone\n");

  await proc(
    ["--background", "--ready-log", "up"],
    "trap 'echo bye; exit' TERM; echo up; sleep 600 & wait",
  );
  assert.match(await rote.ok("proc", "stop", "proc-2"), /up\nbye/);
  await proc(["--background", "--ready-log", "up"], "trap '' TERM; echo up; sleep 600");
  assert.equal((await rote.data("proc", "stop", "proc-3")).exit.signal, 9);
  assert.deepEqual((await rote.data("proc", "status")).processes.map(({ state }) => state), [
    "exited",
    "exited",
    "exited",
  ]);
});

testNeeding(
  ["bwrap"],
  "a background process ends if it is never ready, and with its supervisor",
  async () => {
    const { rote, proc } = await recording();
    const sleep = uniqueSleep();
    const flags = ["--background", "--ready-log", "up"];
    assert.match(
      (await proc([...flags, "--ready-timeout-ms", "300"], `sleep ${sleep.seconds}`, { exit: 1 }))
        .stderr,
      /no "up" in its output within 300 ms/,
    );
    assert.match(
      (await proc(flags, "echo why >&2; exit 2", { exit: 1 })).stderr,
      /exit status 2: why/,
    );
    await rote.fails(1, "proc", "wait", "proc-1");
    await proc(flags, `echo up; sleep ${sleep.seconds}`);
    await eventually(() => sleep.count() > 0);
    using store = new DatabaseSync(join(rote.home, "rote/workspaces/w/.rote/workspace.db"));
    Deno.kill(
      store.prepare("SELECT supervisor FROM leases WHERE id = 3").get().supervisor,
      "SIGKILL",
    );
    await eventually(() => sleep.count() === 0);
    await eventually(async () => (await rote.data("proc", "status", "proc-3")).state === "lost");
  },
);

Deno.test("deps check reads versions however they are asked for, and runs no command of the file", async () => {
  const tools = scratch({
    "bin/modern": '#!/bin/sh\n[ "$1" = --version ] && echo "modern v3.10 (2026)"',
    "bin/odd": '#!/bin/sh\n[ "$1" = version ] && echo "go1.21.4" >&2',
    "bin/mute": "#!/bin/sh\nexit 1",
  });
  for (const name of ["modern", "odd", "mute"]) Deno.chmodSync(`${tools}/bin/${name}`, 0o755);
  const rote = new Cli({ PATH: `${tools}/bin:${Deno.env.get("PATH")}` });
  const tool = (id, rest) => `[[tools]]\nid = "${id}"\ncommand = "${id}"\n${rest}\n`;
  const manifest = [
    "schema_version = 1\n",
    tool("modern", 'version_requirement = ">=3.9, <4"'),
    tool("odd", 'version_requirement = "1.20"'),
    tool("mute", 'version_requirement = ">=1"'),
    tool(
      "absent",
      `required = false\n[[tools.install]]\nmanager = "sh"\ncommand = ["touch", "${rote.cwd}/ran"]`,
    ),
    '[files]\nrequired = ["names.csv"]\n[readiness]\nanything = 1\n',
  ].join("");
  writeFiles(rote.cwd, {
    "deps.toml": `\uFEFF${manifest.replaceAll("\n", "\r\n")}`,
    "names.csv": "",
  });
  const { dependencies } = await rote.data("deps", "check");
  assert.deepEqual(dependencies.map(({ status, version = "" }) => `${status} ${version}`.trim()), [
    "ok 3.10.0",
    "ok 1.21.4",
    "unverified",
    "missing",
    "ok",
  ]);
  writeFiles(rote.cwd, {
    "deps.toml": manifest.replace(">=3.9", ">=3.11").replace("required = false", ""),
  });
  assert.match(
    await rote.fails(1, "deps", "check", "deps.toml"),
    /modern is 3.10.0, and must be >=3.11, <4\n.*no absent on PATH; to install: touch/,
  );
  assert.ok(!existsSync(`${rote.cwd}/ran`));
});
