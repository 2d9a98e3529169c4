/** What an agent read off a response by eye, and then typed. */
import assert from "node:assert/strict";
import { Cli, writeFiles } from "../support/cli.ts";
import { shopSession, specSession } from "../support/library.ts";
import { openapi, operation, parameter, Shop } from "../support/servers.ts";

const YES = { approve: () => true };
const ORDERS = [
  { id: "ord_11aa", state: "open", size: 3, name: "Ann" },
  { id: "ord_22bb", state: "done", size: 9, name: "Bob" },
  { id: "ord_33cc", state: "open", size: 1, name: "Cy" },
];

/** A session whose @1 is this answer. `next` changes it for the replay. */
async function after(answer) {
  const session = await shopSession();
  const next = (value) => session.shop.special.list = () => value;
  next(answer);
  await session.work.call("shop", "special", { name: "list" });
  const get = (id) => session.work.call("shop", "getOrder", { id });
  const note = (text) => session.work.call("shop", "addNote", { text });
  return { ...session, next, get, note };
}

Deno.test("the query that showed a pasted value is its rule", async () => {
  await using session = await after(ORDERS);
  await session.work.query(1, "max_by(.size)");
  await session.get("ord_22bb");
  await session.work.compile();
  session.next([...ORDERS, { id: "ord_44dd", size: 20 }]);
  assert.equal((await session.rote.run("w")).result.id, "ord_44dd");
});

Deno.test("some of a list is a loop with the filter that tells them from the rest", async () => {
  await using session = await after(ORDERS);
  for (const id of ["ord_11aa", "ord_33cc"]) await session.note(id);
  await session.work.compile({ param: { state: "open" } });
  await session.rote.run("w", { state: "done" }, YES);
  assert.deepEqual(session.shop.notes.slice(2), ["ord_22bb"]);
});

Deno.test("an id that was cut out of an address is cut out again", async () => {
  await using session = await after({ url: "https://shop.test/orders/ord_77zz91" });
  await session.get("ord_77zz91");
  await session.work.compile();
  session.next({ url: "https://shop.test/v2/orders/other" });
  assert.equal((await session.rote.run("w")).result.id, "other");
});

Deno.test("a title, a name and a count within a text are read anew", async () => {
  await using session = await after({ total: 13, top: { title: "Broken login", owner: "Bob" } });
  await session.note("Bob has Broken login, one of 13");
  await session.work.compile();
  session.next({ total: 2, top: { title: "Slow $search", owner: "Cy" } });
  await session.rote.run("w", {}, YES);
  assert.equal(session.shop.notes.at(-1), "Cy has Slow $search, one of 2");
});

Deno.test("the first word of each printed line feeds a loop", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  writeFiles(rote.cwd, { log: "3f9a1c7 first change\n77e2b84 second change\n" });
  await rote.ok("proc", "run", "--read-only", "--", "cat", "log");
  for (const id of ["3f9a1c7", "77e2b84"]) await rote.call("getOrder", { id });
  await rote.ok("@3", ".id");
  await rote.ok("play", "compile");
  writeFiles(rote.cwd, { log: "a1 one\nb2 two\nc3 three\n" });
  assert.deepEqual(await rote.result("w", "--yes"), ["a1", "b2", "c3"]);
});

Deno.test("a look at the first few does not cap a loop", async () => {
  await using session = await after(ORDERS);
  await session.work.query(1, ".[:3] | map({id, state})");
  for (const { id } of ORDERS) await session.note(id);
  await session.work.compile();
  session.next([...ORDERS, { id: "ord_44dd" }]);
  assert.equal((await session.rote.run("w", {}, YES)).result.length, 4);
});

Deno.test("two queries that gave the pasted value must agree again", async () => {
  await using session = await after(ORDERS);
  for (const query of [".[-1].id", "min_by(.size).id"]) await session.work.query(1, query);
  await session.note("ord_33cc");
  await session.work.compile();
  session.next(ORDERS.slice(0, 2));
  await assert.rejects(session.rote.run("w", {}, YES), { code: "not_demonstrated" });
  assert.equal(session.shop.notes.length, 1);
});

Deno.test("an id within a query follows the call that was given it, or is refused", async () => {
  await using session = await after(ORDERS.map(({ id }) => ({ id })));
  const { work, rote } = session;
  await session.get("ord_11aa");
  await work.query(1, 'map(select(.id != "ord_22bb")) | length');
  await assert.rejects(work.compile(), /a query compares with ord_22bb/);
  await work.compile({ constants: ["ord_22bb"] });
  await work.query(1, 'map(select(.id != "ord_11aa") | .id)');
  await work.compile({ force: true });
  session.next([{ id: "x" }, { id: "y" }]);
  assert.deepEqual((await rote.run("w")).result, ["y"]);
});

Deno.test("a variable's value is the parameter within a query and within text", async () => {
  await using session = await after(ORDERS);
  const { work, rote, shop } = session;
  await work.set({ who: "Bob" });
  await work.query(1, '.[] | select(.name == "Bob") | .id', { save: "id" });
  await session.note("$id is for Bob");
  await work.compile({ params: ["who"] });
  await rote.run("w", { who: "Ann" }, YES);
  assert.equal(shop.notes.at(-1), "ord_11aa is for Ann");
});

Deno.test("a common word is a literal, and a date in words has no default", async () => {
  await using session = await after(ORDERS);
  for (const text of ["open", "Report of Dec 25, 2026", "Week of 25.12.2026"]) {
    await session.note(text);
  }
  const { undecided, parameters } = await session.work.compile();
  assert.ok(undecided.some(({ value }) => value === "open"));
  assert.deepEqual(parameters.map(({ advice }) => /holds a date/.test(advice)), [true, true]);
});

Deno.test("texts that each quote a short title are a loop", async () => {
  await using session = await after([{ title: "Fix login" }, { title: "Ship it" }]);
  for (const title of ["Fix login", "Ship it"]) await session.note(`Copy: ${title}`);
  await session.work.compile();
  session.next([{ title: "Go" }]);
  await session.rote.run("w", {}, YES);
  assert.deepEqual(session.shop.notes.slice(2), ["Copy: Go"]);
});

Deno.test("counts by state and their share are counted anew", async () => {
  const tasks = (done, open) =>
    [...Array(done).fill("done"), ...Array(open).fill("open")].map((state) => ({ state }));
  await using session = await after(tasks(14, 21));
  await session.note("14 of 35 done (40%)");
  await session.work.compile();
  session.next(tasks(3, 9));
  await session.rote.run("w", {}, YES);
  assert.equal(session.shop.notes.at(-1), "3 of 12 done (25%)");
});

Deno.test("a total that was pasted into a query is read anew", async () => {
  await using session = await after({ total: 35, items: ORDERS });
  await session.work.query(1, ".total");
  await session.work.query(1, "(.items | length) / 35");
  await session.work.compile();
  session.next({ total: 6, items: ORDERS });
  assert.equal((await session.rote.run("w")).result, 0.5);
});

Deno.test("a query that names every owner stops at a new one", async () => {
  const owned = (...owners) => owners.map((owner) => ({ owner }));
  await using session = await after(owned("ann", "bob", "ann"));
  const count = (owner) => `${owner}: map(select(.owner == "${owner}")) | length`;
  await session.work.query(1, `{${count("ann")}, ${count("bob")}}`);
  await session.work.compile();
  session.next(owned("bob", null));
  assert.deepEqual((await session.rote.run("w")).result, { ann: 0, bob: 1 });
  session.next(owned("ann", "cy"));
  await assert.rejects(session.rote.run("w"), { code: "not_demonstrated" });
});

Deno.test("the next number is asked for before anything is written", async () => {
  await using session = await after([{ name: "Sprint 11" }, { name: "Sprint 12" }]);
  const { work, rote, shop } = session;
  await session.note("Planning");
  await session.note("Sprint 13");
  await work.compile();
  shop.notes = [];
  const { code, details } = await rote.run("w", {}, YES).catch((error) => error);
  assert.deepEqual([code, shop.notes], ["answer_needed", []]);
  const answers = { [details.questions[0].name]: "Sprint 20" };
  await rote.run("w", {}, { ...YES, resume: details.run_id, answers });
  assert.deepEqual(shop.notes, ["Planning", "Sprint 20"]);
});

Deno.test("a filter goes by the field that the agent looked at", async () => {
  const rows = (...all) =>
    all.map(([id, locked, pinned]) => ({ id, pinned, locked, body: "text ".repeat(60) }));
  await using session = await after(
    rows(["ord_11aa", true, true], ["ord_22bb", false, false], ["ord_33cc", true, true]),
  );
  await session.work.query(1, "map({id, locked})");
  for (const id of ["ord_11aa", "ord_33cc"]) await session.note(id);
  await session.work.compile();
  session.next(rows(["ord_44dd", false, true], ["ord_55ee", true, false]));
  await session.rote.run("w", {}, YES);
  assert.deepEqual(session.shop.notes.slice(2), ["ord_55ee"]);
});

Deno.test("a text that retells what was read is asked for", async () => {
  await using session = await after([{ body: "Broken after the upgrade" }, {
    body: "Clearing cookies fixed it",
  }]);
  await session.note("People cannot sign in since the upgrade, and clearing cookies helps.");
  await session.work.compile();
  await assert.rejects(session.rote.run("w", {}, YES), { code: "answer_needed" });
});

Deno.test("what was closed with nothing outstanding is not closed with something", async () => {
  let open = 0;
  const spec = openapi({
    "/goals": { get: operation("listGoals") },
    "/goals/{id}": { post: operation("closeGoal", [parameter("id")]) },
  });
  const answer = () => [{ id: 71, title: "Later", open_tasks: 4 }, {
    id: 72,
    title: "Spring",
    open_tasks: open,
  }];
  await using session = await specSession(spec, { answer });
  await session.work.set({ goal: "Spring" });
  await session.send("listGoals", {});
  await session.send("closeGoal", { id: "72" });
  await session.work.compile();
  await session.rote.run("w", {}, YES);
  open = 2;
  await assert.rejects(session.rote.run("w", {}, YES), { code: "not_demonstrated" });
  assert.equal(session.web.requests.at(-1).method, "GET");
});

Deno.test("an average that was pasted rounded is worked out anew", async () => {
  const priced = (...prices) => prices.map((price) => ({ price }));
  await using session = await after(priced(20, 110, 133.5));
  await session.work.query(1, "map(.price) | add / length");
  await session.work.query(1, "map(select(.price > 87.83) | .price)");
  await session.work.compile();
  session.next(priced(1, 2, 9));
  assert.deepEqual((await session.rote.run("w")).result, [9]);
});

Deno.test("a plain word beside a typed rule is a constant, though an item has it", async () => {
  const pulls = (...refs) => refs.map((ref, at) => ({ number: at + 1, text: { label: ref } }));
  await using session = await after(pulls("main", "old"));
  const forEach = '@1 .[] | select(.text.label == "old")';
  await session.work.call("shop", "addNote", { text: "main", extra: "$number" }, { forEach });
  await session.work.compile();
  session.next(pulls("next", "old"));
  await session.rote.run("w", {}, YES);
  assert.deepEqual(session.shop.notes, ["main", "main"]);
});

Deno.test("a count of empty lists is not taken for the difference of two other figures", async () => {
  const issues = (...rows) =>
    rows.map(([kind, owner]) => ({ kind, assignees: owner ? [{ login: owner }] : null }));
  await using session = await after(
    issues(["bug"], ["bug"], ["bug", "ann"], ["docs", "ann"], ["ui", "bob"]),
  );
  await session.note("Open: 5, bugs: 3, unassigned: 2");
  await session.work.compile();
  session.next(issues(["bug"], ["ui"], ["ui"], ["docs"]));
  await session.rote.run("w", {}, YES);
  assert.equal(session.shop.notes.at(-1), "Open: 4, bugs: 1, unassigned: 4");
});

Deno.test("a loop that sends one value several times, pasted and by reference, is one loop", async () => {
  const owned = (...owners) => owners.map((owner) => ({ owner }));
  await using session = await after(owned("usr_11aa", "usr_11aa", "usr_22bb"));
  for (const id of ["usr_11aa", "@1{.[0].owner}", "usr_22bb"]) await session.get(id);
  await session.work.query(4, "[@2{.}, @3{.}, @4{.} | .id]");
  await session.work.compile();
  session.next(owned("usr_33cc", "usr_44dd"));
  assert.deepEqual((await session.rote.run("w")).result, ["usr_33cc", "usr_44dd"]);
});

Deno.test("a duration that was added up by eye is asked for", async () => {
  await using session = await after([{ time: 1800 }, { time: 2700 }, { time: 4800 }]);
  await session.note("Logged 2h 35m in 3 sessions");
  await session.work.compile();
  await assert.rejects(session.rote.run("w", {}, YES), { code: "answer_needed" });
});

Deno.test("what is read for a choice of items is shown with the question, and stops no run", async () => {
  await using session = await after(
    ["a", "b", "c", "d"].map((one) => ({ id: `ord_${one}11${one}` })),
  );
  session.shop.special.news = () => [{ text: "The second and fourth are late" }];
  await session.work.call("shop", "special", { name: "news" });
  for (const id of ["ord_b11b", "ord_d11d"]) await session.note(id);
  await session.work.compile();
  session.shop.special.news = () => [{ text: "All fine" }, { text: "But the first" }];
  const { code, details } = await session.rote.run("w", {}, YES).catch((error) => error);
  assert.equal(code, "answer_needed");
  assert.match(JSON.stringify(details.questions[0].data), /But the first/);
});
