import assert from "node:assert/strict";
import { Cli } from "../support/cli.ts";
import { connected } from "./setup.ts";

const bytesOf = (text) => new TextEncoder().encode(text).length;

Deno.test("stats count runs by Play and model, and estimate tokens from the bytes exchanged", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  async function traffic(...words) {
    const { stdout, stderr } = await rote.run(words, { exit: null });
    return bytesOf(`rote ${words.join(" ")}${stdout}${stderr}`);
  }
  const discovery = await traffic("init", "found") +
    await traffic("model", "set", "large", "--provider", "lab") +
    await traffic("shop_call", "listOrders", '{"customer":"zed"}') +
    await traffic("shop_call", "listOrders", '{"customer":"ada"}') +
    await traffic("@2", '{"größe": (.items | length)}');
  await rote.ok("play", "compile", "--name", "count", "--param", "customer=ada");
  const replay = await traffic("run", "count", "bo");
  const failure = await traffic("run", "count", "zed");
  await rote.ok("run", "count", "bo", "--rehearse");
  await rote.ok(..."run --model small --model-type chat --model-version 1 count cy".split(" "));

  const [{ play, runs, discovery: found, models }] = (await rote.data("stats")).plays;
  assert.deepEqual([play, runs, models.map(({ model }) => model)], ["count", 3, [
    "large",
    "small",
  ]]);
  const tokens = (bytes) => Math.ceil(bytes / 4);
  assert.deepEqual(found, {
    workspace: "found",
    model: "large",
    commands: 5,
    estimated_tokens: tokens(discovery),
    estimated_raw_response_tokens: tokens(
      '{"message":"no such customer"}{"items":[{"id":"a1"},{"id":"a2"}]}'.length,
    ),
  });
  const { median_ms, ...large } = models[0];
  assert.equal(typeof median_ms, "number");
  assert.deepEqual(large, {
    model: "large",
    runs: 2,
    succeeded: 1,
    stopped: 0,
    paused: 0,
    success_rate: 0.5,
    estimated_replay_tokens: tokens(replay),
    estimated_saved_tokens: tokens(discovery) - tokens(replay + failure),
  });
  assert.match(await rote.ok("stats"), /^count +large +2 +50% .* ~\d+\n.*\n.*estimates of tokens/m);
  assert.equal((await rote.data("stats", "count", "--model", "small")).plays[0].runs, 1);
  assert.equal(await rote.ok("stats", "other"), "no runs");
  assert.deepEqual((await rote.data("run", "show")).labels.model_type, "chat");
  assert.equal(await rote.ok("model", "show"), "the model of workspace found is large (lab)");
});

Deno.test("a Play that was written by hand has runs and no discovery", async () => {
  const rote = new Cli();
  await rote.ok("run", "hello");
  const [{ discovery, models: [one] }] = (await rote.data("stats")).plays;
  assert.deepEqual([discovery, one.model, one.estimated_saved_tokens], [null, null, null]);
  assert.match(await rote.fails(2, "model", "set", "large"), /rote init/);
});
