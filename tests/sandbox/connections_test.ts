import assert from "node:assert/strict";
import { join } from "node:path";
import { Home } from "../../runtime/base/home.ts";
import { confine } from "../../runtime/sandbox/confine.ts";
import { runProcess } from "../../runtime/sandbox/run_process.ts";
import { mayHaveTakenEffect } from "../../runtime/sandbox/uncertain_exit.ts";
import { Cli, scratch, writePlay } from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";
import { exec } from "../support/plays.ts";

const NEEDS = ["bwrap", "curl", "/usr/bin/perl"];

/** Takes each request, and answers with the status in its path. With none, it drops the connection. */
function serve() {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const server = {
    url: `http://127.0.0.1:${listener.addr.port}`,
    requests: 0,
    [Symbol.dispose]: () => listener.close(),
  };
  (async () => {
    for await (using connection of listener) {
      const bytes = new Uint8Array(4096);
      await connection.read(bytes);
      server.requests++;
      const status = / \/(\d+)/.exec(new TextDecoder().decode(bytes))?.[1];
      if (status) await connection.write(new TextEncoder().encode(`HTTP/1.0 ${status} X\r\n\r\n`));
    }
  })();
  return server;
}

async function run(script, { net = true, write = true, unconfined = false } = {}) {
  const ready = await confine(new Home(scratch()), {
    program: "sh",
    args: ["-c", script],
    folder: scratch(),
    grant: { read: [], write: [], net, env: [] },
    unconfined,
  });
  return await runProcess(ready, { seconds: 60, write });
}

testNeeding(
  NEEDS,
  "a failure is in doubt once it has connected, unless it was refused",
  async () => {
    using server = serve();
    // The port of an open connection is taken, and nothing listens on it.
    using other = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    using taken = await Deno.connect(other.addr);
    const post = (path) => `curl -sf -d x ${server.url}/${path}`;
    const ownServer = `/usr/bin/perl -e 'socket $_, 2, 1, 0 for *L, *C;
    bind L, pack "S n C4 x8", 2, 0, 127, 0, 0, 1; listen L, 1; connect C, getsockname L and exit 1'`;
    const scripts = {
      [`${post("drop")} || exit 1`]: true,
      [`${post(200)}; echo Fehler >&2; exit 1`]: true,
      [`${post(200)}; ${post(404)} -S`]: true,
      [`${post(408)} -S`]: true,
      [`${post(200)}; echo "validation error: 412 rows lack an id" >&2; exit 1`]: true,
      [`${post(404)} -SL`]: true,
      [`${post(404)} -S --fail-early ${server.url}/200`]: true,
      ["echo invalid timeout value >&2; exit 1"]: false,
      [`${post(504)} -S`]: true,
      [post(504)]: true,
      [`${post(404)} -S`]: false,
      [`${post(409)} -S || exit 1`]: false,
      [`curl -s http://127.0.0.1:${taken.localAddr.port}`]: false,
      [ownServer]: false,
      "cat missing": false,
    };
    // All at once, so that each must tell its own connections from those of the others.
    await Promise.all(
      Object.entries(scripts).map(async ([script, isInDoubt]) => {
        const { exit, stderr, connections } = await run(script);
        assert.notEqual(exit, 0, script);
        const ending = { argv: ["./script"], exit, seconds: 0, outputs: [stderr], connections };
        assert.equal(mayHaveTakenEffect(ending), isInDoubt, script);
      }),
    );
  },
);

testNeeding(
  NEEDS,
  "connections are counted outside the sandbox too, and only for a write",
  async () => {
    using server = serve();
    const script = `curl -s -d x ${server.url}/drop`;
    assert.deepEqual((await run(script)).connections, { count: 1, isSingleRequest: true });
    assert.ok((await run(script, { unconfined: true })).connections.count > 0);
    assert.equal((await run(script, { write: false })).connections, undefined);
    assert.equal((await run(script, { net: false })).connections, undefined);
  },
);

testNeeding(
  NEEDS,
  "a silent script whose write got no answer is not retried or resumed",
  async () => {
    using server = serve();
    const [rote, folder] = [new Cli(), scratch()];
    Deno.writeTextFileSync(join(folder, "post.sh"), `curl -s -d x ${server.url}/drop || exit 1`);
    const play = writePlay({
      permissions: { read: [folder], net: true },
      steps: {
        post: exec(["sh", join(folder, "post.sh")], { retry: { attempts: 2, delay_ms: 1 } }),
      },
    });
    await rote.fails(1, "run", play, "--yes");
    await rote.fails(6, "run", play, "--resume", "latest");
    assert.equal(server.requests, 1);
  },
);

testNeeding(NEEDS, "a port is free as soon as a counted program has closed it", async () => {
  const { exit } = await run(`/usr/bin/perl -e 'for (1 .. 200) {
    socket my $first, 2, 1, 0; socket my $second, 2, 1, 0; listen $first, 1;
    my $address = getsockname $first; close $first; bind $second, $address or exit 1 }'`);
  assert.equal(exit, 0);
});

testNeeding(NEEDS, "a failure in doubt compiles once the same command has succeeded", async () => {
  using server = serve();
  const rote = new Cli();
  const script = (text) => Deno.writeTextFileSync(join(rote.cwd, "post.sh"), text);
  await rote.ok("init", "w");
  script(`curl -s -d x ${server.url}/200; exit 1`);
  assert.match(await rote.fails(1, "proc", "run", "--", "sh", "post.sh"), /rote skip @1/);
  await rote.ok("proc", "run", "--", "echo", "done");
  assert.match(await rote.fails(2, "play", "compile"), /the write @1 may have happened/);
  script(`curl -s -d x ${server.url}/200`);
  await rote.ok("proc", "run", "--", "sh", "post.sh");
  await rote.ok("play", "compile");
});
