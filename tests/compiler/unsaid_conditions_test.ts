/** Conditions that an agent had in mind, and that one trace shows from one side only. */
import assert from "node:assert/strict";
import { Cli } from "../support/cli.ts";
import { specSession } from "../support/library.ts";
import { pastedWords } from "../support/pasting.ts";
import { openapi, operation, parameter, Shop } from "../support/servers.ts";

const YES = { approve: () => true };
const STOPS = { code: "not_demonstrated" };

const alerts = (...all) => all.map((severity, at) => ({ id: `al_${at}x9f`, severity }));

/** A trace that reads `answer` and writes `text`. `run` gives the exit code and the notes of a replay. */
async function noted(shop, answer, text) {
  const rote = await new Cli().connect(shop);
  shop.special.list = () => answer;
  await rote.call("special", { name: "list" });
  await rote.call("addNote", { text });
  const { questions } = await rote.data("play", "compile");
  async function run(next) {
    [shop.special.list, shop.notes] = [() => next, []];
    const { code } = await rote.run(["play", "run", "w", "--yes"], { exit: null });
    return [code, ...shop.notes];
  }
  return { rote, questions, run };
}

async function paste(rote, command) {
  await rote.ok(...pastedWords(command));
  return (await rote.data("play", "compile", "--force")).questions;
}

Deno.test("a warning is not raised for less than it was shown, until a rule says when", async () => {
  for (const [which, expected] of [[0, [0]], [1, [0, "1 critical alerts"]]]) {
    await using shop = new Shop();
    const seen = alerts("critical", "critical", "warning");
    const { rote, questions, run } = await noted(shop, seen, "2 critical alerts");
    const more = alerts("critical", "critical", "critical", "warning", "warning");
    assert.deepEqual(await run(more), [0, "3 critical alerts"]);
    assert.deepEqual(await run(alerts("critical", "warning", "warning")), [7]);
    const { commands } = questions.find(({ shown }) => /never less than 2/.test(shown));
    await paste(rote, commands[which]);
    assert.deepEqual(await run(alerts("critical", "warning", "warning")), expected);
  }
});

Deno.test("a warning of too little is not raised for more", async () => {
  await using shop = new Shop();
  const { run } = await noted(shop, { stock: 13 }, "Stock is low: 13 left");
  assert.deepEqual(await run({ stock: 4 }), [0, "Stock is low: 4 left"]);
  assert.deepEqual(await run({ stock: 90 }), [7]);
});

Deno.test("a report is written whatever its figures are", async () => {
  for (const text of ["Daily report: 2 critical alerts", "2 of 3 alerts are critical"]) {
    await using shop = new Shop();
    const { run } = await noted(shop, alerts("critical", "critical", "warning"), text);
    const next = alerts("warning", "warning", "warning");
    assert.deepEqual(await run(next), [0, text.replace("2", "0")]);
  }
});

Deno.test("progress that was shown unfinished stops a run once it is complete", async () => {
  await using shop = new Shop();
  const tasks = (...all) => all.map((state) => ({ state }));
  const { run } = await noted(shop, tasks("closed", "closed", "open"), "2 of 3 tasks done");
  assert.deepEqual(await run(tasks("closed", "open", "open", "open")), [0, "1 of 4 tasks done"]);
  assert.deepEqual(await run(tasks("closed", "closed")), [7]);
});

Deno.test("an unused list is expected with such labels, texts and ages as it had", async () => {
  await using shop = new Shop();
  const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();
  const issue = { labels: ["bug"], body: "It crashes", updated_at: daysAgo(20.5) };
  const { run } = await noted(shop, [issue], "Closing");
  assert.deepEqual(await run([{ ...issue, updated_at: daysAgo(20.2) }]), [0, "Closing"]);
  for (const change of [{ labels: ["keep"] }, { body: "Fixed" }, { updated_at: daysAgo(1) }]) {
    assert.deepEqual(await run([{ ...issue, ...change }]), [7]);
  }
});

Deno.test("a question with no ready answer gives the forms of one, which work when filled in", async () => {
  await using shop = new Shop();
  const { rote, questions, run } = await noted(shop, { tag: "v2.3.4" }, "v2.3.5");
  const [bind, answer] = questions[0].forms.map(({ command }) => command);
  assert.equal(questions[0].forms.length, 2);
  await rote.ok(...pastedWords(answer.replace("VALUE", "v3.0.0")), "--yes");
  assert.equal(shop.notes.at(-1), "v3.0.0");
  const next = '.tag | sub("(?<n>[0-9]+)$"; .n | tonumber + 1 | tostring)';
  assert.deepEqual(await paste(rote, bind.replace("QUERY", () => next)), []);
  assert.deepEqual(await run({ tag: "v1.0.9" }), [0, "v1.0.10"]);
});

Deno.test("a figure that only looks worked out can be declared fixed", async () => {
  await using shop = new Shop();
  const { rote, questions, run } = await noted(shop, { open: 4 }, "Meet in room 217");
  assert.match(await rote.ok("play", "compile"), /if the value is always the same: rote rule @2/);
  const { command } = questions[0].forms.find(({ command }) => command.includes("--const"));
  await paste(rote, command);
  assert.deepEqual(await run({ open: 4 }), [0, "Meet in room 217"]);
});

const EVENTS = openapi({
  "/events": {
    get: operation("listEvents", [parameter("time_max", "query"), parameter("day", "query")]),
  },
  "/events/{id}": { delete: operation("deleteEvent", [parameter("id")]) },
});

Deno.test("an item exactly on the bound of a search stops a run, unless one was shown", async () => {
  const events = ["09:00", "10:00", "12:00"]
    .map((time, at) => ({ id: `ev_${at}x9f`, start: `2027-01-08 ${time}:00` }));
  const answer = ({ query }) => events.filter(({ start }) => start <= query.time_max);
  for (const [shown, stops] of [["11:30", true], ["10:00", false]]) {
    await using session = await specSession(EVENTS, { answer });
    const at = (time) => ({ until: `2027-01-08 ${time}:00` });
    await session.work.set(at(shown));
    await session.send("listEvents", { time_max: at(shown).until });
    for (const { id } of events.slice(0, 2)) await session.send("deleteEvent", { id });
    await session.work.compile();
    await session.rote.run("w", at("12:30"), YES);
    const onBound = session.rote.run("w", at("12:00"), YES);
    await (stops ? assert.rejects(onBound, STOPS) : onBound);
    assert.equal(session.web.requests.at(-1).method, stops ? "GET" : "DELETE");
  }
});

Deno.test("what a search only echoes is not expected again", async () => {
  const answer = ({ query: { day } }) => [{ id: "ev_1x9f", day, state: "over" }];
  await using session = await specSession(EVENTS, { answer });
  await session.work.set({ day: "2027-01-08" });
  await session.send("listEvents", { day: "2027-01-08" });
  await session.send("deleteEvent", { id: "reminder" });
  await session.work.compile();
  await session.rote.run("w", { day: "2027-02-01" }, YES);
  assert.equal(session.web.requests.at(-1).method, "DELETE");
});

const SHELF = openapi({
  "/labels": { get: operation("listLabels") },
  "/labels/{id}": { delete: operation("deleteLabel", [parameter("id")]) },
  "/issues": { get: operation("listIssues") },
  "/stock/{id}": {
    get: operation("getStock", [parameter("id")]),
    put: operation("setStock", [parameter("id"), parameter("stock", "query", { type: "integer" })]),
  },
});

Deno.test("what no item of another list refers to is found, unaided or by a rule", async () => {
  const rule = "@1 .[] | select(.name | IN(@2{map(.labels[].name)}[]) | not)";
  for (const isStated of [false, true]) {
    const labels = ["bug", "old", "docs", "misc"].map((name) => ({ id: `lab_${name}7`, name }));
    let used = [0, 2];
    const answer = ({ path }) =>
      path === "/issues" ? used.map((at) => ({ labels: [labels[at]] })) : labels;
    await using session = await specSession(SHELF, { answer });
    for (const list of ["listLabels", "listIssues"]) await session.send(list, {});
    for (const id of ["lab_old7", "lab_misc7"]) await session.send("deleteLabel", { id });
    const cli = new Cli({ ROTE_HOME: session.home });
    if (isStated) await cli.ok("rule", "@3", "@4", "--for-each", rule, "-w", "w");
    await session.work.compile();
    [used, session.web.requests.length] = [[0, 1, 3], 0];
    await session.rote.run("w", {}, YES);
    const deleted = session.web.requests.filter(({ method }) => method === "DELETE");
    assert.deepEqual(deleted.map(({ path }) => path), ["/labels/lab_docs7"]);
  }
});

Deno.test("a sum with a zero in it is not taken for a copy of the other term", async () => {
  const stocks = { "/stock/old": 0, "/stock/new": 13 };
  await using session = await specSession(SHELF, {
    answer: ({ path }) => ({ path, stock: stocks[path] }),
  });
  for (const id of ["old", "new"]) await session.send("getStock", { id });
  await session.send("setStock", { id: "new", stock: 13 });
  await session.work.call("api", "deleteLabel", { id: "@1{.path | length}" });
  await session.work.compile();
  stocks["/stock/old"] = 4;
  const { message } = await session.rote.run("w", {}, YES).catch((error) => error);
  assert.match(message, /found: \[13,17\]/);
});

Deno.test("a query beside a typed condition adds no guard", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  shop.special.list = () => [];
  await rote.ok(await rote.call("special", { name: "list" }), 'map(select(.state == "open"))');
  await rote.call("addNote", { text: "Clear" }, "--if", "@1 length == 0");
  await rote.ok("play", "compile");
  shop.special.list = () => [{ state: "open" }];
  await rote.ok("play", "run", "w", "--yes");
  assert.deepEqual(shop.notes, ["Clear"]);
});

Deno.test("a condition given to a loop made by hand leaves it a loop", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  shop.special.list = () => alerts("low", "low");
  await rote.call("special", { name: "list" });
  for (const { id } of alerts("low", "low")) await rote.call("addNote", { text: id });
  await paste(rote, "rote rule @2 @3 --if '@1 length < 9'");
  [shop.special.list, shop.notes] = [() => alerts("low", "low", "low"), []];
  await rote.ok("play", "run", "w", "--yes");
  assert.deepEqual(shop.notes, ["al_0x9f", "al_1x9f", "al_2x9f"]);
});

Deno.test("a write that the next one overwrote is pointed out", async () => {
  await using session = await specSession(SHELF, { answer: () => ({}) });
  for (const stock of [9, 10]) await session.send("setStock", { id: "lamp", stock });
  const { notes } = await session.work.compile();
  assert.match(notes[0].message, /overwritten by @2; if it was a slip, rote skip @1/);
});
