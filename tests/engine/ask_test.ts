import assert from "node:assert/strict";
import { askRequest, callRequest } from "../../runtime/plays/format/fixture.ts";
import { Cli, filesHolding, writePlay } from "../support/cli.ts";
import { shopSession } from "../support/library.ts";
import { call, MAY_NOTE, statusesOf } from "../support/plays.ts";
import { Shop } from "../support/servers.ts";

const YES = { approve: () => true };
const note = (text, more) => call("addNote", { text }, more);
const ask = (question, more) => ({ type: "ask", question, ...more });

const RATING = {
  ...MAY_NOTE,
  parameters: [{ name: "customer", required: true }],
  steps: {
    begin: note("begin"),
    list: call("listOrders", { customer: "$customer" }),
    title: ask("A title for $customer?", { data: { orders: "@list{[.items[].id]}" } }),
    stars: ask("How good is $id?", { for_each: "@list{.items}", answer_type: "integer" }),
    tell: note("@title{.}: @stars{add}"),
  },
};

Deno.test("a run pauses at its questions, and the command that it prints goes on", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const play = writePlay(RATING, 'out.result(ctx.step("stars").outcome.output.body);');
  const { stdout, stderr } = await rote.run(["play", "run", play, "ada", "-y", "--output=json"], {
    exit: 7,
  });
  assert.equal(stdout, "");
  assert.match(stderr, /title \(string\): A title for ada\?\s+orders: \["a1","a2"\]/);
  assert.match(stderr, /stars\.1 \(integer\): How good is a2\?/);
  const words = /hint: rote (.*)/.exec(stderr)[1].split(" ");
  const resume = words.slice(0, words.indexOf("--answer"));
  assert.equal(
    words.slice(resume.length).join(" "),
    "--answer title=VALUE --answer stars.0=VALUE --answer stars.1=VALUE",
  );
  assert.partialDeepStrictEqual((await rote.data("stats")).plays, [{
    paused: 1,
    success_rate: null,
  }]);

  const refusals = {
    "titel=x": /no question titel; did you mean title/,
    "stars=1": /stars\.INDEX/,
    "stars.2=1": /its loop has 2 items/,
    "stars.0=many": /must be an integer/,
    "title": /NAME=VALUE/,
    [`title=${shop.token}`]: /holds the credential/,
  };
  for (const [answer, reason] of Object.entries(refusals)) {
    assert.match(await rote.fails(2, ...resume, "--answer", answer), reason);
  }
  assert.deepEqual(filesHolding(rote.home, shop.token), []);

  const partly = [...resume, "--answer", "title=a=b, $customer", "--answer", "stars.1=4"];
  const { data, error } = await rote.reply(partly, { exit: 7 });
  assert.deepEqual([error.code, data.status], ["answer_needed", "paused"]);
  assert.deepEqual(error.questions, [
    { name: "stars.0", question: "How good is a1?", data: {}, answer_type: "integer" },
  ]);
  assert.partialDeepStrictEqual(statusesOf(data), { stars: "paused", tell: "blocked" });
  assert.match(await rote.fails(2, ...resume, "--answer", "stars.1=5"), /has gone on with 4/);
  assert.equal(await rote.ok(...resume, "--answer", "stars.0=3"), "[3,4]");
  assert.deepEqual(shop.notes, ["begin", "a=b, $customer: 7"]);
  assert.partialDeepStrictEqual((await rote.data("stats")).plays, [{ runs: 1, success_rate: 1 }]);
  // The run has kept one @N through its pauses, so its workspace compiles.
  assert.deepEqual(await rote.query("@1", "."), [3, 4]);
  await rote.ok("play", "compile", "w");
});

Deno.test("answers given up front outlast a pause, in a called Play too", async () => {
  await using session = await shopSession();
  const inner = writePlay({ steps: { word: ask("Which word?") } });
  const steps = {
    inner: { type: "play", play: inner, for_each: "@jq{[1, 2]}" },
    last: ask("Sure?", { depends_on: ["inner"], answer_type: "boolean", expect: ["."] }),
    tell: note('@inner{map(.word) | join(" ")} @last{.}'),
  };
  const play = writePlay({ ...MAY_NOTE, steps });
  const answers = { last: true, "inner.0.word": "one" };
  const { details } = await session.rote.run(play, {}, { ...YES, answers }).catch((error) => error);
  assert.deepEqual(details.questions.map(({ name }) => name), ["inner.1.word"]);
  await session.rote.run(play, {}, { resume: details.run_id, answers: { "inner.1.word": "two" } });
  assert.deepEqual(session.shop.notes, ["one two true"]);

  const all = { ...answers, "inner.1.word": "two", "inner.2.word": "three" };
  const { withheld } = await session.rote.run(play, {}, { rehearse: true, answers: all });
  assert.match(withheld[0].request, /one two true/);
  assert.match(session.warnings.join("\n"), /^the answer to inner\.2\.word was not used[^\n]*$/);
  await assert.rejects(session.rote.run(play, {}, { answers: { ...all, last: false } }), {
    code: "not_demonstrated",
  });
});

Deno.test("a fixture answers questions in order, and a fork pauses and goes on", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const exchange = (step, request, answer) => ({ step, request, payload: JSON.stringify(answer) });
  const shopCall = (operation, given) => callRequest({ adapter: "shop", operation }, given);
  const exchanges = [
    exchange("begin", shopCall("addNote", { text: "begin" }), { count: 1 }),
    exchange("list", shopCall("listOrders", { customer: "ada" }), {
      items: [{ id: "x" }, { id: "y" }],
    }),
    exchange("title", askRequest("title"), "fine"),
    exchange("stars", askRequest("stars"), 5),
    exchange("stars", askRequest("stars"), 1),
    exchange("tell", shopCall("addNote", { text: "fine: 6" }), { count: 2 }),
  ];
  const fixture = { format: 1, parameters: { customer: "ada" }, exchanges, result: [5, 1] };
  const play = writePlay(RATING, 'out.result(await ctx.query("stars", "."));', {
    ".rote/fixture.json": JSON.stringify(fixture),
  });
  await rote.ok("play", "test", play);

  const paused = await rote.fails(
    7,
    "play",
    "fork",
    play,
    "--params",
    "customer=ada",
    "--replay",
    "-y",
  );
  assert.match(paused, /rote replay --resume -w made-fork --answer title=VALUE/);
  const answers = ["title=good", "stars.0=1", "stars.1=2"].flatMap((one) => ["--answer", one]);
  await rote.ok("replay", "--resume", ...answers);
  assert.deepEqual(shop.notes, ["begin", "good: 3"]);
  assert.deepEqual(await rote.query("@4", "."), [1, 2]);
  await rote.ok("play", "compile", "made-fork", "--name", "copy");
  await rote.fails(7, "play", "run", "copy", "-y");
});
