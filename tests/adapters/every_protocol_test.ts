/** What every protocol promises, checked from outside and in the same words for each. */
import assert from "node:assert/strict";
import { Cli, scratch } from "../support/cli.ts";
import { SERVICES } from "../support/services/items_services.ts";

const AWKWARD = "- a \"b\" 'c' \\ $HOME `x` */ }) { # & = é😀\nsecond line";

const PROMISES = {
  async "a probe finds an operation, and says how to call it"(rote) {
    const [{ name, write, signature }] = (await rote.data("shop_probe", "get an item")).matches;
    assert.deepEqual([name, write, signature.split(", ")[0]], ["getItem", false, "id"]);
    assert.equal((await rote.data("adapter", "info", "shop")).operations, 2);
  },

  async "text stays text, and digits stay digits"(rote) {
    const address = await rote.call("getItem", { id: AWKWARD });
    assert.equal(await rote.query(address, ".id"), AWKWARD);
    assert.equal(await rote.ok(address, ".big"), "12345678901234567890");
    assert.equal(
      await rote.query(await rote.call("getItem", { id: `${address}{.big}` }), ".id"),
      "12345678901234567890",
    );
  },

  async "wrong arguments are refused, and take no number"(rote) {
    const before = await rote.ok("ls");
    assert.match(await rote.fails(2, "shop_call", "getItem", {}), /"id" is required/);
    assert.match(await rote.fails(2, "shop_call", "getItem", { id: [] }), /"id" must be a string/);
    assert.match(await rote.fails(2, "shop_call", "getItme", {}), /did you mean getItem/);
    assert.equal(await rote.ok("ls"), before);
  },

  async "a failure is recorded as one"(rote) {
    const { data, error } = await rote.reply(["shop_call", "getItem", { id: "missing" }], {
      exit: 1,
    });
    assert.equal(error.code, "call_failed");
    await rote.ok("is-error", `@${data.id}`);
  },

  async "$http is the status of an HTTP answer, or an error and never null"(rote) {
    const address = await rote.call("getItem", { id: "a" });
    const { protocol } = await rote.data("adapter", "info", "shop");
    if (["mcp", "command"].includes(protocol)) {
      assert.match(await rote.fails(1, address, "$http.status"), /has no \$http/);
    } else assert.equal(await rote.query(address, "$http.status"), 200);
  },

  async "a write goes out once, and only when it is confirmed"(rote, service) {
    const write = ["shop_call", "addItem", { text: AWKWARD }];
    assert.match(await rote.ok(...write, "--dry-run"), /second line/);
    const { confirm_token: token } = (await rote.reply(write, { exit: 5 })).error;
    assert.deepEqual(service.written(), []);
    if (service.isLocal) {
      await rote.run([...write, "--confirm", token], { cwd: scratch(), exit: 5 });
    }
    await rote.ok(...write, "--confirm", token);
    assert.deepEqual(service.written(), [AWKWARD]);
  },

  async "a batch runs in parallel and keeps its order"(rote) {
    const calls = ["a", "b", "c"].map((id) => ({ tool_name: "getItem", arguments: { id } }));
    const { id } = await rote.data("shop_batch_call", calls, "--parallel");
    assert.deepEqual(await rote.query(`@${id}`, "[.results[].result.id]"), ["a", "b", "c"]);
  },

  async "a trace compiles and replays, until the operation changes"(rote, service) {
    await rote.ok("init", "job");
    await rote.ok("set", "id=first");
    await rote.call("getItem", { id: "$id" });
    await rote.ok(await rote.call("getItem", { id: "after @1{.id}" }), ".id");
    await rote.ok("play", "compile", "--params", "id");
    assert.equal(await rote.result("job", "second"), "after second");
    service.change();
    assert.match(await rote.fails(3, "run", "job"), /getItem: .*region/);
  },

  async "removing the adapter leaves nothing running"(rote) {
    await rote.ok("adapter", "remove", "shop");
    assert.deepEqual((await rote.data("ps")).sessions, []);
  },
};

for (const [protocol, start] of Object.entries(SERVICES)) {
  Deno.test(`through ${protocol}`, async (test) => {
    const rote = new Cli();
    const service = start(rote.cwd);
    await using _web = service.web;
    await using _daemon = { [Symbol.asyncDispose]: () => rote.ok("daemon", "stop") };
    await rote.ok("adapter", ...service.install);
    await rote.ok("init", "w");
    for (const [promise, check] of Object.entries(PROMISES)) {
      await test.step(promise, () => check(rote, service));
    }
  });
}
