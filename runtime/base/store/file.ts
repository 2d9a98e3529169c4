/** Makes the file of a store, and notices the damage that SQLite would pass over in silence. */
import { DatabaseSync } from "node:sqlite";
import { NO_ROOM, reasonOf, refuseNewerFormat, RoteError, unlessMissing } from "../errors.ts";

const LOG_MAGIC = /^377f068[23]$/;
const [SQLITE_CORRUPT, SQLITE_FULL, SQLITE_NOTADB] = [11, 13, 26];
const DRAFT = /\.[\da-f-]{36}\.tmp$/;

/** Holds the number of changes that the store must have. */
export function countFileOf(path: string): string {
  return `${path}-count`;
}

/** A draft is a store that is still being built under a temporary name, so its changes are not counted. */
export function isDraft(path: string): boolean {
  return DRAFT.test(path);
}

/** Whether the -wal file is something else than a log, which SQLite would silently overwrite. */
export function hasUnreadableLog(path: string): boolean {
  const start = startOf(`${path}-wal`);
  return start !== "" && !LOG_MAGIC.test(start);
}

export function damagedStore(
  path: string,
  reason: string,
  otherwise = "move both aside to go on without them",
): RoteError {
  const hint = `restore it and its -wal file from a backup, or ${otherwise}`;
  return new RoteError("store_failed", `cannot use ${path}: it is damaged (${reason})`, { hint });
}

export function refuseFormat(
  path: string,
  found: number,
  { oldest, latest }: { oldest: number; latest: number },
): never {
  refuseNewerFormat(path, found, latest);
  const reason = `its format is ${found}, and this one reads from ${oldest} on`;
  const hint =
    "open it once with rote 0.3.0, or move it and its -wal file aside; it was not changed";
  throw new RoteError("store_failed", `${path} is from before rote 0.3.0: ${reason}`, { hint });
}

/** Turns what SQLite throws into an error that names the store, and says what mends it. */
export function storeError(path: string, error: unknown): RoteError {
  if (error instanceof RoteError) return error;
  // The upper bits say more precisely what happened.
  const code = ((error as { errcode?: number }).errcode ?? 0) & 0xff;
  if (code === SQLITE_CORRUPT || code === SQLITE_NOTADB) return damagedStore(path, reasonOf(error));
  return new RoteError("store_failed", `cannot use ${path}: ${reasonOf(error)}`, {
    hint: code === SQLITE_FULL ? NO_ROOM : "check the free space and permissions, and try again",
  });
}

/**
 * SQLite takes an empty file for a new store and deletes its log. So a store is never empty, not
 * even while it is being made.
 */
export function prepareStoreFile(path: string): void {
  const size = sizeOf(path);
  if (size === 0) throw damagedStore(path, "the file is empty");
  if (size !== undefined) return;
  // The log comes first: one that is there before its store cannot be another process's new one.
  if (sizeOf(`${path}-wal`) && sizeOf(path) === undefined) {
    throw damagedStore(path, "only its -wal file is there");
  }
  // The count of a store that was removed or moved aside says nothing about its successor.
  const store = path.replace(DRAFT, "");
  if (sizeOf(store) === undefined) unlessMissing(() => Deno.removeSync(countFileOf(store)));
  create(path);
}

export function sizeOf(path: string): number | undefined {
  return unlessMissing(() => Deno.statSync(path).size);
}

function startOf(path: string): string {
  using file = unlessMissing(() => Deno.openSync(path));
  const bytes = new Uint8Array(4);
  return bytes.subarray(0, file?.readSync(bytes) ?? 0).toHex();
}

function create(path: string): void {
  const draft = `${path}.${crypto.randomUUID()}.tmp`;
  try {
    // SQLite gives its logs the mode of this file.
    Deno.openSync(draft, { createNew: true, write: true, mode: 0o600 }).close();
    const sqlite = new DatabaseSync(draft);
    try {
      // Unlike `exec`, this runs the statement to its end, where a full disk shows.
      sqlite.prepare("PRAGMA journal_mode = WAL").all();
    } finally {
      sqlite.close();
    }
    Deno.linkSync(draft, path);
  } catch (error) {
    if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
  } finally {
    unlessMissing(() => Deno.removeSync(draft));
  }
}
