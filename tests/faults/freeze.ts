/**
 * Freezes a home, a Play and a package of this version into tests/fixtures/releases/VERSION, with
 * what commands say of that home. Run it once for each release, and never change what it wrote:
 *
 *     deno run -A tests/faults/freeze.ts
 *
 * A release with a new kind of stored data first adds some below, and a question that reads it.
 */
import assert from "node:assert/strict";
import { join, relative } from "node:path";
import { gzipSync } from "node:zlib";
import { packTar } from "modern-tar";
import { Home } from "../../runtime/base/home.ts";
import { VERSION } from "../../runtime/base/version.ts";
import { Profiles } from "../../runtime/actions/browser/logins.ts";
import { install, recordFirstOrder } from "../lifecycle/setup.ts";
import { login } from "../registry/setup.ts";
import { Cli, filesHolding, filesUnder, ROOT } from "../support/cli.ts";
import { call, MAY_NOTE } from "../support/plays.ts";
import { Registry } from "../support/registry/server.ts";
import { jsonText, Shop } from "../support/servers.ts";
import { answerOf, BIRTHPLACE, LOGIN, RELEASES } from "./frozen.ts";
import { copyFolder } from "./homes.ts";

const SPEC = "The goal.\n\n@@@task\n# Add logout\n## Objective\nLet a user leave.\n@@@\n";

/** Gives the questions that read it all back. */
async function fill(rote, { shop, registry }) {
  await rote.connect(shop);
  shop.orders.di = ["d1"];
  await recordFirstOrder(rote);
  await rote.ok("play", "compile", "--name", "first", "--params", "customer");
  const runs = [];
  for (const customer of ["bo", "di"]) {
    runs.push((await rote.data("run", "first", customer)).run_id);
  }
  await rote.ok("play", "release", "first");

  shop.special.exact = () => jsonText('{"id": 12345678901234567890, "price": 1.10, "é": "😀"}');
  const exact = await rote.call("special", { name: "exact" });
  await rote.fails(1, "shop_call", "listOrders", { customer: "nobody" });
  await rote.ok("skip", exact);
  await rote.ok("play", "pending", "write", "--name", "later", "--description", "For later");

  install(rote, "noting", { ...MAY_NOTE, steps: { note: call("addNote", { text: "hi" }) } });
  await rote.ok("play", "approve", "noting");
  await rote.ok("note", "set", "spec", SPEC);
  await registry.publish({ name: "theirs", body: 'out.result("theirs");' });
  await login(rote, registry, "acme");
  await rote.ok("run", `${registry.url}/acme/theirs@1.0.0`, "--yes");
  const home = new Home(rote.home);
  await new Profiles(home).save("mine", LOGIN);
  home.close();

  return [
    ["workspace", "inspect", "w"],
    ...[1, 2, 3, 4, 6, 7].map((id) => [`@${id}`, "."]),
    [exact, "tojson"],
    ["play", "pending", "show"],
    ["token", "list"],
    ["token", "get", "shop", "--reveal"],
    ["adapter", "list"],
    ["run", "list"],
    ...runs.flatMap((
      id,
    ) => [["run", "show", id], ["run", "events", id], ["run", "output", id, "get_order"]]),
    ["note", "list"],
    ["note", "read", "spec"],
    ["task", "list"],
    ["chronicle"],
    ["play", "inspect", "noting"],
    ["play", "inspect", "acme/theirs@1.0.0"],
    ["registry", "key"],
    ["registry", "trust"],
    ["browse", "profile", "list"],
  ];
}

/** The logs of the stores go along, as they are in any home that is in use. */
async function archiveOf(home) {
  Deno.removeSync(join(home, "cache"), { recursive: true });
  for (const text of [ROOT, "rote-test-"]) assert.deepEqual(filesHolding(home, text), []);
  const entries = filesUnder(home).filter((path) => !path.endsWith("-shm")).sort().map((path) => {
    const body = Deno.readFileSync(path);
    return { header: { name: relative(home, path), size: body.length }, body };
  });
  return gzipSync(await packTar(entries), { level: 9 });
}

const folder = join(RELEASES, VERSION);
Deno.mkdirSync(RELEASES, { recursive: true });
Deno.mkdirSync(folder);
Deno.mkdirSync(BIRTHPLACE, { mode: 0o700 });
try {
  await using shop = new Shop();
  await using registry = await Registry.start();
  const rote = Object.assign(new Cli({ ROTE_HOME: BIRTHPLACE }), {
    home: BIRTHPLACE,
    cwd: BIRTHPLACE,
  });
  const questions = await fill(rote, { shop, registry });
  await rote.ok("play", "pack", "first", join(folder, "package.tgz"));
  await copyFolder(join(BIRTHPLACE, "flows/first"), join(folder, "play"));
  Deno.writeFileSync(join(folder, "home.tar.gz"), await archiveOf(BIRTHPLACE));
  const lines = [];
  for (const words of questions) lines.push(JSON.stringify([words, await answerOf(rote, words)]));
  Deno.writeTextFileSync(join(folder, "answers.jsonl"), `${lines.join("\n")}\n`);
} finally {
  Deno.removeSync(BIRTHPLACE, { recursive: true });
}
