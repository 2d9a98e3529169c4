import assert from "node:assert/strict";
import { Home } from "../../runtime/base/home.ts";
import { ReadOnlyHome } from "../../runtime/base/store/read_only_home.ts";
import { scratch } from "../support/cli.ts";

const FIRST = {
  version: 1,
  sql: `CREATE TABLE things (name); INSERT INTO things VALUES ('kept');
  CREATE TABLE prepared (name PRIMARY KEY);`,
};

function homeWithStore() {
  const home = new Home(scratch());
  home.database("a.db", [FIRST]);
  home.close();
  return { root: home.root, bytes: () => Deno.readFileSync(home.path("a.db")) };
}

Deno.test("a read-only home refuses writes, and keeps its caches to itself", () => {
  const { root, bytes } = homeWithStore();
  const before = bytes();
  {
    using home = new ReadOnlyHome(root);
    const store = home.database("a.db", [FIRST]);
    assert.throws(() => store.run("DELETE FROM things"), /readonly/);
    assert.throws(() => home.writeFile("note", ""), /only being read/);
    store.write(() => store.run("INSERT INTO prepared VALUES ('x')"));
    assert.equal(store.get("SELECT name FROM prepared").name, "x");
  }
  assert.deepEqual(bytes(), before);
});

Deno.test("a store from an older version is read, and left as it is", () => {
  const { root, bytes } = homeWithStore();
  const before = bytes();
  {
    using home = new ReadOnlyHome(root);
    const store = home.database("a.db", [FIRST, {
      version: 2,
      sql: "ALTER TABLE things ADD COLUMN size DEFAULT 3",
    }]);
    assert.deepEqual({ ...store.get("SELECT * FROM things") }, { name: "kept", size: 3 });
  }
  assert.deepEqual(bytes(), before);
});
