/** The search index in an adapter's store: for each term, the operations that it speaks of. */
import type { Database } from "../../base/store/database.ts";
import type { Description } from "../protocol.ts";
import { type SearchProfile, searchProfile, strengthsOf } from "./profile.ts";

/** A term that speaks fully of every operation, and that no text can produce. */
export const EVERY_OPERATION = "*";

/** Builds the index afresh. An operation's id is its place in the description, from 1. */
export function writeSearchIndex(database: Database, { operations, schemas }: Description): void {
  database.run("DROP TABLE IF EXISTS search_terms");
  database.run("DROP TABLE IF EXISTS search_profiles");
  database.run(`CREATE TABLE search_terms (
    term TEXT PRIMARY KEY, operations INTEGER NOT NULL, percentages TEXT NOT NULL)`);
  database.run("CREATE TABLE search_profiles (id INTEGER PRIMARY KEY, json TEXT NOT NULL)");
  // Every probe first asks whether its query is a name, in any case.
  database.run("CREATE INDEX IF NOT EXISTS search_names ON operations (name COLLATE NOCASE)");
  const lookup = (key: string) => schemas.get(key) ?? {};
  const index = new Map<string, string[]>();
  for (const [at, operation] of operations.entries()) {
    if (operation.auxiliary) continue;
    const profile = searchProfile(operation);
    database.run("INSERT INTO search_profiles VALUES (?, ?)", at + 1, JSON.stringify(profile));
    const strengths = strengthsOf(operation, profile, lookup).set(EVERY_OPERATION, 1);
    const key = `"${at + 1}":`;
    strengths.forEach((one, term) => index.getOrInsert(term, []).push(key + Math.ceil(100 * one)));
  }
  for (const [term, members] of index) {
    const sql = "INSERT INTO search_terms VALUES (?, ?, ?)";
    database.run(sql, term, members.length, `{${members.join()}}`);
  }
}

interface SearchCandidate {
  id: number;
  /** The sum of each term's weight times its strength in the operation. */
  relevance: number;
  profile: SearchProfile;
}

/**
 * The operations that the weighted terms speak of most, leaving out those that have only the
 * `insufficient` term. SQLite adds them up: a process that has just started is slow at loops.
 */
export function candidatesOf(
  database: Database,
  weights: [term: string, weight: number][],
  { insufficient = "", limit }: { insufficient?: string; limit: number },
): SearchCandidate[] {
  return database.all<{ id: number; relevance: number; json: string }>(
    `SELECT id, relevance, json FROM (
       SELECT CAST(strength.key AS INTEGER) AS id,
         total(strength.value * (wanted.value ->> 1)) / 100 AS relevance
       FROM json_each(?) AS wanted CROSS JOIN search_terms ON term = wanted.value ->> 0,
         json_each(percentages) AS strength
       GROUP BY 1 HAVING max(term != ?) ORDER BY 2 DESC, 1 LIMIT ?
     ) JOIN search_profiles USING (id) ORDER BY relevance DESC, id`,
    JSON.stringify(weights),
    insufficient,
    limit,
  ).map(({ id, relevance, json }) => ({ id, relevance, profile: JSON.parse(json) }));
}

/** How many operations each term speaks of. Terms that speak of none are left out. */
export function frequenciesOf(database: Database, terms: string[]): Map<string, number> {
  const { json } = database.get<{ json: string }>(
    `SELECT json_group_array(json_array(term, operations)) AS json
     FROM search_terms WHERE term IN (SELECT value FROM json_each(?))`,
    JSON.stringify(terms),
  )!;
  return new Map(JSON.parse(json));
}
