import type { Adapter } from "./adapter.ts";
import type { AdapterConnection } from "./protocol.ts";
import { type DocumentVersion, loadDocument, loadIfChanged } from "./source.ts";

/**
 * Brings an adapter's index up to date with the source of its spec, and says whether it was behind.
 * An unchanged spec is known by its ETag or hash, unparsed. Throws if the source cannot be read.
 */
export async function revalidate(adapter: Adapter, connection: AdapterConnection, ttl: number) {
  const { settings, checkedAt } = adapter.state();
  const age = Date.now() - checkedAt;
  if (age >= 0 && age < ttl * 1000) return false;
  const sql = "SELECT location, digest, etag FROM documents ORDER BY rowid";
  // The root comes first: if it changed, it may no longer refer to the others.
  for (const version of adapter.database.all<DocumentVersion>(sql)) {
    const changed = await loadIfChanged(version, connection);
    if (!changed) continue;
    const isRoot = changed.location === settings.spec;
    const { reindex } = await import("./indexing.ts");
    const root = isRoot ? changed : await loadDocument(settings.spec, connection);
    await reindex(adapter, root, { connection, asked: false });
    return true;
  }
  if (ttl > 0) adapter.database.run("UPDATE adapter SET checked_at = ?", Date.now());
  return false;
}
