import assert from "node:assert/strict";
import { writePlay } from "../support/cli.ts";
import { call, eventually, MAY_NOTE } from "../support/plays.ts";
import { fleetTest } from "../support/temporal.ts";

fleetTest(
  "when a worker is killed, its reads go to another, and its write waits for a person",
  async (fleet) => {
    const { shop, client } = fleet;
    shop.orders.many = Array.from({ length: 24 }, (_, at) => `order-${at}`);
    const reading = writePlay({
      ...MAY_NOTE,
      steps: {
        before: call("addNote", { text: "before" }),
        list: call("listOrders", { customer: "many" }, { depends_on: ["before"] }),
        each: call("getOrder", { id: "$id" }, { depends_on: ["list"], for_each: ".items" }),
        after: call("addNote", { text: "after" }, { depends_on: ["each"] }),
      },
    }, 'out.result(await ctx.query("each", "map(.label)"));');
    const writing = writePlay({
      ...MAY_NOTE,
      steps: {
        pay: call("addNote", { text: "pay" }),
        tell: call("addNote", { text: "tell" }, { depends_on: ["pay"] }),
      },
    });
    const homes = [await fleet.home(), await fleet.home()];
    for (const home of homes) {
      for (const play of [reading, writing]) await home.ok("play", "approve", play);
    }
    const expected = await homes[0].result(reading);
    shop.notes.length = 0;

    const doomed = await fleet.worker(homes[0]);
    const held = fleet.hold(({ path, body }) =>
      path === "/orders/order-20" || body.includes("pay")
    );
    const runs = [fleet.run(reading), fleet.run(writing, { exit: 6 })];
    const unserved = fleet.follow(writing, "--queue", "empty");
    await eventually(() => held.length === 2);
    await fleet.worker(homes[1]);
    await doomed.stop("SIGKILL");
    fleet.release();
    const [read, written] = await Promise.all(runs);
    assert.deepEqual(read.data.result, expected);
    assert.deepEqual([written.error.code, shop.notes.toSorted()], ["outcome_unknown", [
      "after",
      "before",
      "pay",
    ]]);

    await eventually(() => unserved.said.includes("waits: no worker on the queue empty answers"));

    const { run_id: id } = written.data;
    assert.equal((await client.data("run", "show", id)).writes[0].outcome, "unknown");
    assert.match(await client.fails(6, "run", "resume", id), /--assume-done pay/);
    await client.ok("run", "resume", id, "--assume-done", "pay");
    assert.deepEqual(shop.notes.toSorted(), ["after", "before", "pay", "tell"]);
  },
);

fleetTest(
  "a worker that is asked to stop finishes its write, and takes the run up again later",
  async (fleet) => {
    const [home, queue] = [await fleet.home(), ["--queue", "later"]];
    const play = writePlay({
      ...MAY_NOTE,
      steps: {
        one: call("addNote", { text: "one" }),
        two: call("addNote", { text: "two" }, { depends_on: ["one"] }),
      },
    });
    await home.ok("play", "approve", play);
    const { stdout, stderr } = await fleet.client.run(fleet.words(play, "--detach", ...queue));
    assert.match(stderr, /no worker is on the queue later/);
    const held = fleet.hold(({ body }) => body.includes("one"));
    const worker = await fleet.worker(home, ...queue);
    assert.match(await home.fails(2, "worker", "--temporal", fleet.address, ...queue), /already/);
    await eventually(() => held.length === 1);
    const stopped = worker.stop("SIGTERM");
    await eventually(() => worker.said.includes("stopping"));
    fleet.release();
    assert.equal((await stopped).code, 0);
    await fleet.worker(home, ...queue);
    assert.equal((await fleet.ended(stdout.trim())).status, "succeeded");
    assert.deepEqual(fleet.shop.notes, ["one", "two"]);
  },
);
