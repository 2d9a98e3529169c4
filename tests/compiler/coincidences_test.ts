/** What the agent typed stays as it is, whatever else in the trace happens to equal it. */
import assert from "node:assert/strict";
import { Cli } from "../support/cli.ts";
import { Shop } from "../support/servers.ts";

/** A workspace whose @1 is `answer`. `run` gives the exit code and the notes of a replay. */
async function after(answer, ...variables) {
  const shop = new Shop();
  const rote = await new Cli().connect(shop);
  if (variables.length > 0) await rote.ok("set", ...variables);
  shop.special.list = () => answer;
  await rote.call("special", { name: "list" });
  return {
    rote,
    shop,
    note: (text, ...flags) => rote.call("addNote", { text }, ...flags),
    compile: (...flags) => rote.ok("play", "compile", "--force", ...flags),
    async run(next, ...inputs) {
      [shop.special.list, shop.notes] = [() => next, []];
      const { code } = await rote.run(["play", "run", "w", ...inputs, "--yes"], { exit: null });
      return [code, ...shop.notes];
    },
    [Symbol.asyncDispose]: () => shop[Symbol.asyncDispose](),
  };
}

const alerts = (...all) => all.map((level, at) => ({ id: `al_${at}x9f`, level }));

Deno.test("a reference in a call that its condition skipped is still a reference", async () => {
  await using job = await after({ text: "old", isDue: false });
  await job.note("@1{.text}", "--if", "@1 .isDue");
  await job.compile();
  assert.deepEqual(await job.run({ text: "new", isDue: true }), [0, "new"]);
});

Deno.test("a constant beside the input that it equals stays a constant", async () => {
  await using job = await after(alerts("critical", "low"), "level=critical");
  const hours = '{hours: (if .level == "critical" then 1 else 8 end)}';
  await job.note("$hours h", "--for-each", `@1 .[] | select(.level == $level) | ${hours}`);
  await job.compile();
  assert.deepEqual(await job.run(alerts("low"), "level=low"), [0, "8 h"]);
});

Deno.test("a rule that spells out an input, which the call names, holds only for that value until a flag says which is meant", async () => {
  await using job = await after(alerts("critical", "low"), "level=critical");
  await job.note("$level $id", "--for-each", '@1 .[] | select(.level == "critical") | {id}');
  const run = () => job.run(alerts("low", "critical"), "level=low");
  assert.match(
    await job.compile(),
    /--param level=critical says so, and --const critical says not/,
  );
  assert.deepEqual(await run(), [7]);
  await job.compile("--const", "critical");
  assert.deepEqual(await run(), [0, "low al_1x9f"]);
  await job.compile("--param", "level=critical");
  assert.deepEqual(await run(), [0, "low al_0x9f"]);
});

Deno.test("a span in a text is not the count that it equals", async () => {
  await using job = await after(alerts("a", "b", "c", "d"));
  await job.rote.ok("@1", "length");
  await job.note("Storm of @1{length} alerts, muted for 4 hours");
  await job.compile();
  assert.deepEqual(await job.run(alerts("a")), [0, "Storm of 1 alerts, muted for 4 hours"]);
});

Deno.test("a bare number beside a reference is in doubt, and --const settles it", async () => {
  await using job = await after(alerts("a", "b", "c", "d"));
  await job.rote.ok("@1", "length");
  await job.note("@1{.[0].id} goes to desk 4");
  await job.compile();
  assert.deepEqual(await job.run(alerts("a")), [7]);
  await job.compile("--const", "text");
  assert.deepEqual(await job.run(alerts("a")), [0, "al_0x9f goes to desk 4"]);
});

Deno.test("main is a constant, though it was the only other branch", async () => {
  const branches = (...names) => names.map((name) => ({ name }));
  await using job = await after(branches("release", "main"), "branch=release");
  await job.rote.call("getOrder", { id: "$branch" });
  await job.note("main");
  assert.match(await job.compile(), /literal +add_note.text = "main"/);
});

Deno.test("a small number is traced where the text calls it a number", async () => {
  await using job = await after({ number: 5 });
  await job.note("Moved as number 5");
  await job.compile();
  assert.deepEqual(await job.run({ number: 8 }), [0, "Moved as number 8"]);
});

Deno.test("the numbers that a text refers to are a list", async () => {
  await using job = await after({ body: "Fixes #2, #4" });
  for (const number of [2, 4]) await job.note(`Closing #${number}`);
  await job.compile();
  assert.deepEqual(await job.run({ body: "See #7" }), [0, "Closing #7"]);
  assert.deepEqual(await job.run({ body: null }), [0]);
});

Deno.test("the winner of one query that is pasted into the next is not frozen", async () => {
  const goods = (...all) => all.map((category, id) => ({ id, category }));
  const looks = [
    "group_by(.category) | max_by(length) | .[0].category",
    "group_by(.category) | map({c: .[0].category, n: length})",
  ];
  for (const look of looks) {
    await using job = await after(goods("home", "kitchen", "kitchen", "toys"));
    await job.rote.ok("@1", look);
    await job.rote.ok("@1", 'map(select(.category == "kitchen") | .id)');
    await job.compile();
    assert.deepEqual(await job.run(goods("kitchen")), [0]);
    assert.deepEqual(await job.run(goods("home", "home", "kitchen")), [7]);
  }
});

Deno.test("a list among the arguments can be bound as a whole", async () => {
  await using job = await after(alerts("a", "b"));
  await job.rote.call("addNote", { text: "ids", extra: ["al_0x9f", "al_1x9f"] });
  await job.rote.ok("rule", "@2", "--bind", "extra=@1 map(.id)");
  await job.compile();
  await job.run(alerts("a", "b", "c"));
  assert.match(JSON.stringify(job.shop.requests.at(-1)), /al_2x9f/);
});

Deno.test("the literal of a typed condition is not traced to what the condition tests", async () => {
  const cases = [
    ["length", "length >= 3", [1, 2, 3], [1]],
    ["map(select(. > 5)) | length", "[.[] | select(. > 5)] | length == 0", [1], [9]],
    [".sha", '.sha == "9f8e7d6c"', { sha: "9f8e7d6c" }, { sha: "1a2b3c4d" }],
  ];
  for (const [look, condition, shown, other] of cases) {
    await using shop = new Shop();
    const rote = await new Cli().connect(shop);
    shop.special.list = () => shown;
    await rote.ok(await rote.call("special", { name: "list" }), look);
    await rote.call("addNote", { text: "Go" }, "--if", `@1 ${condition}`);
    await rote.ok("play", "compile");
    shop.special.list = () => other;
    await rote.ok("play", "run", "w", "--yes");
    assert.deepEqual(shop.notes, ["Go"], condition);
  }
});

Deno.test("a guard can hold a figure that was pasted from its own answer", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const priced = (...prices) => () => prices.map((price) => ({ price }));
  shop.special.list = priced(41, 41, 41);
  await rote.ok(await rote.call("special", { name: "list" }), "map(.price) | add / length");
  await rote.ok("@1", "map(select(.price > 41))");
  await rote.call("addNote", { text: "All alike" });
  await rote.ok("play", "compile");
  await rote.ok("play", "run", "w", "--yes");
  shop.special.list = priced(1, 2, 9);
  await rote.fails(7, "play", "run", "w", "--yes");
});

Deno.test("a small number in a typed filter is not traced to a count that happens to equal it", async () => {
  for (const operator of [">=", "=="]) {
    await using shop = new Shop();
    const rote = await new Cli().connect(shop);
    const voted = (...all) => () => all.map((votes, at) => ({ id: `idea${at}`, votes }));
    shop.special.list = voted(3, 1, 0);
    await rote.ok(await rote.call("special", { name: "list" }), "length");
    await rote.call(
      "addNote",
      { text: "$id" },
      "--for-each",
      `@1 .[] | select(.votes ${operator} 3)`,
    );
    await rote.ok("play", "compile");
    [shop.special.list, shop.notes] = [voted(2, 3), []];
    await rote.ok("play", "run", "w", "--yes");
    assert.deepEqual(shop.notes, ["idea1"]);
  }
});
