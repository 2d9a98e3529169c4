import assert from "node:assert/strict";
import { Cli } from "../support/cli.ts";
import { specSession } from "../support/library.ts";
import { jsonBody, openapi, operation, parameter } from "../support/servers.ts";

const SPEC = openapi({
  "/items": { get: operation("list") },
  "/notes": { post: operation("addNote", [], jsonBody({ type: "object" })) },
  "/items/{id}": { delete: operation("remove", [parameter("id", "path")]) },
});

async function itemSession(items) {
  const answer = ({ method }) =>
    method === "DELETE"
      ? new Response(null, { status: 204 })
      : method === "GET"
      ? items
      : { count: 3 };
  const session = await specSession(SPEC, { answer });
  const cli = new Cli({ ROTE_HOME: session.home });
  return { ...session, cli, run: (...words) => cli.ok("play", "run", "p", "--yes", ...words) };
}

Deno.test("a Play that only writes says what it wrote, and its result is still the answer", async () => {
  await using session = await itemSession([]);
  const { work, cli, run } = session;
  await work.call("api", "addNote", { text: "hello", password: "swordfish" });
  await work.compile({ name: "p", param: { text: "hello" } });
  const text = "long ".repeat(100);
  assert.match(
    await run(`text=${text}`, "password=marmalade"),
    /^made 1 write\n {2}add_note: api addNote \{"text":"[long ]{70,80}…","password":"\*{8}"\}\n\ncount: 3$/,
  );
  const data = await cli.data("play", "run", "p", "--yes", `text=${text}`, "password=marmalade");
  assert.deepEqual(data.result, { count: 3 });
  assert.deepEqual(data.writes, [
    { step: "add_note", operation: "api addNote", arguments: { text, password: "********" } },
  ]);
});

Deno.test("a long loop of writes is counted, and an empty one says that nothing was written", async () => {
  const items = [{ id: "a" }, { id: "b" }];
  await using session = await itemSession(items);
  const { work, cli, run } = session;
  await work.call("api", "list");
  await cli.ok("adapter", "set", "api", "write_guard", "audit");
  await cli.ok("api_call", "remove", { id: "$id" }, "--for-each", "@1 .[]", "-w", work.name);
  await work.compile({ name: "p" });
  items.push(...[..."cdefghijklm"].map((id) => ({ id })));
  const lines = (await run()).split("\n");
  assert.deepEqual([lines.length, ...lines.slice(0, 2), lines.at(-1)], [
    12,
    "made 13 writes",
    '  remove/0: api remove {"id":"a"}',
    "  remove: and 3 more",
  ]);
  assert.equal(await run("--output=summary"), "made 13 writes");
  items.length = 0;
  assert.equal(await run(), "nothing was written\n  remove: its list was empty");
});

Deno.test("a write that was skipped says why, and one with no answer gives its arguments", async () => {
  const items = [{ id: "a" }];
  await using session = await itemSession(items);
  const { work, cli, run, rote } = session;
  await work.call("api", "list");
  await cli.ok("adapter", "set", "api", "write_guard", "audit");
  await cli.ok("api_call", "addNote", { text: "some" }, "--if", "@1 length > 0", "-w", work.name);
  await work.compile({ name: "p" });
  items.length = 0;
  assert.equal(
    await run(),
    "nothing was written\n  add_note: skipped, because its condition is false",
  );

  const other = rote.workspace("other");
  await other.call("api", "remove", { id: "z" });
  await other.compile({ name: "q" });
  const { result, text } = await rote.run("q", {}, { approve: () => true });
  assert.deepEqual(result, { wrote: [{ step: "remove", arguments: { id: "z" }, answer: null }] });
  assert.equal(text, 'made 1 write\n  remove: api remove {"id":"z"}\n');
});
