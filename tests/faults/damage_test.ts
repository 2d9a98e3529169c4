import assert from "node:assert/strict";
import { join, relative } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { writePlay } from "../support/cli.ts";
import { call } from "../support/plays.ts";
import { Shop } from "../support/servers.ts";
import { Profiles } from "../../runtime/actions/browser/logins.ts";
import { Home } from "../../runtime/base/home.ts";
import { assertNothingIsLost, RECORDED, storesOf, workedHome } from "./homes.ts";

const PAGE = 4096;
const WORKSPACE = "rote/workspaces/w/.rote/workspace.db";

/** A command that reads each store. */
const READERS = {
  "adapters/shop.db": ["adapter", "info", "shop"],
  "rote/lifecycle.db": ["chronicle", "first"],
  "rote/notes.db": ["note", "list"],
  "rote/packages.db": ["registry", "trust"],
  "rote/plays.db": ["play", "inspect", "first"],
  "rote/profiles.db": ["browse", "profile", "list"],
  "rote/runs.db": ["run", "list"],
  "rote/vault.db": ["token", "list"],
  "rote/workspaces/w/.rote/lifecycle.db": ["play", "pending", "show"],
  [WORKSPACE]: ["ls"],
  "registry/registry.db": ["registry", "token", "list", "--data", "registry"],
};

const garbage = (bytes) => bytes.map((_, at) => at * 151 + 7);
const DAMAGES = {
  emptied: () => new Uint8Array(),
  "cut in half": (bytes) => bytes.slice(0, bytes.length / 2),
  garbage,
  "zeroed after its first page": (bytes) => bytes.slice().fill(0, PAGE),
};

/** Leaves all that a store holds in its main file. */
function emptyLog(path) {
  using store = new DatabaseSync(path);
  store.exec("PRAGMA wal_checkpoint(TRUNCATE)");
}

/** The command refuses the damaged file and leaves it as it is. Then the damage is taken back. */
async function assertRefused(rote, words, { store, ending = "", damage }) {
  const path = join(rote.home, store) + ending;
  const whole = Deno.readFileSync(path);
  const damaged = damage(whole);
  Deno.writeFileSync(path, damaged);
  try {
    const { error } = await rote.reply(words, { exit: 1, cwd: rote.home });
    assert.equal(error.code, "store_failed", error.message);
    assert.ok(error.message.includes(`${store}: it is damaged`), error.message);
    assert.match(error.hint, /restore it .* or (move both aside|go on with what is left)/);
    assert.deepEqual(Deno.readFileSync(path), damaged);
  } finally {
    Deno.writeFileSync(path, whole);
  }
}

Deno.test("a damaged store is named and left alone", async (test) => {
  await using shop = new Shop();
  const rote = await workedHome(shop);
  const home = new Home(rote.home);
  await new Profiles(home).save("mine", { state: "{}", hosts: [] });
  home.close();
  await rote.ok("registry", "token", "create", "acme", "--data", join(rote.home, "registry"));
  await rote.ok("play", "pending", "write", "--name", "later", "--description", "For later");
  for (const words of [["note", "list"], ["registry", "trust"]]) await rote.ok(...words);
  const stores = storesOf(rote).map((path) => relative(rote.home, path));
  assert.deepEqual(stores.sort(), Object.keys(READERS).sort());

  await test.step("if the log with its last changes is garbage, or the file beside that is empty", async () => {
    await assertRefused(rote, ["ls"], { store: WORKSPACE, ending: "-wal", damage: garbage });
    await assertRefused(rote, ["ls"], { store: WORKSPACE, damage: DAMAGES.emptied });
    await assertNothingIsLost(rote, shop);
  });

  for (const [store, words] of Object.entries(READERS)) {
    await test.step(`if it is ${store}`, async () => {
      emptyLog(join(rote.home, store));
      for (const damage of Object.values(DAMAGES)) {
        await assertRefused(rote, words, { store, damage });
      }
      await rote.run(words, { cwd: rote.home });
    });
  }

  await test.step("if the last page of a long text is zeroed", async () => {
    const text = `${"word ".repeat(5000)}THE END`;
    shop.special.long = () => text;
    const { noteId } = await rote.data("note", "create", "Long", text);
    await rote.ok("run", writePlay({ steps: { long: call("special", { name: "long" }) } }));
    const readers = {
      [WORKSPACE]: [await rote.call("special", { name: "long" }), "."],
      "rote/notes.db": ["note", "read", noteId],
      "rote/runs.db": ["run", "output", "latest", "long"],
    };
    function damage(bytes) {
      const end = new TextDecoder("latin1").decode(bytes).lastIndexOf("THE END");
      return bytes.slice().fill(0, end - end % PAGE, end - end % PAGE + PAGE);
    }
    for (const [store, words] of Object.entries(readers)) {
      emptyLog(join(rote.home, store));
      await assertRefused(rote, words, { store, damage });
    }
  });

  await test.step("and once it is moved aside, the rest of the home works", async () => {
    await rote.ok("run", "first", "bo");
    const path = join(rote.home, "rote/runs.db");
    Deno.renameSync(path, `${path}.aside`);
    assert.match(await rote.fails(1, "run", "first", "bo"), /only its -wal file is there/);
    Deno.renameSync(`${path}-wal`, `${path}.aside-wal`);
    assert.deepEqual(await rote.result("first", "ada"), { label: RECORDED[1].label });
    await assertNothingIsLost(rote, shop);
  });

  await test.step("as is a damaged key of the vault", async () => {
    const [{ name }] = Deno.readDirSync(join(rote.home, "rote/keys"));
    for (const bytes of [new Uint8Array(), new Uint8Array(16), new Uint8Array(32)]) {
      Deno.writeFileSync(join(rote.home, "rote/keys", name), bytes);
      assert.match(
        await rote.fails(4, "shop_call", "listNotes"),
        /cannot open the vault[^]*restore/,
      );
    }
  });
});
