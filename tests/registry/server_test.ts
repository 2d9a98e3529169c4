import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { MEDIA_TYPE, PACKED_MIB } from "../../runtime/registry/package/archive.ts";
import { PROTOCOL } from "../../runtime/registry/protocol.ts";
import { exposureOf } from "../../runtime/registry/server/serve.ts";
import { Cli, filesHolding, filesUnder, scratch } from "../support/cli.ts";
import { REFUNDS } from "../support/registry/plays.ts";
import {
  adapterPackage,
  InProcessRegistry,
  playPackage,
  Registry,
  releasedSource,
  SIGNER,
} from "../support/registry/server.ts";

const refusalOf = ({ status, json }) => `${status} ${json.error.code}`;
const noise = (size) => ({ files: { "play/resources/noise": new Uint8Array(randomBytes(size)) } });

Deno.test("a card is worked out from the package, and the archive comes back whole", async () => {
  await using registry = await Registry.start("--url", "https://example.com/plays/");
  const { card, bytes, digest } = await registry.publish(...REFUNDS);
  const id = "https://example.com/plays/acme/refund-late@1.2.0";
  assert.deepEqual((await registry.ask("Acme/Refund-Late.json")).json, card);
  assert.partialDeepStrictEqual(card, {
    schema: "rote.play.v1",
    id,
    kind: "play",
    reference: "acme/refund-late@1.2.0",
    visibility: "public",
    yanked: false,
    tags: ["orders", "refunds"],
    publisher: { key: SIGNER.key },
    parameters: [{ name: "customer" }, { name: "days", default: 3 }],
    steps: { count: 5, names: ["customer", "orders", "today", "refund", "tell"] },
    distribution: { digest, mediaType: MEDIA_TYPE, size: bytes.length },
    actions: { run: `rote play run ${id} customer=CUSTOMER` },
    stats: { versions: 1 },
  });
  assert.deepEqual(card.requirements, {
    adapters: ["shop"],
    localTools: ["jq", "date", "mail"],
    browser: false,
    sessions: false,
    roteCli: "0.3.0",
  });
  assert.deepEqual(card.effects, {
    declaredWrites: [{ adapter: "shop", operation: "refundOrder" }],
    hosts: ["https://shop.example.com", "https://specs.example.com"],
    network: true,
    credentials: ["shop", "smtp"],
    commands: ["date +%F", "mail team"],
    reads: ["shop getCustomer", "shop listOrders", "files in the paths among its inputs"],
    writes: ["shop refundOrder", "files in ./reports", "perhaps: mail team"],
  });
  const path = "acme/refund-late%401.2.0.tgz";
  const archive = await registry.ask(path);
  assert.deepEqual(archive.bytes, bytes);
  assert.match(archive.headers.get("cache-control"), /^public/);
  const head = await registry.ask(path, { method: "HEAD" });
  assert.equal(head.headers.get("content-length"), String(bytes.length));
  const headers = { "if-none-match": archive.headers.get("etag") };
  assert.equal((await registry.ask(path, { headers })).status, 304);
  assert.equal((await registry.ask("health")).status, 200);
  assert.equal((await registry.ask(".well-known/rote")).json.protocol, PROTOCOL);
});

Deno.test("adapters, single files and files saved on Windows are published too", async () => {
  await using registry = await InProcessRegistry.start();
  const adapter = await registry.put("acme/shop.adapter@1.0.0.tgz", await adapterPackage("Shop"));
  assert.partialDeepStrictEqual(adapter.json, { schema: "rote.adapter.v1", name: "shop" });
  assert.equal((await registry.ask("acme/shop.json")).status, 404);
  const script = ["@rote-frontmatter", "---", "name: Shop", "version: 1.0.0", "status: released"]
    .concat("parameters: [{name: n, type: integer, default: 12345678901234567890}]", "---")
    .map((line) => `# ${line}\r\n`).join("");
  const files = { "play/main.ts": undefined, "play/shop.sh": `\ufeff${script}echo\r\n` };
  const { card } = await registry.publish({ name: "shop" }, { entry: "play/shop.sh", files });
  assert.deepEqual(card.effects.commands, [
    "the shell script of Shop, and any program that it starts",
  ]);
  assert.match((await registry.ask("acme/shop.json")).text, /"default":12345678901234567890\b/);
  const { entries } = (await registry.ask("index.json?kind=adapter")).json;
  assert.deepEqual(entries.map(({ reference }) => reference), ["acme/shop.adapter@1.0.0"]);
});

Deno.test("a version never changes, and a yanked one is served only by number", async () => {
  await using registry = await InProcessRegistry.start();
  const versions = ["1.10.0", "2.0.0-rc.1", "1.9.0"];
  const [first] = await Promise.all(
    versions.map((v) => registry.publish({ name: "a", version: v })),
  );
  const latest = async () => (await registry.ask("acme/a.json")).json;
  assert.deepEqual((await latest()).versions, ["1.10.0", "1.9.0", "2.0.0-rc.1"]);
  assert.equal((await registry.yank("acme/a@1.10.0")).json.yanked, true);
  assert.equal((await latest()).version, "1.9.0");
  const other = await playPackage({ name: "a", version: "1.10.0", description: "other" });
  const conflict = await registry.put("acme/a@1.10.0.tgz?visibility=private", other);
  assert.equal(refusalOf(conflict), "409 already_exists");
  const again = await registry.put("acme/a@1.10.0.tgz", first);
  assert.deepEqual([again.status, again.json.yanked], [200, true]);
  assert.deepEqual((await registry.ask("acme/a@1.10.0.tgz")).bytes, first.bytes);
  for (const version of versions) await registry.yank(`acme/a@${version}`);
  assert.equal((await latest()).error.code, "not_found");
  assert.deepEqual((await registry.ask("index.json")).json, { entries: [], total: 0 });
  await registry.yank("acme/a@1.10.0", { method: "DELETE" });
  assert.equal((await latest()).version, "1.10.0");
  assert.equal(refusalOf(await registry.yank("acme/a@3.0.0")), "404 not_found");
});

Deno.test("private and missing look the same to all but the owner's tokens", async () => {
  await using registry = await InProcessRegistry.start();
  const [stranger, reader] = [
    await registry.token("zed"),
    await registry.token("acme", "--read-only"),
  ];
  const paths = ["", "@1.0.0", ".json", "@1.0.0.json", "@1.0.0.tgz"].map((end) =>
    `acme/plan${end}`
  );
  const requests = [
    ...[...paths, "acme", "", "index.json", "index.json?q=plan"].map((path) => [path, "GET"]),
    ["acme/plan@1.0.0/yank", "PUT"],
    ["acme/plan@1.0.0.tgz", "PUT"],
  ];
  const seen = () =>
    Promise.all([undefined, stranger].flatMap((token) =>
      requests.map(async ([path, method]) => {
        const { status, text, headers } = await registry.ask(path, { token, method });
        return [path, status, text, [...headers].filter(([name]) => name !== "date")];
      })
    ));
  const missing = await seen();
  await registry.publish({ name: "plan" }, { visibility: "private" });
  const { card } = await registry.publish({ name: "plan", version: "1.1.0" });
  assert.equal(card.visibility, "private");
  assert.deepEqual(await seen(), missing);
  for (const path of [...paths, "acme", "index.json"]) {
    const { status, headers } = await registry.ask(path, { token: reader });
    assert.deepEqual([status, headers.get("cache-control")], [200, "private, no-store"], path);
  }
  await registry.publish({ name: "plan" }, { visibility: "public" });
  assert.equal((await registry.ask("acme/plan@1.1.0.json")).status, 200);
});

Deno.test("a token writes only as its owner, ends when revoked, and is in no file", async () => {
  await using registry = await InProcessRegistry.start();
  const { rote, data, acme } = registry;
  const { stdout } = await rote.run(["registry", "token", "create", "Zed", "--data", data]);
  assert.match(stdout, /^rote_[0-9a-f]{40,}\n$/);
  const { token, id } = await registry.command(
    "token",
    "create",
    "acme",
    "--read-only",
    "--label",
    "ci",
  );
  assert.deepEqual((await registry.ask("whoami", { token })).json, {
    owner: "acme",
    read_only: true,
  });
  const made = await registry.publish({ name: "a" });
  const cases = [["", "401 unauthorized"], [stdout.trim(), "403 forbidden"], [
    token,
    "403 forbidden",
  ]];
  for (const [token, expected] of cases) {
    assert.equal(refusalOf(await registry.put("acme/a@1.0.0.tgz", made, token)), expected);
    assert.equal(refusalOf(await registry.yank("acme/a@1.0.0", { token })), expected);
  }
  await registry.command("token", "revoke", id);
  for (const path of ["whoami", "health", "acme/a.json", "acme/a"]) {
    assert.equal((await registry.ask(path, { token })).status, 401);
  }
  assert.match(await rote.ok("registry", "token", "list", "--data", data), /acme +revoked .* ci$/);
  assert.ok(
    !(await rote.fails(2, "registry", "token", "revoke", acme, "--data", data)).includes(acme),
  );
  for (const secret of [acme, token]) assert.deepEqual(filesHolding(data, secret.slice(5)), []);
  for (const path of [data, ...filesUnder(data)]) assert.equal(Deno.statSync(path).mode & 0o77, 0);
});

Deno.test("a push that is not what it claims is refused with the reason", async () => {
  await using registry = await InProcessRegistry.start();
  const sound = await playPackage({ name: "a" });
  const withSource = (source) => playPackage({ name: "a" }, { files: { "play/main.ts": source } });
  for (
    const [path, made, reason] of [
      ["a@1.0.0.tgz", { bytes: sound.bytes.slice(0, -20) }, /damaged/],
      ["a@1.0.0.tgz", {}, /refusing the package/],
      ["b@1.0.0.tgz", sound, /manifest has the name a/],
      ["a@1.0.1.tgz", sound, /the version 1\.0\.0/],
      ["a.adapter@1.0.0.tgz", sound, /kind is play/],
      [
        "a@1.0.0.tgz",
        await withSource(releasedSource({ name: "b" })),
        /frontmatter has the name b/,
      ],
      ["a@1.0.0.tgz", await withSource(releasedSource({ name: "a", steps: 1 })), /cannot load/],
      ["a@1.0.0.tgz", await withSource(" ".repeat(3e6)), /limit of 2 MiB/],
      ["a@1.0.0.tgz", await playPackage({ name: "a", metadata: { status: "draft" } }), /is draft/],
      ["a.tgz", sound, /needs a version/],
      ["a@1.0.tgz", sound, /a reference is like/],
      ["a@1.0.0.tgz?visibility=secret", sound, /public or private/],
    ]
  ) {
    const { status, json } = await registry.put(`acme/${path}`, made);
    assert.equal(status, 400, path);
    assert.match(json.error.message, reason);
  }
  const large = new Uint8Array(PACKED_MIB * 2 ** 20 + 1);
  for (const bytes of [large, new Blob([large]).stream()]) {
    assert.equal(refusalOf(await registry.put("acme/a@1.0.0.tgz", { bytes })), "413 too_large");
  }
  assert.equal((await registry.ask("index.json")).json.total, 0);
});

Deno.test("fifty pushes and pulls at once lose nothing, even if the server is then killed", async () => {
  await using registry = await Registry.start();
  const base = await registry.publish({ name: "base", description: "Count stock" }, noise(700_000));
  async function pull({ card, bytes, digest }) {
    assert.equal((await registry.ask(`${card.reference}.json`)).json.distribution.digest, digest);
    assert.deepEqual((await registry.ask(`${card.reference}.tgz`)).bytes, bytes);
  }
  const pushed = await Promise.all(Array.from({ length: 50 }, async (_, at) => {
    const front = { name: `p${at % 5}`, version: `1.${at}.0` };
    return (await Promise.all([registry.publish(front, noise(50_000)), pull(base)]))[0];
  }));
  const rivals = await Promise.all(
    Array.from({ length: 10 }, () => playPackage({ name: "race" }, noise(9))),
  );
  const replies = await Promise.all(
    rivals.map((made) => registry.put("acme/race@1.0.0.tgz", made)),
  );
  assert.deepEqual(replies.map(({ status }) => status).sort(), [201, ...Array(9).fill(409)]);
  const won = replies.findIndex(({ status }) => status === 201);
  await registry.stop("SIGKILL");
  await registry.serve();
  await Promise.all([...pushed, { ...rivals[won], card: replies[won].json }].map(pull));
  assert.equal((await registry.ask("whoami", { token: registry.acme })).json.owner, "acme");
  assert.equal((await registry.ask("acme/p4.json")).json.version, "1.49.0");
  const { entries } = (await registry.ask("index.json?q=counting+the+stock")).json;
  assert.deepEqual(entries.map(({ name }) => name), ["base"]);
});

Deno.test("the rate limit is for each token or address, and believes only a trusted proxy", async () => {
  await using registry = await Registry.start("--rate-limit", "2");
  const from = (address) => registry.ask("index.json", { headers: { "x-forwarded-for": address } });
  async function statuses(...addresses) {
    const all = [];
    for (const address of addresses) all.push((await from(address)).status);
    return all;
  }
  assert.deepEqual(await statuses("a", "b", "c"), [200, 200, 429]);
  const refused = await from("d");
  assert.equal(refusalOf(refused), "429 rate_limited");
  assert.match(refused.headers.get("retry-after"), /^[1-9]\d?$/);
  assert.equal((await registry.ask("health")).status, 200);
  assert.equal((await registry.ask("index.json", { token: registry.acme })).status, 200);
  assert.equal((await registry.stop()).code, 143);
  await registry.serve("--rate-limit", "2", "--trust-proxy");
  assert.deepEqual(await statuses("x, a", "y, a", "z, a", "b"), [200, 200, 429, 200]);
});

Deno.test("the commands say what is wrong with their words", async () => {
  const rote = new Cli();
  const fails = (...words) => rote.fails(2, "registry", ...words);
  assert.match(await fails("token", "create", "Health"), /kept for a route/);
  assert.match(await fails("token", "create", "index.json"), /not a valid owner/);
  assert.match(await fails("token", "list"), /there is no registry in .*home\/registry/);
  assert.match(await fails("export", scratch()), /there is no registry/);
  assert.match(await fails("serve", "--url", "example.com"), /--url must be/);
  using taken = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  assert.match(await fails("serve", "--port", taken.addr.port), /cannot listen/);
  assert.match(exposureOf("0.0.0.0"), /plain http/);
  assert.equal(exposureOf("::1"), undefined);
});

Deno.test("a card has the commands and writes that the consent screen shows", async () => {
  await using registry = await InProcessRegistry.start();
  const { card, bytes } = await registry.publish({
    name: "script",
    metadata: { execution_model: "legacy" },
  });
  const file = `${scratch({ "script.tgz": bytes })}/script.tgz`;
  const { commands, writes } = await new Cli().data("play", "inspect", file);
  assert.deepEqual(writes, ["perhaps: whatever its programs do on the network"]);
  assert.partialDeepStrictEqual(card.effects, { commands, writes, network: true });
});
