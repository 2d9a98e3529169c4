/** Which released Plays call an operation. Every call asks, so the answer is kept in an index. */
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { stampOf } from "../../plays/library/file_stamp.ts";
import type { Play } from "../../plays/format/play.ts";
import { LIFECYCLE_STORE, lifecycleStore } from "../store.ts";

type Row = { path: string; play: string; stamp: string };

/** The names of at most two of them. Those with the fewest calls come first. */
export async function playsCalling(
  home: Home,
  { adapter, operation }: { adapter: string; operation: string },
): Promise<string[]> {
  if (!home.has(LIFECYCLE_STORE)) return [];
  const sql = `SELECT path, play, stamp FROM coverage WHERE adapter = ? AND operation = ?
    ORDER BY breadth LIMIT 2`;
  const find = () => lifecycleStore(home).all<Row>(sql, adapter, operation);
  const isStale = ({ path, stamp }: Row) => stampOf(path) !== stamp;
  const found = find();
  if (!found.some(isStale)) return found.map(({ play }) => play);
  for (const { path } of found.filter(isStale)) await readAgain(home, path);
  return find().filter((row) => !isStale(row)).map(({ play }) => play);
}

export function noteCoverage(home: Home, play: Play, isReleased: boolean): void {
  const [store, stamp] = [lifecycleStore(home), stampOf(play.entry)];
  const calls = isReleased ? callsOf(play) : [];
  const kept = store.get<Row>("SELECT stamp FROM coverage WHERE path = ? LIMIT 1", play.entry);
  if (kept ? kept.stamp === stamp : calls.length === 0) return;
  store.write(() => {
    forget(home, play.entry);
    for (const [adapter, operation] of calls) {
      const sql = "INSERT OR IGNORE INTO coverage VALUES (?, ?, ?, ?, ?, ?)";
      store.run(sql, adapter, operation, calls.length, play.entry, play.name, stamp);
    }
  });
}

/** The calls of a script Play show only in its pins. */
function callsOf({ steps, pins }: Play): [adapter: string, operation: string][] {
  if (steps.length > 0) {
    const calls = steps.filter((step) => step.kind === "adapter");
    return calls.map(({ adapter, operation }) => [adapter, operation]);
  }
  return Object.entries(pins).flatMap(([endpoint, operations]) =>
    Object.keys(operations).map((name): [string, string] => [endpoint.split("/").at(-1)!, name])
  );
}

async function readAgain(home: Home, path: string): Promise<void> {
  forget(home, path);
  try {
    await (await import("./summaries.ts")).summarizePlay(home, { path });
  } catch (error) {
    if (!(error instanceof RoteError)) throw error;
  }
}

function forget(home: Home, path: string): void {
  lifecycleStore(home).run("DELETE FROM coverage WHERE path = ?", path);
}
