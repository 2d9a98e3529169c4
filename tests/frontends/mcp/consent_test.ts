import assert from "node:assert/strict";
import { join } from "node:path";
import { Cli, scratch, writePlay } from "../../support/cli.ts";
import { oneIn } from "../../support/depth.ts";
import { operation, Shop } from "../../support/servers.ts";
import { connect, install, NOTING, shopCall, WAYS, YES } from "../../support/mcp/client.ts";

const note = (text, more) => shopCall("addNote", { text }, more);

// The sample has each transport and each era once.
for (const way of oneIn(3, WAYS)) {
  Deno.test(`over ${way.over} in the ${way.era} era, a write needs the user`, async (test) => {
    await using shop = new Shop();
    const rote = await new Cli().connect(shop, "confirm");
    install(rote, "noting", NOTING);
    await using mcp = await connect(rote, way);
    const step = (name, work) =>
      test.step(name, () => {
        mcp.answer = () => YES;
        mcp.questions.length = shop.notes.length = 0;
        return work();
      });

    await step("who sees each request, with references resolved and nothing hidden", async () => {
      await mcp.ok("call_operation", shopCall("listOrders", { customer: "ada" }));
      await mcp.ok("call_operation", note("$id\u202e", { for_each: "@1{.items}" }));
      assert.equal(mcp.questions.length, 1);
      assert.match(mcp.questions[0], /^Send 2 writes.*POST http.*\/notes.*"a1\\u\{202e\}".*"a2/s);
      assert.deepEqual(shop.notes, ["a1\u202e", "a2\u202e"]);
    });

    await step("all of a long one, or it is not sent", async () => {
      await mcp.ok("call_operation", note(`${"x".repeat(20_000)}end`));
      assert.match(mcp.questions[0], /x{20000}end/);
      const tooLong = note("x".repeat(40_000));
      assert.match(await mcp.fails("confirmation_required", "call_operation", tooLong), /too long/);
      assert.equal(shop.notes.length, 1);
    });

    await step("and without a yes nothing is sent", async () => {
      for (const action of ["decline", "cancel"]) {
        mcp.answer = () => ({ action });
        const refusal = await mcp.fails("confirmation_required", "call_operation", note("no"));
        assert.match(refusal, /nothing was done.*in a terminal/s);
        assert.match(
          await mcp.fails("approval_required", "noting", { text: "no" }),
          /rote play approve noting/,
        );
      }
      assert.deepEqual(shop.notes, []);
    });

    await step("a call that changes while they think is asked about again", async () => {
      const set = (text) => rote.ok("set", `text=${text}`);
      await set("mild");
      mcp.answer = async ({ message }) =>
        message.includes("mild") ? (await set("wild"), YES) : { action: "decline" };
      await mcp.fails("confirmation_required", "call_operation", note("$text"));
      assert.match(mcp.questions[1], /wild/);
      assert.deepEqual(shop.notes, []);
    });

    await step("and so is a Play", async () => {
      mcp.answer = () => {
        install(rote, "noting", NOTING, "out.result(2);");
        return mcp.questions.length === 1 ? YES : { action: "decline" };
      };
      await mcp.fails("approval_required", "noting", { text: "no" });
      assert.deepEqual([mcp.questions.length, shop.notes], [2, []]);
    });

    await step("a yes covers one run of a Play, unless they tick the box", async () => {
      await mcp.ok("noting", { text: "one" });
      assert.match(mcp.questions[0], /write with shop addNote.*text = "one"/s);
      mcp.answer = () => ({ action: "accept", content: { option: true } });
      await mcp.ok("noting", { text: "two" });
      await mcp.ok("noting", { text: "three" });
      assert.deepEqual([mcp.questions.length, shop.notes], [2, ["one", "two", "three"]]);
    });
  });
}

for (const way of WAYS.slice(0, 2)) {
  Deno.test(`a client of the ${way.era} era that cannot ask writes only what was allowed before`, async () => {
    await using shop = new Shop();
    const rote = await new Cli().connect(shop, "confirm");
    install(rote, "noting", NOTING);
    await using mcp = await connect(rote, { ...way, asks: false });
    const refusal = await mcp.fails("confirmation_required", "call_operation", note("no"));
    assert.match(refusal, /cannot ask the user/);
    assert.doesNotMatch(refusal, /[0-9a-f]{16}|--confirm/);
    const { confirm_token } =
      (await rote.reply(["shop_call", "addNote", { text: "no" }], { exit: 5 })).error;
    await mcp.fails("invalid_arguments", "call_operation", note("no", { confirm: confirm_token }));
    await mcp.fails("invalid_arguments", "run_play", { play: "noting", yes: true });
    await mcp.fails("approval_required", "noting", { text: "no" });
    const rehearsal = await mcp.ok("run_play", {
      play: "noting",
      parameters: { text: "no" },
      rehearse: true,
    });
    assert.match(rehearsal.withheld[0].request, /^POST .*"no"/);
    assert.deepEqual(shop.notes, []);

    await rote.ok("play", "approve", "noting");
    await mcp.ok("noting", { text: "approved" });
    await rote.ok("adapter", "set", "shop", "write_guard", "audit");
    await mcp.ok("call_operation", note("audited"));
    assert.deepEqual(shop.notes, ["approved", "audited"]);
  });
}

Deno.test("a stateless answer is good once, and only for the question that was asked", async () => {
  await using shop = new Shop();
  await using mcp = await connect(await new Cli().connect(shop, "confirm"));
  const send = (text, more) =>
    mcp.client.callTool({ name: "call_operation", arguments: note(text), ...more }, {
      allowInputRequired: true,
    });
  const answer = ({ requestState }) => ({ requestState, inputResponses: { consent: YES } });
  const isAskedAgain = async (...words) => assert.ok((await send(...words)).inputRequests.consent);

  await isAskedAgain("unasked", answer({}));
  await isAskedAgain("unasked", answer({ requestState: "made up" }));
  await isAskedAgain("other", answer(await send("asked")));
  const yes = answer(await send("asked"));
  await send("asked", yes);
  await isAskedAgain("asked", yes);
  assert.deepEqual(shop.notes, ["asked"]);
});

Deno.test("the model alone reaches no local file, program or released Play", async (test) => {
  await using shop = new Shop();
  const file = { type: "object", properties: { file: { type: "string", format: "binary" } } };
  const requestBody = { content: { "multipart/form-data": { schema: file } } };
  shop.spec.paths["/files"] = { post: operation("upload", [], { requestBody }) };
  const rote = await new Cli().connect(shop);
  const folder = scratch({ "private.txt": "TODO\n" });
  await using mcp = await connect(rote);
  mcp.answer = () => ({ action: "decline" });

  await test.step("by an upload, even one that a rule holds back", async () => {
    await mcp.ok("call_operation", shopCall("listNotes"));
    const given = { file: { path: join(folder, "private.txt") } };
    for (const rule of [{}, { if: "@1{true}" }, { if: "@1{false}" }]) {
      const refusal = await mcp.fails(
        "invalid_arguments",
        "call_operation",
        shopCall("upload", given, rule),
      );
      assert.match(refusal, /reads no local files/);
    }
    assert.equal(shop.calls.length, 1);
  });

  await test.step("by a Play's path", async () => {
    for (const play of [writePlay({}), "../flows/hello", "."]) {
      await mcp.fails("not_found", "run_play", { play });
      await mcp.fails("not_found", "release_play", { play });
    }
  });

  await test.step("by a parameter", async () => {
    const steps = { show: { type: "process.exec", read_only: true, argv: ["echo", "$word"] } };
    install(rote, "show", { parameters: [{ name: "word" }], steps });
    await mcp.fails("approval_required", "find-markers", { folder });
    for (const word of [folder, "../up", `a,${folder}`, `file:/${folder}`]) {
      await mcp.fails("approval_required", "show", { word });
    }
    await mcp.ok("show", { word: "https://example.com/a" });
    mcp.answer = () => YES;
    assert.match(JSON.stringify(await mcp.ok("find-markers", { folder })), /private\.txt/);
  });

  await test.step("by compiling over a released Play, or a process", async () => {
    mcp.answer = () => ({ action: "decline" });
    const compiling = { workspace: "w", name: "show", result: "@1", force: true };
    await mcp.fails("approval_required", "compile_play", compiling);
    await rote.ok("proc", "run", "--", "echo", "hello");
    await mcp.fails("not_granted", "compile_play", { ...compiling, name: "other" });
  });
});
