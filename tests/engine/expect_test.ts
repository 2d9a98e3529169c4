import assert from "node:assert/strict";
import { dirname } from "node:path";
import { findRun } from "../../runtime/engine/runs/history.ts";
import { Home } from "../../runtime/base/home.ts";
import { Cli, playSource, writeFiles, writePlay } from "../support/cli.ts";
import { shopSession } from "../support/library.ts";
import { call, eventually, MAY_NOTE, statusesOf, when } from "../support/plays.ts";
import { Shop } from "../support/servers.ts";

const YES = { approve: () => true };
const ONE_ORDER = {
  that: ".items | length == 1",
  shown: "the list had one item",
  found: '"\\(.items | length) items"',
};
const orders = (more) => call("listOrders", { customer: "ada" }, more);
const note = (text, more) => call("addNote", { text }, more);

/** The error of a run that must stop. */
async function stopOf(session, play, values = {}, options = {}) {
  const error = await session.rote.run(play, values, { ...YES, ...options })
    .then(() => assert.fail("it ran to its end"), (error) => error);
  assert.equal(error.code, "not_demonstrated", error.message);
  return error;
}

Deno.test("a broken expectation stops a run with 7, and says what was shown and found", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const steps = { list: orders({ expect: [ONE_ORDER] }), tell: note("@list{.items[0].id}") };
  const play = writePlay({ ...MAY_NOTE, steps }, 'out.result("an answer");');
  const { stdout, stderr } = await rote.run(["play", "run", play, "--yes"], { exit: 7 });
  assert.equal(stdout, "");
  assert.match(
    stderr,
    /stopped at the step list.*\s+shown: the list had one item\s+found: 2 items/,
  );

  const { data, error } = await rote.reply(["play", "run", play], { exit: 7 });
  assert.partialDeepStrictEqual(error, {
    ...ONE_ORDER,
    code: "not_demonstrated",
    step: "list",
    found: "2 items",
  });
  assert.deepEqual([data.status, data.result], ["stopped", null]);
  assert.deepEqual(statusesOf(data), { list: "stopped", tell: "blocked" });
  assert.deepEqual(shop.notes, []);
  assert.match(await rote.ok("run", "output", data.run_id, "list"), new RegExp(shop.orders.ada[1]));
  assert.match(await rote.ok("play", "inspect", play), /expects.*the list had one item/);
  assert.match(await rote.ok("run", "list"), /stopped/);
  assert.match(await rote.fails(7, "play", "run", play, "--rehearse"), /found: 2 items/);
  assert.match(await rote.fails(7, "play", "fork", play, "--replay"), /found: 2 items/);
});

Deno.test("only exactly true holds, and a missing field is null there", async () => {
  await using session = await shopSession();
  const playOf = (...expect) =>
    writePlay({
      parameters: [{ name: "unset" }],
      steps: { other: orders(), list: orders({ expect }) },
    });
  const run = await session.rote.run(playOf(
    ".gone == null",
    "@other{.gone} == null and @other{.items[] | select(false)} == null",
    "@other{.items | length} == (.items | length)",
    "$unset == null",
  ));
  assert.equal(run.status, "succeeded");
  const reasons = {
    ".items": /and not true or false/,
    "empty": /gives 0 values/,
    "true, true": /gives 2 values/,
    ".items.id": /Cannot index array/,
    ".gone": /gives null/,
  };
  for (const [that, reason] of Object.entries(reasons)) {
    assert.match((await stopOf(session, playOf(that))).message, reason);
  }
  await assert.rejects(session.rote.run(playOf(".items |")), { code: "invalid_play" });
});

Deno.test("a loop's expectation sees all its answers, and a skipped step has none", async () => {
  await using session = await shopSession();
  const steps = {
    list: orders(),
    never: orders({ ...when({ step: "list", path: "1" }, "eq", 2), expect: ["false"] }),
    each: call("getOrder", { id: "$id" }, {
      for_each: "@list{.items}",
      expect: ["length == 2", { that: "length < 2", found: "length" }],
    }),
  };
  const { details } = await stopOf(session, writePlay({ steps }));
  assert.partialDeepStrictEqual(details, { step: "each", that: "length < 2", found: "2" });
  assert.deepEqual(statusesOf(details), { list: "completed", never: "skipped", each: "stopped" });
});

Deno.test("a Play's own expectation is checked before any step, and reads no step", async () => {
  await using session = await shopSession();
  const front = { ...MAY_NOTE, parameters: [{ name: "mode" }], steps: { tell: note("hello") } };
  const play = writePlay({ ...front, expect: ['$mode == "fast"'] });
  const { details } = await stopOf(session, play, { mode: "slow" });
  assert.partialDeepStrictEqual(details, { step: null, shown: null, found: 'mode="slow"' });
  await stopOf(session, play, {}, { resume: "latest" });
  const caller = writePlay({ steps: { inner: { type: "play", play, params: { mode: "slow" } } } });
  assert.equal((await stopOf(session, caller)).details.step, "inner");
  assert.deepEqual(session.shop.notes, []);
  await session.rote.run(play, { mode: "fast" }, YES);
  assert.deepEqual(session.shop.notes, ["hello"]);
  await assert.rejects(
    session.rote.run(writePlay({ ...front, expect: ["@tell{.count} == 1"] })),
    /before any step, so it cannot read @tell/,
  );
});

Deno.test("after a stop no write starts anywhere in the run, nor on a resume", async () => {
  await using session = await shopSession();
  using home = Object.assign(new Home(session.home), { [Symbol.dispose]: () => home.close() });
  session.shop.special.late = async () => {
    await eventually(() => findRun(home, "latest").events().some(({ stops }) => stops));
    return { names: ["a", "b"] };
  };
  const inner = writePlay({ steps: { list: orders({ expect: [ONE_ORDER] }) } });
  const writer = writePlay({ ...MAY_NOTE, steps: { tell: note("inner") } });
  const steps = {
    first: note("first"),
    check: { type: "play", play: inner, depends_on: ["first"] },
    late: call("special", { name: "late" }),
    read: orders({ depends_on: ["late"] }),
    one: note("one", { depends_on: ["late"] }),
    each: note("$item", { for_each: "@late{.names}" }),
    called: { type: "play", play: writer, depends_on: ["late"] },
  };
  const play = writePlay({ ...MAY_NOTE, steps });
  const { details } = await stopOf(session, play);
  assert.equal(details.step, "check/list");
  assert.partialDeepStrictEqual(statusesOf(details), {
    check: "stopped",
    read: "completed",
    one: "blocked",
    each: "blocked",
    called: "blocked",
  });
  assert.match((await stopOf(session, play, {}, { resume: "latest" })).message, /cannot resume/);
  assert.deepEqual(session.shop.notes, ["first"]);
});

Deno.test("a stopped run goes on once its expectation is deleted, and repeats no write", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const frontOf = (expect) => ({
    ...MAY_NOTE,
    steps: { first: note("first", { expect }), second: note("second", { after: ["first"] }) },
  });
  const play = writePlay(frontOf([".count == 9"]));
  const resume = ["play", "run", play, "--resume", "latest", "--force-resume", "--yes"];
  await rote.fails(7, "play", "run", play, "--yes");
  await rote.fails(7, ...resume);
  writeFiles(dirname(play), { "main.ts": playSource(frontOf([".count == 8"])) });
  await rote.fails(7, ...resume);
  writeFiles(dirname(play), { "main.ts": playSource(frontOf([])) });
  await rote.ok(...resume);
  assert.deepEqual(shop.notes, ["first", "second"]);
});

Deno.test("what a stop has found is short, and holds no secret", async () => {
  await using session = await shopSession();
  const { token } = session.shop;
  const expect = [{ that: "false", found: '$text + " " + ($text | @base64) + " " + "x" * 5000' }];
  const play = writePlay({ parameters: [{ name: "text" }], expect, steps: { list: orders() } });
  const { message, details } = await stopOf(session, play, { text: token });
  assert.ok(message.length < 600 && details.found.length <= 300);
  for (const form of [token, btoa(token)]) assert.ok(!(message + details.found).includes(form));
});
