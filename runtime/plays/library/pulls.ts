/** What this machine has fetched from elsewhere, and whose keys it trusts. */
import type { Database } from "../../base/store/database.ts";
import type { Home } from "../../base/home.ts";
import { PACKAGES } from "./packaged.ts";

export const PULLS_STORE = "rote/packages.db";

const MIGRATIONS = [{
  version: 1,
  sql: `
  CREATE TABLE pulls (
    source TEXT, name TEXT, version TEXT, digest TEXT NOT NULL, entry TEXT NOT NULL,
    listed INTEGER NOT NULL, pulled_at TEXT NOT NULL, PRIMARY KEY (name, source, version));
  CREATE INDEX pulls_by_digest ON pulls (digest);
  CREATE TABLE publishers (
    scope TEXT, key TEXT, trusted_at TEXT NOT NULL, PRIMARY KEY (scope, key));
  CREATE TABLE registries (url TEXT PRIMARY KEY, chosen_at INTEGER NOT NULL);
`,
}];

export interface Pull {
  /** A registry's URL, `git+URL`, or "file". */
  source: string;
  /** `owner/name`, the path within the repository, or the file's path. */
  name: string;
  /** For git, the ref. */
  version: string;
  digest: string;
  /** The path of its Play within the package. */
  entry: string;
}

export function pullsStore(home: Home): Database {
  return home.database(PULLS_STORE, MIGRATIONS);
}

export function notePull(home: Home, { source, name, version, digest, entry }: Pull): void {
  pullsStore(home).run(
    `INSERT INTO pulls VALUES (?1, ?2, ?3, ?4, ?5, 0, ?6)
     ON CONFLICT DO UPDATE SET digest = ?4, entry = ?5, pulled_at = ?6`,
    ...[source, name, version, digest, entry, new Date().toISOString()],
  );
}

/** Lets lists, searches and its bare name find a Play that was pulled, and not only inspected. */
export function listPull(home: Home, digest: string): void {
  const sql = "UPDATE pulls SET listed = 1 WHERE digest = ? AND source LIKE 'http%' AND NOT listed";
  pullsStore(home).run(sql, digest);
}

export function unlistPull(home: Home, { digest }: Pull): void {
  pullsStore(home).run("UPDATE pulls SET listed = 0 WHERE digest = ?", digest);
}

/** Those whose files are still there. */
export function findPulls(
  home: Home,
  by: { name: string } | { digest: string } | { listed: 1 },
): Pull[] {
  if (!home.has(PULLS_STORE)) return [];
  const [[column, value]] = Object.entries(by) as [[string, string | number]];
  return pullsStore(home).all<Pull>(
    `SELECT source, name, version, digest, entry FROM pulls WHERE ${column} = ? ORDER BY pulled_at DESC`,
    value,
  ).filter((pull) => home.has(pulledEntryPath(pull)));
}

/** Of each registry's Play that is listed, the highest version. */
export async function listedPulls(home: Home): Promise<Pull[]> {
  const all = Map.groupBy(findPulls(home, { listed: 1 }), (pull) => `${pull.source} ${pull.name}`);
  return (await Promise.all([...all.values()].map(highestOf))).filter((pull) => pull !== undefined);
}

export async function highestOf(pulls: Pull[]): Promise<Pull | undefined> {
  if (pulls.length < 2) return pulls[0];
  const { default: rcompare } = await import("semver/functions/rcompare.js");
  const isFinal = ({ version }: Pull) => Number(!version.includes("-"));
  return pulls.toSorted((a, b) => isFinal(b) - isFinal(a) || rcompare(a.version, b.version))[0];
}

export function pulledFolder(digest: string): string {
  return `${PACKAGES}/${digest.slice("sha256:".length)}`;
}

/** Its Play's file, from the home. */
export function pulledEntryPath({ digest, entry }: Pick<Pull, "digest" | "entry">): string {
  return `${pulledFolder(digest)}/${entry}`;
}

/** The target that would pull this Play again. */
export function uriOf({ source, name, version }: Pull): string {
  if (source === "file") return name;
  return source.startsWith("git+")
    ? `${source}#${version}:${name}`
    : `${source}/${name}@${version}`;
}
