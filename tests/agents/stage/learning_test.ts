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
