import assert from "node:assert/strict";
import { LARGE_TEXT } from "../../runtime/base/json.ts";
import { shopSession, specSession } from "../support/library.ts";
import { openapi, operation, parameter } from "../support/servers.ts";
import { writePlay } from "../support/cli.ts";

const SPEC = openapi({ "/rows": { get: operation("rows", [parameter("page", "query")]) } });
const TEXT = 'a "quoted" word, é and 😀. '.repeat(LARGE_TEXT / 20);

const pageOf = ({ query: { page = 1 } }) => ({
  rows: Number(page) > 2 ? [] : [{ id: Number(page), text: TEXT }],
});

Deno.test("large pages are joined without changing what was recorded, and the fixture has them whole", async () => {
  await using session = await specSession(SPEC, { answer: pageOf });
  const { work, rote, home } = session;
  for (const page of [1, 2, 3]) await work.call("api", "rows", { page });
  await work.compile({ name: "p", result: { id: 1, query: ".rows | map(.id)" } });
  assert.deepEqual((await rote.run("p")).result, [1, 2]);
  assert.deepEqual(await work.query(1, ".rows | length"), [1]);
  const { exchanges } = JSON.parse(Deno.readTextFileSync(`${home}/flows/p/.rote/fixture.json`));
  assert.ok(exchanges[0].payload.includes(JSON.stringify(TEXT)));
});

Deno.test("a body that reaches an answer by any way but a query still has it", async () => {
  await using session = await specSession(SPEC, { answer: pageOf });
  const steps = { rows: { endpoint: "adapter/api", method: "rows", params: { page: 1 } } };
  const play = writePlay(
    { steps },
    'const { step } = ctx; out.result(step("rows").outcome.output.body.rows[0].id);',
  );
  assert.equal((await session.rote.run(play)).result, 1);
});

Deno.test("what is expected of a long list holds of its last item too", async () => {
  await using session = await shopSession();
  const { shop, work, rote } = session;
  shop.special.list = () => Array.from({ length: 1500 }, (_, size) => ({ size }));
  await work.call("shop", "special", { name: "list" });
  await work.call("shop", "addNote", { text: "Seen" });
  await work.compile();
  await rote.run("w", {}, { approve: () => true });
  assert.deepEqual(shop.notes, ["Seen", "Seen"]);
});
