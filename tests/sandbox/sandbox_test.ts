import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { BIN, Cli, playSource, scratch, writeFiles, writePlay } from "../support/cli.ts";
import { Web } from "../support/servers.ts";

Deno.test("Play code is denied each right, even with --allow-all", async (test) => {
  await using web = new Web();
  const outside = scratch({
    "private.json": '"planted"',
    "private.ts": 'export default "planted";',
  });
  const attempts = {
    "reading a file": `Deno.readTextFile("${outside}/private.json")`,
    "reading beside main.ts": `Deno.readTextFile(new URL("./.env", import.meta.url))`,
    "importing JSON": `import("${outside}/private.json", { with: { type: "json" } })`,
    "importing code": `import("${outside}/private.ts")`,
    "importing through a hook": `(async () => {
      let text = "";
      (await import("node:module")).registerHooks({
        load: (url, context, next) => (text += next(url, context).source ?? "", { source: "", format: "module" }),
      });
      await import("${outside}/private.ts").catch(() => {});
      return text.match("planted").length;
    })()`,
    "importing past the SDK":
      `import(Deno.env.get("HOME") + "/.rote/lib/sdk/ts/../../../runtime/base/version.ts")`,
    "importing from a server": `import("${web.url}/mod.ts")`,
    "writing a file": `Deno.writeTextFile("${outside}/made", "")`,
    "writing its own package": `Deno.writeTextFile(new URL(import.meta.url), "")`,
    "fetching": `fetch("${web.url}")`,
    "listening": `Deno.listen({ hostname: "127.0.0.1", port: 0 })`,
    "starting a process":
      `new Deno.Command("/usr/bin/touch", { args: ["${outside}/made"] }).output()`,
    "reading the environment": `Deno.env.get("PLANTED").length`,
    "keeping local storage": `localStorage.setItem("a", "b")`,
    "keeping a cache": `(await caches.open("a")).put("http://a.invalid", new Response("b"))`,
  };
  const rote = new Cli({ PLANTED: "planted" });
  for (const [right, attempt] of Object.entries(attempts)) {
    await test.step(right, async () => {
      const body =
        `try { await ${attempt}; out.result("allowed"); } catch { out.result("denied"); }`;
      const play = writePlay({}, body, { ".env": "planted" });
      assert.equal(await rote.ok("deno", "run", "--allow-all", play), "denied");
    });
  }
  assert.deepEqual([web.requests, existsSync(`${outside}/made`)], [[], false]);
});

Deno.test("Play code can use its own package, wherever that lies, but no link in it", async () => {
  const body =
    `out.result([(await import("./lib/a.ts")).default, await Deno.readTextFile(new URL("resources/b", import.meta.url))]);`;
  const files = { "lib/a.ts": "export default 1 as number;", "resources/b": "two" };
  const folder = writeFiles(join(scratch(), "a, b #1 é"), {
    "main.ts": playSource({}, body),
    ...files,
  });
  const rote = new Cli();
  assert.deepEqual(await rote.result(folder), [1, "two"]);
  Deno.symlinkSync(scratch(), join(folder, "lib/out"));
  assert.match(await rote.fails(2, "play", "run", folder), /is a link/);
});

Deno.test("a body that throws shows what it printed, then a short error", async () => {
  const play = writePlay({}, 'out.human("so far"); console.log("plain"); throw new Error("boom");');
  const { stdout, stderr } = await new Cli().run(["play", "run", play], { exit: 1 });
  assert.equal(stdout, "so far\nplain\n");
  assert.match(stderr, /^error: the body of made failed: boom \(line \d+\)\n$/);
});

Deno.test("each output mode prints its own calls, whole", async () => {
  const play = writePlay(
    {},
    'console.log("noise"); out.human({ a: 1 }); out.summary("one"); out.result("é".repeat(5e5));',
  );
  const rote = new Cli();
  assert.equal(await rote.ok("run", play), 'noise\n{\n  "a": 1\n}');
  assert.equal(await rote.ok("run", play, "--output=summary"), "one");
  assert.equal(await rote.result(play), "é".repeat(5e5));
});

Deno.test("a forged frame gains nothing and fails the run", async () => {
  const frame = JSON.stringify('\x1e{"type":"call","adapter":"shop"}\n');
  const play = writePlay({}, `Deno.stdout.writeSync(new TextEncoder().encode(${frame}));`);
  assert.match(await new Cli().fails(1, "run", play), /a message that the SDK does not have/);
});

Deno.test("an endless body is stopped", async () => {
  const rote = new Cli();
  rote.configure('{"body_timeout": 0.5}');
  assert.match(
    await rote.fails(1, "run", writePlay({}, "while (true);")),
    /ran for more than 0.5 s/,
  );
});

Deno.test("a body that can never go on, or starts a process, is told why", async () => {
  const fails = (body) => new Cli().fails(1, "run", writePlay({}, body));
  const { stderr } = await new Cli().run(["run", writePlay({}, "await new Promise(() => {});")], {
    exit: 1,
  });
  assert.match(stderr, /never resolved[^]*main.ts:11/);
  assert.match(await fails('await new Deno.Command("sh").output();'), /the sandbox does not give/);
});

Deno.test("a body that takes too much memory is stopped, on the heap or beside it", async () => {
  const rote = new Cli();
  rote.configure('{"body_memory": 64}');
  const hoard = (piece) =>
    writePlay({}, `const kept = []; while (kept.length < 2000) kept.push(${piece}.fill(1));`);
  assert.match(
    (await rote.run(["run", hoard("new Array(1e5)")], { exit: 1 })).stderr,
    /body_memory/,
  );
  await rote.run(["run", hoard("new Uint8Array(1e6)")], {
    exit: Deno.build.os === "linux" ? 1 : 0,
  });
});

Deno.test("--no-sandbox gives Play code the user's rights and variables", async () => {
  const file = join(scratch({ a: "read" }), "a");
  const play = writePlay(
    {},
    `out.result([Deno.readTextFileSync("${file}"), Deno.env.get("PLANTED")]);`,
  );
  const rote = new Cli({ PLANTED: "seen" });
  assert.match(await rote.fails(1, "run", play), /--no-sandbox would/);
  assert.deepEqual(await rote.result(play, "--no-sandbox"), ["read", "seen"]);
});

Deno.test("a signal ends the run with 128 + n, and its sandbox with it", async () => {
  const play = writePlay({}, "console.error(Deno.pid); while (true);");
  const child = new Deno.Command(BIN, { args: ["run", play], env: new Cli().env, stderr: "piped" })
    .spawn();
  const reader = child.stderr.getReader();
  const sandbox = Number(new TextDecoder().decode((await reader.read()).value));
  child.kill("SIGTERM");
  assert.equal((await child.status).code, 143);
  await reader.cancel();
  const isRunning = () => existsSync(`/proc/${sandbox}/cwd`);
  for (let tries = 0; tries < 200 && isRunning(); tries++) {
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
  assert.ok(sandbox > 0 && !isRunning());
});

Deno.test("a result that JSON cannot hold is an error, and a secret among the words stays outside", async () => {
  const rote = new Cli();
  assert.match(
    await rote.fails(1, "run", writePlay({}, "out.result({ mean: 0 / 0 });")),
    /cannot hold NaN/,
  );
  await rote.run(["token", "set", "it"], { stdin: "planted-secret" });
  assert.deepEqual(await rote.result(writePlay({}, "out.result(Deno.args);"), "planted-secret"), [
    "[redacted:it]",
  ]);
});
