import assert from "node:assert/strict";
import { RoteError } from "../../mod.ts";
import { shopSession } from "../support/library.ts";

const YES = { approve: () => true };

Deno.test("a Play that stops learns from the work that finishes the job", async (test) => {
  await using session = await shopSession();
  const { rote, shop } = session;
  shop.orders = {
    di: ["ord_d7301"],
    ed: ["ord_e4410", "ord_e9928"],
    fy: ["ord_f1153", "ord_f6207", "ord_f8846"],
  };
  async function note(work, texts) {
    for (const text of texts) await work.call("shop", "addNote", { text });
    return work;
  }
  async function demonstrate(name, customer, texts = shop.orders[customer]) {
    const work = rote.workspace(name);
    await work.set({ customer });
    await work.call("shop", "listOrders", { customer });
    return await note(work, texts);
  }
  async function notesOfRun(play, customer) {
    shop.notes.length = 0;
    await rote.run(play, { customer }, YES);
    return shop.notes.toSorted();
  }
  const first = await demonstrate("first", "di");

  await test.step("and then does that case alone", async () => {
    await first.compile({ name: "p", param: { customer: "di" }, description: "Notes the orders" });
    const stop = await notesOfRun("p", "ed").catch((error) => error);
    assert.ok(stop instanceof RoteError);
    assert.deepEqual([stop.code, shop.notes], ["not_demonstrated", []]);
    const { workspace } = stop.details;
    await note(rote.workspace(workspace), shop.orders.ed);
    const { changes, demonstrations, path } = await rote.learn("p", { workspaces: [workspace] });
    assert.deepEqual(demonstrations.map((one) => one.workspace), ["first", workspace]);
    assert.ok(changes.expectations.removed.length > 0);
    assert.match(Deno.readTextFileSync(path), /Notes the orders/);
    assert.deepEqual(await notesOfRun("p", "fy"), shop.orders.fy);
  });

  await test.step("but not from work that contradicts what it was shown", async () => {
    await demonstrate("odd", "ed", ["something else"]);
    await assert.rejects(rote.learn("p", { workspaces: ["odd"] }), { code: "cannot_compile" });
    assert.equal((await rote.learn("p")).demonstrations.length, 2);
  });

  await test.step("and can forget its first demonstration", async () => {
    assert.equal((await rote.learn("p", { drop: ["first"] })).demonstrations.length, 1);
    assert.deepEqual(await notesOfRun("p", "fy"), shop.orders.fy);
  });

  await test.step("as it would from both traces at once", async () => {
    await demonstrate("second", "ed");
    await first.compile({ name: "q", moreWorkspaces: ["second"] });
    assert.deepEqual(await notesOfRun("q", "fy"), shop.orders.fy);
  });
});
