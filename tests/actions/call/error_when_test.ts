import assert from "node:assert/strict";
import { specSession } from "../../support/library.ts";
import { openapi, operation } from "../../support/servers.ts";

const BOTH = openapi({ "/a": { get: operation("read"), post: operation("write") } });

Deno.test("an error_when that fails on an answer is no success", async () => {
  let answer = { ok: false, error: { code: "ratelimited" } };
  await using session = await specSession(BOTH, { answer: () => answer });
  await session.rote.setAdapter("api", { error_when: '.ok == false and (.error | test("limit"))' });
  await assert.rejects(session.send("read"), /error_when cannot judge.*ratelimited/);
  await assert.rejects(session.send("write"), /error_when cannot judge.*outcome unknown/);
  const file = new Response(Uint8Array.of(0xff), { headers: { "content-type": "image/png" } });
  await session.rote.setAdapter("api", { error_when: '.error | test("limit")' });
  for (answer of [[1], "text", 7, new Response(null, { status: 204 }), file]) {
    await session.send("read");
  }
  await session.rote.setAdapter("api", { error_when: '.[0].error | test("limit")' });
  answer = [{ error: { code: 1 } }];
  await assert.rejects(session.send("read"), /error_when cannot judge/);
});

Deno.test("nor is text in place of JSON, which error_when cannot ask for a field", async () => {
  const read = { operationId: "read", responses: { 200: { content: { "application/json": {} } } } };
  await using session = await specSession(openapi({ "/a": { get: read } }), {
    answer: () => new Response("Service unavailable"),
  });
  await session.rote.setAdapter("api", { error_when: ".ok == false" });
  await assert.rejects(session.send("read"), /error_when cannot judge/);
});
