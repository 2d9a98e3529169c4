import assert from "node:assert/strict";
import { join } from "node:path";
import { readScript } from "../../../runtime/agents/models/script.ts";
import { scratch } from "../../support/cli.ts";

const ZERO = { input: 0, output: 0, cache_read: 0, cache_write: 0, total: 0 };

const script = (text) => readScript(join(scratch({ "script.yaml": text }), "script.yaml"));

function session(model, ...names) {
  const conversation = model.open({ system: "", tools: [], names, onRetry() {} });
  return (signal = new AbortController().signal) => conversation.next("go", signal);
}

Deno.test("each item of a script is one turn, whether or not its tool is offered", async () => {
  const model = script(`
draft:
  - write: {path: $OUTPUT, content: hi, id: 9007199254740993}
  - clean-temp:
  - say: done
`);
  assert.deepEqual([model.provider, model.model], ["script", "script"]);
  const next = session(model, "draft");
  const input = { path: "$OUTPUT", content: "hi", id: 9007199254740993n };
  assert.deepEqual(await next(), {
    text: "",
    calls: [{ id: "call-1", name: "write", input }],
    stop: "tools",
    usage: ZERO,
  });
  assert.deepEqual((await next()).calls, [{ id: "call-2", name: "clean-temp", input: {} }]);
  assert.deepEqual(await next(), { text: "done", calls: [], stop: "end", usage: ZERO });
  await assert.rejects(next(), { code: "stage_fault", message: /draft ended after 3 turns/ });
});

Deno.test("a list that ends with a call implies one empty say, and no more", async () => {
  const next = session(script('{"draft": [{"bash": {"command": "true"}}]}'), "draft");
  await next();
  assert.deepEqual(await next(), { text: "", calls: [], stop: "end", usage: ZERO });
  await assert.rejects(next(), { code: "stage_fault", message: /list for draft ended/ });
});

Deno.test("a session takes the first of its names that the script has, from the start", async () => {
  const model = script("a/b: [say: any, say: more]\na/b#2: [say: second]\n");
  const [one, other] = [session(model, "f/a/b#1", "a/b"), session(model, "a/b")];
  assert.equal((await one()).text, "any");
  assert.equal((await other()).text, "any");
  assert.equal((await one()).text, "more");
  assert.equal((await session(model, "f/a/b#2", "a/b#2", "a/b")()).text, "second");
});

Deno.test("a session with no list is a fault that names the missing key", async () => {
  await assert.rejects(session(script("draft: []"), "f/constructor", "constructor")(), {
    code: "stage_fault",
    message: "the script has no list for f/constructor or constructor",
    hint: "it has draft",
  });
});

Deno.test("a script gives no turn once it is aborted", async () => {
  const next = session(script("draft: [say: hi]"), "draft");
  await assert.rejects(next(AbortSignal.abort(new Error("stop"))), { message: "stop" });
});

Deno.test("a script saved on Windows reads the same", async () => {
  const next = session(script("\uFEFFdraft:\r\n  - say: |\r\n      a\r\n      b\r\n"), "draft");
  assert.equal((await next()).text, "a\nb\n");
});

Deno.test("a malformed script is refused with the place at fault", () => {
  const faults = {
    "": /must map the name of each session to a list/,
    "- say: hi": /must map the name/,
    "draft: {say: hi}": /draft must be a list/,
    "draft: [say: hi, hello]": /item 2 of draft must have one key/,
    "draft:\n  - write:\n    path: x": /item 1 of draft must have one key/,
    "draft: [say: {a: b}]": /item 1 of draft must say text/,
    "draft: [bash: ls]": /item 1 of draft must give bash its input as a map/,
    "draft: []\ndraft: []": /line 2/,
  };
  for (const [text, message] of Object.entries(faults)) {
    assert.throws(() => script(text), { code: "usage", message }, text);
  }
  assert.throws(() => readScript(join(scratch(), "none.yaml")), { code: "usage", message: /none/ });
});
