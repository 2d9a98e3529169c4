/** What only several demonstrations can show. */
import assert from "node:assert/strict";
import { Cli } from "../support/cli.ts";
import { shopSession } from "../support/library.ts";
import { pastedWords } from "../support/pasting.ts";

const YES = { approve: () => true };
const STOPS = { code: "not_demonstrated" };

/** `show` records a demonstration whose @1 is an answer, and `run` gives the notes that a replay adds. */
async function lessons() {
  const session = await shopSession();
  const { rote, shop } = session;
  const names = [];
  return {
    ...session,
    async show(answer, notes, inputs = {}) {
      const work = rote.workspace(`w${names.length || ""}`);
      names.push(`w${names.length || ""}`);
      shop.special.list = () => answer;
      await work.set(inputs);
      await work.call("shop", "special", { name: "list" });
      for (const text of notes) await work.call("shop", "addNote", { text });
    },
    compile: () => session.work.compile({ moreWorkspaces: names.slice(1) }),
    async run(answer, inputs = {}) {
      shop.special.list = () => answer;
      shop.notes = [];
      await rote.run("w", inputs, YES);
      return shop.notes;
    },
  };
}

const tasks = (...rows) => rows.map(([id, size]) => ({ id: `task_${id}${id}7${id}`, size }));

Deno.test("an empty list and a filled one show when a write is made", async () => {
  await using job = await lessons();
  await job.show([], ["All clear"]);
  await job.show(tasks(["a", 1]), []);
  await job.compile();
  assert.deepEqual(await job.run([]), ["All clear"]);
  assert.deepEqual(await job.run(tasks(["b", 4], ["c", 2])), []);
});

Deno.test("a threshold is known only as far as it was shown", async () => {
  await using job = await lessons();
  await job.show({ stock: 3 }, ["Order more"]);
  await job.show({ stock: 6 }, ["Order more"]);
  await job.show({ stock: 20 }, []);
  await job.compile();
  assert.deepEqual(await job.run({ stock: 5 }), ["Order more"]);
  assert.deepEqual(await job.run({ stock: 40 }), []);
  await assert.rejects(job.run({ stock: 10 }), STOPS);
  assert.deepEqual(job.shop.notes, []);
});

Deno.test("a threshold that is an input needs no guard", async () => {
  await using job = await lessons();
  await job.show({ stock: 3 }, ["Order more"], { limit: 12 });
  await job.show({ stock: 20 }, ["Order more"], { limit: 25 });
  await job.show({ stock: 9 }, [], { limit: 4 });
  await job.compile();
  assert.deepEqual(await job.run({ stock: 70 }, { limit: 80 }), ["Order more"]);
  assert.deepEqual(await job.run({ stock: 2 }, { limit: 1 }), []);
});

Deno.test("a second trace tells the greatest from the first", async () => {
  await using job = await lessons();
  await job.show(tasks(["a", 9], ["b", 2], ["c", 4]), ["task_aa7a"]);
  await job.compile();
  const later = tasks(["d", 1], ["e", 8], ["f", 3]);
  await assert.rejects(job.run(later), STOPS);
  await job.show(tasks(["g", 2], ["h", 7], ["i", 5]), ["task_hh7h"]);
  await job.rote.learn("w", { workspaces: ["w1"] });
  assert.deepEqual(await job.run(later), ["task_ee7e"]);
});

Deno.test("a value that differs and has no origin is a parameter with no default", async () => {
  await using job = await lessons();
  await job.show({}, ["north"]);
  await job.show({}, ["south"]);
  const { parameters } = await job.compile();
  assert.deepEqual(parameters.map((one) => [one.name, one.default]), [["text", null]]);
  assert.deepEqual(await job.run({}, { text: "east" }), ["east"]);
});

Deno.test("an input that explains nothing may not change", async () => {
  await using job = await lessons();
  await job.show({}, ["Done"], { mode: "gentle" });
  await job.compile();
  assert.deepEqual(await job.run({}, { mode: "gentle" }), ["Done"]);
  await assert.rejects(job.run({}, { mode: "strict" }), STOPS);
});

Deno.test("a date keeps its distance from the input that it was worked out from", async () => {
  await using job = await lessons();
  await job.show({}, ["Due 2031-03-14"], { start: "2031-03-04" });
  await job.show({}, ["Due 2031-06-07"], { start: "2031-05-28" });
  await job.compile();
  assert.deepEqual(await job.run({}, { start: "2031-12-25" }), ["Due 2032-01-04"]);
});

Deno.test("an amount that was raised by the same share twice is raised by it again", async () => {
  await using session = await shopSession();
  const { rote, shop } = session;
  for (const [name, price] of [["w", 40], ["w1", 90]]) {
    shop.special.item = () => ({ price });
    await rote.workspace(name).call("shop", "special", { name: "item" });
    await rote.workspace(name).call("shop", "addNote", {
      text: "x",
      extra: { price: price * 1.5 },
    });
  }
  await session.work.compile({ moreWorkspaces: ["w1"] });
  shop.special.item = () => ({ price: 12 });
  await rote.run("w", {}, YES);
  assert.equal(JSON.parse(shop.calls.at(-1).body).extra.price, 18);
});

Deno.test("a trace that shows nothing of the job is named and left out", async () => {
  await using job = await lessons();
  await job.show(tasks(["a", 1], ["b", 2]), ["task_aa7a", "task_bb7b"]);
  await job.rote.workspace("lucky").call("shop", "listNotes", {});
  const { demonstrations } = await job.work.compile({ moreWorkspaces: ["lucky"] });
  assert.deepEqual(demonstrations.map(({ used }) => used), ["whole", "no"]);
  assert.match(demonstrations[1].reason, /right by luck/);
  assert.deepEqual(await job.run(tasks(["c", 1])), ["task_cc7c"]);
});

const named = (...names) => names.map((name) => ({ name, owner: "lab" }));

Deno.test("names that start alike are a rule, and their place in the list is none", async () => {
  await using job = await lessons();
  await job.show(named("main", "next", "tmp-one", "tmp-two"), ["tmp-one", "tmp-two"]);
  await job.compile();
  assert.deepEqual(await job.run(named("tmp-x", "develop", "fix-tmp-dir")), ["tmp-x"]);
});

Deno.test("neighbours that nothing else tells apart are asked for, until shown twice", async () => {
  await using job = await lessons();
  const ids = (...all) => all.map((id) => ({ id: `task_${id}${id}7${id}` }));
  await job.show(ids("a", "b", "c"), ["task_bb7b", "task_cc7c"]);
  await job.compile();
  await assert.rejects(job.run(ids("d", "e", "f")), { code: "answer_needed" });
  await job.show(ids("g", "h", "i", "j"), ["task_ii7i", "task_jj7j"]);
  await job.rote.learn("w", { workspaces: ["w1"] });
  assert.deepEqual(await job.run(ids("d", "e", "f")), ["task_ee7e", "task_ff7f"]);
});

Deno.test("items that are known only by name must all be there", async () => {
  await using job = await lessons();
  await job.show(named("oak", "elm", "ash", "fir"), ["oak", "ash"]);
  await job.compile();
  assert.deepEqual(await job.run(named("ash", "oak", "yew")), ["ash", "oak"]);
  await assert.rejects(job.run(named("yew", "elm")), STOPS);
});

Deno.test("the count that a write reports may be what it went by", async () => {
  await using job = await lessons();
  const alerts = (critical, warning) =>
    [...Array(critical).fill("critical"), ...Array(warning).fill("warning")]
      .map((severity) => ({ severity }));
  await job.show(alerts(2, 1), ["2 critical alerts"]);
  await job.show(alerts(1, 1), []);
  await job.show(alerts(4, 2), ["4 critical alerts"]);
  await job.compile();
  assert.deepEqual(await job.run(alerts(3, 0)), ["3 critical alerts"]);
  await assert.rejects(job.run(alerts(1, 3)), STOPS);
});

Deno.test("an input that was sent as a number is one again, and a stock stays above 0", async () => {
  await using session = await shopSession();
  const { rote, shop } = session;
  for (const [name, id, stock, sold] of [["w", 1041, 40, 7], ["w1", 2052, 90, 31]]) {
    const work = rote.workspace(name);
    shop.special.item = () => ({ stock });
    await work.set({ product: String(id), sold });
    await work.call("shop", "special", { name: "item" });
    await work.call("shop", "addNote", { text: "x", extra: { id, stock: stock - sold } });
  }
  await session.work.compile({ moreWorkspaces: ["w1"] });
  await rote.run("w", { product: "7", sold: 2 }, YES);
  assert.deepEqual(JSON.parse(shop.calls.at(-1).body).extra, { id: 7, stock: 88 });
  await assert.rejects(rote.run("w", { product: "7", sold: 91 }, YES), STOPS);
});

Deno.test("a loop can send an id that was picked from a second list", async () => {
  await using session = await shopSession();
  const { rote, shop } = session;
  const labels = (id) => [{ id: id - 1, name: "bug" }, { id, name: "hot" }];
  for (const [name, id, rows] of [["w", 4107, ["a", "b"]], ["w1", 5219, ["c", "d", "e"]]]) {
    const work = rote.workspace(name);
    const all = tasks(...rows.map((row) => [row, 1]));
    Object.assign(shop.special, { list: () => all, labels: () => labels(id) });
    for (const name of ["list", "labels"]) await work.call("shop", "special", { name });
    for (const task of all) await work.call("shop", "addNote", { text: task.id, extra: id });
  }
  await session.work.compile({ moreWorkspaces: ["w1"] });
  shop.special.labels = () => labels(6333);
  await rote.run("w", {}, YES);
  assert.equal(JSON.parse(shop.calls.at(-1).body).extra, 6333);
});

Deno.test("an item that only tied for the greatest was not chosen for that", async () => {
  await using job = await lessons();
  await job.show(tasks(["a", 5], ["b", 5], ["c", 1], ["d", 2]), ["task_bb7b"]);
  await job.compile();
  await assert.rejects(job.run(tasks(["e", 1], ["f", 2], ["g", 3])), { code: "answer_needed" });
});

const releases = (count) =>
  Array.from({ length: count }, (_, at) => ({
    id: `rel_${count}x${at}9f`,
    created_at: `2026-03-0${count - at}T10:00:00Z`,
  }));
const idsOf = (rows) => rows.map(({ id }) => id);

Deno.test("the oldest few may be all but the newest few, until a longer list tells", async () => {
  await using job = await lessons();
  await job.show(releases(4), idsOf(releases(4).slice(2)));
  await job.compile();
  await assert.rejects(job.run(releases(2)), STOPS);
  await job.show(releases(5), idsOf(releases(5).slice(2)));
  await job.rote.learn("w", { workspaces: ["w1"] });
  assert.deepEqual(await job.run(releases(2)), []);
  assert.deepEqual(await job.run(releases(6)), idsOf(releases(6).slice(2)));
});

Deno.test("that none has failed is not taken to mean that all have passed", async () => {
  const checks = (...all) => all.map((status) => ({ status }));
  await using job = await lessons();
  await job.show(checks("success", "success"), ["Ready"]);
  await job.show(checks("success", "failure"), []);
  await job.compile();
  assert.deepEqual(await job.run(checks("success")), ["Ready"]);
  assert.deepEqual(await job.run(checks("failure")), []);
  for (const next of [checks("success", "pending"), []]) await assert.rejects(job.run(next), STOPS);
});

const thread = (...all) => all.map((text, at) => ({ id: `msg_${at}x9f`, text }));

Deno.test("a job finds its own earlier text by the label that it starts with", async () => {
  await using job = await lessons();
  await job.show(thread("Please rebase", "Done"), ["Coverage: measured"]);
  await job.show(thread("Fine", "Coverage: measured", "Thanks"), []);
  await job.compile();
  assert.deepEqual(await job.run(thread("Coverage: measured")), []);
  assert.deepEqual(await job.run(thread("a", "b", "c", "d")), ["Coverage: measured"]);
});

Deno.test("two threads are not told apart by their lengths", async () => {
  await using job = await lessons();
  await job.show(thread("Broken", "Still so"), ["Reopening"]);
  await job.show(thread("Broken", "Fixed", "Thanks"), []);
  await job.compile();
  await assert.rejects(job.run(thread("Fixed")), { code: "answer_needed" });
});

Deno.test("a text of some items is not written where there are none", async () => {
  const stocks = (...all) => all.map((stock, at) => ({ id: `sku_${at}x9f`, stock }));
  await using job = await lessons();
  await job.show(stocks(4, -2, 7, -1, 3), ["Recount sku_1x9f, sku_3x9f"]);
  await job.show(stocks(-3, 5, -6, 9, 2, -1), ["Recount sku_0x9f, sku_2x9f, sku_5x9f"]);
  await job.show(stocks(3, 1, 8), []);
  await job.compile();
  assert.deepEqual(await job.run(stocks(-4, 5, 6)), ["Recount sku_0x9f"]);
  assert.deepEqual(await job.run(stocks(1, 2, 3, 4, 5, 6)), []);
});

const labels = (...all) => all.map((name, at) => ({ id: `lab_${at}x9f`, name }));

Deno.test("an input that starts each chosen name is not looked for anywhere in a name", async () => {
  await using job = await lessons();
  await job.show(labels("area/ui", "bug", "area/db"), ["lab_0x9f", "lab_2x9f"], { group: "area/" });
  await job.compile();
  assert.deepEqual(await job.run(labels("macos/x", "os/mac"), { group: "os/" }), ["lab_1x9f"]);
});

Deno.test("a word that started each chosen name may be meant at the start or anywhere", async () => {
  await using job = await lessons();
  await job.show(labels("test-a", "bug", "test-b"), ["lab_0x9f", "lab_2x9f"], { word: "test" });
  await job.compile();
  assert.deepEqual(await job.run(labels("bug", "test-c")), ["lab_1x9f"]);
  await assert.rejects(job.run(labels("flaky-test", "test-c")), STOPS);
});

Deno.test("names that were sorted by eye are sorted again", async () => {
  await using job = await lessons();
  await job.show(labels("Oom", "Down", "Lag"), ["Firing: Down, Lag, Oom"]);
  await job.show(labels("Net"), ["Firing: Net"]);
  await job.compile();
  assert.deepEqual(await job.run(labels("Zed", "Cpu")), ["Firing: Cpu, Zed"]);
});

Deno.test("texts that were written in another order are matched by their words", async () => {
  await using job = await lessons();
  await job.show([], ["Laptop for Ann", "Badge for Ann"], { person: "Ann" });
  await job.show([], ["Badge for Bob", "Laptop for Bob"], { person: "Bob" });
  await job.compile();
  assert.deepEqual(await job.run([], { person: "Cy" }), ["Laptop for Cy", "Badge for Cy"]);
});

Deno.test("a value that a later write needs is missed before the first write", async () => {
  await using job = await lessons();
  await job.show({ milestone: { id: "mile_4471" } }, ["Starting", "mile_4471"]);
  await job.compile();
  await assert.rejects(job.run({ milestone: null }), STOPS);
  assert.deepEqual(job.shop.notes, []);
});

Deno.test("a field that a projection showed as null in one trace is a condition", async () => {
  await using job = await lessons();
  for (const [name, milestone] of [["w", { id: "mile_4471" }], ["w1", null]]) {
    const work = job.rote.workspace(name);
    await job.show({ milestone }, []);
    await work.query(1, "{goal: .milestone.id}");
    if (milestone) await work.call("shop", "addNote", { text: milestone.id });
  }
  await job.compile();
  assert.deepEqual(await job.run({ milestone: null }), []);
  assert.deepEqual(await job.run({ milestone: { id: "mile_9" } }), ["mile_9"]);
});

Deno.test("names that were listed in order may have been sorted, until a rule says", async () => {
  await using job = await lessons();
  await job.show(labels("Down", "Oom"), ["Firing: Down, Oom"]);
  const { questions } = await job.compile();
  assert.deepEqual(await job.run(labels("Cpu", "Disk", "Zed")), ["Firing: Cpu, Disk, Zed"]);
  await assert.rejects(job.run(labels("Zed", "Cpu")), STOPS);
  const sorting = questions.flatMap(({ commands }) => commands).find((one) => /sort/.test(one));
  await new Cli({ ROTE_HOME: job.home }).ok(...pastedWords(sorting));
  await job.work.compile({ force: true });
  assert.deepEqual(await job.run(labels("Zed", "Cpu")), ["Firing: Cpu, Zed"]);
});
