import assert from "node:assert/strict";
import { BIN, Cli, writeFiles } from "../../support/cli.ts";
import { specSession } from "../../support/library.ts";
import { openapi, operation, Shop } from "../../support/servers.ts";

const write = (text, ...flags) => ["shop_call", "addNote", { text }, ...flags];

async function refusal(rote, words) {
  return (await rote.reply(words, { exit: 5 })).error;
}

Deno.test("a write is refused with a token, which fits that call alone, once", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop, "confirm");
  await rote.ok("set", "text=a");
  const { code, workspace, confirm_token: token } = await refusal(rote, write("$text"));
  assert.deepEqual([code, workspace], ["confirmation_required", "w"]);
  assert.deepEqual((await rote.data("ls")).responses, []);

  await rote.ok("set", "text=changed");
  assert.match((await refusal(rote, write("$text", "--confirm", token))).message, /different call/);
  await rote.ok("init", "other");
  await refusal(rote, write("a", "--confirm", token));

  const tries = Array.from(
    { length: 6 },
    () => rote.run(write("a", "--confirm", token, "-w", "w"), { exit: null }),
  );
  assert.deepEqual((await Promise.all(tries)).map(({ code }) => code).sort(), [0, 5, 5, 5, 5, 5]);
  assert.deepEqual(shop.notes, ["a"]);
});

Deno.test("a token expires", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop, "confirm");
  rote.configure('{"confirm_ttl": 0}');
  const { confirm_token: token } = await refusal(rote, write("a"));
  assert.match((await refusal(rote, write("a", "--confirm", token))).message, /expired/);
  assert.deepEqual(shop.notes, []);
});

Deno.test("a missing credential does not use a token up", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop, "confirm");
  const { confirm_token: token } = await refusal(rote, write("a"));
  await rote.ok("token", "remove", "shop");
  await rote.fails(4, ...write("a", "--confirm", token));
  await rote.run(["token", "set", "shop"], { stdin: shop.token });
  await rote.ok(...write("a", "--confirm", token));
  assert.deepEqual(shop.notes, ["a"]);
});

const POST = openapi({ "/a": { post: operation("it") } });

Deno.test("a write that times out is not repeated, and its outcome is unknown", async () => {
  const { promise, resolve } = Promise.withResolvers();
  await using session = await specSession(POST, { answer: () => promise });
  writeFiles(session.home, { "config.jsonc": '{"request_timeout": 0.5}' });
  await assert.rejects(session.send("it"), /no answer within 0.5 s; outcome unknown/);
  resolve({});
  assert.ok(session.web.requests.length <= 1);
});

Deno.test("a write that could not connect is known not to have happened", async () => {
  await using session = await specSession(POST);
  await session.web[Symbol.asyncDispose]();
  await assert.rejects(
    session.send("it"),
    ({ message }) => /no connection/.test(message) && !/unknown/.test(message),
  );
});

Deno.test("a redirect never turns a write into a read that passes for success", async () => {
  let status;
  const answer = ({ path }) =>
    path === "/a" ? new Response(null, { status, headers: { location: "/b" } }) : {};
  await using session = await specSession(POST, { answer });
  status = 301;
  await assert.rejects(session.send("it"), /HTTP 301/);
  status = 307;
  assert.equal((await session.send("it")).method, "POST");
  status = 303;
  assert.equal((await session.send("it")).method, "GET");
});

Deno.test("a write whose process is killed is on record, with its outcome unknown", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const child = new Deno.Command(BIN, {
    args: ["shop_call", "addNote", '{"text":"a"}'],
    env: rote.env,
  }).spawn();
  shop.answer = () => (child.kill("SIGKILL"), child.status);
  await child.status;
  assert.match(await rote.ok("ls"), /@1 +shop addNote .* write, outcome unknown, no answer/);
  assert.match(await rote.fails(2, "play", "compile"), /the write @1 may have happened/);
});

Deno.test("a write's outcome is unknown after a 5xx, or a failure behind its 303", async () => {
  const seeOther = (status) => ({ path }) =>
    new Response(null, path === "/a" ? { status: 303, headers: { location: "/b" } } : { status });
  for (const answer of [() => new Response(null, { status: 504 }), seeOther(401), seeOther(404)]) {
    await using session = await specSession(POST, { answer });
    await assert.rejects(session.send("it"), { code: "call_failed", message: /outcome unknown/ });
  }
});

Deno.test("a batch that is killed is on record with every write that it may have made", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const calls = ["a", "b", "c"].map((text) => ({ tool_name: "addNote", arguments: { text } }));
  const child = new Deno.Command(BIN, {
    args: ["shop_batch_call", JSON.stringify(calls)],
    env: rote.env,
  }).spawn();
  shop.answer = ({ body }) => body.includes("b") ? (child.kill("SIGKILL"), child.status) : {};
  await child.status;
  assert.match(await rote.ok("ls"), /batch +3 calls .* outcome unknown/);
});
