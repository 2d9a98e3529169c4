import assert from "node:assert/strict";
import { bash, stage, Staging } from "../../support/agents/stages.ts";
import { playSource, writeFiles } from "../../support/cli.ts";
import { call, MAY_NOTE } from "../../support/plays.ts";
import { Shop } from "../../support/servers.ts";

const DECLARED = { adapters: ["shop"], write_permissions: [{ adapter: "shop", tool: "addNote" }] };
const request = (customer) => ({ request: JSON.stringify({ customer }), flags: ["--yes"] });

Deno.test("the model goes on from the requests of a Play that stops, or needs an answer", async () => {
  await using shop = new Shop();
  const rote = await new Staging().install({ "1-x.md": stage({ play: "p" }) }, DECLARED).connect(
    shop,
  );
  const halts = [
    [
      call("listOrders", { customer: "$customer" }, { expect: [".items | length == 1"] }),
      /not a case/,
    ],
    [{ type: "ask", question: "Which order?", answer_type: "string" }, /Which order\?/],
  ];
  for (const [halt, reason] of halts) {
    const steps = {
      note: call("addNote", { text: "$customer" }),
      halt: { ...halt, depends_on: ["note"] },
    };
    const front = { name: "p", ...MAY_NOTE, parameters: [{ name: "customer" }], steps };
    writeFiles(rote.home, { "flows/p/main.ts": playSource(front) });
    await rote.ok("play", "approve", "p");
    shop.notes.length = 0;
    const turns = [bash(`rote @1 '"\\($customer) has \\(.count)"' -r > "$OUTPUT"`)];
    assert.equal(await rote.output({ "1-x": turns }, request("ada")), "ada has 1\n");
    const told = (await rote.said("user", "1-x")).join("\n");
    assert.match(told, reason);
    assert.match(told, /@1 shop addNote {"text":"ada"} \(a write, already made\)/);
    assert.deepEqual(shop.notes, ["ada"]);
  }
});

Deno.test("a stage teaches its Play the case that it stopped at", async () => {
  await using shop = new Shop();
  const rote = await new Staging().install({ "1-x.md": stage() }, DECLARED).connect(shop);
  shop.orders = {
    di: ["ord_d7301"],
    ed: ["ord_e4410", "ord_e9928"],
    fy: ["ord_f1153", "ord_f6207", "ord_f8846"],
  };
  const noting = (customer) =>
    bash(
      shop.orders[customer].map((id) => `rote shop_call addNote '{"text": "${id}"}'`).join("; "),
    );
  const answer = bash(`rote @1 '.items | length' > "$OUTPUT"`);
  const list = bash(`rote shop_call listOrders '{"customer": "$customer"}'`);
  await rote.start({ "1-x": [list, noting("di"), answer] }, request("di"));
  await rote.ok("play", "compile", (await rote.events("stage_end"))[0].workspace, "--name", "p");
  await rote.ok("play", "approve", "p");
  rote.install({ "1-x.md": stage({ play: "p" }) }, DECLARED);

  assert.equal(await rote.output({ "1-x": [noting("ed"), answer] }, request("ed")), "2\n");
  assert.partialDeepStrictEqual(await rote.events("play_learned"), [{ play: "p", changed: true }]);
  await rote.fails(5, "play", "run", "p", "customer=fy");
  await rote.ok("play", "approve", "p");
  assert.equal(await rote.output({}, request("fy")), "3\n");
  assert.deepEqual(await rote.events("turn"), []);
  assert.deepEqual(shop.notes, Object.values(shop.orders).flat());
});
