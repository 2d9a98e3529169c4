import assert from "node:assert/strict";
import fc from "fast-check";
import { readDefinition } from "../../runtime/plays/format/definition.ts";
import { IS_THOROUGH } from "../support/depth.ts";
import { shopSession } from "../support/library.ts";

import { jsonText } from "../support/servers.ts";

const YES = { approve: () => true };
const definitionOf = ({ path }) => readDefinition(Deno.readTextFileSync(path), "");
const needsOf = (play) =>
  Object.fromEntries(definitionOf(play).steps.map(({ name, needs }) => [name, needs]));

async function recordChain({ work }) {
  await work.set({ customer: "ada", limit: "10", state: "open" });
  await work.probe("shop", "orders");
  await work.call("shop", "listOrders", { customer: "nope" }).catch(() => {});
  await work.call("shop", "listOrders", {
    customer: "$customer",
    limit: "$limit",
    state: "$state",
  });
  await work.query(3, ".content[0].text | fromjson | .items[-1].id", { save: "order" });
  await work.call("shop", "getOrder", { id: "$order" });
  await work.query(4, "{label}");
}

Deno.test("a chain compiles without its dead ends, and replays with other inputs", async () => {
  await using session = await shopSession();
  await recordChain(session);
  const play = await session.work.compile({ params: ["customer", "limit", "state"] });
  assert.deepEqual(play.omitted, [{ id: 1, reason: "probe" }, { id: 2, reason: "failed" }]);
  assert.deepEqual(definitionOf(play).parameters, [
    {
      name: "customer",
      type: "string",
      required: false,
      description: "Whose orders",
      default: "ada",
    },
    { name: "limit", type: "integer", required: false, description: "At most 1000", default: 10 },
    {
      name: "state",
      type: "string",
      required: false,
      description: "",
      default: "open",
      choices: ["closed", "open"],
    },
  ]);
  assert.deepEqual(definitionOf(play).steps[1].arguments, { id: "@list_orders{.items[-1].id}" });
  assert.deepEqual((await session.rote.run("w", { customer: "bo" })).result, {
    label: "label of b3",
  });
  assert.deepEqual((await session.rote.run("w")).result, { label: "label of a2" });
});

Deno.test("the same work gives the same bytes in another home, against another server", async () => {
  const sources = [];
  for (const _ of [1, 2]) {
    await using session = await shopSession();
    await recordChain(session);
    const { path } = await session.work.compile({ params: ["customer"] });
    sources.push(
      [path, path.replace("main.ts", "resources/contracts.json")].map((file) =>
        Deno.readTextFileSync(file)
      ),
    );
  }
  assert.deepEqual(sources[0], sources[1]);
});

Deno.test("variables in queries become parameters, constants or edges", async () => {
  await using session = await shopSession();
  const { work, rote } = session;
  await work.set({ customer: "ada", at: 1, prefix: 'the "' });
  await work.call("shop", "listOrders", { customer: "$customer" });
  await work.query(1, ".items | length", { save: "count" });
  await work.call("shop", "getOrder", { id: "@1{.result.items[$at].id}" });
  await work.query(2, '$prefix + "\\(.id) of \\($count), after \\(@1{.items[0].id})" # why not }');
  await work.compile({ params: ["customer", "at"] });
  assert.equal((await rote.run("w", { customer: "bo", at: 2 })).result, 'the "b3 of 3, after b1');
});

Deno.test("a query that iterates gives a list, whatever the length", async () => {
  await using session = await shopSession();
  const { work, rote, shop } = session;
  shop.orders.one = ["o1"];
  await work.set({ customer: "one" });
  await work.call("shop", "listOrders", { customer: "$customer" });
  await work.query(1, ".items[].id");
  await work.compile({ params: ["customer"] });
  for (const customer of ["one", "bo", "cy"]) {
    assert.deepEqual((await rote.run("w", { customer })).result, shop.orders[customer]);
  }
});

Deno.test("the result can be chosen, and is the last response if no query shows one", async () => {
  await using session = await shopSession();
  const { work, rote } = session;
  await work.call("shop", "listOrders", { customer: "ada" });
  await work.query(1, ".items[0].id", { save: "order" });
  await work.call("shop", "getOrder", { id: "$order" });
  await work.compile({ name: "whole" });
  assert.deepEqual((await rote.run("whole")).result, { id: "a1", label: "label of a1" });
  const chosen = await work.compile({
    name: "chosen",
    result: { id: 1, query: "$.items | length" },
  });
  assert.deepEqual([chosen.omitted, (await rote.run("chosen")).result], [[{
    id: 2,
    reason: "unused",
  }], 2]);
});

Deno.test("reads run together, and a write keeps its place among them", async () => {
  await using session = await shopSession();
  const { work } = session;
  await work.call("shop", "getOrder", { id: "a" });
  await work.call("shop", "getOrder", { id: "b" });
  await work.call("shop", "addNote", { text: "@1{.label}" });
  await work.call("shop", "listNotes");
  assert.deepEqual(needsOf(await work.compile()), {
    get_order: [],
    get_order_2: [],
    add_note: ["get_order", "get_order_2"],
    list_notes: ["add_note"],
  });
  work.skip(2);
  await assert.rejects(work.compile(), { code: "already_exists" });
  assert.deepEqual(Object.keys(needsOf(await work.compile({ force: true }))), [
    "get_order",
    "add_note",
    "list_notes",
  ]);
});

Deno.test("a trace that does not say what its method is gets refused", async () => {
  await using session = await shopSession();
  const { work } = session;
  await assert.rejects(work.compile(), /no successful call/);
  for (const customer of ["ada", "bo"]) {
    await work.set({ customer, idle: "x" });
    await work.call("shop", "listOrders", { customer: "$customer" });
  }
  await assert.rejects(work.compile({ params: ["custmer"] }), /did you mean customer/);

  await assert.rejects(work.compile({ params: ["customer"] }), /different values: "ada" and "bo"/);
  await work.call("shop", "getOrder", { id: "@1{.items[0].id}" });
  work.skip(1);
  await assert.rejects(work.compile({ params: ["customer"] }), /would need @1, which is skipped/);
  work.skip(3);
  await assert.rejects(work.compile({ param: { other: "y" } }), /would use the parameter other/);
});

Deno.test("whatever text was recorded, the Play sends what the recording would have", async () => {
  await using session = await shopSession();
  const { rote, shop } = session;
  const piece = fc.constantFrom(
    ..."$p $c $pp $ @ @1{.id} @jq{1} @get_order{.} { } */ /* ' \" \\ ` ${x} # : - --- << 007 null true a é 😀"
      .split(" "),
    ..."\n|\r\n| |\t|\u2028|\u00a0|\ufeff|\0|".split("|"),
  );
  const text = fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join(""));
  const value = fc.oneof(
    text,
    fc.constantFrom(5, true, 12345678901234567890n),
    fc.dictionary(text, text, { maxKeys: 2 }),
  );
  let count = 0;
  await fc.assert(
    fc.asyncProperty(
      text,
      value,
      value,
      text,
      fc.boolean(),
      async (p, c, extra, other, literal) => {
        const work = rote.workspace(`w${count++}`);
        const record = async (given) => {
          await work.set({ p: given, c });
          await work.call("shop", "addNote", { text: "$p" });
          await work.call("shop", "addNote", { text: "x", extra }, { literal });
          return shop.calls.slice(-2).map(({ body }) => body);
        };
        await work.call("shop", "getOrder", { id: "first" });
        const recorded = await record(p);
        await work.compile({ params: ["p"], keep: [1], description: other });
        for (const [values, expected] of [[{}, recorded], [{ p: other }, await record(other)]]) {
          await rote.run(work.name, values, YES);
          assert.deepEqual(shop.calls.slice(-2).map(({ body }) => body), expected);
        }
      },
    ),
    { seed: 1, numRuns: IS_THOROUGH ? 100 : 15 },
  );
});

Deno.test("a recorded null stays null, a number keeps its spelling, and a null result is refused", async () => {
  await using session = await shopSession();
  const { work, rote, shop } = session;
  shop.special.release = () => jsonText('{"version": 1.10, "owner": null}');
  await work.call("shop", "special", { name: "release" });
  await work.query(1, ".owner", { save: "owner" });
  await work.call("shop", "addNote", { text: "@1{.version}", extra: "$owner" });
  await work.compile({ params: ["owner"] });
  await rote.run("w", {}, YES);
  const sent = shop.calls.filter(({ body }) => body).map(({ body }) => body);
  assert.deepEqual(sent, Array(2).fill('{"text":"1.10","extra":null}'));
  await work.query(2, ".absent");
  await assert.rejects(work.compile({ name: "other" }), /which gave null/);
});
