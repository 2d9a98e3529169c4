import assert from "node:assert/strict";
import { join } from "node:path";
import { Database } from "../../runtime/base/store/database.ts";
import { scratch } from "../support/cli.ts";

const FIRST = "CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('kept')";
const SECOND = "ALTER TABLE notes ADD COLUMN author TEXT DEFAULT 'unknown'";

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
