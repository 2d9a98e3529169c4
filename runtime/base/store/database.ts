import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { unlessMissing } from "../errors.ts";
import { raiseHighWater } from "./change_counter.ts";
import { closeUntouched, openAndCheckStore, settleLoss } from "./lost_changes.ts";
import {
  countFileOf,
  damagedStore,
  isDraft,
  prepareStoreFile,
  refuseFormat,
  sizeOf,
  storeError,
} from "./file.ts";
import { rulesFor, type StoreRules } from "./durability.ts";

const CHANGE = /^\s*(INSERT|UPDATE|DELETE|REPLACE)\b/;

/** SQL that brings a store up to `version`. The first of a list creates the store. */
export interface Migration {
  version: number;
  sql: string;
}

/**
 * A versioned SQLite store that many processes can share. A released migration is never edited: a
 * change is a new one at the end, with the next version.
 * It counts its changes, so that their loss is noticed: see `lost_changes.ts`.
 */
export class Database {
  readonly #path: string;
  readonly #sqlite: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();
  /** Unset for a store in memory, a read-only one and a draft, whose changes are not counted. */
  readonly #rules: StoreRules | undefined;
  #hasWritten = false;
  /** Whether the transaction in progress is to be counted. */
  #counts = false;
  #lastSync = Promise.resolve();
  #nextSync: Promise<void> | undefined;

  constructor(path: string, migrations: readonly Migration[], { readOnly = false } = {}) {
    this.#path = path;
    const isInMemory = path === ":memory:";
    this.#rules = isInMemory || readOnly || isDraft(path) ? undefined : rulesFor(path);
    this.#sqlite = isInMemory ? new DatabaseSync(path) : this.#guard(() => open(path, readOnly));
    try {
      this.#guard(() => this.#migrate(migrations));
    } catch (error) {
      if (this.#sqlite.isOpen) this.close();
      throw error;
    }
  }

  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  /**
   * For a `SELECT` of one row with a long text, which never holds a NUL. SQLite does not notice that
   * the last page of one was zeroed, and would give the text cut short.
   */
  getWhole<Row>(column: string, sql: string, ...values: SQLInputValue[]): Row | undefined {
    const check = `SELECT substr(CAST(${column} AS BLOB), -1) = x'00' AS isCut,`;
    const found = this.get<{ isCut: number }>(sql.replace("SELECT", check), ...values);
    if (!found) return undefined;
    const { isCut, ...row } = found;
    if (isCut) throw damagedStore(this.#path, "the end of a text is lost");
    return row as Row;
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#guard(() => this.#prepare(sql).all(...values) as Row[]);
  }

  run(sql: string, ...values: SQLInputValue[]): { changes: number; id: number } {
    const isCounted = this.#rules && CHANGE.test(sql) && !this.#rules.uncounted.test(sql);
    if (isCounted && !this.#sqlite.isTransaction) return this.write(() => this.run(sql, ...values));
    const result = this.#execute(sql, values);
    if (isCounted && result.changes > 0) this.#counts = true;
    return result;
  }

  /** Changes one row, and leaves what it held neither in the store nor in its log. Says whether it did. */
  erasing(sql: string, ...values: SQLInputValue[]): boolean {
    this.get("PRAGMA secure_delete = ON");
    const { changes } = this.run(sql, ...values);
    this.get("PRAGMA wal_checkpoint(TRUNCATE)");
    return changes === 1;
  }

  /** Takes the write lock first: a reader that upgrades later fails at once under contention. */
  write<T>(work: () => T): T {
    return this.#transaction("BEGIN IMMEDIATE", work);
  }

  /**
   * Puts all changes so far on the disk and counts them, even those that are not counted otherwise.
   * Callers that arrive while the disk is busy share the next turn.
   */
  sync(): Promise<void> {
    return this.#nextSync ??= this.#lastSync.then(() => {
      this.#nextSync = undefined;
      const synced = this.#syncNow();
      this.#lastSync = synced.catch(() => {});
      return synced;
    });
  }

  /** Reads several statements from one snapshot. */
  read<T>(work: () => T): T {
    return this.#transaction("BEGIN", work);
  }

  /** Gives the pages of deleted rows back to the disk. */
  shrink(): void {
    if (this.#pragma("freelist_count") === 0) return;
    this.run("VACUUM");
    this.get("PRAGMA wal_checkpoint(TRUNCATE)");
  }

  close(): void {
    this.#sqlite.close();
  }

  /**
   * For a process that is about to exit. Closing copies the log into the store and syncs both, which
   * would be the slowest part of a command, so a short log is left for the next process to go on with.
   */
  release(): void {
    if (!this.#hasWritten) return;
    if ((sizeOf(`${this.#path}-wal`) ?? 0) > rulesFor(this.#path).longestLogLeft) this.close();
  }

  #execute(sql: string, values: SQLInputValue[] = []): { changes: number; id: number } {
    this.#hasWritten = true;
    const result = this.#guard(() => this.#prepare(sql).run(...values));
    return { changes: Number(result.changes), id: Number(result.lastInsertRowid) };
  }

  #transaction<T>(begin: string, work: () => T): T {
    this.#execute(begin);
    try {
      const result = work();
      const count = this.#counts ? this.#countChange() : undefined;
      this.#execute("COMMIT");
      if (count === undefined) return result;
      if (this.#rules?.syncs) {
        using log = this.#openLog();
        this.#guard(() => log?.syncDataSync());
      }
      raiseHighWater(countFileOf(this.#path), count);
      return result;
    } catch (error) {
      if (this.#sqlite.isTransaction) this.#execute("ROLLBACK");
      throw error;
    } finally {
      this.#counts = false;
    }
  }

  async #syncNow(): Promise<void> {
    const count = this.write(() => this.#countChange());
    using log = this.#openLog();
    await log?.syncData().catch((error) => {
      throw storeError(this.#path, error);
    });
    raiseHighWater(countFileOf(this.#path), count);
  }

  /** SQLite holds no lock on the log, so closing this second handle takes none away. */
  #openLog(): Deno.FsFile | undefined {
    return this.#guard(() =>
      unlessMissing(() => Deno.openSync(`${this.#path}-wal`, { write: true }))
    );
  }

  #countChange(): number {
    const count = this.#pragma("application_id") + 1;
    this.#guard(() => this.#sqlite.exec(`PRAGMA application_id = ${count}`));
    return count;
  }

  #migrate(migrations: readonly Migration[]): void {
    const [oldest, latest] = [migrations[0]!.version, migrations.at(-1)!.version];
    const found = this.#pragma("user_version");
    if (found > latest || (found > 0 && found < oldest)) {
      closeUntouched(this.#path, this.#sqlite);
      refuseFormat(this.#path, found, { oldest, latest });
    }
    this.#sqlite.exec("PRAGMA synchronous = NORMAL");
    if (found === latest) return;
    this.write(() => {
      // Another process may have migrated the store while this one waited for the lock.
      const from = this.#pragma("user_version");
      if (from > latest) refuseFormat(this.#path, from, { oldest, latest });
      for (const { version, sql } of migrations) {
        if (version > from) this.#sqlite.exec(`${sql}; PRAGMA user_version = ${version}`);
      }
    });
  }

  #pragma(name: string): number {
    return this.get<Record<string, number>>(`PRAGMA ${name}`)![name]!;
  }

  #prepare(sql: string): StatementSync {
    return this.#statements.getOrInsertComputed(sql, () => this.#sqlite.prepare(sql));
  }

  #guard<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw storeError(this.#path, error);
    }
  }
}

function open(path: string, readOnly: boolean): DatabaseSync {
  prepareStoreFile(path);
  const { sqlite, loss } = openAndCheckStore(path, readOnly);
  if (loss) settleLoss(path, sqlite, loss);
  return sqlite;
}
