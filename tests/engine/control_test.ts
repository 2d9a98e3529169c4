import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { playSource, writeFiles, writePlay } from "../support/cli.ts";
import { COUNTED_CONNECTIONS, testNeeding } from "../support/needs.ts";
import { shopSession } from "../support/library.ts";
import { call, MAY_NOTE, sh, statusesOf, when } from "../support/plays.ts";
import { jsonText } from "../support/servers.ts";

const YES = { approve: () => true };

/** An answer that takes a moment, and notes how many are under way at once. */
function crowd() {
  const seen = { now: 0, most: 0 };
  seen.answer = async () => {
    seen.most = Math.max(seen.most, ++seen.now);
    await new Promise((resolve) => setTimeout(resolve, 30));
    seen.now--;
    return {};
  };
  return seen;
}

Deno.test("a condition compares parameters and steps, and a skip is passed on", async () => {
  await using session = await shopSession();
  session.shop.special.facts = () => ({ n: 3, text: "3\n", none: null });
  const fact = (path) => ({ step: "facts", path });
  const part = (...given) => when(...given).execution.condition;
  const cases = {
    yes_bool: part({ param: "deep" }, "eq", true),
    yes_quoted: part({ param: "deep" }, "eq", "true"),
    yes_printed: part(fact("$.text"), "gte", 3),
    yes_unset: part({ param: "unset" }, "ne", "x"),
    yes_null: part(fact(".none"), "eq", null),
    yes_reference: part(fact(".n"), "lt", "$limit"),
    yes_nested: {
      all: [{ not: part(fact(".n"), "lte", 2) }, {
        any: [part(fact(".n"), "eq", 3), part(fact(".gone"), "eq", 1)],
      }],
    },
    no_order: part(fact(".n"), "gt", 3),
    no_unset: part({ param: "unset" }, "gt", 0),
  };
  const steps = {
    facts: call("special", { name: "facts" }),
    no_branch: call("listNotes", {}, { depends_on: ["no_order", "facts"] }),
  };
  for (const [name, condition] of Object.entries(cases)) {
    steps[name] = call("listNotes", {}, { execution: { mode: "deferred", condition } });
  }
  const parameters = [{ name: "deep", type: "boolean", default: "true" }, { name: "unset" }, {
    name: "limit",
    type: "integer",
    default: 10,
  }];
  const run = await session.rote.run(
    writePlay(
      { parameters, steps },
      'out.result(["no_order", "no_branch"].map((name) => ctx.step(name).outcome.output));',
    ),
  );
  for (const [name, status] of Object.entries(statusesOf(run))) {
    assert.equal(status, name.startsWith("no_") ? "skipped" : "completed", name);
  }
  assert.deepEqual(run.result, [{ reason: "condition_false" }, { reason: "upstream_skipped" }]);
});

Deno.test("a condition that cannot be decided fails its step", async () => {
  await using session = await shopSession();
  const steps = {
    a: call("getOrder", { id: "x" }),
    missing: call("listNotes", {}, when({ step: "a", path: ".gone" }, "eq", 1)),
    unordered: call("listNotes", {}, when({ step: "a", path: ".id" }, "gt", 1)),
  };
  await assert.rejects(
    session.rote.run(writePlay({ steps })),
    /missing failed: .*finds nothing.*\n.*unordered failed: .*whether "x" is gt 1/,
  );
});

testNeeding(
  COUNTED_CONNECTIONS,
  "retry repeats a failure, and never a write whose outcome is unknown",
  async () => {
    await using session = await shopSession();
    const { rote, shop } = session;
    let asked = 0;
    shop.special.flaky = () => ++asked < 3 ? jsonText("{}", 409) : { asked };
    const retry = (attempts) => ({ retry: { attempts, delay_ms: 1 } });
    const flaky = (attempts) =>
      writePlay({ steps: { a: call("special", { name: "flaky" }, retry(attempts)) } });
    await assert.rejects(rote.run(flaky(2)), /HTTP 409.*attempt 2 of 2/);
    asked = 0;
    await rote.run(flaky(5));
    assert.equal(asked, 3);

    const tally = 'echo >> tally; [ "$(wc -l < tally)" -ge 2 ]';
    await rote.run(writePlay({ steps: { a: sh(tally, { retry: 1 }) } }));
    await assert.rejects(
      rote.run(writePlay({ steps: { a: sh(`${tally} || kill -9 $$`, retry(3)) } })),
      /signal 9/,
    );

    const route = shop.answer;
    shop.answer = (request) => request.method === "POST" ? jsonText("{}", 504) : route(request);
    const note = writePlay({ ...MAY_NOTE, steps: { a: call("addNote", { text: "x" }, retry(3)) } });
    await assert.rejects(rote.run(note, {}, YES), /outcome unknown/);
    assert.equal(shop.calls.filter(({ method }) => method === "POST").length, 1);
  },
);

Deno.test("until polls to the first true, and fails rather than give an unfinished answer", async () => {
  await using session = await shopSession();
  const { rote, shop } = session;
  let asked = 0;
  shop.special.job = () => ++asked < 3 ? {} : { state: "done", asked };
  const poll = (query, more) =>
    writePlay({
      steps: { a: call("special", { name: "job" }, { until: { query, interval_ms: 1, ...more } }) },
    }, 'out.result(await ctx.query("a", ".asked"));');
  assert.equal((await rote.run(poll('.state == "done"'))).result, 3);
  await assert.rejects(
    rote.run(poll('.state == "dnoe"', { timeout_ms: 50 })),
    /is not true after 50 ms/,
  );
  await assert.rejects(rote.run(poll(".state")), /must give true or false, and gave "done"/);
  const write = writePlay({
    ...MAY_NOTE,
    steps: { a: call("addNote", { text: "x" }, { until: ".count > 1" }) },
  });
  await assert.rejects(rote.run(write, {}, YES), {
    code: "invalid_play",
    message: /would repeat shop addNote/,
  });
});

Deno.test("the most steps at once holds across steps, items and called Plays", async () => {
  await using session = await shopSession();
  const seen = crowd();
  session.shop.special.slow = seen.answer;
  const slow = (more) => call("special", { name: "slow" }, more);
  const each = { for_each: "@jq{[range(6)]}" };
  const child = writePlay({ steps: { a: slow() }, metadata: {} }, "");
  await session.rote.run(
    writePlay({ steps: { a: slow(), b: slow(each), c: { type: "play", play: child, ...each } } }),
    {},
    { maxConcurrency: 2 },
  );
  assert.deepEqual([seen.most <= 2, session.shop.calls.length], [true, 13]);
  seen.most = 0;
  await session.rote.run(
    writePlay({ steps: { c: { type: "play", play: child, ...each, max_concurrency: 1 } } }),
  );
  assert.equal(seen.most, 1);
});

Deno.test("a Play calls another for each item, and one approval covers both until either changes", async () => {
  await using session = await shopSession();
  const { rote, shop } = session;
  const child = (text) =>
    playSource(
      {
        ...MAY_NOTE,
        name: "child",
        parameters: [{ name: "id", required: true }],
        steps: { get: call("getOrder", { id: "$id" }), note: call("addNote", { text }) },
      },
      'out.human("unseen"); out.result([await ctx.query("get", ".label"), ctx.run.run_id]);',
    );
  const steps = {
    list: call("listOrders", { customer: "ada" }),
    each: {
      type: "play",
      play: "./lib/child",
      depends_on: ["list"],
      for_each: ".items",
      params: { id: "$id" },
    },
    plain: {
      type: "play",
      play: writePlay({ steps: { one: call("getOrder", { id: "z" }) }, metadata: {} }, ""),
    },
  };
  const play = writePlay(
    { steps },
    'out.result([await ctx.query("each", "."), await ctx.query("plain", ".one.id")]);',
    { "lib/child/main.ts": child("@get{.id}") },
  );
  await assert.rejects(rote.run(play), {
    code: "approval_required",
    message: /addNote .*, through child \{"id":"\$id"\}/,
  });
  const { id, result, text } = await rote.run(play, {}, YES);
  assert.deepEqual([result, text, shop.notes.sort()], [
    [[["label of a1", id], ["label of a2", id]], "z"],
    "",
    ["a1", "a2"],
  ]);
  await rote.run(play);
  writeFiles(dirname(steps.plain.play), { "lib/new.ts": "" });
  await assert.rejects(rote.run(play), { code: "approval_required" });
});

Deno.test("a failure in a called Play fails the step that called it, and says where", async () => {
  await using session = await shopSession();
  const child = writePlay({
    name: "child",
    steps: { inner: call("listOrders", { customer: "nobody" }) },
  });
  const steps = {
    a: { type: "play", play: child },
    b: call("listNotes", {}, { depends_on: ["a"] }),
  };
  await assert.rejects(
    session.rote.run(writePlay({ steps })),
    /a failed: child failed\n +inner failed: .*404.*\n +b blocked/,
  );
});

Deno.test("the same API under another adapter and credential name is matched by its operations", async () => {
  await using session = await shopSession();
  const { rote, shop, warnings } = session;
  const theirs = (method) => ({ endpoint: "adapter/store", method, params: { text: "hi" } });
  const front = {
    write_permissions: [{ adapter: "store", tool: "addNote" }],
    steps: { a: theirs("addNote") },
  };
  await rote.run(writePlay(front), {}, YES);
  assert.deepEqual(shop.notes, ["hi"]);
  assert.match(warnings.join(), /there is no adapter store; using shop/);
  const pinned = {
    execution_model: "steps_only",
    pins: { "adapter/store": { addNote: `sha256:${"0".repeat(64)}` } },
  };
  await assert.rejects(rote.run(writePlay({ ...front, metadata: pinned }), {}, YES), {
    code: "not_found",
  });
  await rote.addAdapter("twin", shop.specUrl);
  await assert.rejects(rote.run(writePlay(front), {}, YES), {
    code: "usage",
    hint: /--adapter store=/,
  });
});

Deno.test("adapter.auth.ensure stops the run before any step if there is no credential", async () => {
  await using session = await shopSession();
  const { rote, shop } = session;
  const ensure = (name) => ({
    type: "adapter.auth.ensure",
    endpoint: `adapter/${name}`,
    on_missing: "authorize",
    on_expired: "refresh",
    on_unreadable: "reauthorize",
  });
  const play = (name) =>
    writePlay(
      { steps: { auth: ensure(name), other: call("listNotes") } },
      'out.result(await ctx.query("auth", ".state"));',
    );
  await rote.addAdapter("locked", shop.specUrl, { auth: "bearer" });
  await assert.rejects(rote.run(play("locked")), { code: "credential_missing" });
  assert.deepEqual(shop.calls, []);
  assert.equal((await rote.run(play("shop"))).result, "ready");
});

Deno.test("a step can upload a file of its package", async () => {
  await using session = await shopSession();
  const { rote, shop } = session;
  shop.spec.paths["/notes"].put = {
    operationId: "putFile",
    requestBody: {
      content: { "application/octet-stream": { schema: { type: "string", format: "binary" } } },
    },
    responses: {},
  };
  const upload = (path) =>
    writePlay(
      {
        write_permissions: [{ adapter: "shop", tool: "putFile" }],
        steps: { a: call("putFile", { __requestBody__: { path } }) },
      },
      undefined,
      { "resources/a.bin": "content" },
    );
  await rote.run(upload("@resource{a.bin}"), {}, YES);
  assert.equal(shop.calls.at(-1).body, "content");
  await assert.rejects(rote.run(upload(join(session.home, "gone")), {}, YES), /cannot upload/);
});

Deno.test("an item that is missing, rounded or redacted fails its step, and an unused flaw does not", async () => {
  await using session = await shopSession();
  const { rote, shop } = session;
  shop.special.rows = () =>
    jsonText(`{"rows": [{"id": 9007199254740993, "name": "a", "key": "${shop.token}"}]}`);
  const each = (for_each, id) =>
    rote.run(writePlay({
      steps: {
        list: call("special", { name: "rows" }),
        each: call("getOrder", { id }, { depends_on: ["list"], for_each }),
      },
    }));
  await assert.rejects(each(".rows[].nmae", "x-$item"), /reads a field that is missing/);
  await assert.rejects(each(".rows | map(.nmae)", "x-$item"), /reads a field that is missing/);
  await assert.rejects(each(".rows[] | .id + 0", "$item"), /jq rounds/);
  await assert.rejects(each(".rows[]", "$key"), /\$key holds a secret that was redacted/);
  await assert.rejects(each(".rows[].key | @base64", "$item"), /reads a secret that was redacted/);
  await each(".rows[] | {name, key, absent}", "$name");
  assert.deepEqual(
    shop.calls.map(({ path }) => path).filter((path) => path.startsWith("/orders")),
    ["/orders/a"],
  );
});

Deno.test("an argument that its operation does not have stops the run before its first step", async () => {
  await using session = await shopSession();
  const steps = { a: call("listNotes"), b: call("listOrders", { custmer: "@a{.[0]}" }) };
  await assert.rejects(session.rote.run(writePlay({ steps })), {
    code: "invalid_play",
    message: /did you mean customer/,
  });
  assert.deepEqual(session.shop.calls, []);
});
