/** The rules of each store: which changes are counted and synced, and how to go on after a loss. */

/** Tables that even a reading command fills, and whose rows can always be computed again. */
export const CACHES = ["definitions", "library", "cards", "coverage", "prepared"];

export interface StoreRules {
  /** Statements whose loss does no harm, and which are too frequent to count. */
  uncounted: RegExp;
  /** Whether each counted change waits for the disk, so that no power cut can lose it. */
  syncs: boolean;
  /** The most bytes of log that a command leaves unmerged. Merging is slow, but so is opening a long log. */
  longestLogLeft: number;
  /** SQL that makes it safe to go on without that many of the last changes. */
  afterLoss?(changes: number): string;
  /** What to tell a user who goes on without the lost changes. */
  advice: string;
  /** Whether a loss that a power cut explains is accepted without `rote repair`. */
  survivesPowerCut?: true;
}

const USUAL: StoreRules = {
  uncounted: new RegExp(
    `^(INSERT (OR \\w+ )?INTO|DELETE FROM) (temp\\.)?(${CACHES.join("|")})\\b` +
      "|^UPDATE adapter SET checked_at",
  ),
  syncs: true,
  longestLogLeft: 256 * 1024,
  advice: "check its latest entries and settings, which may be missing or as they were before",
};

const WORKSPACE: StoreRules = {
  uncounted: /^UPDATE usage\s+SET commands/,
  syncs: false,
  longestLogLeft: 256 * 1024,
  // A token that was spent would be good again, and a background process's number free again.
  afterLoss: (changes) => `
    DELETE FROM confirmations;
    INSERT INTO leases (id, supervisor) SELECT ifnull(max(id), 0) + ${changes}, 0 FROM leases`,
  advice: "rote ls shows what is left: a variable may have an earlier value, and writes that " +
    "it does not list may have been sent. No @N is given out again",
};

/** Stands for the writes that a run may have made after its last surviving record. */
const LOST_WRITES = {
  kind: "result",
  node: "/lost records",
  action: "any step may have written after the last record that is left",
  write: true,
  outcomeUnknown: true,
  problem: "the last changes of runs.db were lost",
};

const RUNS: StoreRules = {
  // The record of a write is counted all the same: `Database.sync` follows it.
  uncounted: /^INSERT (OR \w+ )?INTO (events|responses)\b|^UPDATE runs SET sent/,
  syncs: false,
  // A run of twenty calls writes 400 kB to it.
  longestLogLeft: 1024 * 1024,
  afterLoss: () => `
    INSERT INTO responses
    SELECT key, (SELECT ifnull(max(number), 0) + 1 FROM responses WHERE run = key),
      '${JSON.stringify(LOST_WRITES)}', 'null'
    FROM runs WHERE status IS NOT 'succeeded' AND kind IN ('play', 'assembly')`,
  advice: "the latest runs may be missing, and one that did not succeed may have written more " +
    "than its record shows, so it resumes only with --force-resume",
  survivesPowerCut: true,
};

export function rulesFor(path: string): StoreRules {
  if (path.endsWith("/.rote/workspace.db")) return WORKSPACE;
  return path.endsWith("/rote/runs.db") ? RUNS : USUAL;
}
