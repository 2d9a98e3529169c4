import assert from "node:assert/strict";
import { join } from "node:path";
import { Cli, filesHolding, scratch, writeFiles } from "../support/cli.ts";
import { openapi, operation, parameter, Web } from "../support/servers.ts";

const form = { properties: { attachment: { type: "string", format: "binary" } } };
const SPEC = openapi({
  "/assets": {
    get: operation("list"),
    post: operation("upload", [parameter("name", "query")], {
      requestBody: { content: { "multipart/form-data": { schema: form } } },
    }),
  },
});

async function session() {
  const web = new Web(({ method }) => method === "GET" ? ["a.bin"] : { ok: true });
  const rote = new Cli();
  const files = { "a.bin": "first build", "b.bin": "second build", "out/c.bin": "third build" };
  writeFiles(rote.cwd, { "api.json": JSON.stringify(SPEC), ...files });
  await rote.ok("adapter", "new", "api", "api.json", "--base-url", web.url);
  await rote.ok("adapter", "set", "api", "write_guard", "audit");
  await rote.ok("init", "w");
  return {
    rote,
    upload: (path, more = {}, ...flags) =>
      rote.ok("api_call", "upload", { attachment: { path }, ...more }, ...flags),
    /** The `name` argument and the content of what a run uploads last. */
    async run(words, cwd) {
      await rote.run(["play", "run", "w", "--yes", ...words], { cwd });
      const { query, bytes, headers } = web.requests.at(-1);
      const file = (await new Response(bytes, { headers }).formData()).get("attachment");
      return [query.name, await file.text()];
    },
    [Symbol.asyncDispose]: () => web[Symbol.asyncDispose](),
  };
}

const WAYS = {
  "a variable": ["$file", "--params", "file"],
  "a --param": ["a.bin", "--param", "file=a.bin"],
  "a bare literal": ["a.bin"],
};
for (const [way, [typed, ...flags]] of Object.entries(WAYS)) {
  Deno.test(`a file that was ${way} is a path parameter, and its name follows it`, async () => {
    await using it = await session();
    const { rote, upload, run } = it;
    if (typed === "$file") await rote.ok("set", "file=a.bin");
    await upload(typed, { name: typed });
    await rote.ok("play", "compile", ...flags);
    assert.match(Deno.readTextFileSync(join(rote.home, "flows/w/main.ts")), /param_type: path/);
    assert.deepEqual(filesHolding(join(rote.home, "flows"), "first build"), []);
    assert.deepEqual(await run(["file=out/c.bin"]), ["c.bin", "third build"]);
    assert.match(await rote.fails(2, "play", "run", "w", "file=gone.bin"), /no file .*gone.bin/);
    await rote.run(["play", "test", "w"], { cwd: scratch() });
  });
}

Deno.test("a path that is built from parts starts in the caller's folder", async () => {
  await using it = await session();
  const { rote, upload, run } = it;
  await rote.ok("set", "build=a");
  await upload("$build.bin");
  await rote.ok("play", "compile", "--params", "build");
  const elsewhere = scratch({ "d.bin": "fourth build" });
  assert.deepEqual(await run(["build=d"], elsewhere), [undefined, "fourth build"]);
});

Deno.test("a file that a condition kept from being sent is a parameter all the same", async () => {
  await using it = await session();
  const { rote, upload, run } = it;
  await rote.ok("set", "name=a.bin");
  await rote.ok("api_call", "list");
  await upload("b.bin", {}, "--if", "@1 index($name) == null");
  await rote.ok("play", "compile", "--params", "name");
  assert.deepEqual(await run(["name=new", "file=out/c.bin"]), [undefined, "third build"]);
});

Deno.test("a file that a process made is made anew, and another is granted by its parameter", async () => {
  await using it = await session();
  const { rote, upload, run } = it;
  await rote.ok("set", "version=1.0");
  await upload("a.bin");
  const build = 'sleep 0.2; echo "built $1" > app.txt';
  await rote.ok("proc", "run", "--", "sh", "-c", build, "sh", "$version");
  await upload("app.txt");
  await rote.ok("play", "compile", "--params", "version");
  const main = Deno.readTextFileSync(join(rote.home, "flows/w/main.ts"));
  assert.match(main, /path: \$dir\/app.txt/);
  const file = join(scratch({ "e.bin": "fifth build" }), "e.bin");
  assert.deepEqual(await run(["version=2.0", `file=${file}`], scratch()), [
    undefined,
    "built 2.0\n",
  ]);
});

Deno.test("a probe shows how to give a file", async () => {
  await using it = await session();
  const found = await it.rote.run(["api_probe", "upload asset"]);
  assert.match(found.stdout, /attachment\?: \{path\}/);
  assert.match(found.stderr, /\{"attachment":\{"path":"…"\}\}/);
  assert.match(await it.rote.ok("api_probe", "upload"), /\{"path": "FILE"\}, \{"text"/);
});
