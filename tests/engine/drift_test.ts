import assert from "node:assert/strict";
import { writeFiles, writePlay } from "../support/cli.ts";
import { shopSession } from "../support/library.ts";
import { parameter } from "../support/servers.ts";

const REQUIRED = { required: true };

async function compiled(operation = "getOrder", args = { id: "x" }) {
  const session = await shopSession();
  await session.work.call("shop", operation, args);
  const { path } = await session.work.compile({ name: "it" });
  session.shop.requests.length = 0;
  const run = (options) => session.rote.run("it", {}, { approve: () => true, ...options });
  return { ...session, path, run, used: session.shop.spec.paths["/orders/{id}"].get };
}

Deno.test("prose, servers, settings and other operations are no drift", async () => {
  await using session = await compiled();
  const { shop, used } = session;
  Object.assign(used, { summary: "Reworded", tags: ["new"], deprecated: true, "x-owner": "team" });
  Object.assign(used.parameters[0], { description: "The id", example: "o1" });
  shop.spec.components = { parameters: { Id: used.parameters.pop() } };
  used.parameters.push({ $ref: "#/components/parameters/Id" });
  shop.spec.servers = used.servers = [{ url: "/moved" }];
  delete shop.spec.paths["/notes"];
  await session.rote.setAdapter("shop", { description: "Mine", write_guard: "confirm" });
  assert.equal((await session.run()).result.id, "x");
  assert.equal(shop.calls[0].path, "/orders/x");
});

Deno.test("a change stops the run before any call and is named, until it is taken back", async () => {
  const changes = [
    [({ used }) => used.parameters.push(parameter("region", "query")), /"region" was added/],
    [
      ({ used }) => used.parameters[0].schema.type = "integer",
      /"id": type changed from "string" to "integer"/,
    ],
    [
      ({ used }) => used.responses[200].content = { "text/csv": {} },
      /response 200 as text\/csv was added/,
    ],
    [({ shop }) => delete shop.spec.paths["/orders/{id}"], /getOrder: the operation was removed/],
  ];
  for (const [change, message] of changes) {
    await using session = await compiled();
    const original = structuredClone(session.shop.spec);
    change(session);
    await assert.rejects(session.run(), { code: "drift", message });
    await assert.rejects(session.run({ offline: true }), { code: "drift" });
    await assert.rejects(session.work.call("shop", "getOrder", { id: "1" }), {
      code: "drift",
      message,
    });
    assert.deepEqual(session.shop.calls, []);
    session.shop.spec = original;
    await session.run();
  }
});

Deno.test("a stopped run gives each change its level, worst first", async () => {
  await using session = await compiled();
  session.used.parameters.push(parameter("a", "query"), parameter("b", "query", {}, REQUIRED));
  const subject = { adapter: "shop", operation: "getOrder" };
  const changes = [
    { ...subject, level: "breaking", message: 'query parameter "b" was added and is required' },
    { ...subject, level: "compatible", message: 'query parameter "a" was added' },
  ];
  await assert.rejects(session.run(), { details: { changes }, hint: /rote play bless / });
});

Deno.test("allowing compatible drift lets that through and nothing else, and pins nothing", async () => {
  await using session = await compiled();
  const { run, used, shop, warnings } = session;
  used.parameters.push(parameter("region", "query"));
  await assert.rejects(run(), { hint: /--allow-drift=compatible/ });
  assert.equal((await run({ allowDrift: "compatible" })).result.id, "x");
  assert.match(warnings.join(), /going on past 1 compatible change to shop getOrder/);
  await assert.rejects(run(), { code: "drift" });

  writeFiles(session.home, { "config.jsonc": '{"allow_drift": "compatible"}' });
  await run();
  await assert.rejects(run({ allowDrift: "none" }), { code: "drift" });
  await assert.rejects(session.work.call("shop", "getOrder", { id: "1" }), { code: "drift" });
  used.responses[202] = { description: "Later" };
  await assert.rejects(run(), /warning +shop getOrder: response 202 was added/);
  assert.equal(shop.calls.length, 2);
});

Deno.test("a kept contract that does not match its pin proves nothing", async () => {
  await using session = await compiled();
  session.used.parameters[0].schema.type = "integer";
  session.used.parameters.push(parameter("region", "query"));
  const kept = session.path.replace("main.ts", "resources/contracts.json");
  for (const text of [Deno.readTextFileSync(kept).replace('"string"', '"integer"'), "<<<<"]) {
    Deno.writeTextFileSync(kept, text);
    await assert.rejects(
      session.run({ allowDrift: "compatible" }),
      /warning .* no contract was kept/,
    );
  }
});

Deno.test("an operation that only changed its name is named in the diff", async () => {
  await using session = await compiled();
  session.used.operationId = "readOrder";
  await assert.rejects(session.run({ allowDrift: "compatible" }), /was renamed to readOrder/);
});

Deno.test("each call is checked too, so a change in the middle of a run stops it", async () => {
  await using session = await shopSession();
  const { rote, shop } = session;
  shop.special.change = async () => {
    shop.spec.paths["/notes"].get.parameters.push(parameter("since", "query"));
    await rote.setAdapter("shop", { spec: shop.specUrl });
    return {};
  };
  const steps = {
    a: { endpoint: "adapter/shop", method: "special", params: { name: "change" } },
    b: { endpoint: "adapter/shop", method: "listNotes", depends_on: ["a"] },
  };
  await assert.rejects(rote.run(writePlay({ steps })), {
    code: "drift",
    message: /"since" was added/,
  });
  assert.equal(shop.calls.length, 1);
});

Deno.test("deleting an operation's pin accepts it as it is now, and pins it locally", async () => {
  await using session = await compiled();
  session.used.parameters.push(parameter("region", "query"));
  Deno.writeTextFileSync(
    session.path,
    Deno.readTextFileSync(session.path).replace(/.*sha256:.*\n/, ""),
  );
  await session.run();
  session.used.parameters.pop();
  await assert.rejects(session.run(), /"region" was removed/);
});

Deno.test("an ETag spares the download, and contract_ttl the request", async () => {
  await using session = await shopSession();
  const { rote, shop, work } = session;
  shop.specAnswer = ({ headers }) =>
    headers.get("if-none-match") === '"v1"'
      ? new Response(null, { status: 304 })
      : Response.json(shop.spec, { headers: { etag: '"v1"' } });
  await rote.setAdapter("shop", { spec: shop.specUrl });
  await work.call("shop", "listNotes");
  await work.compile();
  shop.requests.length = 0;
  await rote.run("w");
  assert.equal(shop.requests[0].headers.get("if-none-match"), '"v1"');
  writeFiles(session.home, { "config.jsonc": '{"contract_ttl": 3600}' });
  await rote.run("w");
  assert.deepEqual([shop.requests.map(({ path }) => path), session.warnings], [[
    "/openapi.json",
    "/notes",
    "/notes",
  ], []]);
});

Deno.test("without its spec, a reading Play warns and a writing one needs offline", async () => {
  for (
    const answer of [
      () => new Response("down", { status: 503 }),
      () => new Response("<html>Sign in</html>"),
    ]
  ) {
    await using reading = await compiled();
    reading.shop.specAnswer = answer;
    await reading.run();
    assert.match(reading.warnings.join(), /cannot check shop for drift/);

    await using writing = await compiled("addNote", { text: "a" });
    writing.shop.specAnswer = answer;
    await assert.rejects(writing.run(), { code: "contract_unverified" });
    await writing.run({ offline: true });
    assert.deepEqual(writing.shop.notes, ["a", "a"]);
  }
});
