import assert from "node:assert/strict";
import { withoutShell } from "../../../runtime/frontends/mcp/results.ts";
import { Cli } from "../../support/cli.ts";
import { jsonText, Shop } from "../../support/servers.ts";
import { connect, install, NOTING, shopCall, shopStep } from "../../support/mcp/client.ts";
import { eventually } from "../../support/plays.ts";

const BUNDLED = ["find-markers", "git-digest", "hello"];

Deno.test("the tools", async (test) => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  await using mcp = await connect(rote);
  const special = (name, answer, more) => {
    shop.special[name] = answer;
    return mcp.call("call_operation", shopCall("special", { name }, more));
  };
  const query = ({ response }, query) =>
    mcp.call("query_response", { workspace: "w", response, query });

  await test.step("are few and small", async () => {
    const fixed = (await mcp.client.listTools()).tools.filter(({ name }) =>
      !BUNDLED.includes(name)
    );
    assert.equal(fixed.length, 12);
    assert.ok(JSON.stringify(fixed).length < 8000);
  });

  await test.step("return a run's questions, and take their answers", async () => {
    const word = { type: "ask", question: "Which word?", data: { near: "$text" } };
    const steps = { word, note: shopStep("addNote", { text: "@word{.} $text" }) };
    install(rote, "asking", { ...NOTING, steps });
    const paused = await mcp.call("run_play", { play: "asking", parameters: { text: "world" } });
    assert.equal(paused.error.code, "answer_needed");
    assert.partialDeepStrictEqual(paused.questions, [{ name: "word", data: { near: "world" } }]);
    const resumed = { play: "asking", resume: paused.run_id, answers: { word: "hello" } };
    await mcp.ok("run_play", resumed);
    assert.deepEqual(shop.notes.splice(0), ["hello world"]);
    assert.match(await mcp.fails("usage", "run_play", resumed), /waits for no answer/);
  });

  await test.step("describe a large value, and say that they do", async () => {
    const rows = Array.from({ length: 10_000 }, (_, id) => ({ id, text: "x".repeat(90) }));
    const large = await special("large", () => ({ rows }));
    assert.ok(large.bytes > 1e6 && JSON.stringify(large).length < 300);
    assert.equal((await query(large, large.try_query)).values[0].length, 5);
    const { values, count, hint } = await query(large, ".rows[]");
    assert.deepEqual([values, count], [undefined, 10_000]);
    assert.match(hint, /too large/);
  });

  await test.step("record a failed call, and keep its secret", async () => {
    const echo = ({ headers }) =>
      jsonText(JSON.stringify({ message: headers.get("authorization") }), 400);
    const failed = await special("echo", echo);
    assert.equal(failed.error.code, "call_failed");
    const shown = await query(failed, ".message");
    assert.match(shown.warnings[0], /failed with/);
    assert.ok(!JSON.stringify([failed, shown]).includes(shop.token));
    await mcp.fails("usage", "open_workspace", { workspace: "w", variables: { key: shop.token } });
  });

  await test.step("wait with until, and hold back with if", async () => {
    let count = 0;
    const waited = await special("count", () => ({ count: ++count }), { until: ".count == 2" });
    assert.deepEqual(waited.value, { count: 2 });
    const held = await special("count", () => ++count, { if: `${waited.response}{.count > 2}` });
    assert.deepEqual([held.times, count], [0, 2]);
  });

  await test.step("fall back to the catalog, and leave installing to the user", async () => {
    const { matches, catalog } = await mcp.ok("find_operations", { query: "stripe payments" });
    assert.deepEqual([matches, catalog[0].install], [[], "rote adapter new stripe"]);
    assert.equal((await mcp.ok("find_operations")).adapters[0].adapter, "shop");
  });

  await test.step("say what is wrong with their input", async () => {
    for (
      const [code, name, given, expected] of [
        ["invalid_arguments", "show_trace", {}, /workspace is required/],
        ["invalid_arguments", "search_plays", { qurey: "x" }, /did you mean query/],
        ["invalid_arguments", "skip_responses", { workspace: "w", responses: ["x"] }, /such as @3/],
        ["invalid_arguments", "call_operation", shopCall("listNotes", []), /must be an object/],
        ["invalid_arguments", "call_operation", shopCall("listNotes", {}, { if: "x" }), /@4\{/],
        [
          "invalid_arguments",
          "call_operation",
          shopCall("listOrders"),
          /find_operations with adapter shop/,
        ],
        ["not_found", "show_trace", { workspace: "x" }, /open_workspace x creates it/],
        ["usage", "open_workspace", { workspace: "../x" }, /not a valid workspace name/],
        [
          "not_found",
          "query_response",
          { workspace: "w", response: "@99", query: "." },
          /show_trace/,
        ],
        ["invalid_query", "query_response", { workspace: "w", response: "@1", query: ".[" }, /./],
        ["not_found", "run_play", { play: "helo" }, /did you mean hello/],
        ["invalid_arguments", "hello", { nope: 1 }, /no parameter nope/],
      ]
    ) assert.match(await mcp.fails(code, name, given), expected);
    await mcp.ok("search_plays", { query: "hello", limit: null });
  });

  await test.step("can be called at once", async () => {
    const steps = { order: shopStep("getOrder", { id: "$id" }) };
    install(
      rote,
      "order",
      { parameters: [{ name: "id" }], steps },
      'out.result(await ctx.query("order", ".id"));',
    );
    const ids = Array.from({ length: 45 }, (_, at) => `o${at}`);
    const [runs, calls] = await Promise.all([
      Promise.all(ids.slice(0, 4).map((id) => mcp.ok("order", { id }))),
      Promise.all(ids.map((id) => mcp.ok("call_operation", shopCall("getOrder", { id })))),
    ]);
    assert.deepEqual(runs.map(({ result }) => result), ids.slice(0, 4));
    const stored = await Promise.all(calls.map((call) => query(call, "[.id] | sort | add")));
    assert.deepEqual(stored.flatMap(({ values }) => values), ids);
  });

  await test.step("page a long trace", async () => {
    const { responses, hint } = await mcp.ok("show_trace", { workspace: "w" });
    const earlier = await mcp.ok("show_trace", { workspace: "w", before: /@\d+/.exec(hint)[0] });
    assert.equal(
      responses.length + earlier.responses.length,
      (await rote.data("ls")).responses.length,
    );
  });
});

Deno.test("released Plays are tools", async (test) => {
  const rote = new Cli();
  let names = [];
  const onChanged = (_error, tools) => names = (tools ?? []).map(({ name }) => name);
  await using mcp = await connect(rote, {
    era: "initialize",
    listChanged: { tools: { onChanged } },
  });
  const listed = async () => (await mcp.client.listTools()).tools;

  await test.step("as soon as the command line releases one", async () => {
    const metadata = { execution_model: "steps_with_presentation", status: "draft" };
    install(
      rote,
      "late",
      { description: "Comes late", metadata },
      'out.human("1"); out.summary("1"); out.result(1);',
    );
    assert.ok(!(await listed()).some(({ name }) => name === "late"));
    await rote.ok("play", "release", "late");
    await eventually(() => names.includes("late"));
  });

  await test.step("with their typed parameters, and say whether they write", async () => {
    install(rote, "noting", NOTING);
    install(rote, "typed", {
      parameters: [
        {
          name: "size",
          type: "integer",
          required: true,
          valid_values: [1, 2],
          description: "How many",
        },
        { name: "tags", type: "list", default: "a,b" },
        { name: "since", type: "date", default: "today" },
        { name: "extra", type: "json", required: false },
      ],
    }, "out.result(ctx.params.tags);");
    const { typed, noting } = Object.groupBy(await listed(), ({ name }) => name);
    assert.deepEqual(typed[0].inputSchema, {
      type: "object",
      properties: {
        size: { type: "integer", enum: [1, 2], description: "How many" },
        tags: { type: "array", items: { type: "string" }, default: ["a", "b"] },
        since: { type: "string", description: "(2026-01-31, today or now-7d)", default: "today" },
        extra: {},
      },
      required: ["size"],
      additionalProperties: false,
    });
    assert.deepEqual([typed[0].annotations.readOnlyHint, noting[0].annotations.destructiveHint], [
      true,
      true,
    ]);
    assert.deepEqual((await mcp.ok("typed", { size: 2, tags: ["x,y"] })).result, ["x,y"]);
    assert.match(await mcp.fails("invalid_arguments", "typed", { size: 3 }), /1 or 2/);
  });

  await test.step("under legal names that never collide", async () => {
    const odd = ["run_play", "a.b", "a b", "x".repeat(60), "twin", "twin"];
    odd.forEach((name, at) => install(rote, name, {}, `out.result(${at});`, `odd-${at}`));
    const renamed = (await listed()).filter(({ title }) => title);
    for (const { name } of renamed) assert.match(name, /^[\w-]{1,48}$/);
    const runs = await Promise.all(renamed.map(({ name }) => mcp.ok(name)));
    assert.deepEqual(runs.map(({ result }) => result).sort(), [0, 1, 2, 3, 4, 5]);
    await mcp.fails("usage", "run_play", { play: "twin" });
  });

  await test.step("in pages, if they are many", async () => {
    const before = (await listed()).length;
    for (let at = 0; at < 150; at++) install(rote, `many-${at}`);
    const page = await mcp.client.request({ method: "tools/list" });
    assert.deepEqual([page.tools.length, typeof page.nextCursor], [112, "string"]);
    assert.equal(new Set((await listed()).map(({ name }) => name)).size, before + 150);
  });
});

Deno.test("advice names a tool where there is one, and the user where there is none", () => {
  assert.equal(
    withoutShell("--keep @2 keeps it; rote skip @2 drops it; --for-each records it"),
    "`keep` @2 keeps it; skip_responses @2 drops it; `for_each` records it",
  );
  assert.match(
    withoutShell("rote token set shop < FILE"),
    /^rote token set shop < FILE \(only the user/,
  );
});
