/**
 * Notices that a store has lost its last changes.
 *
 * SQLite takes a damaged, shortened or missing log for an interrupted write, and goes on from the
 * last whole change. So a store counts its changes in its header, and the count is copied to a file
 * beside it after each commit. A kill can leave that file behind the store; only a loss puts it ahead.
 *
 * The count is SQLite's `application_id`, which needs no migration. An older rote that shares the
 * home leaves it alone, which raises no alarm.
 */
import { DatabaseSync } from "node:sqlite";
import { unlessMissing } from "../errors.ts";
import { readHighWater } from "./change_counter.ts";
import { writeText } from "../standard_streams.ts";
import { countFileOf, damagedStore, hasUnreadableLog, prepareStoreFile } from "./file.ts";
import { rulesFor } from "./durability.ts";
import { plural, shellQuote } from "../text.ts";

const BUSY_TIMEOUT_MS = 30_000;

interface Loss {
  /** How many counted changes are gone. */
  changes: number;
  isLogUnreadable: boolean;
}

/** Opens a store, and says what it has lost. */
export function openAndCheckStore(
  path: string,
  readOnly: boolean,
): { sqlite: DatabaseSync; loss?: Loss } {
  // Read before the store's own count, which another process may raise in between.
  const promised = readHighWater(countFileOf(path));
  const isLogUnreadable = hasUnreadableLog(path);
  const sqlite = new DatabaseSync(path, { timeout: BUSY_TIMEOUT_MS, readOnly });
  try {
    const changes = promised === 0 ? 0 : Math.max(0, promised - countIn(sqlite));
    const hasLost = changes > 0 || isLogUnreadable;
    return { sqlite, loss: hasLost ? { changes, isLogUnreadable } : undefined };
  } catch (error) {
    sqlite.close();
    throw error;
  }
}

/** Goes on after a power cut where that is safe. Otherwise it closes the store, unchanged, and throws. */
export function settleLoss(path: string, sqlite: DatabaseSync, loss: Loss): void {
  const { survivesPowerCut, advice } = rulesFor(path);
  try {
    if (survivesPowerCut && wasLastChangedBeforeBoot(path)) {
      acceptLoss(path, sqlite, loss);
      writeText("stderr", `warning: ${path} lost its last changes in a shutdown: ${advice}\n`);
      return;
    }
    const repair = `go on with what is left: rote repair ${shellQuote(path)}`;
    throw damagedStore(path, describeLoss(loss), repair);
  } catch (error) {
    closeUntouched(path, sqlite);
    throw error;
  }
}

/** Lets a store go on with what is left of it. Gives nothing if it has lost nothing. */
export function repairStore(path: string) {
  prepareStoreFile(path);
  const { sqlite, loss } = openAndCheckStore(path, false);
  try {
    if (!loss) return undefined;
    acceptLoss(path, sqlite, loss);
    const { advice } = rulesFor(path);
    return { path, lost_changes: loss.changes, reason: describeLoss(loss), advice };
  } finally {
    closeUntouched(path, sqlite);
  }
}

/** Makes what is left the whole of the store. */
function acceptLoss(path: string, sqlite: DatabaseSync, loss: Loss): void {
  // What is left of a log can lie over newer pages that had been copied from it.
  const { quick_check: verdict } = sqlite.prepare("PRAGMA quick_check(1)").get()!;
  if (verdict !== "ok") throw damagedStore(path, "what is left of it does not fit together");
  sqlite.exec("BEGIN IMMEDIATE");
  try {
    const promised = readHighWater(countFileOf(path));
    const count = countIn(sqlite);
    const hasTables = sqlite.prepare("PRAGMA user_version").get()!.user_version !== 0;
    // Another process may have been first.
    if (hasTables && (count < promised || hasUnreadableLog(path))) {
      sqlite.exec(rulesFor(path).afterLoss?.(Math.max(loss.changes, 1)) ?? "");
    }
    sqlite.exec(`PRAGMA application_id = ${Math.max(count + 1, promised)}; COMMIT`);
  } finally {
    if (sqlite.isTransaction) sqlite.exec("ROLLBACK");
  }
  sqlite.prepare("PRAGMA wal_checkpoint(TRUNCATE)").all();
}

function describeLoss({ changes, isLogUnreadable }: Loss): string {
  if (isLogUnreadable) return "its -wal file is no log";
  return `its -wal file has lost the last ${plural(changes, "change")}`;
}

/** The last connection to close merges the log and deletes it, unless it may only read. */
export function closeUntouched(path: string, sqlite: DatabaseSync): void {
  try {
    using reader = new DatabaseSync(path, { timeout: BUSY_TIMEOUT_MS, readOnly: true });
    countIn(reader);
    sqlite.close();
  } finally {
    if (sqlite.isOpen) sqlite.close();
  }
}

function countIn(sqlite: DatabaseSync): number {
  return sqlite.prepare("PRAGMA application_id").get()!.application_id as number;
}

function wasLastChangedBeforeBoot(path: string): boolean {
  const changed = unlessMissing(() => Deno.statSync(countFileOf(path)).mtime);
  return Boolean(changed && changed.getTime() < Date.now() - Deno.osUptime() * 1000);
}
