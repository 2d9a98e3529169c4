/** A home to look at. SQLite itself refuses each write to its stores, and no file is made in it. */
import { Database, type Migration } from "./database.ts";
import { RoteError, unlessMissing } from "../errors.ts";
import { Home } from "../home.ts";
import { CACHES } from "./durability.ts";

export class ReadOnlyHome extends Home implements Disposable {
  #scratch: string | undefined;

  override prepare(relative: string): never {
    throw new RoteError("not_granted", `cannot write ${relative}: this home is only being read`);
  }

  [Symbol.dispose](): void {
    this.close();
    if (this.#scratch) Deno.removeSync(this.#scratch, { recursive: true });
  }

  protected override openDatabase(relative: string, migrations: readonly Migration[]): Database {
    if (!this.has(relative)) return new Database(":memory:", migrations);
    const path = this.path(relative);
    try {
      return withOwnCaches(new Database(path, migrations, { readOnly: true }));
    } catch (error) {
      if (!(error instanceof RoteError) || !error.message.includes("readonly")) throw error;
      return new Database(this.#copyOf(path), migrations);
    }
  }

  /** A store from an older version has to be migrated before it can be read. */
  #copyOf(path: string): string {
    this.#scratch ??= Deno.makeTempDirSync({ prefix: "rote-view-" });
    const copy = `${this.#scratch}/${crypto.randomUUID()}.db`;
    for (const ending of ["", "-wal"]) {
      unlessMissing(() => Deno.copyFileSync(path + ending, copy + ending));
    }
    return copy;
  }
}

/** A temporary table hides the stored one of its name, and can be written. */
function withOwnCaches(database: Database): Database {
  const tables = database.all<{ name: string; sql: string }>(
    "SELECT name, sql FROM sqlite_schema WHERE type = 'table'",
  );
  for (const { name, sql } of tables.filter(({ name }) => CACHES.includes(name))) {
    database.run(sql.replace("CREATE TABLE", "CREATE TEMP TABLE"));
    database.run(`INSERT INTO temp.${name} SELECT * FROM main.${name}`);
  }
  return database;
}
