import { DatabaseSync } from "node:sqlite";

const STORES = ["v8_code_cache_v2", "dep_analysis_cache_v2", "node_analysis_cache_v2"];
const LONGEST_LOG_LEFT = 64 * 1024;

/**
 * Deno exits without merging the write-ahead logs of its caches, and then reads them whole at every
 * start. Merging a long one changes nothing that is cached, and spares later commands that time.
 */
export function settleDenoCache(folder: string | undefined): void {
  for (const store of folder ? STORES : []) {
    try {
      if (Deno.statSync(`${folder}/${store}-wal`).size <= LONGEST_LOG_LEFT) continue;
      using database = new DatabaseSync(`${folder}/${store}`);
      database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    } catch {
      // A cache that is missing, busy or read-only costs time and nothing else.
    }
  }
}
