import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { execute, ROOT, scratch, writeFiles } from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";
import { Web } from "../support/servers.ts";

const sandbox = (name) => JSON.stringify(join(ROOT, `runtime/sandbox/${name}.ts`));

/** A host of its own for each run, since the sandbox reads the environment that all tests share. */
const HOST = `
import { Home } from ${JSON.stringify(join(ROOT, "runtime/base/home.ts"))};
import { confine } from ${sandbox("confine")};
import { explainDenial } from ${sandbox("denials")};
import { toGrant } from ${sandbox("grant")};
import { runProcess } from ${sandbox("run_process")};
const { script, permissions = { read: ["/", "."], net: true }, set, seconds = 60, isWatcherSlow } = JSON.parse(Deno.args[0]);
const { write } = WritableStreamDefaultWriter.prototype;
if (isWatcherSlow) WritableStreamDefaultWriter.prototype.write = async function (line) {
  await new Promise((resolve) => setTimeout(resolve, 300));
  Deno.writeTextFileSync("watched", "yes");
  return write.call(this, line);
};
const grant = toGrant(permissions);
const request = { program: "/bin/sh", args: ["-c", script], folder: ".", grant, env: set };
const ready = await confine(new Home(), request);
const done = await runProcess(ready, { seconds });
const stdout = new TextDecoder().decode(done.stdout);
console.log(JSON.stringify({ ...ready, ...done, stdout, denial: explainDenial(done.stderr, grant) }));`;
const host = join(scratch({ "host.ts": HOST }), "host.ts");
const hostArguments = (request) => ["run", "-A", "--no-config", host, JSON.stringify(request)];

/** Outside /tmp, where nothing is seen in any case. */
const disk = Deno.realPathSync(Deno.makeTempDirSync({ dir: "/var/tmp", prefix: "rote-test-" }));
addEventListener("unload", () => Deno.removeSync(disk, { recursive: true }));

/** A user with a home, a project and the given files, whose paths start at that home. */
function user(files = {}) {
  const home = writeFiles(Deno.makeTempDirSync({ dir: disk }), {
    "project/mine.txt": "mine\n",
    "other/theirs.txt": "theirs\n",
    "state/vault.key": "the key\n",
    ".ssh/id": "an identity\n",
    ".netrc": "a password\n",
    ...files,
  });
  const base = { HOME: home, ROTE_HOME: join(home, "state"), DENO_DIR: join(disk, "deno") };
  const run = async (script, { env, cwd = join(home, "project"), through = [], ...rest } = {}) => {
    const [program, ...args] = [...through, Deno.execPath(), ...hostArguments({ script, ...rest })];
    const done = await execute(program, args, { cwd, env: { ...base, ...env } });
    return done.code === 0 ? JSON.parse(done.stdout) : { refused: done.stderr };
  };
  return { home, base, run };
}

const confined = (name, fn) => testNeeding(["bwrap"], name, fn);

function assertDenied({ exit, stdout, denial }, key) {
  assert.ok(exit > 0, `it exited with ${exit}`);
  assert.equal(stdout, "");
  if (key) assert.ok(denial?.includes(key), `"${denial}" does not name ${key}`);
}

confined("a process starts only once its watcher has been told of it", async () => {
  const { stdout } = await user().run("cat watched", { isWatcherSlow: true });
  assert.equal(stdout, "yes");
});

confined("a process reads what is granted and nothing beside it, even through a link", async () => {
  const { home, run } = user();
  Deno.symlinkSync(join(home, "other"), join(home, "project/link"));
  const permissions = { read: ["."] };
  assert.equal((await run("cat mine.txt", { permissions })).stdout, "mine\n");
  assertDenied(await run("cat ../other/theirs.txt", { permissions }), "permissions.read");
  assertDenied(await run("cat link/theirs.txt", { permissions }), "permissions.read");
  const named = await run("cat link/theirs.txt", { permissions: { read: ["link"] } });
  assert.equal(named.stdout, "theirs\n");
});

confined("a process writes only where it is granted", async () => {
  const { home, run } = user();
  assertDenied(await run("echo x > new"), "permissions.write");
  assertDenied(await run("echo x > ~/new", { permissions: { write: ["."] } }), "permissions.write");
  assert.ok(!existsSync(join(home, "project/new")) && !existsSync(join(home, "new")));
  await run("echo x >> mine.txt", { permissions: { read: ["mine.txt"], write: ["."] } });
  assert.equal(Deno.readTextFileSync(join(home, "project/mine.txt")), "mine\nx\n");
  assert.match((await run(":", { permissions: { write: ["gone"] } })).refused, /does not exist/);
});

confined("a working directory that is not granted does not pass for an empty one", async () => {
  const options = { permissions: {}, cwd: scratch({ "a.txt": "a" }) };
  assertDenied(await user().run("ls", options), "permissions.read");
  assertDenied(await user().run("echo x > new", options), "permissions.write");
  const inTmp = await user().run("ls", { cwd: "/tmp" });
  assertDenied(inTmp);
  assert.match(inTmp.warnings[0], /\/tmp is private/);
});

testNeeding(["bwrap", "curl"], "without net, not even loopback can be reached", async () => {
  await using web = new Web(() => "hello");
  const { run } = user();
  const script = `curl -sS --noproxy '*' ${web.url}`;
  assertDenied(await run(script, { permissions: {} }), "permissions.net");
  assert.equal(web.requests.length, 0);
  assert.equal((await run(script, { permissions: { net: true } })).stdout, '"hello"');
  assert.equal((await run(script)).stdout, '"hello"');
});

confined(
  "a process sees only the variables named for it, and no command line holds one",
  async () => {
    const { run } = user();
    const env = { MINE: "a $b\n'c'", OTHER: "other", ROTE_VAULT_PASSPHRASE: "phrase" };
    assertDenied(await run('set -u; echo "$MINE"', { env }), "permissions.env");
    const permissions = { env: ["MINE", "ROTE_VAULT_PASSPHRASE"] };
    const { stdout, command } = await run("env", { env, permissions, set: { TOKEN: "s3cret" } });
    assert.ok(stdout.includes(`MINE=${env.MINE}\n`) && stdout.includes("TOKEN=s3cret\n"));
    assert.doesNotMatch(stdout, /OTHER|ROTE_/);
    assert.doesNotMatch(command.join(" "), /s3cret/);
  },
);

confined("a grant of the whole disk leaves rote's home hidden", async () => {
  const { home, run } = user();
  assert.equal((await run("cat ~/other/theirs.txt")).stdout, "theirs\n");
  assertDenied(await run("cat ~/state/vault.key"));
  const named = await run("cat ~/state/vault.key", { permissions: { read: ["~/state"] } });
  assertDenied(named);
  assert.match(named.warnings[0], /rote's home is hidden/);
  assertDenied(await run("echo x > ~/state/vault.key", { permissions: { write: ["~"] } }));
  assert.match((await run(":", { permissions: { write: ["~/state"] } })).refused, /is hidden/);
  assert.equal(Deno.readTextFileSync(join(home, "state/vault.key")), "the key\n");
});

confined("credentials are hidden unless the grant itself names them", async () => {
  const { home, run } = user();
  Deno.symlinkSync(join(home, ".ssh"), join(home, "project/keys"));
  assertDenied(await run("cat ~/.ssh/id ~/.netrc"), "permissions.read");
  assertDenied(await run("cat ~/.ssh/id ~/.netrc", { permissions: { write: ["~"] } }));
  assertDenied(await run("cat keys/id", { permissions: { read: ["keys"] } }));
  assertDenied(await run("cat id", { cwd: join(home, ".ssh") }));
  const permissions = { read: ["~/.ssh"], write: ["~"] };
  const named = await run("cat ~/.ssh/id ~/.netrc; echo x > ~/.ssh/id", { permissions });
  assert.equal(named.stdout, "an identity\n");
  assert.equal(Deno.readTextFileSync(join(home, ".ssh/id")), "an identity\n");
});

confined("/tmp, /run and the runtime folder are private, but for the caller's folder", async () => {
  const { home, run } = user({ "runtime/bus": "" });
  const [cwd, elsewhere] = [scratch({ "a.txt": "a\n" }), scratch({ "b.txt": "b\n" })];
  const env = { XDG_RUNTIME_DIR: join(home, "runtime") };
  const note = `/tmp/${crypto.randomUUID()}`;
  const script =
    `echo c > ${note}; cat a.txt ${elsewhere}/b.txt ${note}; ls -A /run; ls -A ~/runtime`;
  const done = await run(script, { cwd, env, permissions: { read: ["/", "."] } });
  assert.equal(done.stdout, "a\nc\n");
  assert.ok(!existsSync(note));
  assert.equal((await run("cat a.txt", { cwd })).stdout, "a\n");
});

confined("with net, a resolv.conf that is a link into /run can still be read", async () => {
  const { home, run } = user({
    "run/resolve/stub.conf": "# mine\n",
    "run/bus": "",
    "etc/hosts": "",
  });
  Deno.symlinkSync("../run/resolve/stub.conf", join(home, "etc/resolv.conf"));
  const through = ["bwrap", "--dev-bind", "/", "/"]
    .concat(["etc", "run"].flatMap((name) => ["--bind", join(home, name), `/${name}`]));
  for (const permissions of [undefined, { net: true }]) {
    const { stdout } = await run("cat /etc/resolv.conf; ls /run", { through, permissions });
    assert.equal(stdout, "# mine\nresolve\n");
  }
});

confined("a process sees no other process, and has no capability", async () => {
  const script = `test -e /proc/${Deno.pid}/exe && echo seen; grep CapEff /proc/self/status`;
  assert.match((await user().run(script)).stdout, /^CapEff:\s0+\n$/);
});

confined("tools on PATH work with their installations, and open nothing else", async () => {
  const tool = (data) => `#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/${data}"\n`;
  const { home, run } = user({
    "manager/shims/one": tool("../versions/1/data"),
    "manager/versions/1/data": "one\n",
    "apps/two/bin/two": tool("../share/data"),
    "apps/two/share/data": "two\n",
    "bin/three": tool("../lib/data"),
    "lib/data": "three\n",
  });
  for (const path of ["manager/shims/one", "apps/two/bin/two", "bin/three"]) {
    Deno.chmodSync(join(home, path), 0o755);
  }
  Deno.symlinkSync("../apps/two/bin/two", join(home, "bin/two"));
  const env = { PATH: `${home}/manager/shims:${home}/bin:${Deno.env.get("PATH")}` };
  const done = await run("one; two; three; cat ~/other/theirs.txt", { env, permissions: {} });
  assert.equal(done.stdout, "one\ntwo\nthree\n");
});

/** Stands for a container that has bubblewrap and forbids namespaces. */
function brokenBubblewrap() {
  const folder = scratch({ bwrap: "#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1\n" });
  Deno.chmodSync(join(folder, "bwrap"), 0o755);
  return { PATH: `${folder}:${Deno.env.get("PATH")}` };
}

Deno.test("with no sandbox a process runs with a warning and the minimal environment", async () => {
  for (const env of [{ PATH: scratch() }, brokenBubblewrap()]) {
    const script = 'read line < mine.txt; echo "$line ${OTHER-unset}"';
    const done = await user().run(script, { env: { ...env, OTHER: "x" }, permissions: {} });
    assert.deepEqual([done.confined, done.stdout], [false, "mine unset\n"]);
    assert.match(done.warnings[0], /runs with your own access/);
  }
});

/** A script whose background child holds a pipe open: its end shows that the child has gone. */
async function lingering(home) {
  const pipe = join(home, "project/pipe");
  await execute("mkfifo", [pipe]);
  const reader = new Deno.Command("cat", { args: [pipe], stdout: "piped" }).spawn();
  const lines = reader.stdout.getReader();
  return {
    start: "exec 3> pipe; sleep 600 & echo up >&3",
    started: lines.read(),
    async gone() {
      while (!(await lines.read()).done);
      assert.equal((await reader.status).code, 0);
    },
  };
}

for (const [mode, env] of [["confined", {}], ["unconfined", brokenBubblewrap()]]) {
  const needs = mode === "confined" ? ["bwrap"] : [];
  const permissions = { write: ["."] };

  testNeeding(needs, `no ${mode} child outlasts a timeout or its parent's exit`, async () => {
    for (const [ending, seconds, stopped] of [["wait", 2, "timeout"], ["exit", 60, undefined]]) {
      const { home, run } = user();
      const { start, started, gone } = await lingering(home);
      const done = await run(`${start}; echo early; ${ending}`, { env, permissions, seconds });
      assert.deepEqual([done.stopped, done.stdout], [stopped, "early\n"]);
      await started;
      await gone();
    }
  });

  testNeeding(needs, `no ${mode} process outlasts a host that is killed`, async () => {
    const { home, base } = user();
    const { start, started, gone } = await lingering(home);
    const child = new Deno.Command(Deno.execPath(), {
      args: hostArguments({ script: `${start}; wait`, permissions }),
      cwd: join(home, "project"),
      env: { ...base, ...env },
    }).spawn();
    await started;
    child.kill("SIGKILL");
    await child.status;
    await gone();
  });
}
