/** The events in the life of each Play, in the order that they happened on this machine. */
import { existsSync } from "node:fs";
import type { Home } from "../../base/home.ts";
import { type JsonObject, parseJson, stringifyJson } from "../../base/json.ts";
import type { Play } from "../../plays/format/play.ts";
import { lifecycleStore } from "../store.ts";

export const EVENTS = [
  "flow_created",
  "flow_exported",
  "flow_forked",
  "flow_learned",
  "flow_released",
  "flow_bumped",
] as const;

type EventName = typeof EVENTS[number];

export interface ChronicleEvent {
  id: number;
  at: string;
  event: EventName;
  play: string;
  path: string;
  version: string | null;
  /** That of its files, after the event. */
  digest: string;
  details: JsonObject;
}

export function recordEvent(home: Home, event: EventName, play: Play, details: JsonObject): void {
  const { name, entry, version = null, digest } = play;
  const at = new Date().toISOString();
  const row = [at, event, name, entry, version, digest, stringifyJson(details)];
  lifecycleStore(home).run("INSERT INTO chronicle VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", ...row);
}

/** The newest first. Those of its name at a path that is gone count too, since it was moved. */
export function releasesOf(home: Home, play: Play): ChronicleEvent[] {
  const event = "flow_released";
  const named = play.package ? [] : listEvents(home, { play: play.name, event });
  const moved = named.filter(({ path }) => !existsSync(path));
  return [...listEvents(home, { path: play.entry, event }), ...moved].sort((a, b) => b.id - a.id);
}

/** The newest first. */
export function listEvents(
  home: Home,
  only: { play?: string; path?: string; event?: EventName; limit?: number },
): ChronicleEvent[] {
  const { play = null, path = null, event = null, limit = -1 } = only;
  const sql = `SELECT * FROM chronicle
    WHERE play = coalesce(?, play) AND path = coalesce(?, path) AND event = coalesce(?, event)
    ORDER BY id DESC LIMIT ?`;
  return lifecycleStore(home).all<ChronicleEvent & { details: string }>(
    sql,
    play,
    path,
    event,
    limit,
  )
    .map((row) => ({ ...row, details: parseJson(row.details) as JsonObject }));
}
