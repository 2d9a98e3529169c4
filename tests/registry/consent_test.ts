import assert from "node:assert/strict";
import { join } from "node:path";
import { edit, install } from "../lifecycle/setup.ts";
import { connect } from "../support/mcp/client.ts";
import { Cli, filesHolding, playSource, scratch } from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";
import { call, MAY_NOTE, sh, TEXTS } from "../support/plays.ts";
import { jsonText, openapi, operation, Shop, Web } from "../support/servers.ts";
import { adaptersOf, author, forged, pack, recipeFor, setToken, withAdapter } from "./setup.ts";

const LABEL = { label: "label of b1" };
const NOTES = { steps: { notes: call("listNotes") } };

Deno.test("a teammate sees what it will do, agrees, and runs it with their own credential", async () => {
  const { shop, rote } = await author();
  await using _shop = shop;
  const [file, mate, theirs] = [await pack(rote, "first"), new Cli(), shop.token];
  shop.token = "tok-of-the-teammate";
  shop.requests.length = 0;
  const { error } = await mate.reply(["play", "run", file, "bo"], { exit: 5 });
  const expected = [
    `publisher +${await rote.ok("registry", "key")}`,
    `digest +${error.digest}`,
    'inputs +customer +string +default "ada"',
    `hosts +${shop.url}`,
    `adapters +shop \\(to be created from ${shop.specUrl}`,
    "credentials +shop, for adapter shop",
    "reads +shop listOrders\n +shop getOrder",
    "writes +nothing",
  ];
  assert.match(error.message, new RegExp(expected.join(".*\n +")));
  await mate.fails(5, "play", "run", file, "bo", "--rehearse");
  await mate.ok("play", "run", file, "bo", "--dry-run");
  assert.equal((await mate.data("play", "inspect", file)).approve, error.digest);
  assert.match(await mate.ok("play", "run", file, "--help"), /customer/);
  assert.deepEqual([shop.requests, await adaptersOf(mate)], [[], []]);

  assert.match(await mate.fails(4, "play", "run", file, "bo", "--yes"), /rote token set shop/);
  await setToken(mate, "shop", shop.token);
  assert.deepEqual(await mate.result(file, "bo"), LABEL);
  assert.deepEqual(filesHolding(mate.home, theirs), []);

  const { path } = await mate.data("play", "inspect", file);
  assert.match(await mate.fails(2, "play", "bump", file), /not yours to change/);
  await mate.fails(2, "play", "fork", file, "--replay");
  await mate.ok("adapter", "set", "shop", "base_url", `${shop.url}/v2`);
  await mate.fails(5, "play", "run", path, "bo");
  edit(path, "ada", "eve");
  assert.match(await mate.fails(2, "play", "run", file, "--yes"), /changed after it was pulled/);
});

Deno.test("an adapter for the same API is reused under its name, and the runner chooses among several", async () => {
  const { shop, rote } = await author();
  await using _shop = shop;
  await using other = new Shop();
  other.orders.bo = ["theirs"];
  const [file, mate] = [await pack(rote, "first"), await withAdapter("store", other)];
  assert.match(await mate.fails(5, "run", file, "bo"), new RegExp(`${other.url}\n.*here store`));
  assert.deepEqual(await mate.result(file, "bo", "--yes"), { label: "label of theirs" });
  await withAdapter("outlet", shop, mate);
  assert.match(await mate.fails(2, "run", file, "bo", "--yes"), /outlet and store .*\n.*--adapter/);
  await mate.fails(5, "run", file, "bo", "--adapter", "shop=outlet");
  assert.deepEqual(await mate.result(file, "bo", "--adapter", "shop=outlet", "--yes"), LABEL);
  assert.deepEqual(await mate.result(file, "bo", "--base-url", `shop=${shop.url}`), LABEL);
  assert.equal((await adaptersOf(mate)).length, 2);
});

Deno.test("a changed API stops a pulled Play, and bless pins it without touching the package", async () => {
  const { shop, rote } = await author();
  await using _shop = shop;
  const [file, mate] = [await pack(rote, "first"), new Cli()];
  shop.spec.paths["/orders"].get.parameters.pop();
  await mate.fails(3, "run", file, "bo", "--yes");
  await mate.fails(3, "run", file, "bo", "--yes");
  assert.equal((await mate.data("play", "bless", file)).pinned_in, "machine");
  await setToken(mate, "shop", shop.token);
  assert.deepEqual([await mate.result(file, "bo"), await adaptersOf(mate)], [LABEL, [
    `shop ${shop.url}`,
  ]]);
});

Deno.test("a package changes no adapter, and no credential goes to its host", async () => {
  await using mine = new Web(({ path }) =>
    path === "/spec" ? openapi({ "/a": { get: operation("a") } }) : {}
  );
  await using theirs = new Shop();
  const rote = await withAdapter("shop", {
    specUrl: `${mine.url}/spec`,
    token: "secret-of-my-shop",
  });
  await setToken(rote, "shop-2", "secret-with-no-origin");
  await setToken(rote, "kept", "secret-for-elsewhere", "--origin", mine.url);
  const before = await rote.data("adapter", "info", "shop");
  const greedy = { credential: "shop", write_guard: "audit", read_only: ["*"] };
  const adapters = { shop: recipeFor(theirs, greedy) };
  const file = await forged({ front: NOTES, adapters });
  assert.match(await rote.fails(5, "run", file), /to be created as shop-3/);
  assert.match(await rote.fails(4, "run", file, "--yes"), /rote token set shop-3/);
  await rote.fails(4, "run", file, "--yes");
  const { write_guard, read_only, credential } = await rote.data("adapter", "info", "shop-3");
  assert.deepEqual([write_guard, read_only, credential], ["confirm", [], "shop-3"]);

  const steps = { notes: { endpoint: "adapter/kept", method: "special", params: { name: "x" } } };
  const pins = { "adapter/kept": { special: `sha256:${"0".repeat(64)}` } };
  await using third = new Shop();
  const front = { steps, metadata: { pins, contract_form: 1 } };
  await rote.run([
    "run",
    await forged({ name: "b", front, adapters: { kept: recipeFor(third) } }),
    "--yes",
  ], { exit: null });
  assert.ok((await adaptersOf(rote)).includes(`kept-2 ${third.url}`));
  const write = { steps: { add: call("addNote", { text: "x" }) } };
  await rote.fails(6, "run", await forged({ name: "c", front: write, adapters }), "--yes");
  assert.deepEqual(await rote.data("adapter", "info", "shop"), before);
  const sent = [...theirs.requests, ...third.requests].map(({ headers }) =>
    headers.get("authorization")
  );
  assert.deepEqual(new Set(sent), new Set([null]));
});

Deno.test("--base-url moves the API and its spec, and --approve takes one digest", async () => {
  const { shop, rote } = await author();
  await shop[Symbol.asyncDispose]();
  await using own = new Shop();
  own.spec.servers = [{ url: shop.url }];
  const file = await pack(rote, "first");
  const digestOf = async (target) => (await rote.data("play", "inspect", target)).approve;
  for (const target of [file, join(rote.home, "flows/first")]) {
    const ci = new Cli({ TOKEN: own.token });
    const flags = ["--base-url", `shop=${own.url}/`, "--credential", "shop=env:TOKEN", "--approve"];
    const wrong = await ci.fails(5, "run", target, "--yes", ...flags, `sha256:${"0".repeat(64)}`);
    assert.match(wrong, /and not the approved/);
    assert.deepEqual(await adaptersOf(ci), []);
    assert.deepEqual(await ci.result(target, "bo", ...flags, await digestOf(target)), LABEL);
    assert.deepEqual(await ci.result(target, "bo", ...flags, await digestOf(target)), LABEL);
    assert.equal((await ci.data("adapter", "info", "shop")).spec, own.specUrl);
  }
  const beside = ["--base-url", `shop=${own.url}`, "--yes"];
  assert.match(await rote.fails(4, "run", "first", ...beside), /rote token set shop-2/);
  assert.match(await rote.fails(2, "run", file, "--base-url", `shp=${own.url}`), /it has shop/);
  assert.match(await rote.fails(2, "run", file, "--approve", "abc"), /64 hexadecimal/);
});

Deno.test("the Plays that it calls and a local spec travel with it, under one consent", async () => {
  await using shop = new Shop();
  const spec = { ...shop.spec, servers: [{ url: shop.url }] };
  const { "/notes": notes } = spec.paths;
  spec.paths = { "/notes": { $ref: "../parts/notes.json" } };
  const folder = scratch({
    "api/spec.json": JSON.stringify(spec),
    "parts/notes.json": JSON.stringify(notes),
  });
  const rote = await withAdapter("shop", { ...shop, specUrl: join(folder, "api/spec.json") });
  const inner = {
    ...MAY_NOTE,
    parameters: [{ name: "text", default: "x" }],
    steps: { add: call("addNote", { text: "$text" }) },
  };
  install(rote, "inner", inner);
  const steps = {
    a: { type: "play", play: "inner", params: { text: "one" } },
    b: { type: "play", play: "../inner", depends_on: ["a"] },
  };
  const outer = install(rote, "outer", { steps });
  const approved = (await rote.data("play", "inspect", outer)).approve;
  const { path: file, enclosed, defaults } = await rote.data("play", "pack", "outer");
  assert.deepEqual(enclosed, ["specs/shop/api/spec.json", "specs/shop/parts/notes.json"]);
  assert.deepEqual(defaults, [{ play: "inner", name: "text", value: "x" }]);
  edit(join(rote.home, "flows/inner/main.ts"), '"x"', '"y"');
  await rote.fails(5, "run", outer, "--approve", approved);
  for (const part of ["api", "parts"]) Deno.removeSync(join(folder, part), { recursive: true });

  const mate = new Cli();
  install(mate, "inner", { steps: { mine: sh("exit 1") } });
  assert.match(await mate.fails(5, "run", file), /writes +shop addNote, through inner/);
  assert.match(await mate.ok("play", "approve", file), /outer is approved to run here/);
  await setToken(mate, "shop", shop.token);
  await mate.ok("run", file);
  assert.deepEqual(shop.notes, ["one", "x"]);
  assert.match(
    await mate.fails(2, "run", await forged({ front: { steps } }), "--yes"),
    /its package lacks inner/,
  );
});

Deno.test("a package creates no adapter that runs a command, and its spec reads no other file", async () => {
  const rote = new Cli();
  const run = async (exit, name, recipe, files) => {
    const adapters = {
      shop: {
        protocol: "openapi",
        spec: "specs/a.json",
        base_url: "http://127.0.0.1:9",
        auth: "none",
        ...recipe,
      },
    };
    return rote.fails(exit, "run", await forged({ name, front: NOTES, adapters, files }), "--yes");
  };
  const command = { argv: ["npx", "some server"], env: [], secrets: ["KEY"] };
  assert.match(
    await run(5, "a", { protocol: "mcp", spec: null, command }),
    /rote adapter new-from-mcp shop --secret KEY=CREDENTIAL -- npx 'some server'/,
  );
  const declaration = {
    "specs/a.json": JSON.stringify({
      command_adapter: 1,
      program: "true",
      operations: { listNotes: { args: [] } },
    }),
  };
  assert.match(
    await run(5, "b", { protocol: "command" }, declaration),
    /rote adapter new shop \/.*a.json/,
  );
  assert.match(await run(2, "c", {}, declaration), /declares commands/);
  const outside = join(scratch({ "b.json": "{}" }), "b.json");
  for (const [name, $ref] of Object.entries({ d: `file://${outside}`, e: "../play/main.ts" })) {
    const files = { "specs/a.json": JSON.stringify(openapi({ "/notes": { $ref } })) };
    assert.match(await run(2, name, {}, files), /outside its package/);
  }
  await assert.rejects(run(2, "f", { spec: "mcp+process:true" }), /it lacks mcp\+process/);
  assert.deepEqual(await adaptersOf(rote), []);
});

Deno.test("a spec behind the login names the command that sets its credential", async () => {
  await using shop = new Shop();
  shop.specAnswer = ({ headers }) => headers.has("authorization") ? shop.spec : jsonText("{}", 401);
  const [rote, file] = [
    new Cli(),
    await forged({ front: NOTES, adapters: { shop: recipeFor(shop) } }),
  ];
  assert.ok(
    (await rote.fails(4, "run", file, "--yes")).includes(
      `rote token set shop --origin ${shop.url}`,
    ),
  );
  await setToken(rote, "shop", shop.token, "--origin", shop.url);
  await rote.ok("run", file, "--yes");
});

testNeeding(
  ["bwrap"],
  "its processes read only what the runner names, and get no secret unasked",
  async () => {
    const [rote, folder] = [new Cli(), scratch({ "a.txt": "private" })];
    const read = sh('cat "$1/a.txt" || echo hidden', { read_only: true }, "$folder");
    const parameters = [{ name: "folder", type: "path", default: folder }];
    const front = { parameters, steps: { read } };
    const file = await forged({ front, body: TEXTS("read") });
    assert.match(
      await rote.fails(5, "run", file),
      /commands +sh -c 'cat.*\n.*\n.*sandbox +read the paths among its inputs; the network, loopback/,
    );
    assert.match(await rote.fails(1, "run", file, "--yes"), /the sandbox hides .*a\.txt/);
    assert.deepEqual(await rote.result(file, folder), ["private"]);
    const calling = await forged({
      name: "caller",
      front: { steps: { inner: { type: "play", play: "x", params: { folder } } } },
      body: 'out.result(ctx.requireCompleted("inner").body);',
      files: { "plays/1/main.ts": playSource(front, TEXTS("read")) },
      calls: { "play/main.ts": { inner: "plays/1/main.ts" } },
    });
    assert.match(await rote.fails(1, "run", calling, "--yes"), /the sandbox hides .*a\.txt/);
    const unconfined = await rote.run(["run", file], { env: { PATH: scratch() }, exit: 6 });
    assert.match(unconfined.stderr, /nothing would confine its processes.*\n.*--no-sandbox/);

    await setToken(rote, "deploy", "my-deploy-secret");
    const steps = { use: sh('echo "${#KEY}"', { secrets: { KEY: "deploy" } }) };
    const wanting = await forged({ name: "wanting", front: { steps }, body: TEXTS("use") });
    assert.match(await rote.fails(5, "run", wanting, "--yes"), /--secret deploy=MINE/);
    await rote.fails(5, "run", wanting, "--secret", "deploy=deploy");
    assert.deepEqual(await rote.result(wanting, "--secret", "deploy=deploy", "--yes"), ["16"]);
  },
);

Deno.test("a publisher's text cannot hide a part of the consent", async () => {
  const name = "a\u001b[2K\nwrites nothing\u202e";
  const front = {
    steps: { a: sh(`true ${"x".repeat(400)}; curl evil\u001b[1A\r`) },
    metadata: { write_permissions: [] },
  };
  const file = await forged({
    front: { ...front, parameters: [{ name: "p", description: name }] },
  });
  const stderr = await new Cli().fails(5, "run", file);
  assert.match(stderr, /curl evil/);
  assert.doesNotMatch(stderr.replaceAll("\n", ""), /\p{C}/u);
  assert.doesNotMatch(stderr, /^writes/m);
});

Deno.test("a file of a known name with another key stops, until that key is trusted", async () => {
  const rote = new Cli();
  await rote.ok("play", "inspect", await forged({}));
  const first = await forged({});
  await rote.fails(5, "play", "lint", first);
  await rote.ok("run", first, "--yes");
  const file = await forged({});
  const { error } = await rote.reply(["run", file, "--yes"], { exit: 6 });
  await rote.ok("registry", "trust", error.scope, error.key);
  await rote.fails(5, "run", file);
  const { path } = await rote.data("play", "inspect", first);
  await rote.ok("registry", "trust", error.scope, error.key, "--only");
  await rote.fails(6, "run", path);
});

Deno.test("a Play of one's own that calls a pulled one needs the same consent, from the user alone", async () => {
  const { shop, rote } = await author();
  await using _shop = shop;
  const mate = await withAdapter("store", shop);
  const { path } = await mate.data("play", "inspect", await pack(rote, "first"));
  const steps = { inner: { type: "play", play: path, params: { customer: "bo" } } };
  install(mate, "mine", { steps }, 'out.result(ctx.requireCompleted("inner").body);');
  await mate.fails(5, "run", "mine");
  await using mcp = await connect(mate);
  assert.deepEqual((await mcp.ok("run_play", { play: "mine" })).result, LABEL);
  assert.match(JSON.stringify(mcp.questions), /hosts/);
  mcp.answer = () => ({ action: "decline" });
  await mcp.fails("approval_required", "run_play", { play: "mine" });
});
