/**
 * Keeps the test's process from waiting for the disk. No test can cut the power, and the syncs of
 * each new home's stores would be a twentieth of the suite's work. bin/rote syncs as always.
 */
import { DatabaseSync } from "node:sqlite";

const { exec, prepare } = DatabaseSync.prototype;

Object.assign(DatabaseSync.prototype, {
  exec(sql) {
    return exec.call(this, sql.replace(/^PRAGMA synchronous = \w+$/, "PRAGMA synchronous = OFF"));
  },
  prepare(sql) {
    if (sql.startsWith("PRAGMA journal_mode")) exec.call(this, "PRAGMA synchronous = OFF");
    return prepare.call(this, sql);
  },
});
Object.assign(Deno.FsFile.prototype, { syncDataSync() {}, async syncData() {} });
