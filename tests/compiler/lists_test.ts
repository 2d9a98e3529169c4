import assert from "node:assert/strict";
import { Cli } from "../support/cli.ts";
import { specSession } from "../support/library.ts";
import { openapi, operation, parameter } from "../support/servers.ts";

const rows = (length) => Array.from({ length }, (_, id) => ({ id: `i${id}`, kind: "row" }));

/** Records one query on one call of a list of `recorded` items. `run(n)` runs the Play on `n`. */
async function compiled(takes, answer, { recorded, given = {}, query, params, stated }) {
  let all = rows(recorded);
  const parameters = takes.map((name) =>
    parameter(name, "query", { type: name === "after" ? "string" : "integer", ...stated })
  );
  const session = await specSession(openapi({ "/rows": { get: operation("list", parameters) } }), {
    answer: ({ query }) => answer(query, all),
  });
  if (params) await session.work.set(params);
  await session.work.call("api", "list", given);
  await session.work.query(1, query);
  const refusal = await session.work.compile({ params: Object.keys(params ?? {}) }).then(
    () => undefined,
    (error) => error.message,
  );
  async function run(length, values) {
    assert.equal(refusal, undefined);
    all = rows(length);
    return (await session.rote.run("w", values)).result;
  }
  return { ...session, refusal, run };
}

const byPage = ({ page = 1 }, all) => all.slice((page - 1) * 3, page * 3);
const counted = (query, all) =>
  Response.json(byPage(query, all), { headers: { "x-total-count": all.length } });

Deno.test("a short list is followed when it has grown, past the server's cap on limit", async () => {
  const recording = { recorded: 2, given: { limit: 100 }, query: "length" };
  await using paged = await compiled(["page", "limit"], byPage, recording);
  assert.equal(await paged.run(8), 8);
  const byId = ({ after }, all) =>
    all.slice(all.findIndex(({ id }) => id === after) + 1).slice(0, 3);
  await using keyed = await compiled(["after", "limit"], byId, recording);
  assert.equal(await keyed.run(8), 8);
});

Deno.test("a page that the server cut is not counted, but an item is looked up in all", async () => {
  await using count = await compiled(["page", "limit"], counted, {
    recorded: 8,
    given: { limit: 100 },
    query: "length",
  });
  assert.match(count.refusal, /only the first page/);
  await using chosen = await compiled(["page", "limit"], counted, {
    recorded: 8,
    given: { limit: 3 },
    query: "map(.id)",
  });
  assert.deepEqual(await chosen.run(9), ["i0", "i1", "i2"]);
  const reversed = (query, all) => counted(query, all.toReversed());
  await using lookup = await compiled(["page"], reversed, {
    recorded: 4,
    query: 'map(select(.id == "i3"))[0].kind',
  });
  assert.equal(await lookup.run(9), "row");
});

Deno.test("a size that is a parameter is filled, or the run stops at the server's cap", async () => {
  const capped = ({ page = 1, limit }, all) =>
    all.slice((page - 1) * Math.min(limit, 3)).slice(0, Math.min(limit, 3));
  await using top = await compiled(["page", "limit"], capped, {
    recorded: 8,
    params: { most: 2 },
    given: { limit: "$most" },
    query: "length",
  });
  assert.equal(await top.run(8, { most: 3 }), 3);
  assert.equal(await top.run(2, { most: 5 }), 2);
  assert.equal(await top.run(0, { most: 5 }), 0);
  await assert.rejects(top.run(8, { most: 5 }), /does not send 5 at once/);
});

Deno.test("a field that items share with their page does not keep a list from being followed", async () => {
  const answer = (query, all) => ({ kind: "list", items: byPage(query, all) });
  await using play = await compiled(["page"], answer, {
    recorded: 2,
    query: ".items | map(.kind) | length",
  });
  assert.equal(await play.run(8), 8);
});

Deno.test("a list that must stay one page stops the run once it outgrows that page", async () => {
  const answer = (query, all) => ({ title: "Rows", items: byPage(query, all) });
  await using withFacts = await compiled(["page"], answer, {
    recorded: 2,
    query: "{title, count: (.items | length)}",
  });
  assert.deepEqual(await withFacts.run(3), { title: "Rows", count: 3 });
  await assert.rejects(withFacts.run(4), /may go on past its page of 3/);
  const limited = ({ limit = 3 }, all) => all.slice(0, Math.min(limit, 10));
  const recording = { recorded: 2, query: "length", stated: { default: 3, maximum: 100 } };
  await using sized = await compiled(["limit"], limited, recording);
  assert.equal(await sized.run(3), 3);
  await assert.rejects(sized.run(4), /give a larger limit/);
  await using capped = await compiled(["limit"], limited, { ...recording, given: { limit: 100 } });
  assert.equal(await capped.run(9), 9);
  await assert.rejects(capped.run(11), /adapter set api paging/);
});

Deno.test("with only a size and no word of how many a page holds, a short page is no evidence", async () => {
  const recording = { recorded: 2, given: { limit: 100 }, query: "length" };
  await using capped = await compiled(["limit"], (_, all) => all.slice(0, 7), recording);
  await assert.rejects(capped.run(12), /adapter set api paging/);
  await capped.rote.setAdapter("api", { paging: '{"list": {"size": 7}}' });
  assert.equal(await capped.run(6), 6);
  await assert.rejects(capped.run(12), /a full page/);
});

Deno.test("the list of each turn of a --for-each is whole", async () => {
  let all = rows(2);
  const parameters = ["group", "page"].map((name) => parameter(name, "query", { type: "integer" }));
  const paths = {
    "/rows": { get: operation("list", parameters) },
    "/groups": { get: operation("groups") },
  };
  await using session = await specSession(openapi(paths), {
    answer: ({ path, query }) => path === "/groups" ? [1, 2] : byPage(query, all),
  });
  const rote = new Cli({ ROTE_HOME: session.home });
  await session.work.call("api", "groups", {});
  await rote.ok("-w", "w", "api_call", "list", { group: "$item" }, "--for-each", "@1 .[]");
  await session.work.query(2, "map(length)");
  await session.work.compile();
  all = rows(8);
  assert.deepEqual((await session.rote.run("w")).result, [8, 8]);
});

Deno.test("an object that happens to hold a list and a total is no page", async () => {
  const order = (_, items) => ({ total: 20, done: false, status: "incomplete", items });
  await using play = await compiled([], order, { recorded: 2, query: ".items | length" });
  assert.equal(await play.run(5), 5);
  const tree = (_, all) => ({ tree: all.slice(0, 3), truncated: all.length > 3 });
  await using cut = await compiled([], tree, { recorded: 2, query: ".tree | length" });
  await assert.rejects(cut.run(5), /truncated: true/);
});

Deno.test("a list of which nothing said that it has pages stops the run at a new sign of more", async () => {
  let answer = (items) => ({ items, total: items.length, done: true });
  const recording = { recorded: 2, query: ".items | length" };
  await using play = await compiled([], (_, all) => answer(all), recording);
  const before = play.web.requests.length;
  assert.equal(await play.run(5), 5);
  assert.equal(play.web.requests.slice(before).filter(({ path }) => path === "/rows").length, 1);
  for (
    const [facts, init] of [
      [{}, { headers: { link: '</rows?p=2>; rel="next"' } }],
      [{}, { headers: { "x-total-count": "40" } }],
      [{}, { status: 206 }],
      [{ "@odata.nextLink": "/rows?p=2" }],
      [{ done: false, nextRecordsUrl: "/rows/2" }],
      [{ truncated: true }],
      [{ total: 40 }],
      [{ meta: { has_more: true } }],
    ]
  ) {
    answer = (items) => Response.json({ items, ...facts }, init);
    await assert.rejects(play.run(5), /only a part of its list/, JSON.stringify([facts, init]));
  }
  answer = (items) => ({ items, done: false, next: null, comments: { has_more: true } });
  assert.equal(await play.run(5), 5);
});

Deno.test("a sign of more does not stop a Play that reads only the start of the list", async () => {
  const answer = (_, all) => Response.json(all.slice(0, 3), { status: all.length > 3 ? 206 : 200 });
  for (const [query, result] of [[".[0].id", "i0"], [".[:2] | map(.id)", ["i0", "i1"]]]) {
    await using play = await compiled([], answer, { recorded: 2, query });
    assert.deepEqual(await play.run(5), result);
  }
  await using last = await compiled([], answer, { recorded: 2, query: ".[-1].id" });
  await assert.rejects(last.run(5), /HTTP 206/);
});

Deno.test("each turn of a loop is watched for a sign of more", async () => {
  let status = 200;
  const paths = {
    "/rows": { get: operation("list", [parameter("group", "query", { type: "integer" })]) },
    "/groups": { get: operation("groups") },
  };
  await using session = await specSession(openapi(paths), {
    answer: ({ path }) => path === "/groups" ? [1, 2] : Response.json(rows(2), { status }),
  });
  const rote = new Cli({ ROTE_HOME: session.home });
  await session.work.call("api", "groups", {});
  await rote.ok("-w", "w", "api_call", "list", { group: "$item" }, "--for-each", "@1 .[]");
  await session.work.query(2, "map(length)");
  await session.work.compile();
  assert.deepEqual((await session.rote.run("w")).result, [2, 2]);
  status = 206;
  await assert.rejects(session.rote.run("w"), /only a part of its list/);
});

Deno.test("a recorded page that names its next one is not counted, whatever the spec says", async () => {
  const answer = (_, records) => ({ records, done: false, nextRecordsUrl: "/rows/2" });
  await using play = await compiled([], answer, { recorded: 2, query: ".records | length" });
  assert.match(play.refusal, /only the first page/);
});
