import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { Home } from "../../runtime/base/home.ts";
import { VERSION } from "../../runtime/base/version.ts";
import { daemonStatus, endSession, useSession } from "../../runtime/daemon/client.ts";
import { Daemon } from "../../runtime/daemon/server.ts";
import { findSocket } from "../../runtime/daemon/socket.ts";
import { scratch } from "../support/cli.ts";
import { isRunning, ITEMS, McpCli } from "../support/mcp/servers.ts";

const NAME = { service: "count", subject: "a", session: "s" };

function counting(log) {
  return {
    count() {
      let count = 0;
      return {
        handle: () => Promise.resolve(++count),
        status: () => ({ pid: null }),
        close: () => Promise.resolve(log.push(`closed at ${count}`)),
      };
    },
  };
}

Deno.test("a session lasts until its identity changes or it is ended", async () => {
  const [home, log] = [new Home(scratch()), []];
  const daemon = await Daemon.start(home, counting(log));
  const use = (identity) => useSession(home, { ...NAME, identity, message: null }, 30);
  assert.deepEqual([await use("x"), await use("x"), await use("y")], [1, 2, 1]);
  await assert.rejects(Daemon.start(home, {}), { code: "already_exists" });
  await endSession(home, NAME);
  assert.deepEqual(log, ["closed at 2", "closed at 1"]);
  await daemon.stop();
  await daemon.finished;
});

Deno.test("the daemon ends when it is idle, and when its home is removed", async () => {
  const [home, log] = [new Home(join(scratch(), "home")), []];
  const brief = { sessionSeconds: 0.05, emptySeconds: 0.5, sweepSeconds: 0.02 };
  const idle = await Daemon.start(home, counting(log), brief);
  await useSession(home, { ...NAME, identity: "", message: null }, 30);
  await idle.finished;
  assert.deepEqual([log, findSocket(home)], [["closed at 1"], undefined]);
  const homeless = await Daemon.start(home, {}, { sweepSeconds: 0.02, emptySeconds: 1e6 });
  Deno.removeSync(home.root, { recursive: true });
  await homeless.finished;
  assert.equal(existsSync(home.root), false);
});

Deno.test("a daemon whose home was made again leaves the new daemon alone", async () => {
  const home = new Home(join(scratch(), "home"));
  const old = await Daemon.start(home, {});
  Deno.removeSync(home.root, { recursive: true });
  const fresh = await Daemon.start(home, {});
  old.stop();
  await old.finished;
  assert.equal((await daemonStatus(home)).version, VERSION);
  fresh.stop();
  await fresh.finished;
});

Deno.test("with no daemon, nothing that asks after one creates a home", async () => {
  await using rote = new McpCli();
  assert.deepEqual(await rote.data("daemon", "stop"), { stopped: false });
  assert.deepEqual(await rote.data("ps"), { daemon: null, sessions: [] });
  await endSession(new Home(rote.home), NAME);
  assert.equal(existsSync(rote.home), false);
});

Deno.test("in a home with a long path", async (t) => {
  const home = new Home(join(scratch(), "a long name ".repeat(10)));
  await using rote = new McpCli({ ROTE_HOME: home.root });
  const old = await Daemon.start(home, {}, { version: "0.0.1" });

  await t.step("a daemon of another version is left to its work", async () => {
    await rote.add("--", "sh", "-c", 'echo >> starts; exec "$@"', "sh", ...ITEMS);
    const { daemon, others } = await rote.data("ps");
    assert.deepEqual([daemon, ...others].map(({ version }) => version), [VERSION, "0.0.1"]);
    assert.match(await rote.ok("ps"), /^daemon: process [^]*^daemon of rote 0\.0\.1: /m);
  });

  await t.step("the socket is private", () => {
    const socket = findSocket(home);
    assert.ok(socket.length < 100);
    assert.deepEqual([socket, dirname(socket)].map((path) => Deno.statSync(path).mode & 0o77), [
      0,
      0,
    ]);
  });

  await t.step("commands that race after a crash share one new daemon and one server", async () => {
    const [{ pid }, stale] = [await daemonStatus(home), findSocket(home)];
    Deno.kill(pid, "SIGKILL");
    while (await isRunning(pid));
    Deno.removeSync(join(rote.cwd, "starts"));
    await Promise.all(["a", "b", "c", "d"].map((id) => rote.call("getItem", { id })));
    assert.equal(Deno.readTextFileSync(join(rote.cwd, "starts")), "\n");
    assert.equal(existsSync(dirname(stale)), false);
  });

  await t.step("a stop leaves no process and no socket", async () => {
    const [{ pid, sessions }, socket] = [await daemonStatus(home), findSocket(home)];
    await rote.ok("daemon", "stop");
    assert.equal(await isRunning(sessions[0].pid), false);
    assert.equal(existsSync(dirname(socket)), false);
    while (await isRunning(pid));
    await old.finished;
  });
});

Deno.test("a program that has outlived its installation is told why it gets no daemon", async () => {
  await using rote = new McpCli({ ROTE_DAEMON_VERSION: "0.0.1" });
  assert.match(await rote.fails(2, "daemon", "serve"), /ran with 0\.0\.1: start it again/);
});
