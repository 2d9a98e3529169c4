import assert from "node:assert/strict";
import { join } from "node:path";
import { Cli, scratch, writeFiles } from "../support/cli.ts";
import { specSession } from "../support/library.ts";
import { openapi, operation, Web } from "../support/servers.ts";

const binary = { type: "string", format: "binary" };
const MULTIPART = "multipart/form-data";
const taking = (content) =>
  openapi({ "/a": { post: operation("it", [], { requestBody: { content } }) } });
const local = (name, content) => ({ path: join(scratch({ [name]: content }), name) });

/** Each part as one line: what its head says, then its text. */
function partsOf({ body, headers }) {
  return body.split(`--${headers.get("content-type").split("boundary=")[1]}`).slice(1, -1)
    .map((part) =>
      part.slice(0, -2).replace("\r\nContent-Disposition: form-data; ", "")
        .replace("\r\nContent-Type:", "").replace("\r\n\r\n", " | ")
    );
}

Deno.test("multipart has a part per item, typed as its encoding says", async () => {
  const properties = {
    photos: { type: "array", items: binary },
    any: {},
    meta: { type: "object" },
  };
  const encoding = {
    photos: { contentType: "image/png" },
    doc: { contentType: "application/ld+json" },
  };
  await using session = await specSession(
    taking({ [MULTIPART]: { schema: { properties, additionalProperties: true }, encoding } }),
  );
  const sent = await session.send("it", {
    photos: [local("a.png", "A"), { text: "B", filename: 'b"\r\n.gif', media_type: "image/gif" }],
    any: local("c.txt", "C"),
    meta: { path: "not/a/file" },
    doc: { n: 1 },
    notes: ["x\ny", 2],
  });
  assert.deepEqual(partsOf(sent), [
    'name="photos"; filename="a.png" image/png | A',
    'name="photos"; filename="b%22%0D%0A.gif" image/gif | B',
    'name="any"; filename="c.txt" application/octet-stream | C',
    'name="meta" application/json | {"path":"not/a/file"}',
    'name="doc" application/ld+json | {"n":1}',
    'name="notes" | x\ny',
    'name="notes" | 2',
  ]);
});

Deno.test("a file turns a call into multipart where JSON is offered too", async () => {
  const note = { type: "string" };
  await using session = await specSession(taking({
    "application/json": {
      schema: { properties: { note, zip: binary }, additionalProperties: false },
    },
    [MULTIPART]: { schema: { properties: { note, file: binary } } },
  }));
  assert.equal((await session.send("it", { note: "n" })).body, '{"note":"n"}');
  assert.deepEqual(partsOf(await session.send("it", { note: "n", file: local("f", "F") })), [
    'name="note" | n',
    'name="file"; filename="f" application/octet-stream | F',
  ]);
  await assert.rejects(session.send("it", { zip: local("z", "Z") }), /"zip" must be a string/);
});

Deno.test("a raw body is text or a file, of a type that the operation takes", async () => {
  const sent = async (content, __requestBody__) => {
    await using session = await specSession(taking(content));
    const { headers, body } = await session.send("it", { __requestBody__ });
    return `${headers.get("content-type")} ${body}`;
  };
  const object = { schema: { type: "object", properties: { path: { type: "string" } } } };
  const png = { ...local("a", "A"), media_type: "image/png" };
  assert.equal(await sent({ "image/jpeg": {}, "image/png": {} }, png), "image/png A");
  assert.equal(await sent({ "application/zip": { schema: binary } }, png), "application/zip A");
  assert.equal(
    await sent({ "text/csv": { schema: { type: "string" } } }, local("a", "1,2")),
    "text/csv 1,2",
  );
  assert.equal(await sent({ "application/xml": object }, "<a/>"), "application/xml <a/>");
  assert.equal(await sent({ "*/*": object }, { path: "data" }), 'application/json {"path":"data"}');
  assert.equal(
    await sent({ "application/json": {} }, { path: "data" }),
    'application/json {"path":"data"}',
  );
});

Deno.test("a file that cannot be read or is ill-formed sends nothing", async () => {
  await using session = await specSession(
    taking({ [MULTIPART]: { schema: { properties: { file: binary } } } }),
  );
  const faults = [
    [{ path: join(scratch(), "gone") }, /no such file/],
    [{ path: scratch() }, /not a regular file/],
    [{ path: "a", text: "b" }, /one of "path", "text" and "base64"/],
    [{ base64: "!" }, /not valid/],
    [{ text: "", media_type: "a/b\r\nX: 1" }, /media_type such as/],
  ];
  for (const [file, message] of faults) {
    await assert.rejects(session.send("it", { file }), { code: "invalid_arguments", message });
  }
  assert.deepEqual(session.web.requests, []);
});

Deno.test("the command uploads a file of the current folder, byte for byte", async () => {
  await using web = new Web();
  const [cli, bytes] = [new Cli(), new Uint8Array([255, 0, 13, 10])];
  const spec = taking({ [MULTIPART]: { schema: { properties: { file: binary } } } });
  writeFiles(cli.cwd, { "api.json": JSON.stringify(spec), "in/é 1.bin": bytes });
  await cli.ok("adapter", "new", "api", "api.json", "--base-url", web.url);
  await cli.ok("adapter", "set", "api", "write_guard", "audit");
  await cli.ok("init", "w");
  await cli.ok("api_call", "it", { file: { path: "in/é 1.bin" } });
  const [request] = web.requests;
  const file = (await new Response(request.bytes, { headers: request.headers }).formData()).get(
    "file",
  );
  assert.deepEqual([file.name, await file.bytes()], ["é 1.bin", bytes]);
});

Deno.test("a form that names no fields takes a file under any name", async () => {
  await using session = await specSession(taking({ [MULTIPART]: { schema: binary } }));
  assert.deepEqual(partsOf(await session.send("it", { file: local("a", "A"), note: "n" })), [
    'name="file"; filename="a" application/octet-stream | A',
    'name="note" | n',
  ]);
});

Deno.test("a token covers a file's bytes, and a response cannot name a file", async () => {
  const file = local("a.txt", "first");
  const spec = taking({ [MULTIPART]: { schema: { properties: { file: binary } } } });
  await using session = await specSession(spec, { answer: () => ({ file }) });
  const upload = (given, options) => session.work.call("api", "it", { file: given }, options);
  await upload(file);
  await assert.rejects(upload("@1{.file}"), /a response cannot name a local file/);
  await session.rote.setAdapter("api", { write_guard: "confirm" });
  const { details } = await upload(file).catch((error) => error);
  Deno.writeTextFileSync(file.path, "second");
  await assert.rejects(upload(file, { confirm: details.confirm_token }), /different call/);
  assert.equal(session.web.requests.length, 1);
});
