import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { gunzipSync } from "node:zlib";
import { unpackTar } from "modern-tar";
import { Home } from "../../runtime/base/home.ts";
import { Profiles } from "../../runtime/actions/browser/logins.ts";
import { Cli, scratch, writeFiles } from "../support/cli.ts";
import { Shop } from "../support/servers.ts";
import { answerOf, LOGIN, RELEASES } from "./frozen.ts";
import { assertNothingIsLost, copyFolder } from "./homes.ts";

async function thawed(folder) {
  const rote = new Cli();
  const entries = await unpackTar(gunzipSync(Deno.readFileSync(join(folder, "home.tar.gz"))));
  const files = entries.map(({ header, data }) => [header.name, data ?? ""]);
  writeFiles(rote.home, Object.fromEntries(files));
  return rote;
}

/** A later version may answer with more fields, and with nothing else changed. */
function withFieldsOf(expected, actual) {
  if (typeof actual !== "object" || actual === null || !expected) return actual;
  if (Array.isArray(actual)) return actual.map((item, at) => withFieldsOf(expected[at], item));
  return Object.fromEntries(
    Object.keys(expected).map((key) => [key, withFieldsOf(expected[key], actual[key])]),
  );
}

/** The version, columns, keys and indexes of a store, however its SQL was worded. */
function schemaOf({ home }, store) {
  using database = new DatabaseSync(join(home, store), { readOnly: true });
  return [
    "PRAGMA user_version",
    `SELECT s.name AS owner, c.* FROM sqlite_schema s, pragma_table_xinfo(s.name) c
     ORDER BY owner, cid`,
    "SELECT name, tbl_name, sql FROM sqlite_schema WHERE type = 'index' ORDER BY name",
  ].map((sql) => database.prepare(sql).all());
}

const versions = [...Deno.readDirSync(RELEASES)].map(({ name }) => name);
assert.ok(versions.includes("0.3.0"));

for (const version of versions) {
  const folder = join(RELEASES, version);

  Deno.test(`a home of ${version} says all that it said then, and can be worked in`, async () => {
    await using shop = new Shop();
    const rote = await thawed(folder);
    for (const line of Deno.readTextFileSync(join(folder, "answers.jsonl")).trim().split("\n")) {
      const [words, expected] = JSON.parse(line);
      assert.deepEqual([words, withFieldsOf(expected, await answerOf(rote, words))], [
        words,
        expected,
      ]);
    }
    const home = new Home(rote.home);
    assert.equal((await new Profiles(home).open("mine")).state, LOGIN.state);
    home.close();
    assert.equal(await rote.result("acme/theirs@1.0.0"), "theirs");
    const unapproved = await thawed(folder);
    for (const file of ["plays.db-wal", "plays.db"]) {
      rmSync(join(unapproved.home, "rote", file), { force: true });
    }
    await unapproved.fails(5, "run", "acme/theirs@1.0.0");

    await rote.ok("adapter", "set", "shop", "base_url", shop.url, "--move-credential");
    await rote.ok("adapter", "set", "shop", "spec", shop.specUrl);
    assert.equal(await rote.query(await rote.call("getOrder", { id: "$id" }), ".id"), "a1");
    assert.deepEqual(await rote.result("first", "bo"), { label: "label of b1" });
    await assertNothingIsLost(rote, shop);
  });

  Deno.test(`the stores of ${version} end with the schema that new ones have`, async () => {
    const [old, fresh] = [await thawed(folder), new Cli()];
    await fresh.ok("init", "w");
    for (const rote of [old, fresh]) {
      for (const words of ["ls -w w", "run hello", "chronicle"]) await rote.ok(...words.split(" "));
    }
    for (const store of ["runs", "plays", "lifecycle", "workspaces/w/.rote/workspace"]) {
      assert.deepEqual(schemaOf(old, `rote/${store}.db`), schemaOf(fresh, `rote/${store}.db`));
    }
  });

  Deno.test(`a Play and a package of ${version} run, with their pins held`, async () => {
    await using shop = new Shop();
    const rote = await new Cli().connect(shop);
    const [play, archive] = [join(scratch(), "first"), join(folder, "package.tgz")];
    await copyFolder(join(folder, "play"), play);
    assert.deepEqual((await rote.data("play", "test", play)).differences, []);
    assert.deepEqual(await rote.result(play, "bo"), { label: "label of b1" });

    const { key } = await (await thawed(folder)).data("registry", "key");
    assert.equal((await rote.data("play", "inspect", archive)).source.key, key);
    const words = ["--yes", "--adapter", "shop=shop"];
    assert.deepEqual(await rote.result(archive, ...words), { label: "label of a1" });

    shop.spec.paths["/orders/{id}"].get.parameters[0].schema = { type: "integer" };
    await rote.fails(3, "run", play);
    await rote.fails(3, "run", archive, ...words);
  });
}
