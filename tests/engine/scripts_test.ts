import assert from "node:assert/strict";
import { join } from "node:path";
import { Cli, execute, writePlay } from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";
import {
  eventually,
  MAY_NOTE,
  uniqueSleep,
  writeScript,
  writeTypeScript,
} from "../support/plays.ts";
import { jsonText, Shop } from "../support/servers.ts";

const USES_SHOP = { metadata: { requires_endpoints: ["adapter/shop"] } };
const EXACT = '{"id":12345678901234567890,"price":1.00000000000000000001}';

async function connected(shop) {
  shop.special.exact = () => jsonText(EXACT);
  return await new Cli().connect(shop);
}

Deno.test("the SDK makes calls, batches and background tasks, with a line for each", async () => {
  await using shop = new Shop();
  const rote = await connected(shop);
  const flow = writeTypeScript(
    USES_SHOP,
    `await initAutoTracking(rote.executor);
    const { adapters: { "adapter/shop": api } } = await runPreflight(rote, { adapters: ["adapter/shop"] });
    const queue = rote.tasks;
    const handle = await api.callBg("special", { name: "exact" }, { queue, label: "later", background: true });
    const task = await api.callBg("listOrders", { customer: FlowOutput.args[0] }, { queue, label: "list" });
    const { items } = await rote.extractContent(task.result);
    const calls = [...api.buildBatchCalls(items, "getOrder", ({ id }) => ({ id })), { tool_name: "listOrders", arguments: { customer: "x" } }];
    const batch = await rote.extractBatch((await api.batchCallBg(calls, { parallel: true, queue, label: "all" })).result);
    const code = await api.callBg("listOrders", { customer: "x" }).catch((error) => error.code);
    out.result([batch.total, batch.failed, batch.results[1], code, await handle.wait()]);
    Rote.exit();
    out.result("too late");`,
  );
  const { stdout, stderr } = await rote.run([
    "deno",
    "run",
    "--allow-all",
    flow,
    "ada",
    "--output=json",
  ]);
  const second = {
    index: 1,
    tool_name: "getOrder",
    success: true,
    result: { id: "a2", label: "label of a2" },
  };
  assert.equal(stdout, `[3,1,${JSON.stringify(second)},"call_failed",${EXACT}]\n`);
  assert.match(
    stderr,
    /^ {2}✔ list {2}[\d.]+s {2}completed$[^]*^ {2}✘ listOrders {2}[\d.]+s {2}failed: Error: .*404/m,
  );
});

Deno.test("a script Play may have more calls open than the host takes at once", async () => {
  await using shop = new Shop();
  const flow = writeTypeScript(
    null,
    `const ids = Array.from({ length: 700 }, (_, id) => String(id));
    const { results } = await shop.batchCall(shop.buildBatchCalls(ids, "getOrder", (id) => ({ id })), { parallel: true });
    out.result(results.every(({ result }, at) => result.id === ids[at]));`,
  );
  assert.equal(await (await connected(shop)).result(flow), true);
});

Deno.test("a script Play gets only the adapters and writes that it declares, with the exit status of each refusal", async () => {
  await using shop = new Shop();
  const rote = await connected(shop);
  const [read, write] = [
    'await shop.call("listNotes");',
    'await shop.call("addNote", { text: "x" });',
  ];
  assert.match(
    await rote.fails(6, "run", writeTypeScript({}, read)),
    /does not declare the adapter shop\b.*\nhint: .*requires_endpoints/,
  );
  assert.match(
    await rote.fails(6, "run", writeTypeScript(null, write), "--yes"),
    /writes, and does not declare it/,
  );
  assert.match(
    await rote.fails(
      6,
      "run",
      writeTypeScript(
        USES_SHOP,
        'await shop.batchCall([{ tool_name: "addNote", arguments: { text: "x" } }]);',
      ),
    ),
    /does not declare/,
  );
  assert.match(
    await rote.fails(6, "run", writeTypeScript(null, 'await rote.exec({ argv: ["true"] });')),
    /may not ask rote for a process/,
  );
  await rote.fails(5, "run", writeTypeScript(MAY_NOTE, write));
  assert.deepEqual(shop.calls, []);
  const reading = writeTypeScript(null, `try { ${read} } catch { Rote.exit(1); }`);
  await rote.ok("run", reading);
  shop.spec.paths["/notes"].get.parameters = [{
    name: "q",
    in: "query",
    required: true,
    schema: {},
  }];
  await rote.fails(3, "run", reading);
});

Deno.test("a well-formed frame that the SDK did not send gains nothing", async () => {
  await using shop = new Shop();
  const rote = await connected(shop);
  const forge = (...frames) =>
    `Deno.stdout.writeSync(new TextEncoder().encode(${
      JSON.stringify(frames.map((frame) => `\x1e${JSON.stringify(frame)}\n`).join(""))
    }));`;
  const write = {
    type: "call",
    id: 1,
    adapter: "shop",
    operation: "addNote",
    arguments: { text: "x" },
  };
  // Whether the run fails depends on whether the refusal comes before the body has ended.
  for (
    const play of [writePlay(MAY_NOTE, forge(write)), writeTypeScript(USES_SHOP, forge(write))]
  ) {
    await rote.run(["run", play, "--yes"], { exit: null });
  }
  const withSecret = { type: "exec", id: 1, process: { argv: ["env"], secrets: { A: "shop" } } };
  assert.match(
    await rote.fails(1, "run", writeTypeScript({}, forge(withSecret))),
    /a message that the SDK does not have/,
  );
  assert.deepEqual(shop.calls, []);
});

Deno.test("a background task that fails with no one waiting fails the script Play", async () => {
  await using shop = new Shop();
  const flow = writeTypeScript(
    null,
    'await shop.callBg("listOrders", { customer: "x" }, { background: true }); out.result("fine");',
  );
  assert.match(
    await (await connected(shop)).fails(1, "run", flow),
    /the body of main.ts failed: .*404/,
  );
});

Deno.test("a script Play that exits while its calls are open does not pass for a success", async () => {
  await using shop = new Shop();
  const rote = await connected(shop);
  const leaving = (work) => rote.fails(1, "run", writeTypeScript(null, `${work}; Rote.exit();`));
  assert.match(
    await leaving('await shop.callBg("listNotes", {}, { background: true })'),
    /exited before listNotes had ended/,
  );
  assert.match(await leaving('shop.call("listOrders", { customer: "x" })'), /404/);
  // The reply has come by the time that it exits, and was never read.
  const block = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000)";
  assert.match(await leaving(`shop.call("listOrders", { customer: "x" }); ${block}`), /404/);
  assert.match(
    await leaving('for (let n = 0; n < 300; n++) shop.call("listNotes")'),
    /44 requests not yet made/,
  );
});

Deno.test("a script Play gets its words by position, its own flags, and the word that it is the main module", async () => {
  const rote = new Cli();
  const parameters = [{ name: "a", required: true }, { name: "b", default: "B" }, { name: "c" }];
  const flow = writeTypeScript(
    { parameters },
    "if (import.meta.main) out.result(FlowOutput.args);",
  );
  assert.deepEqual(await rote.result(flow, "c=3", "1"), ["1", "B", "3"]);
  assert.deepEqual(await rote.result(flow, "1", "2", "3", "4"), ["1", "2", "3", "4"]);
  assert.deepEqual(await rote.result(flow, "--limit", "5", "x"), ["--limit", "5", "x"]);
  assert.equal(
    await rote.ok("run", flow, "--output=json", "--", "--json", "--yes=no"),
    '["--json","--yes=no"]',
  );
  assert.deepEqual(await rote.result(flow, "-type", "a=1", "-how"), ["1", "-type", "-how"]);
  assert.deepEqual(await rote.result(flow, "1"), ["1", "B"]);
  await rote.fails(2, "run", flow);
});

testNeeding(
  ["bwrap"],
  "a script Play runs processes, in the foreground and the background, and none outlives it",
  async () => {
    const sleep = uniqueSleep();
    const flow = writeTypeScript(
      {},
      `const sh = (script, more) => ({ argv: ["sh", "-c", script], ...more });
    const one = await rote.exec(sh("cat; echo e >&2; touch made; exit 3", { stdin: "in", capture: { files: [{ label: "m", path: "made" }] } }));
    const many = await rote.shell().execMany([sh("true"), sh("false"), sh("true")], { stopOnError: true });
    const job = await rote.execBackground(sh("trap 'echo bye; exit' TERM; echo up; sleep 600 & wait", { readyLog: "up" }));
    const [running, late] = [(await rote.execStatus(job)).running, await job.wait({ timeoutMs: 1 }).catch(String)];
    const stopped = await (await rote.execStop(job.id)).stdout.text();
    const joined = await rote.execBackgroundAndJoin(sh("until [ -e go ]; do sleep 0.05; done; echo seen"), () => rote.exec(sh("touch go")));
    await rote.execBackground(sh("echo up; sleep ${sleep.seconds}", { readyLog: "up" }));
    out.result([await one.stdout.text(), await one.stderr.text(), await one.exit(), (await one.files())[0].change, many.length,
      running, late, stopped, await joined.process.stdout.text(), await rote.exec({ argv: ["no-such"] }).catch(String), (await rote.depsCheck()).ok]);`,
      { "deps.toml": '[[tools]]\nid = "cat"' },
    );
    assert.deepEqual(await new Cli().result(flow), [
      "in",
      "e\n",
      { kind: "code", code: 3 },
      "created",
      2,
      true,
      "Error: proc-1 is still running after 1 ms",
      "up\nbye\n",
      "seen\n",
      "Error: cannot run no-such: there is no such program on PATH",
      true,
    ]);
    await eventually(() => sleep.count() === 0);
  },
);

testNeeding(
  ["python3"],
  "a Python script Play has the same calls, digits and refusals",
  async () => {
    await using shop = new Shop();
    const rote = await connected(shop);
    const python = (body) =>
      writeScript(
        "flow.py",
        `import asyncio\nfrom rote import FlowOutput, Rote, RoteError
async def main():\n    async with Rote.create() as rote:\n        shop, out = rote.adapter("shop"), FlowOutput()
${body.replace(/^ */gm, "        ")}\nasyncio.run(main())\n`.replaceAll("\n", "\r\n"),
      );
    const flow = python(`await shop.init_session()
    handle = await shop.call_bg("special", {"name": "exact"}, label="later", background=True)
    task = await shop.call_bg("listOrders", {"customer": FlowOutput.args[0]}, label="list")
    items = (await rote.extract_content(task.result))["items"] * 150
    calls = shop.build_batch_calls(items, "getOrder", lambda item: {"id": item["id"]})
    batch = await rote.extract_batch((await shop.batch_call_bg(calls, parallel=True)).result)
    out.human("for people"); out.summary("short"); out.result([batch["succeeded"], await handle.wait()])`);
    const { stdout, stderr } = await rote.run(["run", flow, "ada", "--output=json"]);
    assert.equal(stdout, `[300,${EXACT}]\n`);
    assert.match(stderr, /✔ list +[\d.]+s +completed/);
    assert.equal(await rote.ok("run", flow, "cy"), "for people");
    assert.match(
      await rote.fails(6, "run", python('await shop.call("addNote", {"text": "x"})')),
      /does not declare it/,
    );
    assert.match(
      await rote.fails(
        1,
        "run",
        python('await shop.call_bg("listOrders", {"customer": "x"}, background=True)'),
      ),
      /404/,
    );
    // The reply has come by the time that it exits, and was never read.
    const leaving = `task = asyncio.create_task(shop.call("listOrders", {"customer": "x"}))
    await asyncio.sleep(0); task.cancel(); __import__("time").sleep(1)`;
    assert.match(await rote.fails(1, "run", python(leaving)), /404/);
    assert.deepEqual(shop.notes, []);
  },
);

Deno.test("a shell script Play has a rote whose calls go through the run, and which holds no secret", async () => {
  await using shop = new Shop();
  const rote = await connected(shop);
  const front = "# @rote-frontmatter\n# ---\n# name: noting\n# parameters: [{name: customer}]\n" +
    `# write_permissions: ${JSON.stringify(MAY_NOTE.write_permissions)}\n# ---\n`;
  const flow = writeScript(
    "flow.sh",
    `#!/bin/sh -e\n${front}exec 3>&1 >/dev/null
    rote init task --seq
    cd "\${ROTE_HOME:-$HOME/.rote}/rote/workspaces/task"
    rote set customer="$1"
    rote init-session adapter/shop
    rote POST adapter/shop '{"method": "tools/call", "params": {"name": "listOrders", "arguments": {"customer": "$customer"}}}' -s
    rote shop_call addNote '{"text": "@1{.items[0].id}"}'
    rote shop_batch_call '[{"tool_name": "special", "arguments": {"name": "exact"}}]'
    if rote token get shop --reveal 2>/dev/null; then exit 9; fi
    rote @3 '.results[0].result' >&3\n`,
  );
  await rote.fails(5, "run", flow, "bo");
  assert.equal(await rote.ok("run", flow, "customer=bo", "--yes", "--output=json"), EXACT);
  assert.deepEqual(shop.notes, ["b1"]);
  assert.equal(await rote.ok("run", flow, "--resume", "latest", "--output=json"), EXACT);
  assert.deepEqual(shop.notes, ["b1"]);
  assert.equal(
    await rote.ok("run", writeScript("a.sh", '#!/usr/bin/env -S sh -e -u\necho "$1"'), shop.token),
    "[redacted:shop]",
  );
  await rote.fails(1, "run", writeScript("a.sh", '#!/usr/bin/env -S sh -e -u\necho "$1"'));
  assert.match(await rote.fails(6, "run", flow, "--rehearse", "--no-sandbox"), /cannot rehearse/);
  assert.match(
    await rote.fails(1, "run", writeScript("a.sh", "echo so far; exit 7")),
    /exit status 7/,
  );
  assert.match(await rote.fails(2, "run", writeScript("a.sh", "true\r\n")), /CRLF/);
});

Deno.test("Deno and the SDKs ship with rote, and the copy for editors type-checks", async () => {
  const rote = new Cli();
  assert.match(await rote.ok("deno", "install"), /ships with rote/);
  assert.equal((await rote.data("deno", "status")).version, Deno.version.deno);
  assert.deepEqual([
    (await rote.data("sdk", "status")).copy,
    (await rote.data("sdk", "install")).copy,
  ], ["missing", "current"]);
  const checked = await execute(Deno.execPath(), [
    "check",
    "--no-config",
    join(rote.home, "lib/sdk/ts/mod.ts"),
  ], { cwd: rote.cwd });
  assert.equal(checked.code, 0, checked.stderr);
});
