/** What this machine remembers about the life of its Plays. */
import type { Database } from "../base/store/database.ts";
import type { Home } from "../base/home.ts";
import { parseArgumentJson, stringifyJson } from "../base/json.ts";
import { type Workspace, workspaceStorePath } from "../workspace/workspace.ts";

const HOME_MIGRATIONS = [{
  version: 2,
  sql: `
  CREATE TABLE chronicle (
    id INTEGER PRIMARY KEY, at TEXT NOT NULL, event TEXT NOT NULL, play TEXT NOT NULL,
    path TEXT NOT NULL, version TEXT, digest TEXT NOT NULL, details TEXT NOT NULL);
  CREATE TABLE relabellings (before TEXT, after TEXT, PRIMARY KEY (after, before));
  CREATE TABLE cards (digest TEXT PRIMARY KEY, version TEXT NOT NULL, json TEXT NOT NULL);
  CREATE TABLE latest_log (id INTEGER PRIMARY KEY CHECK (id = 1), json TEXT NOT NULL);
  CREATE TABLE discoveries (
    play TEXT PRIMARY KEY, workspace TEXT NOT NULL, model TEXT, commands INTEGER NOT NULL,
    sent INTEGER NOT NULL, received INTEGER NOT NULL, raw INTEGER NOT NULL);
  CREATE TABLE coverage (
    adapter TEXT, operation TEXT, breadth INTEGER, path TEXT, play TEXT NOT NULL, stamp TEXT NOT NULL,
    PRIMARY KEY (adapter, operation, breadth, path));
  CREATE INDEX coverage_by_path ON coverage (path);
`,
}, {
  // Homes of 0.3.0 are at either version.
  version: 3,
  sql: `
  DROP TABLE cards;
  CREATE TABLE cards (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, json TEXT NOT NULL);
`,
}];

const WORKSPACE_MIGRATIONS = [
  { version: 1, sql: "CREATE TABLE notes (kind TEXT PRIMARY KEY, json TEXT NOT NULL);" },
];

export const LIFECYCLE_STORE = "rote/lifecycle.db";

export function lifecycleStore(home: Home): Database {
  return home.database(LIFECYCLE_STORE, HOME_MIGRATIONS);
}

type WorkspaceName = Pick<Workspace, "home" | "name">;

/** A kind of value that is kept beside a workspace's trace, and so goes when the workspace does. */
export function workspaceNote<Value>(kind: string) {
  const pathFor = (name: string) => workspaceStorePath(name).replace(/[^/]+$/, "lifecycle.db");
  return {
    read({ home, name }: WorkspaceName): Value | undefined {
      if (!home.has(pathFor(name))) return undefined;
      const row = home.database(pathFor(name), WORKSPACE_MIGRATIONS)
        .get<{ json: string }>("SELECT json FROM notes WHERE kind = ?", kind);
      return row && parseArgumentJson(row.json) as Value;
    },
    write({ home, name }: WorkspaceName, value: Value): void {
      home.database(pathFor(name), WORKSPACE_MIGRATIONS)
        .run("INSERT OR REPLACE INTO notes VALUES (?, ?)", kind, stringifyJson(value));
    },
  };
}
