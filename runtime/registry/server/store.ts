/** The one file that holds all of a registry. */
import { Database } from "../../base/store/database.ts";
import { RoteError, unlessMissing } from "../../base/errors.ts";

const FILE = "registry.db";

const MIGRATIONS = [{
  version: 1,
  sql: `
  CREATE TABLE tokens (
    id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, owner TEXT NOT NULL,
    read_only INTEGER NOT NULL, label TEXT, created_at TEXT NOT NULL, revoked_at TEXT
  );
  CREATE TABLE names (
    id INTEGER PRIMARY KEY, owner TEXT NOT NULL, name TEXT NOT NULL, kind TEXT NOT NULL,
    visibility TEXT NOT NULL, latest TEXT, UNIQUE (owner, name, kind)
  );
  CREATE TABLE versions (
    name_id INTEGER NOT NULL REFERENCES names, version TEXT NOT NULL,
    digest TEXT NOT NULL, size INTEGER NOT NULL, published_at TEXT NOT NULL,
    yanked INTEGER NOT NULL, description TEXT NOT NULL, tags TEXT NOT NULL,
    PRIMARY KEY (name_id, version)
  );
  CREATE TABLE packages (digest TEXT PRIMARY KEY, facts TEXT NOT NULL, exhibit TEXT NOT NULL);
  CREATE TABLE chunks (
    digest TEXT NOT NULL REFERENCES packages, start INTEGER NOT NULL, bytes BLOB NOT NULL,
    PRIMARY KEY (digest, start)
  );
`,
}];

/** Without `create`, a mistyped folder is an error, and does not pass for an empty registry. */
export function openStore(folder: string, { create }: { create: boolean }): Database {
  const path = `${folder}/${FILE}`;
  if (!unlessMissing(() => Deno.statSync(path))) {
    if (!create) {
      throw new RoteError("not_found", `there is no registry in ${folder}`, {
        hint: "give --data the folder that rote registry serve has",
      });
    }
    Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
  }
  const store = new Database(path, MIGRATIONS);
  // A push or a revocation that was confirmed must outlast a power cut.
  store.run("PRAGMA synchronous = FULL");
  return store;
}
