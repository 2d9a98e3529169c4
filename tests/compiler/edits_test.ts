/** What an agent read, changed in its head and wrote back whole. */
import assert from "node:assert/strict";
import { shopSession, specSession } from "../support/library.ts";
import { openapi, operation } from "../support/servers.ts";

const base64 = (text) => new TextEncoder().encode(text).toBase64();

/** Records a write of `extra` after `answer` was read. `replay` gives what the Play writes after another. */
async function edited(answer, inputs, extra) {
  const session = await shopSession();
  const { shop, work, rote } = session;
  shop.special.page = () => answer;
  await work.set(inputs);
  await work.call("shop", "special", { name: "page" });
  await work.call("shop", "addNote", { text: "x", extra });
  await work.compile();
  async function replay(next, values) {
    shop.special.page = () => next;
    await rote.run("w", values, { approve: () => true });
    return JSON.parse(shop.calls.at(-1).body).extra;
  }
  return { ...session, replay };
}

Deno.test("a list with one more item keeps whatever it has by then", async () => {
  const labels = (...ids) => ({ labels: ids.map((id) => ({ id })) });
  await using job = await edited(labels(11, 12), { label: 40 }, { labels: [11, 12, 40] });
  assert.deepEqual(await job.replay(labels(11, 12, 13), { label: 7 }), { labels: [11, 12, 13, 7] });
  assert.deepEqual(await job.replay(labels(), { label: 7 }), { labels: [7] });
});

Deno.test("a list that was also put in another order is asked for", async () => {
  await using job = await edited({ tags: ["oak", "elm"] }, {}, { tags: ["ash", "elm", "oak"] });
  await assert.rejects(job.replay({ tags: ["oak", "elm", "yew"] }), { code: "answer_needed" });
});

Deno.test("a long text with one more line keeps whatever it says by then", async () => {
  const body = "word, ".repeat(60);
  await using job = await edited({ body }, { line: "Shipped" }, { body: `${body}\n- Shipped` });
  assert.deepEqual(await job.replay({ body: "New" }, { line: "Fixed" }), { body: "New\n- Fixed" });
});

Deno.test("the same holds for a text in base64", async () => {
  const page = (text) => ({ content: base64(text) });
  await using job = await edited(
    page("Log\n- Begun"),
    { line: "Shipped" },
    page("Log\n- Begun\n- Shipped"),
  );
  assert.deepEqual(await job.replay(page("Grüße"), { line: "Fixed" }), page("Grüße\n- Fixed"));
});

Deno.test("a list that is a whole body keeps what is there, whether it was pasted or referred to", async () => {
  const body = { content: { "application/json": { schema: { type: "array" } } } };
  const spec = openapi({
    "/facets": {
      get: operation("getFacets"),
      put: { ...operation("setFacets"), requestBody: body },
    },
  });
  for (const second of [["size", "name"], "@1{. + [$field]}"]) {
    let facets = [];
    await using session = await specSession(spec, { answer: () => facets });
    const shown = { w: [["brand"], "price", ["brand", "price"]], w2: [["size"], "name", second] };
    for (const [name, [old, field, sent]] of Object.entries(shown)) {
      const work = session.rote.workspace(name);
      facets = old;
      await work.set({ field });
      await work.call("api", "getFacets", {});
      await work.call("api", "setFacets", { __requestBody__: sent });
    }
    await session.work.compile({ moreWorkspaces: ["w2"] });
    facets = ["a", "b", "c"];
    await session.rote.run("w", { field: "d" }, { approve: () => true });
    assert.deepEqual(JSON.parse(session.web.requests.at(-1).body), ["a", "b", "c", "d"]);
  }
});
