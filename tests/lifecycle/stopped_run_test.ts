import assert from "node:assert/strict";
import { Home } from "../../runtime/base/home.ts";
import { Workspace } from "../../runtime/workspace/workspace.ts";
import { Cli, filesHolding, playSource, writeFiles } from "../support/cli.ts";
import { connect, shopCall } from "../support/mcp/client.ts";
import { call, MAY_NOTE } from "../support/plays.ts";
import { Shop } from "../support/servers.ts";
import { edit } from "./setup.ts";

function install(rote, name, front) {
  writeFiles(rote.home, { [`flows/${name}/main.ts`]: playSource({ name, ...front }) });
}

async function stop(rote, ...words) {
  return (await rote.reply(["play", "run", ...words, "--yes"], { exit: 7 })).error;
}

/** What a workspace recorded, without what differs each time. */
function recordsOf(rote, name) {
  using workspace = new Workspace(new Home(rote.home), name);
  const { responses, operations } = workspace.trace();
  const stable = responses.map(({ createdAt: _time, bytes: _bytes, http, ...rest }) => ({
    ...rest,
    status: [rest.status, http?.status],
  }));
  return { responses: stable, operations };
}

/** Makes the last step of a compiled Play stop, whatever it finds. */
function stopAtEnd(path) {
  const steps = Deno.readTextFileSync(path).match(/^ \* {3}\w+:\n(?= \* {5}(type|endpoint):)/gm);
  edit(path, steps.at(-1), `${steps.at(-1)} *     expect: ["false"]\n`);
}

Deno.test("a stopped run", async (test) => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  shop.special.paged = () =>
    Response.json([1], {
      headers: { link: '</special/paged?page=2>; rel="next"', "x-total-count": "7" },
    });
  install(rote, "p", {
    ...MAY_NOTE,
    parameters: [{ name: "customer", required: true }, { name: "mark", default: "$seen @1{.}" }],
    steps: {
      page: call("special", { name: "paged" }),
      list: call("listOrders", { customer: "$customer" }, { depends_on: ["page"] }),
      note: call("addNote", { text: "$id $mark" }, {
        depends_on: ["list"],
        for_each: "$.items[]",
        max_concurrency: 1,
      }),
      notes: call("listNotes", {}, { depends_on: ["note"], expect: ["length < 2"] }),
      last: call("addNote", { text: "done" }, { depends_on: ["notes"] }),
    },
  });
  const first = await stop(rote, "p", "ada");

  await test.step("leaves the workspace that the same work by hand would have", async () => {
    assert.equal(shop.calls.length, 5);
    assert.match(
      first.message,
      /@3 shop addNote .*a1.*\(a write, already made\)\n.*@4 .*\n +@5 shop listNotes/,
    );
    assert.match(first.hint, new RegExp(`-w ${first.workspace}`));
    assert.equal(
      await rote.ok("@2", "$customer + .items[1].id", "-r", "-w", first.workspace),
      "adaa2",
    );
    assert.equal((await rote.data("ls")).workspace, "w");
    await rote.ok("init", "by-hand");
    await rote.call("special", { name: "paged" });
    await rote.call("listOrders", { customer: "ada" });
    for (const id of ["a1", "a2"]) {
      await rote.call("addNote", { text: `${id} $seen @1{.}` }, "--literal");
    }
    await rote.call("listNotes");
    assert.deepEqual(recordsOf(rote, first.workspace), recordsOf(rote, "by-hand"));
  });

  await test.step("replaces the workspace of the same inputs, unless that was used", async () => {
    const second = await stop(rote, "p", "ada");
    assert.equal(second.workspace, `${first.workspace}-2`);
    assert.equal((await stop(rote, "p", "ada")).workspace, second.workspace);
    assert.equal((await rote.query("@1", ".")).length, 1);
    assert.equal(await rote.ok("@5", "length", "-w", second.workspace), String(shop.notes.length));
    assert.notEqual((await stop(rote, "p", "bo")).workspace, second.workspace);
  });

  await test.step("leaves none in a rehearsal, and has no @N if it stopped at once", async () => {
    install(rote, "early", {
      parameters: [{ name: "pin", secret: true }],
      expect: ["false"],
      steps: { notes: call("listNotes") },
    });
    assert.equal((await stop(rote, "early", "--rehearse")).workspace, undefined);
    const { message, workspace } = await stop(rote, "early", "pin=c0rrect-h0rse-9731");
    assert.match(message, /nothing was sent/);
    assert.match(await rote.ok("ls", "-w", workspace), /pin.*\[sealed:/);
    assert.deepEqual(filesHolding(rote.home, "c0rrect-h0rse-9731"), []);
  });

  await test.step("has a called Play's result, or its requests if that is what stopped", async () => {
    install(rote, "inner", {
      parameters: [{ name: "who", required: true }],
      steps: {
        list: call("listOrders", { customer: "$who" }, { expect: [".items | length < 3"] }),
      },
    });
    const inner = (who, more) => ({ type: "play", play: "inner", params: { who }, ...more });
    install(rote, "outer", {
      steps: { one: inner("ada"), two: inner("bo", { depends_on: ["one"] }) },
    });
    const { message, hint } = await stop(rote, "outer");
    assert.match(message, /@1 Play inner {"who":"ada"}\n +@2 shop listOrders {"customer":"bo"}$/);
    assert.match(hint, /to teach inner/);
  });
});

Deno.test("a process of a stopped run is recorded in the form of its demonstration", async () => {
  const rote = new Cli();
  writeFiles(rote.cwd, { "tools/say.sh": 'echo "$1"\n' });
  async function record(workspace, word) {
    await rote.ok("init", workspace);
    await rote.ok("set", `word=${word}`);
    const run = (...argv) => rote.ok("proc", "run", "--", ...argv);
    await run("sh", "tools/say.sh", word);
    await run("sh", "-ec", `echo '${word}'\necho "${word}" ${word}\n`, "zero");
    await run("sh", "-c", `echo ${word}`);
  }
  await record("first", "alpha");
  const { path } = await rote.data("play", "compile", "--name", "p", "--param", "word=alpha");
  stopAtEnd(path);
  const { workspace } = await stop(rote, "p", "word=bravo");
  await record("second", "bravo");
  assert.deepEqual(recordsOf(rote, workspace), recordsOf(rote, "second"));
});

Deno.test("an MCP client finishes a stopped job, and teaches the Play only once it has", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  await using mcp = await connect(rote);
  shop.orders.di = ["order-7301"];
  await rote.ok("set", "customer=di");
  await rote.call("listOrders", { customer: "$customer" });
  await rote.call("addNote", { text: "order-7301" });
  const { path } = await rote.data("play", "compile", "--name", "p", "--params", "customer");
  const compiled = Deno.readTextFileSync(path);
  edit(path, " * steps:", ' * expect: ["false"]\n * steps:');
  const { error } = await mcp.call("run_play", { play: "p", parameters: { customer: "ada" } });
  Deno.writeTextFileSync(path, compiled);
  const { workspace, hint } = error;
  assert.match(hint, /learn_play/);
  const refusal = () => mcp.fails("usage", "learn_play", { play: "p", workspace });
  assert.match(await refusal(), /nothing was done[^]*`nothing_to_do`/);
  await mcp.ok("call_operation", shopCall("listOrders", { customer: "$customer" }, { workspace }));
  assert.match(await refusal(), /nothing was written/);
});
