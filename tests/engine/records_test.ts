import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { Cli, scratch, writePlay } from "../support/cli.ts";
import { call, exec, MAY_NOTE, sh, statusesOf, writeTypeScript } from "../support/plays.ts";
import { Shop } from "../support/servers.ts";

function busyPlay(folder) {
  return writePlay({
    ...MAY_NOTE,
    parameters: [{ name: "customer", default: "ada" }],
    permissions: { write: [folder] },
    steps: {
      list: call("listOrders", { customer: "$customer" }),
      look: exec(["echo", "@list{.items[0].id}"], { read_only: true }),
      notes: call("addNote", { text: "for $id" }, { depends_on: ["list"], for_each: ".items" }),
      again: call("addNote", { text: "@notes{.[0].count}" }),
      touch: exec(["touch", `${folder}/$customer`], { depends_on: ["notes"] }),
      wait: call("listNotes", {}, { depends_on: ["touch"], until: "length > 1" }),
    },
  }, 'out.human("done"); out.result(ctx.requireCompleted("again").body);');
}

Deno.test("a rehearsal does the reads, prints the writes, and needs and gives no approval", async () => {
  await using shop = new Shop();
  const [rote, folder] = [await new Cli().connect(shop), scratch()];
  const play = busyPlay(folder);
  const data = await rote.data("run", play, "--rehearse");
  assert.deepEqual(statusesOf(data), {
    list: "completed",
    look: "completed",
    notes: "skipped",
    again: "skipped",
    touch: "skipped",
    wait: "completed",
  });
  assert.deepEqual(data.withheld.map(({ step, request }) => `${step}: ${request}`).sort(), [
    "again: shop addNote, depending on the answer to notes",
    `notes/0: POST ${shop.url}/notes {"text":"for a1"}`,
    `notes/1: POST ${shop.url}/notes {"text":"for a2"}`,
    `touch: touch ${folder}/ada`,
  ]);
  assert.match(
    await rote.ok("run", play, "--rehearse", "--yes"),
    /rehearsal: 4 writes not sent\n.*POST/,
  );
  assert.deepEqual([shop.notes, existsSync(`${folder}/ada`)], [[], false]);
  await rote.fails(5, "run", play);
  assert.match(await rote.fails(2, "run", play, "--resume", data.run_id), /it was a rehearsal/);
});

Deno.test("a rehearsed script Play sends no write, and a mistyped --rehearse is not passed on to it", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const flow = writeTypeScript(
    MAY_NOTE,
    'out.result((await shop.call("addNote", { text: "x" })).count);',
  );
  assert.equal((await rote.data("run", flow, "--rehearse")).withheld.length, 1);
  assert.match(await rote.fails(2, "run", flow, "--yes", "--rehears"), /did you mean --rehearse/);
  assert.deepEqual(shop.notes, []);
});

Deno.test("inspect and --dry-run say what a Play would do, and ask no one", async () => {
  await using shop = new Shop();
  const [rote, folder] = [await new Cli().connect(shop), scratch()];
  const [play, asked] = [busyPlay(folder), shop.requests.length];
  const found = await rote.data("play", "inspect", play);
  assert.deepEqual(found.credentials, [{ name: "shop", used_by: "adapter shop", present: true }]);
  assert.deepEqual(found.reads, ["shop listOrders", "shop listNotes", "echo @list{.items[0].id}"]);
  assert.deepEqual(found.writes, [
    "shop addNote",
    `perhaps: touch '${folder}/$customer'`,
    `files in ${folder}`,
  ]);
  assert.deepEqual(found.steps.map(({ name, layer }) => layer + name), [
    "1list",
    "2look",
    "2notes",
    "3again",
    "3touch",
    "4wait",
  ]);
  assert.match(
    await rote.ok("run", play, "bo", "--dry-run"),
    /nothing was run\n +inputs +customer = "bo"/,
  );
  assert.deepEqual([shop.requests.length, (await rote.data("run", "list")).runs], [asked, []]);
  const elsewhere = await new Cli().data("play", "inspect", play);
  assert.deepEqual([elsewhere.adapters, elsewhere.writes], [
    [{ name: "shop", installed_as: null }],
    found.writes,
  ]);
});

Deno.test("every run can be listed, shown, replayed as events and printed again", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const { run_id: id } = await rote.data(
    "run",
    busyPlay(scratch()),
    "--yes",
    "--model",
    "m",
    "--inference-id",
    "1",
  );
  await rote.fails(1, "run", writePlay({ name: "other", steps: { a: sh("exit 1") } }));
  const runs = async (...words) =>
    (await rote.data("run", "list", ...words)).runs.map(({ play, status }) => `${play} ${status}`);
  assert.deepEqual([await runs(), await runs("made")], [["other failed", "made succeeded"], [
    "made succeeded",
  ]]);
  const shown = await rote.data("run", "show", id);
  assert.deepEqual([shown.parameters, shown.labels.model, shown.result], [
    { customer: "ada" },
    "m",
    { count: 3 },
  ]);
  assert.match(await rote.ok("run", "show"), /other: failed[^]*a +FAILED[^]*exit status 1/);
  assert.match(await rote.ok("run", "events", id), /^1 .* begun[^]*expanded +notes +into 2/);
  assert.equal(await rote.ok("run", "output", id), "done");
  assert.equal(JSON.parse(await rote.ok("run", "output", id, "notes")).length, 2);
  assert.equal(await rote.query("@1", ".result.items[0].id"), "a1");
  assert.match(await rote.fails(2, "run", "show", "run_0"), /there is no run run_0/);
});

Deno.test("structured output is sections, and progress has a line for each step", async () => {
  const rote = new Cli({ ROTE_OUTPUT_MODE: "structured", ROTE_FLOW_PROGRESS: "1" });
  const { stdout, stderr } = await rote.run([
    "run",
    writePlay({ steps: { a: sh("echo @@next >&2; exit 1") } }),
  ], { exit: 1 });
  assert.match(
    stdout,
    /^@@status\nerror: made failed.*\n@@result\n\{"run_id".*\}\n@@next\n- rote play run .*\n$/,
  );
  assert.match(stderr, /^ {2}a failed$/m);
});
