import assert from "node:assert/strict";
import { Cli, writePlay } from "../support/cli.ts";
import { shopSession } from "../support/library.ts";
import { call, MAY_NOTE, statusesOf, when } from "../support/plays.ts";
import { Shop } from "../support/servers.ts";

const YES = { approve: () => true };
const FOUND_OR_MADE = "(.[] | select(.name == $label) | .id) // @create{.count}";
const note = (text, more) => call("addNote", { text }, { after: ["create"], ...more });

/** A Play that creates a label if it is missing, and then does these steps. */
function playOf(steps, body) {
  const missing = when({ step: "labels", path: "all(.name != $label)" }, "eq", true);
  return writePlay({
    ...MAY_NOTE,
    parameters: [{ name: "label", default: "bug" }],
    steps: {
      labels: call("special", { name: "labels" }),
      create: call("addNote", { text: "create" }, missing),
      ...steps,
    },
  }, body);
}

async function labelSession() {
  const session = await shopSession();
  session.shop.special.labels = () => [{ id: 71, name: "bug" }];
  return session;
}

Deno.test("a skipped step in after reads as null, in arguments, loops and conditions", async () => {
  await using session = await labelSession();
  const play = playOf({
    attach: note(`attach @labels{${FOUND_OR_MADE}}`),
    fallback: note("fallback @create{.count // 0} @jq{@create{.tags | map(.id)} // 5}"),
    none: note("$item", { for_each: ".tags[]", for_each_source: "create" }),
    listed: note("$item", { for_each: '@create{.tags} // ["listed"]' }),
    absent: note("absent", when({ step: "create", path: ".count" }, "eq", null)),
    along: note("along @create{.count}", { after: [] }),
    named: note("named", { depends_on: ["create"] }),
  }, `out.result(await ctx.query("labels", ${JSON.stringify(FOUND_OR_MADE)}));`);
  const run = await session.rote.run(play, {}, YES);
  assert.deepEqual(session.shop.notes.sort(), ["absent", "attach 71", "fallback 0 5", "listed"]);
  assert.partialDeepStrictEqual(statusesOf(run), { along: "skipped", named: "skipped" });
  assert.equal(run.result, 71);

  session.shop.notes.length = 0;
  await session.rote.run(playOf({ attach: note(`attach @labels{${FOUND_OR_MADE}}`) }), {
    label: "new",
  }, YES);
  assert.deepEqual(session.shop.notes, ["create", "attach 1"]);
});

Deno.test("a null that comes from a skipped step is never sent", async () => {
  await using session = await labelSession();
  const texts = [
    "@create{.count}",
    "number @create{.count}",
    '@create{"#\\(.count)"}',
    "@labels{.[5].id // @create{.count}}",
    '@jq{"#" + (@create{.count} | tostring)}',
    "@jq{{id: @create{.count}} | tojson}",
  ];
  const steps = Object.fromEntries(texts.map((text, at) => [`send${at}`, note(text)]));
  steps.send_each = note("#$id", { for_each: "@labels{.} | map({id: @create{.count}})" });
  const { details } = await session.rote.run(playOf(steps), {}, YES).catch((error) => error);
  for (const name of Object.keys(steps)) {
    assert.match(details.steps[name].message ?? "it was sent", /since @create was skipped/, name);
  }
  assert.deepEqual(session.shop.notes, []);
});

Deno.test("in a workspace, a response whose --if was false reads as null", async () => {
  await using shop = new Shop();
  shop.special.labels = () => [{ id: 71, name: "bug" }];
  const rote = await new Cli().connect(shop);
  await rote.ok("set", "label=bug");
  await rote.call("special", { name: "labels" });
  await rote.call("addNote", { text: "create" }, "--if", "@1 all(.name != $label)");
  await rote.ok("@1", FOUND_OR_MADE.replace("create", "2"), "-s", "id");
  await rote.call("addNote", { text: "attach $id" }, "--if", "@2 . == null");
  await rote.call("addNote", { text: "$item" }, "--for-each", "@2 .tags[]");
  const refusal = await rote.fails(1, "shop_call", "addNote", { text: "attach @2{.count}" });
  assert.match(refusal, /since @2 was skipped/);
  assert.deepEqual(shop.notes, ["attach 71"]);
});
