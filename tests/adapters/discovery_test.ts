import assert from "node:assert/strict";
import { join } from "node:path";
import { describe } from "../../runtime/adapters/discovery/describe.ts";
import { prepareOperation } from "../../runtime/adapters/prepare.ts";
import { specSession } from "../support/library.ts";
import { CORPUS, testNeeding } from "../support/needs.ts";

const SCOPE = "https://example.invalid/auth/box";
const inPath = (more) => ({ type: "string", location: "path", required: true, ...more });
const inQuery = (type, more) => ({ type, location: "query", ...more });

function method(id, httpMethod, path, more) {
  const response = { $ref: "File" };
  return { id: `box.${id}`, httpMethod, path, scopes: [SCOPE], response, ...more };
}

const BOX = {
  discoveryVersion: "v1",
  name: "box",
  rootUrl: "https://example.invalid/",
  servicePath: "box/v1/",
  auth: { oauth2: { scopes: { [SCOPE]: {} } } },
  parameters: Object.fromEntries(
    ["fields", "key", "access_token", "alt"].map((name) => [name, inQuery("string")]),
  ),
  schemas: {
    File: {
      id: "File",
      type: "object",
      properties: {
        name: { type: "string" },
        size: { type: "string", format: "int64" },
        extra: { type: "any" },
        parts: { type: "array", items: { $ref: "File" } },
      },
    },
  },
  methods: { about: method("about", "GET", "about", { scopes: undefined }) },
  resources: {
    files: {
      methods: {
        list: method("files.list", "GET", "files", {
          parameters: {
            labels: inQuery("string", { repeated: true, enum: ["a", "b c"], required: true }),
            since: inQuery("string", { format: "uint64" }),
            limit: inQuery("integer", { maximum: "50", default: "10" }),
          },
        }),
        get: method("files.get", "GET", "files/{id}", {
          parameters: { id: inPath() },
          supportsMediaDownload: true,
        }),
        create: method("files.create", "POST", "files", {
          request: { $ref: "File" },
          mediaUpload: {
            accept: ["*/*"],
            protocols: { simple: { multipart: true, path: "/upload/box/v1/files" } },
          },
        }),
      },
      resources: {
        locks: {
          methods: {
            drop: method("files.locks.drop", "POST", "{+name}:drop", {
              parameters: { name: inPath({ pattern: "^files/[^/]+$" }) },
            }),
          },
        },
      },
    },
  },
};

function described(text) {
  const bytes = new TextEncoder().encode(typeof text === "string" ? text : JSON.stringify(text));
  return describe({ location: "file:///api.json", bytes, digest: "", etag: null });
}

function session({ spec = BOX, prefix = "/box/v1", answer } = {}) {
  return specSession(spec, { prefix, answer, auth: "none" });
}

Deno.test("every method at any depth is an operation named by its id", async () => {
  const { operations, auth, oauth } = await described(`\uFEFF${JSON.stringify(BOX)}\r\n`);
  assert.deepEqual(operations.map((o) => [o.name, o.readOnly, o.anonymous, o.auxiliary ?? false]), [
    ["box.about", true, true, false],
    ["box.files.list", true, false, false],
    ["box.files.get", true, false, false],
    ["box.files.create", false, false, false],
    ["box.files.locks.drop", false, false, false],
    ["box.files.create.upload", false, false, true],
  ]);
  assert.equal(auth, "bearer");
  assert.deepEqual(oauth.scopes, [SCOPE]);
  assert.equal(oauth.tokenUrl, "https://oauth2.googleapis.com/token");
  assert.equal((await described({ ...BOX, auth: undefined })).auth, "query:key");
});

Deno.test("the base URL is rootUrl and servicePath, else baseUrl", async () => {
  const baseOf = async (changes) => (await described({ ...BOX, ...changes })).baseUrl;
  const baseUrl = "https://old.invalid/v0/";
  assert.equal(await baseOf({ baseUrl }), "https://example.invalid/box/v1");
  assert.equal(await baseOf({ servicePath: "" }), "https://example.invalid");
  assert.equal(await baseOf({ rootUrl: undefined, baseUrl }), "https://old.invalid/v0");
  assert.equal(await baseOf({ rootUrl: undefined }), null);
});

Deno.test("a document with no methods is refused", async () => {
  await assert.rejects(described({ discoveryVersion: "v1", kind: "discovery#directoryList" }), {
    code: "invalid_spec",
    message: /list of APIs/,
  });
});

Deno.test("parameters are repeated, expanded and checked as the document says", async () => {
  await using api = await session();
  const given = { labels: ["a", "b c"], since: 18446744073709551615n, fields: "files(id)" };
  const { path, search } = await api.send("box.files.list", given);
  assert.equal(path, "/box/v1/files");
  assert.deepEqual([...new URLSearchParams(search)], [
    ["labels", "a"],
    ["labels", "b c"],
    ["since", "18446744073709551615"],
    ["fields", "files(id)"],
  ]);
  assert.equal((await api.send("box.files.get", { id: "a/b" })).path, "/box/v1/files/a%2Fb");
  const dropped = await api.send("box.files.locks.drop", { name: "files/a?b" });
  assert.equal(dropped.path, "/box/v1/files/a%3Fb:drop");
  for (
    const [name, given, message] of [
      ["list", {}, /"labels" is required/],
      ["list", { labels: ["z"] }, /must be a or b c/],
      ["list", { labels: ["a"], limit: 51 }, /<= 50/],
      ["list", { labels: ["a"], key: "k" }, /no argument "key"/],
      ["list", { labels: ["a"], access_token: "k" }, /no argument "access_token"/],
      ["list", { labels: ["a"], alt: "media" }, /no argument "alt"/],
      ["locks.drop", { name: "other/a" }, /pattern/],
      ["locks.drop", { name: "files/.." }, /segment/],
      ["create", { parts: [{ parts: [{ name: {} }] }] }, /"parts.0.parts.0.name"/],
    ]
  ) {
    const refused = { code: "invalid_arguments", message };
    await assert.rejects(api.send(`box.files.${name}`, given), refused);
  }
});

Deno.test("a body may contain its own type, an int64 is a string, and null clears", async () => {
  await using api = await session();
  const parts = [{ size: 9007199254740993n }];
  const { body } = await api.send("box.files.create", { name: null, extra: [1], parts });
  assert.equal(body, '{"name":null,"extra":[1],"parts":[{"size":"9007199254740993"}]}');
});

Deno.test("alt=media downloads any content, an HTML file too", async () => {
  const answer = () => new Response("<p>", { headers: { "content-type": "text/html" } });
  await using api = await session({ answer });
  const { payload } = await api.work.call("api", "box.files.get", { id: "a", alt: "media" });
  assert.deepEqual([payload, api.web.requests[0].search], ["<p>", "?alt=media"]);
  await assert.rejects(api.send("box.files.get", { id: "a" }), { message: /HTML page/ });
});

Deno.test("an upload goes to the upload path under the adapter's own base URL", async () => {
  await using api = await session({ prefix: "/proxy/box/v1" });
  const media = { base64: "AP8=", media_type: "application/json" };
  const { path, search, headers, bytes } = await api.send("box.files.create.upload", { media });
  assert.equal(path + search, "/proxy/upload/box/v1/files?uploadType=media");
  assert.deepEqual([headers.get("content-type"), ...bytes], ["application/json", 0, 255]);

  for (const media of [{ bas64: "AP8=" }, { text: "a", media_type: "a/b\r\nX: y" }]) {
    const refused = { code: "invalid_arguments" };
    await assert.rejects(api.send("box.files.create.upload", { media }), refused);
  }
  await api.rote.setAdapter("api", { base_url: `${api.web.url}/elsewhere` });
  await assert.rejects(api.send("box.files.create.upload", { media }), {
    message: /does not end in \/box\/v1/,
  });
  assert.equal(api.web.requests.length, 1);
});

Deno.test("an upload with metadata is one multipart/related request", async () => {
  await using api = await session();
  const given = { media: { text: "é\n", media_type: "text/plain" }, metadata: { name: "a.txt" } };
  const { search, headers, body } = await api.send("box.files.create.upload", given);
  const [, boundary] = /^multipart\/related; boundary=(\w+)$/.exec(headers.get("content-type"));
  assert.equal(search, "?uploadType=multipart");
  assert.deepEqual(body.split(`--${boundary}`), [
    "",
    '\r\nContent-Type: application/json; charset=UTF-8\r\n\r\n{"name":"a.txt"}\r\n',
    "\r\nContent-Type: text/plain\r\n\r\né\n\r\n",
    "--\r\n",
  ]);
});

testNeeding([CORPUS], "Google's documents give their counts, and prepare", async () => {
  const rows = Deno.readTextFileSync(join(CORPUS, "specs/INDEX.tsv")).split("\n")
    .map((line) => line.split("\t")).filter(([, format]) => format === "discovery");
  assert.ok(rows.length > 0);
  for (const [file, , , , count] of rows) {
    const text = Deno.readTextFileSync(join(CORPUS, "specs", file));
    const { operations, schemas, baseUrl } = await described(text);
    assert.equal(operations.filter(({ auxiliary }) => !auxiliary).length, Number(count), file);
    assert.equal(`${baseUrl}/`, JSON.parse(text).baseUrl);
    for (const { name, path, parameters } of operations) {
      const wanted = path.match(/(?<=\{\+?)\w+(?=\})/g) ?? [];
      const declared = parameters.filter((one) => one.in === "path").map((one) => one.name);
      assert.deepEqual(declared.sort(), [...wanted].sort(), name);
    }
    await prepareOperation(operations.find(({ body }) => body), (key) => schemas.get(key));
  }
});

testNeeding([CORPUS], "Gmail and Pub/Sub are called at their documented paths", async () => {
  const open = (name) =>
    session({ spec: join(CORPUS, `specs/discovery-${name}.json`), prefix: "" });
  await using gmail = await open("gmail.v1");
  const listed = await gmail.send("gmail.users.messages.list", {
    userId: "me",
    labelIds: ["A", "B"],
  });
  assert.equal(listed.path + listed.search, "/gmail/v1/users/me/messages?labelIds=A&labelIds=B");
  const sent = await gmail.send("gmail.users.messages.send.upload", { userId: "me", media: "x" });
  assert.equal(sent.path, "/upload/gmail/v1/users/me/messages/send");
  await using pubsub = await open("pubsub.v1");
  const given = { topic: "projects/p/topics/t", messages: [{ data: "eA==" }] };
  const published = await pubsub.send("pubsub.projects.topics.publish", given);
  assert.equal(published.path, "/v1/projects/p/topics/t:publish");
});
