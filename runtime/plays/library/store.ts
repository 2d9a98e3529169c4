/** What this machine remembers about Plays. Most rows are keyed by a digest, so an edit starts afresh. */
import type { Database } from "../../base/store/database.ts";
import type { Home } from "../../base/home.ts";
import { parseArgumentJson, stringifyJson } from "../../base/json.ts";
import { VERSION } from "../../base/version.ts";

const MIGRATIONS = [{
  version: 3,
  sql: `
  CREATE TABLE definitions (digest TEXT PRIMARY KEY, version TEXT NOT NULL, json TEXT NOT NULL);
  CREATE TABLE approvals (
    digest TEXT, grant_json TEXT, approved_at TEXT NOT NULL, PRIMARY KEY (digest, grant_json));
  CREATE TABLE pins (
    digest TEXT, adapter TEXT, operation TEXT, fingerprint TEXT NOT NULL, contract TEXT NOT NULL,
    PRIMARY KEY (digest, adapter, operation));
  CREATE TABLE library (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, name TEXT);
  CREATE INDEX library_by_name ON library (name);
  CREATE TABLE served (digest TEXT PRIMARY KEY, json TEXT NOT NULL);
`,
}];

/** A Play's file in the home, or with no name a folder that holds some. The stamp shows a change. */
export type LibraryRow = { path: string; stamp: string; name: string | null };

/** A Play that this machine's workers may run, and this machine's names for what it uses. */
export interface Served {
  entry: string;
  adapters?: Record<string, string>;
  secrets?: Record<string, string>;
  profiles?: Record<string, string>;
}

type PinKey = { digest: string; adapter: string; operation: string };
type LocalPin = { fingerprint: string; contract: string };

export class PlayStore {
  readonly #database: Database;

  constructor(home: Home) {
    this.#database = home.database("rote/plays.db", MIGRATIONS);
  }

  /** Parsing and checking frontmatter costs more than a short run, so the outcome is kept. */
  async definition<Parsed>(digest: string, read: () => Promise<Parsed>): Promise<Parsed> {
    const sql = "SELECT json FROM definitions WHERE digest = ? AND version = ?";
    const kept = this.#database.get<{ json: string }>(sql, digest, VERSION);
    if (kept) return parseArgumentJson(kept.json) as Parsed;
    const definition = await read();
    const insert = "INSERT OR REPLACE INTO definitions VALUES (?, ?, ?)";
    this.#database.run(insert, digest, VERSION, stringifyJson(definition));
    return definition;
  }

  /** The rows of that name, with those of all folders. Without a name, every row. */
  library(name?: string): LibraryRow[] {
    return name === undefined
      ? this.#database.all("SELECT * FROM library")
      : this.#database.all("SELECT * FROM library WHERE name IS NULL OR name = ?", name);
  }

  /** The path and stamp of every row. As one text, thousands take a fraction of the time. */
  stamps(): [path: string, stamp: string][] {
    const sql = "SELECT json_group_array(json_array(path, stamp)) AS json FROM library";
    return JSON.parse(this.#database.get<{ json: string }>(sql)!.json);
  }

  changeLibrary({ changed, gone }: { changed: LibraryRow[]; gone: string[] }): void {
    if (changed.length + gone.length === 0) return;
    this.#database.write(() => {
      for (const path of gone) this.#database.run("DELETE FROM library WHERE path = ?", path);
      for (const { path, stamp, name } of changed) {
        this.#database.run("INSERT OR REPLACE INTO library VALUES (?, ?, ?)", path, stamp, name);
      }
    });
  }

  forgetLibrary(): void {
    this.#database.run("DELETE FROM library");
  }

  isApproved(digest: string, grant: string): boolean {
    const sql = "SELECT 1 FROM approvals WHERE digest = ? AND grant_json = ?";
    return this.#database.get(sql, digest, grant) !== undefined;
  }

  approve(digest: string, grant: string): void {
    const sql = "INSERT OR IGNORE INTO approvals VALUES (?, ?, ?)";
    this.#database.run(sql, digest, grant, new Date().toISOString());
  }

  serve(digest: string, served: Served): void {
    const sql = "INSERT OR REPLACE INTO served VALUES (?, ?)";
    this.#database.run(sql, digest, JSON.stringify(served));
  }

  served(digest: string): Served | undefined {
    const sql = "SELECT json FROM served WHERE digest = ?";
    const row = this.#database.get<{ json: string }>(sql, digest);
    return row && JSON.parse(row.json);
  }

  pin({ digest, adapter, operation }: PinKey): LocalPin | undefined {
    const sql = "SELECT * FROM pins WHERE digest = ? AND adapter = ? AND operation = ?";
    return this.#database.get(sql, digest, adapter, operation);
  }

  /** The operations that this machine has pinned for those files. */
  pinned(digest: string): Omit<PinKey, "digest">[] {
    const sql = "SELECT adapter, operation FROM pins WHERE digest = ? ORDER BY adapter, operation";
    return this.#database.all(sql, digest);
  }

  /** The contract that a fingerprint is the hash of, if any Play was pinned to it here. */
  contract(fingerprint: string): string | undefined {
    const sql = "SELECT contract FROM pins WHERE fingerprint = ?";
    return this.#database.get<LocalPin>(sql, fingerprint)?.contract;
  }

  /** Puts these in the place of all the pins that this machine has for those files. */
  replacePins(digest: string, pins: (Omit<PinKey, "digest"> & LocalPin)[]): void {
    this.#database.write(() => {
      this.#database.run("DELETE FROM pins WHERE digest = ?", digest);
      for (const pin of pins) this.addPin({ ...pin, digest }, pin);
    });
  }

  addPin({ digest, adapter, operation }: PinKey, { fingerprint, contract }: LocalPin): void {
    const sql = "INSERT OR IGNORE INTO pins VALUES (?, ?, ?, ?, ?)";
    this.#database.run(sql, digest, adapter, operation, fingerprint, contract);
  }
}
