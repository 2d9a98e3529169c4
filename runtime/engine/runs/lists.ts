/** Lists of runs for someone who browses them. */
import type { Home } from "../../base/home.ts";
import { PastRun } from "./history.ts";
import { type RunRow, runStore } from "./store.ts";

/** The newest first, from below a key on. What another run started shows only by its name. */
export function runsBefore(
  home: Home,
  { play, before, limit }: { play?: string; before?: number; limit: number },
): PastRun[] {
  const sql = `SELECT * FROM runs
    WHERE key < ?1 AND iif(?2 IS NULL, given ->> '$.labels.parent' IS NULL, play = ?2)
    ORDER BY key DESC LIMIT ?3`;
  return runStore(home).all<RunRow>(sql, before ?? Number.MAX_SAFE_INTEGER, play ?? null, limit)
    .map((row) => new PastRun(home, row));
}

/** The subflows, attempts and Plays that a run started, in order. */
export function runsStartedBy(home: Home, { row }: PastRun): PastRun[] {
  const sql = "SELECT * FROM runs WHERE key > ? AND given ->> '$.labels.parent' = ? ORDER BY key";
  return runStore(home).all<RunRow>(sql, row.key, row.id).map((child) => new PastRun(home, child));
}
