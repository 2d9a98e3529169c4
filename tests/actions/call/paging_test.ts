import assert from "node:assert/strict";
import { buildSchema, graphql } from "graphql";
import { Cli } from "../../support/cli.ts";
import { specSession } from "../../support/library.ts";
import { FOLLOWED, pagedSession, REFUSED } from "../../support/services/paged_services.ts";
import { openapi, operation, parameter, Shop, Web } from "../../support/servers.ts";

const ALL = { allPages: true };
const listing = (names) => {
  const parameters = names.map((name) =>
    parameter(name, "query", {
      type: /^(page|offset|startAt|startIndex|limit)$/.test(name) ? "integer" : "string",
    })
  );
  return openapi({
    "/items": { get: operation("list", parameters), post: operation("search", parameters) },
  });
};
const linked = (items, link) => Response.json(items, { headers: link ? { link } : {} });

/** Each dialect gets `slice(from)`, a page of up to three items, and whether more follow it. */
const DIALECTS = {
  "a Link header": [
    [],
    ({ p = 0 }, slice) =>
      linked(slice(p).items, slice(p).more && `</items?p=${+p + 3}>; rel="next"`),
  ],
  "a token that is left out at the end, as is an empty list": [
    ["pageToken"],
    ({ pageToken = 0 }, slice) => {
      const { items, more } = slice(pageToken);
      return {
        kind: "list",
        messages: items.length ? items : undefined,
        nextPageToken: more ? `${+pageToken + 3}` : undefined,
        nextSyncToken: more ? undefined : "sync",
      };
    },
  ],
  "a nested cursor that is empty at the end": [["cursor"], ({ cursor = 0 }, slice) => (
    {
      ok: true,
      members: slice(cursor).items,
      response_metadata: { next_cursor: slice(cursor).more ? `${+cursor + 3}` : "" },
    }
  )],
  "has_more and the last id": [["starting_after"], ({ starting_after: id = -1 }, slice) => (
    { data: slice(+id + 1).items, has_more: slice(+id + 1).more, url: "/items" }
  )],
  "a connection's pageInfo": [["after"], ({ after = 0 }, slice) => (
    {
      nodes: slice(after).items,
      pageInfo: { hasNextPage: slice(after).more, endCursor: `${+after + 3}` },
    }
  )],
  "an address in the body": [
    [],
    ({ p = 0 }, slice) => ({
      results: slice(p).items,
      next: slice(p).more ? `/items?p=${+p + 3}` : null,
    }),
  ],
  "page numbers from 1": [["page", "after"], ({ page = 1 }, slice) => slice((page - 1) * 3).items],
  "page numbers from 0": [["page"], ({ page = 0 }, slice) => slice(page * 3).items],
  "page numbers from 1, and everything without one": [
    ["page"],
    ({ page }, slice, total) =>
      page ? slice((page - 1) * 3).items : Array.from({ length: total }, (_, id) => ({ id })),
  ],
  "page numbers from 0, and two pages without one": [
    ["page"],
    ({ page }, slice) => page ? slice(page * 3).items : [...slice(0).items, ...slice(3).items],
  ],
  "a count of pages, of which the second is empty": [["page"], ({ page = 1 }, slice) => (
    { page: +page, total_pages: 4, items: page == 2 ? [] : slice(Math.max(page - 2, 0) * 3).items }
  )],
  "an index from 1": [["startIndex"], ({ startIndex = 1 }, slice, totalResults) => (
    { startIndex: +startIndex, totalResults, Resources: slice(startIndex - 1).items }
  )],
  "a cursor and an end of stream": [["cursor"], ({ cursor = 0 }, slice) => (
    {
      tickets: slice(cursor).items,
      after_cursor: `${+cursor + 3}`,
      end_of_stream: !slice(cursor).more,
    }
  )],
  "a token to continue with": [["continue"], ({ continue: at = 0 }, slice) => (
    { items: slice(at).items, metadata: { continue: slice(at).more ? `${+at + 3}` : "" } }
  )],
  "an offset and a total": [
    ["startAt"],
    ({ startAt = 0 }, slice, total) => ({ startAt: +startAt, total, issues: slice(startAt).items }),
  ],
  "an offset that is echoed": [
    ["offset"],
    ({ offset = 0 }, slice) => ({ offset: +offset, items: slice(offset).items }),
  ],
};

for (const [name, [parameters, answer]] of Object.entries(DIALECTS)) {
  Deno.test(`every item arrives once, in order, by ${name}`, async () => {
    let all;
    const slice = (from) => ({ items: all.slice(+from, +from + 3), more: +from + 3 < all.length });
    await using session = await specSession(listing(parameters), {
      answer: ({ query }) => answer(query, slice, all.length),
    });
    for (const length of [0, 1, 3, 4, 6, 8]) {
      all = Array.from({ length }, (_, id) => ({ id }));
      assert.deepEqual((await session.work.call("api", "list", {}, ALL)).payload, all);
    }
  });
}

Deno.test("each model of a service gives its whole list, however long", async () => {
  await using session = await pagedSession(FOLLOWED);
  for (const name of Object.keys(FOLLOWED)) {
    for (const length of [0, 1, 3, 4, 6, 8]) {
      const got = await session.list(name, length).catch((error) => error.message);
      assert.deepEqual({ name, got }, { name, got: [...Array(length).keys()] });
    }
  }
});

Deno.test("a list with no evidence of its end, or a sign of a cut, fails with the reason", async () => {
  await using session = await pagedSession(REFUSED);
  for (const [name, [, , message]] of Object.entries(REFUSED)) {
    await assert.rejects(session.list(name, 8), { code: "call_failed", message }, name);
  }
});

Deno.test("what cannot be followed to its end is an error, and never a part", async () => {
  let count = 0;
  const cases = [
    [
      ["cursor"],
      () => ({ items: [++count], next_cursor: "same" }),
      /a cursor that does not advance/,
    ],
    [["page"], () => [1, 2], /repeats an earlier one/],
    [[], () => ({ items: [1], has_more: true }), /says there is more/],
    [["after"], () => ({ items: [1], total_results: 9 }), /only 1 of the 9 items/],
    [
      [],
      ({ query }) =>
        linked({ items: [query.p ?? 1], total_count: 5000 }, !query.p && "<?p=2>; rel=next"),
      /only 2 of the 5000/,
    ],
    [[], () => Response.json([1], { headers: { "x-total-count": "6" } }), /only 1 of the 6/],
    [[], () => ({ items: [1], next_token: "t" }), /says there is more/],
    [
      ["cursor"],
      ({ query }) => query.cursor ? { ok: false, error: "slow" } : { items: [1], next_cursor: "c" },
      /is an error/,
    ],
    [[], () => ({ cats: [], dogs: [] }), /several lists, .cats and .dogs/],
    [[], () => ({ id: 1 }), /holds no list/],
    [["after", "limit"], () => [1, 2], /whether it is the last/, { limit: 2 }],
    [
      ["page"],
      ({ query }) => query.page > 1 ? new Response(null, { status: 500 }) : [1],
      /HTTP 500 on page 2/,
    ],
  ];
  for (const [parameters, answer, message, given = {}] of cases) {
    await using session = await specSession(listing(parameters), { answer });
    await assert.rejects(session.work.call("api", "list", given, ALL), {
      code: "call_failed",
      message,
    });
  }
});

Deno.test("a next page at another origin gets no credential", async () => {
  await using other = new Web(() => [2]);
  await using session = await specSession(listing([]), {
    auth: "bearer",
    answer: () => linked([1], `<${other.url}/more>; rel=next`),
  });
  await session.rote.setToken("api", "a-secret-token");
  await session.rote.setAdapter("api", { headers: '{"x-tenant": "ours"}' });
  assert.deepEqual((await session.work.call("api", "list", {}, ALL)).payload, [1, 2]);
  const sent = [...session.web.requests, ...other.requests].map(({ headers }) =>
    headers.get("authorization")
  );
  assert.deepEqual(sent, ["Bearer a-secret-token", null]);
  assert.equal(other.requests[0].headers.get("x-tenant"), null);
});

Deno.test("a POST is paged, and needs no confirmation, only once it is marked as a read", async () => {
  await using session = await specSession(listing(["page"]), {
    answer: ({ query }) => query.page > 1 ? [] : [1],
  });
  await session.rote.setAdapter("api", { write_guard: "confirm" });
  await assert.rejects(session.work.call("api", "search", {}, ALL), { hint: /read_only search/ });
  await assert.rejects(
    session.rote.setAdapter("api", { read_only: "serch" }),
    /did you mean search/,
  );
  await session.rote.setAdapter("api", { read_only: "sea*" });
  assert.deepEqual((await session.work.call("api", "search", {}, ALL)).payload, [1]);
});

Deno.test("the cap is an error, and a Play pages as its recording did", async () => {
  await using shop = new Shop();
  let last = 2;
  shop.special.pets = ({ query: { p = 1 } }) => ({
    cats: [+p],
    dogs: [],
    next: p < last ? `?p=${+p + 1}` : null,
  });
  const rote = await new Cli().connect(shop);
  const call = ["shop_call", "special", { name: "pets" }, "--all-pages", "--items", ".cats"];
  assert.match(await rote.fails(1, ...call, "--max-pages", 1), /more than 1 pages/);
  assert.match(await rote.fails(1, ...call.with(-1, ".cats + .cats")), /changes the list/);
  await rote.ok(...call, "--max-pages", 2);
  await rote.ok(...call);
  await rote.ok("play", "compile");
  last = 4;
  assert.deepEqual(await rote.result("w"), [1, 2, 3, 4]);
});

Deno.test("a GraphQL connection is paged by its cursor", async () => {
  const schema = buildSchema(`type Query { pets(after: String): Pets } type Pet { id: ID }
    type Pets { nodes: [Pet], edges: [Edge], pageInfo: PageInfo } type Edge { node: Pet }
    type PageInfo { hasNextPage: Boolean, endCursor: String }`);
  const pets = ({ after = "" }) => {
    const id = `${after}x`;
    return { nodes: [{ id }], pageInfo: { hasNextPage: id.length < 3, endCursor: id } };
  };
  await using web = new Web(({ body }) => {
    const { query: source, variables: variableValues } = JSON.parse(body);
    return graphql({ schema, source, variableValues, rootValue: { pets } });
  });
  const rote = new Cli();
  await rote.ok("adapter", "new", "shop", web.url, "--graphql");
  await rote.ok("init", "w");
  assert.deepEqual(await rote.query(await rote.call("pets", {}, "--all-pages"), "map(.id)"), [
    "x",
    "xx",
    "xxx",
  ]);
});

Deno.test("a scheme that is stated once makes a refused list whole", async () => {
  const stated = {
    "a position of an unknown name": { next: "{resume: .resume_with}" },
    "links that end before the header's total": { total: "null" },
    "only a limit": { size: 4 },
  };
  await using session = await pagedSession(
    Object.fromEntries(Object.keys(stated).map((name) => [name, REFUSED[name]])),
  );
  const schemes = Object.values(stated).map((scheme, at) => [`list${at}`, scheme]);
  const set = (value) => session.rote.setAdapter("api", { paging: JSON.stringify(value) });
  await set({ "list*": { next: "null" }, ...Object.fromEntries(schemes) });
  const lengths = [];
  for (const name of Object.keys(stated)) lengths.push((await session.list(name, 8)).length);
  assert.deepEqual(lengths, [8, 6, 3]);
  await set({ list2: { size: 3 }, list0: { next: '"/elsewhere"' } });
  await assert.rejects(session.list("only a limit", 8), /a full page of 3 items/);
  await assert.rejects(session.list("a position of an unknown name", 8), /address that the page/);
  await assert.rejects(session.list("links that end before the header's total", 8), /"list2":/);
  await assert.rejects(set({ lst0: {} }), /did you mean list0/);
  await assert.rejects(set({ list0: { nxt: "." } }), /no key "nxt"/);
  await assert.rejects(set({ list0: { next: "{" } }), { code: "invalid_query" });
  await assert.rejects(set({ list0: { size: "MAX_ITEMS_OF_A_PAGE" } }), /as a number/);
});

Deno.test("a stated scheme can count by any argument, and read items and headers", async () => {
  const all = [0, 1, 2, 3, 4].map((id) => ({ id }));
  await using session = await specSession(listing(["o", "leaf"]), {
    answer({ query: { leaf = 1, o = (leaf - 1) * 2 } }) {
      const items = all.slice(+o, +o + 2);
      const headers = items.length === 2 ? { "x-onward": `${+o + 2}` } : {};
      return Response.json({ items, others: [], values: [] }, { headers });
    },
  });
  const ways = [
    { offset: "o" },
    { page: "leaf" },
    { next: '{o: $headers["x-onward"]}' },
    { next: "$items[-1] // empty | {o: (.id + 1 | tostring)}" },
  ];
  for (const way of ways) {
    const paging = JSON.stringify({ list: { ...way, items: ".items" } });
    await session.rote.setAdapter("api", { paging });
    assert.deepEqual((await session.work.call("api", "list", {}, ALL)).payload, all);
  }
});

Deno.test("a list that is null is empty, whatever lists lie deeper in its page", async () => {
  for (const owner of [{ topics: ["deno"] }, { topics: [], licenses: [] }]) {
    const answer = () => ({ total_count: 0, statuses: null, owner });
    await using session = await specSession(listing(["page"]), { answer });
    assert.deepEqual((await session.work.call("api", "list", {}, ALL)).payload, []);
  }
});
