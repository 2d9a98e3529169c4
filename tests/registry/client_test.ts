import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { edit, install } from "../lifecycle/setup.ts";
import { IS_THOROUGH } from "../support/depth.ts";
import { InProcessRegistry, Registry } from "../support/registry/server.ts";
import { Cli, filesHolding, scratch } from "../support/cli.ts";
import { Shop, Web } from "../support/servers.ts";
import { adaptersOf, author, login, setToken } from "./setup.ts";

const LABEL = { label: "label of b1" };

/** Installs a Play with no steps, whose result is its version, as released. */
function released(rote, name, version = "1.0.0") {
  const metadata = { status: "released", version };
  install(
    rote,
    name,
    { steps: { a: { type: "play", play: "hello" } }, metadata },
    `out.result("${version}");`,
  );
}

async function push(rote, name, ...flags) {
  return (await rote.data("registry", "play", "push", name, "acme", ...flags)).uri;
}

Deno.test("a Play goes by URI to a teammate, and a pinned version runs with the registry down", async () => {
  const { shop, rote } = await author();
  await using _shop = shop;
  const registry = await Registry.start();
  const token = await registry.token("acme");
  assert.match(await rote.fails(2, "registry", "play", "push", "first", "acme"), /registry login/);
  await rote.run(["registry", "login", registry.url], { stdin: "rote_wrong", exit: 4 });
  await rote.run(["registry", "login", `${registry.url}/`], { stdin: `\ufeff${token}\r\n` });
  assert.equal(await rote.ok("registry", "whoami"), `acme at ${registry.url}`);
  assert.deepEqual(filesHolding(rote.home, token), []);
  await rote.fails(4, "registry", "play", "push", "first", "others");
  const uri = await push(rote, "first");
  assert.equal(uri, `${registry.url}/acme/first@0.1.0`);
  assert.equal(await push(rote, "first"), uri);

  const mate = new Cli();
  const { distribution: { digest } } = await (await fetch(`${uri}.json`)).json();
  assert.match(
    await mate.fails(5, "run", uri, "bo"),
    new RegExp(`from +${uri}\n +publisher +acme, with the key.*\n +digest +${digest}`),
  );
  assert.equal(await mate.ok("play", "search", "orders"), "no released Play matches");
  await mate.fails(4, "run", uri, "bo", "--approve", digest);
  await setToken(mate, "shop", shop.token);
  assert.match(await mate.ok("play", "search", "orders"), /^acme\/first +0.1.0/);
  await registry.stop();
  for (const target of [uri, "acme/first@0.1.0", "Acme/First@0.1.0", "first"]) {
    const { stdout, stderr } = await mate.run(["run", target, "bo", "--output=json"]);
    assert.deepEqual([JSON.parse(stdout), stderr], [LABEL, ""]);
  }
  assert.match((await mate.run(["run", "acme/first", "bo"])).stderr, /going on with 0.1.0/);
  assert.match(await mate.fails(1, "run", "acme/first@0.2.0"), /no connection/);

  await mate.ok("init", "w");
  await mate.ok("run", uri, "bo");
  await mate.ok("play", "compile", "--param", "who=bo");
  assert.deepEqual(await mate.result("w", "ada", "--yes"), { label: "label of a1" });
});

Deno.test("only what is released and unchanged is pushed, and a version never changes", async () => {
  const { shop, rote } = await author();
  await using _shop = shop;
  await using registry = await InProcessRegistry.start();
  await login(rote, registry, "acme");
  const refusal = (name) => rote.fails(2, "registry", "play", "push", name, "acme");
  install(rote, "draft");
  assert.match(await refusal("draft"), /it is a draft/);
  edit(join(rote.home, "flows/first/main.ts"), "out.result", " out.result");
  assert.match(await refusal("first"), /changed since its release/);
  released(rote, "v");
  await push(rote, "v");
  edit(join(rote.home, "flows/v/main.ts"), "out.result", " out.result");
  assert.match(await refusal("v"), /rote play bump v/);
});

Deno.test("with no version the highest runs, a yank withdraws one, and another key stops the run", async () => {
  await using registry = await InProcessRegistry.start();
  const [rote, mate, thief] = [new Cli(), new Cli(), new Cli()];
  await login(rote, registry, "acme");
  for (const version of ["1.9.0", "1.10.0", "2.0.0-rc.1"]) {
    released(rote, "v", version);
    await push(rote, "v");
  }
  const latest = `${registry.url}/acme/v`;
  assert.equal(await mate.result(latest, "--yes"), "1.10.0");
  await rote.ok("registry", "play", "yank", "acme/v@1.10.0");
  await mate.fails(5, "run", latest);
  assert.equal(await mate.result(latest, "--yes"), "1.9.0");
  assert.match((await new Cli().run(["run", `${latest}@1.10.0`, "--yes"])).stderr, /has yanked/);
  assert.deepEqual((await mate.data("registry", "play", "info", latest)).versions, [
    "1.9.0",
    "2.0.0-rc.1",
  ]);

  await login(thief, registry, "acme");
  for (const name of ["v", "other"]) {
    released(thief, name, "3.0.0");
    assert.match(
      await mate.fails(6, "run", await push(thief, name), "--yes"),
      /key of the publisher .* has changed/,
    );
  }
  await mate.ok("registry", "trust", `${registry.url}/acme`, await thief.ok("registry", "key"));
  assert.equal(await mate.result(latest, "--yes"), "3.0.0");
  released(mate, "v", "0.0.1");
  assert.equal(await mate.result("v"), "0.0.1");
});

Deno.test("a private Play needs a token, and a read-only one cannot push", async () => {
  await using registry = await InProcessRegistry.start();
  const [rote, mate] = [new Cli(), new Cli()];
  await login(rote, registry, "acme");
  released(rote, "inside");
  const uri = await push(rote, "inside", "--private");
  const refusal = async (name) =>
    (await mate.fails(2, "run", `${registry.url}/acme/${name}@1.0.0`)).replace(name, "");
  assert.equal(await refusal("inside"), await refusal("missing"));
  await mate.ok("registry", "login", registry.url, "--anonymous");
  assert.equal(await mate.ok("registry", "play", "search", "inside"), "no Play matches");
  await login(mate, registry, "acme", "--read-only");
  assert.match(
    await mate.ok("registry", "play", "search", "inside"),
    /acme\/inside@1.0.0 +private/,
  );
  assert.equal((await mate.data("registry", "play", "pull", "acme/inside")).uri, uri);
  await mate.fails(5, "run", "inside");
  released(mate, "mine");
  await mate.fails(4, "registry", "play", "push", "mine", "acme");
  await mate.ok("registry", "logout");
  assert.doesNotMatch(await mate.ok("token", "list"), /registry/);

  const token = await registry.token("acme", "--read-only");
  const ci = new Cli({ ROTE_REGISTRY: registry.url, ROTE_REGISTRY_TOKEN: token });
  assert.equal(await ci.result("acme/inside@1.0.0", "--yes"), "1.0.0");
  await using other = new Web(() => new Response(null, { status: 404 }));
  await ci.fails(2, "run", `${other.url}/acme/inside`);
  assert.equal(other.requests[0].headers.get("authorization"), null);
});

Deno.test("a static copy serves the same client, and cannot pass one package off as another", async () => {
  await using registry = await InProcessRegistry.start();
  const [rote, folder] = [new Cli(), scratch()];
  await login(rote, registry, "acme");
  for (const [name, version] of [["a", "1.0.0"], ["a", "2.0.0"], ["b", "1.0.0"]]) {
    released(rote, name, version);
    await push(rote, name);
  }
  await rote.ok("registry", "export", folder, "--data", registry.data);
  let swap = (path) => path;
  await using cdn = new Web(({ path }) => {
    const file = join(folder, swap(decodeURIComponent(path).replace("/plays", "")));
    return existsSync(file)
      ? new Response(Deno.readFileSync(file))
      : new Response(null, { status: 403 });
  });
  const [url, mate] = [`${cdn.url}/plays`, new Cli()];
  await mate.ok("registry", "login", url, "--anonymous");
  assert.deepEqual(
    (await mate.data("registry", "play", "search", "b")).matches.map(({ uri }) => uri),
    [`${url}/acme/b@1.0.0`],
  );
  assert.equal(await mate.result("acme/a", "--yes"), "2.0.0");
  const swaps = [
    [/not the one on its card/, (path) => path.replace("b@1.0.0.tgz", "a@1.0.0.tgz")],
    [/signed as the play a 1.0.0/, (path) => path.replace("b@", "a@")],
    [/answered with the version 2.0.0/, (path) => path.replace("b@1", "a@2")],
  ];
  for (const [reason, change] of swaps) {
    swap = change;
    const fresh = new Cli();
    assert.match(await fresh.fails(2, "run", `${url}/acme/b@1.0.0`, "--yes"), reason);
    assert.ok(!existsSync(join(fresh.home, "rote/packages")));
  }
  swap = () => "index.html";
  assert.match(await mate.fails(1, "run", "acme/b"), /no answer of a registry/);
});

Deno.test("an adapter is pushed, found and pulled, and never over one that is installed", async () => {
  await using shop = new Shop();
  await using own = new Shop();
  await using registry = await InProcessRegistry.start();
  const [rote, mate] = [await new Cli().connect(shop), new Cli()];
  await login(rote, registry, "acme");
  const pushed = async () =>
    (await rote.data("registry", "adapter", "push", "shop", "acme")).version;
  assert.deepEqual([await pushed(), await pushed()], ["0.1.0", "0.1.0"]);
  await rote.ok("adapter", "set", "shop", "headers", { "x-version": "2" });
  assert.equal(await pushed(), "0.1.1");
  await mate.ok("registry", "login", registry.url, "--anonymous");
  assert.match(await mate.ok("registry", "adapter", "search", "shop"), /acme\/shop.adapter@0.1.1/);
  assert.match(await mate.ok("registry", "adapter", "info", "acme/shop"), /0.1.1 0.1.0/);
  const pull = ["registry", "adapter", "pull", "acme/shop"];
  assert.match(await mate.fails(5, ...pull), new RegExp(`hosts +${shop.url}`));
  const { write_guard, headers } = await mate.data(...pull, "--yes");
  assert.deepEqual([write_guard, headers], ["confirm", { "x-version": "2" }]);
  assert.match(await mate.fails(2, ...pull, "--yes", "--base-url", own.url), /--as shop-2/);
  await mate.ok(...pull, "--yes", "--base-url", own.url, "--as", "mine");
  assert.deepEqual(await adaptersOf(mate), [`mine ${own.url}`, `shop ${shop.url}`]);
});

Deno.test("pushes and pulls at once, from one new home and into another, lose nothing", async () => {
  await using registry = await InProcessRegistry.start();
  const [rote, mate] = [new Cli(), new Cli()];
  await login(rote, registry, "acme");
  const names = Array.from({ length: IS_THOROUGH ? 25 : 8 }, (_, at) => `play-${at}`);
  for (const name of names) released(rote, name);
  const pull = (uri) => mate.ok("registry", "play", "pull", uri);
  const uris = await Promise.all(names.map((name) => push(rote, name)));
  for (const name of names) released(rote, name, "2.0.0");
  const pulled = uris.slice(3);
  await Promise.all([
    ...[...pulled, ...pulled.slice(0, 3)].map(pull),
    ...names.map((name) => push(rote, name)),
  ]);
  const { matches } = await rote.data("registry", "play", "search");
  assert.deepEqual(matches.map(({ version }) => version), names.map(() => "2.0.0"));
  const { plays } = await mate.data("play", "list");
  assert.equal(plays.filter(({ name }) => name.startsWith("acme/")).length, pulled.length);
  assert.equal((await mate.data("registry", "trust")).keys.length, 1);
});
