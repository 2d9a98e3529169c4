import assert from "node:assert/strict";
import { join } from "node:path";
import { Database } from "../../runtime/base/store/database.ts";
import { scratch } from "../support/cli.ts";

const FIRST = {
  version: 3,
  sql: "CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('kept')",
};
const SECOND = { version: 4, sql: "ALTER TABLE notes ADD COLUMN author TEXT DEFAULT 'unknown'" };

Deno.test("an older store is migrated with its data", () => {
  const path = join(scratch(), "store.db");
  new Database(path, [FIRST]).close();
  const database = new Database(path, [FIRST, SECOND]);
  assert.deepEqual(database.all("SELECT * FROM notes").map(Object.values), [["kept", "unknown"]]);
  database.close();
});

Deno.test("a newer store is refused and left as it is", () => {
  const path = join(scratch(), "store.db");
  new Database(path, [FIRST, SECOND]).close();
  const before = Deno.readFileSync(path);
  assert.throws(() => new Database(path, [FIRST]), { code: "newer_format" });
  assert.deepEqual(Deno.readFileSync(path), before);
});

Deno.test("a store from before the first release is refused, and it and its log are left as they are", () => {
  const [live, path] = [join(scratch(), "store.db"), join(scratch(), "store.db")];
  const endings = ["", "-wal"];
  const writer = new Database(live, [{ ...FIRST, version: 2 }]);
  for (const ending of endings) Deno.copyFileSync(live + ending, path + ending);
  writer.close();
  const bytes = () => endings.map((ending) => Deno.readFileSync(path + ending));
  const before = bytes();
  assert.throws(() => new Database(path, [FIRST, SECOND]), {
    code: "store_failed",
    message: /from before rote 0\.3\.0: its format is 2, and this one reads from 3 on/,
  });
  assert.deepEqual(bytes(), before);
});

Deno.test("a damaged store gives an error that names it", () => {
  const path = join(scratch({ "store.db": "x".repeat(5000) }), "store.db");
  assert.throws(() => new Database(path, [FIRST]), { code: "store_failed", message: /store\.db/ });
});

Deno.test("a transaction that throws changes nothing", () => {
  const database = new Database(join(scratch(), "store.db"), [FIRST]);
  assert.throws(() =>
    database.write(() => {
      database.run("DELETE FROM notes");
      throw new Error("stop");
    })
  );
  assert.equal(database.all("SELECT * FROM notes").length, 1);
  database.close();
});
