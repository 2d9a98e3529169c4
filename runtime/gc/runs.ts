/** Deletes the records of old runs. What statistics need of each is kept. */
import { privateRepositoryPath } from "../agents/plans/git/working_directory.ts";
import { tryLock } from "../base/store/file_lock.ts";
import type { Home } from "../base/home.ts";
import { PastRun, RUN_FIGURES } from "../engine/runs/history.ts";
import { runLockFile, type RunRow, RUNS_STORE, runStore } from "../engine/runs/store.ts";
import { realPathOf } from "../sandbox/paths.ts";
import { removeTree, sizeOf } from "../sandbox/folders.ts";
import type { GcOptions, GcResult } from "./options.ts";

const TABLES = ["events", "responses", "notes", "endings"];
const FAMILY = `WITH RECURSIVE family (key, id) AS (
    SELECT key, id FROM runs WHERE key = ? UNION
    SELECT runs.key, runs.id FROM family JOIN runs ON given ->> '$.labels.parent' = +family.id)
  SELECT key, id FROM family`;

type Member = Pick<RunRow, "key" | "id">;

/** A run that another started stays or goes with that one. */
export function sweepRuns(home: Home, { before, dryRun }: GcOptions): GcResult {
  const result: GcResult = { removed: [], kept: [], bytes: 0 };
  if (!home.has(RUNS_STORE)) return result;
  const old = runStore(home).all<RunRow>(
    `SELECT * FROM runs AS run
     WHERE coalesce(finished_at, (SELECT max(at) FROM events WHERE run = key), started_at) < ?
       AND NOT EXISTS (SELECT 1 FROM runs WHERE id = run.given ->> '$.labels.parent')
     ORDER BY key`,
    before.toISOString(),
  );
  const plans = new Set(livePlans(home).map(({ key }) => key));
  for (const row of home.progress.over("run", old)) {
    const isRunning = new PastRun(home, row).status === "running";
    // With its lock held, nobody can resume it meanwhile.
    using lock = isRunning ? undefined : tryLock(home, runLockFile(row.id));
    if (!lock || plans.has(row.key)) {
      const reason = lock ? `it holds the verdicts of ${row.entry}` : "it has not ended";
      result.kept.push({ name: row.id, reason });
      continue;
    }
    const family = runStore(home).all<Member>(FAMILY, row.key);
    result.bytes += family.reduce((sum, member) => sum + bytesOf(home, member), 0);
    if (!dryRun) remove(home, family);
    result.removed.push(row.id);
  }
  return result;
}

/** When the first of the runs began that are under way. */
export function earliestRunning(home: Home): Date | undefined {
  if (!home.has(RUNS_STORE)) return undefined;
  const row = runStore(home).all<RunRow>("SELECT * FROM runs WHERE status IS NULL ORDER BY key")
    .find((one) => new PastRun(home, one).status === "running");
  return row && new Date(row.started_at);
}

export function repositoriesInUse(home: Home): string[] {
  if (!home.has(RUNS_STORE)) return [];
  return livePlans(home).map(({ folder }) => privateRepositoryPath(folder));
}

/** The last run of each plan whose folder still exists. That run holds the plan's state. */
function livePlans(home: Home): { key: number; folder: string }[] {
  return runStore(home).all<{ key: number; folder: string }>(
    `SELECT max(key) AS key, given ->> '$.start.folder' AS folder FROM runs
     WHERE kind = 'plan' GROUP BY entry, folder`,
  ).filter(({ folder }) => realPathOf(folder) !== undefined);
}

function bytesOf(home: Home, { key, id }: Member): number {
  const sums = TABLES.map((table) => {
    const size = table === "responses"
      ? "octet_length(record) + octet_length(payload)"
      : "octet_length(json)";
    return `(SELECT total(${size}) FROM ${table} WHERE run = ?1)`;
  });
  const sql = `SELECT ${sums.join(" + ")} AS bytes`;
  const { bytes } = runStore(home).get<{ bytes: number }>(sql, key)!;
  return bytes + sizeOf(home.path(`rote/runs/${id}`));
}

/** Deletes the files before the rows, so that after a kill the next gc still finds the rest. */
function remove(home: Home, family: Member[]): void {
  const store = runStore(home);
  for (const { id } of family) removeTree(home.path(`rote/runs/${id}`));
  store.write(() => {
    for (const { key } of family) {
      store.run(`INSERT INTO figures ${RUN_FIGURES} AND key = ?`, key);
      for (const table of TABLES) store.run(`DELETE FROM ${table} WHERE run = ?`, key);
      store.run("DELETE FROM runs WHERE key = ?", key);
    }
  });
}
