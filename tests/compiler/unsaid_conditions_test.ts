/** Conditions that an agent had in mind, and that one trace shows from one side only. */
import assert from "node:assert/strict";
import { Cli } from "../support/cli.ts";
import { specSession } from "../support/library.ts";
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
  const words = command.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ""));
  await rote.ok(...words.slice(1));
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

Deno.test("a question with no ready answer gives the forms of one, which work when filled in", async () => {
  await using shop = new Shop();
  const { rote, questions, run } = await noted(shop, { tag: "v2.3.4" }, "v2.3.5");
  const [bind, answer] = questions[0].forms.map(({ command }) => command);
  assert.equal(questions[0].forms.length, 2);
  await rote.ok(...answer.replace("VALUE", "v3.0.0").split(" ").slice(1), "--yes");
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
