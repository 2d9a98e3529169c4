/** A loop means the same when it is recorded, replayed and exported, and it stops when it should. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { Cli, writePlay } from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";
import { call, MAY_NOTE, startHeard, writeTypeScript } from "../support/plays.ts";
import { jsonText, Shop } from "../support/servers.ts";

/** Lets `refusal` answer a POST in the shop's place, and gives the texts that were tried. */
function guard(shop, refusal) {
  const [{ answer }, tried] = [shop, []];
  shop.answer = (request) => {
    if (request.method !== "POST") return answer(request);
    tried.push(JSON.parse(request.body).text);
    return refusal(tried.at(-1)) || answer(request);
  };
  return tried;
}

const refused = (status, headers) => new Response("{}", { status, headers });

const LOOPS = {
  calls: () => ["shop_call", "addNote", { text: "$id" }],
  processes: ({ url, token }) => [
    ..."proc run --env ID=$id -- sh -c".split(" "),
    'curl -fsS --noproxy "*" -H "authorization: Bearer $2" -d "{\\"text\\":\\"$ID\\"}" "$1"',
    "sh",
    `${url}/notes`,
    token,
  ],
};

for (const [kind, loopOf] of Object.entries(LOOPS)) {
  testNeeding(["curl"], `when item 2 of 3 ${kind} fails, the third does not start`, async () => {
    await using shop = new Shop();
    const rote = await new Cli().connect(shop);
    await rote.call("listOrders", { customer: "bo" });
    // The process is given a token that the vault does not hold.
    const { answer } = shop;
    shop.answer = (request) => {
      request.headers.set("authorization", `Bearer ${shop.token}`);
      return answer(request);
    };
    const [first, second, ...rest] = loopOf({ url: shop.url, token: "none" });
    const loop = (...flags) => [first, second, "--for-each", "@1 .items", ...flags, ...rest];
    await rote.ok(...loop());
    await rote.ok("play", "compile", "--name", "notes");
    const script = join(rote.cwd, "flow.sh");
    await rote.ok("export", script);

    const tried = guard(shop, (text) => text === "b2" && refused(422));
    for (const words of [loop(), ["run", "notes", "--yes"], ["run", script, "--yes"]]) {
      assert.match(await rote.fails(1, ...words), /1 of 3 items failed, and 1 was not started/);
      assert.deepEqual(tried.splice(0), ["b1", "b2"], words.join(" "));
    }
    const runs = ["notes", script].map((play) => ["run", play, "--keep-going"]);
    for (const words of [loop("--keep-going"), ...runs]) {
      await rote.fails(1, ...words);
      assert.deepEqual(tried.splice(0), ["b1", "b2", "b3"]);
    }
  });
}

const MANY = {
  ...MAY_NOTE,
  parameters: [{ name: "count", type: "integer" }],
  steps: {
    notes: call("addNote", { text: "n$item" }, { for_each: "@jq{[range($count)]}" }),
  },
};

Deno.test("an outage stops a fan-out even with --keep-going, and a resume does the rest", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const play = writePlay(MANY);
  let outage;
  const tried = guard(shop, () => shop.notes.length >= 10 && outage?.());
  for (
    const [exit, answer] of [
      [4, () => refused(401)],
      [1, () => refused(429, { "retry-after": "3600" })],
      [1, () => refused(403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "9999999999" })],
      [1, () => refused(503)],
    ]
  ) {
    [outage, shop.notes, tried.length] = [answer, [], 0];
    assert.match(
      await rote.fails(exit, "run", play, "100", "--yes", "--keep-going"),
      /not started/,
    );
    assert.ok(tried.length <= 10 + 8 + 5, `${tried.length} requests`);
    outage = undefined;
    const isOpen = answer().status === 503;
    if (isOpen) await rote.fails(6, "run", play, "--resume", "latest");
    await rote.ok("run", play, "--resume", "latest", ...isOpen ? ["--force-resume"] : []);
    assert.deepEqual([shop.notes.length, new Set(shop.notes).size], [100, 100]);
  }
});

Deno.test("it stops a loop over a called Play, and one in a script Play that catches errors", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const tried = guard(shop, () => refused(503));
  const play = writePlay({ ...MAY_NOTE, steps: { note: call("addNote", { text: "a" }) } });
  const each = { type: "play", play, for_each: "@jq{[range(40)]}", max_concurrency: 1 };
  await rote.fails(1, "run", writePlay({ steps: { each } }), "--yes", "--keep-going");
  assert.equal(tried.splice(0).length, 5);
  const loop =
    'for (let n = 0; n < 40; n++) await shop.call("addNote", { text: "a" }).catch(() => {});';
  await rote.ok("run", writeTypeScript(MAY_NOTE, loop), "--yes");
  assert.equal(tried.length, 5);
});

Deno.test("an interrupted loop or batch keeps its answers, and doubts only what was sent", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  await rote.call("listOrders", { customer: "bo" });
  const [{ answer }, ended] = [shop, Promise.withResolvers()];
  const interrupt = async (open, ...words) => {
    const [arrived, before] = [Promise.withResolvers(), shop.notes.length];
    shop.answer = async (request) => {
      const given = await answer(request);
      if (shop.notes.length === before + 1 + open) arrived.resolve();
      return given.count === before + 1 ? given : ended.promise;
    };
    const child = startHeard(rote, ...words);
    await arrived.promise;
    child.kill("SIGINT");
    await child.status;
    return await child.said;
  };
  await interrupt(1, "shop_call", "addNote", '{"text":"$id"}', "--for-each", "@1 .items");
  assert.deepEqual(await rote.query("@2", "."), [{ count: 1 }, null]);
  const calls = Array(30).fill({ tool_name: "addNote", arguments: { text: "a" } });
  const said = await interrupt(20, "shop_batch_call", JSON.stringify(calls), "--parallel");
  ended.resolve({});
  assert.equal(/with item (.*) in doubt/.exec(said)[1].split(",").length, 20);
  assert.deepEqual(await rote.query("@3", "[.results[].result | values]"), [{ count: 3 }]);
});

Deno.test("writes that a rate limit turns away are sent again, and each is done once", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  let window = { end: 0, left: 0 };
  const tried = guard(shop, () => {
    if (Date.now() > window.end) window = { end: Date.now() + 300, left: 20 };
    return window.left-- <= 0 && refused(429, { "retry-after": "0.3" });
  });
  await rote.ok("run", writePlay(MANY), "100", "--yes");
  assert.deepEqual([shop.notes.length, new Set(shop.notes).size], [100, 100]);
  assert.ok(tried.length < 200, `${tried.length} requests`);
});

Deno.test("a batch goes on after a call that fails, and not after a rejected credential", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const tried = guard(shop, (text) => ({ b: jsonText("{}", 422), d: refused(401) })[text]);
  const calls = [..."abcde"].map((text) => ({ tool_name: "addNote", arguments: { text } }));
  await rote.run(["shop_batch_call", calls], { exit: 1 });
  assert.deepEqual(tried, [..."abcd"]);
  assert.match(await rote.query("@1", ".results[4].error"), /it was not sent/);
});
