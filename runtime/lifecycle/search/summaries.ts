/** What lists and searches show of each Play. A summary is kept until its Play's file changes. */
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { compareText } from "../../base/json.ts";
import { stampOf } from "../../plays/library/file_stamp.ts";
import { VERSION } from "../../base/version.ts";
import { loadPlay } from "../../plays/library/load.ts";
import { forgetNames, listPlays } from "../../plays/library/names.ts";
import { noteCoverage } from "./coverage.ts";
import { lifecycleStore } from "../store.ts";

export type PlaySummary = Awaited<ReturnType<typeof summarizePlay>>;

type Row = { path: string; stamp: string; json: string };

/** In the order of their names. A Play that cannot be loaded is left out, with a warning. */
export async function listSummaries(home: Home, warn: (message: string) => void) {
  const summaries: PlaySummary[] = [];
  const found = (await listPlays(home)).sort((a, b) => compareText(a.name, b.name));
  const rows = lifecycleStore(home).all<Row>("SELECT * FROM cards");
  const kept = new Map(rows.map((row) => [row.path, row]));
  for (const { name, path } of home.progress.over("Play", found)) {
    try {
      const row = kept.get(path);
      const isFresh = row?.stamp === stampOfPlay(path);
      const summary = isFresh ? JSON.parse(row.json) : await summarizePlay(home, { path });
      summaries.push({ ...summary, name });
    } catch (error) {
      if (!(error instanceof RoteError)) throw error;
      warn(error.message);
    }
  }
  return summaries;
}

/** Also brings up to date which operations the Play covers. */
export async function summarizePlay(home: Home, { name, path }: { name?: string; path: string }) {
  const stamp = stampOfPlay(path);
  const play = await loadPlay(home, path);
  const { description, version = null } = play;
  const parameters = play.parameters.map((one) => one.name);
  const { frontmatterOf, statusIn, tagsIn } = await import("../labels.ts");
  const front = frontmatterOf(play);
  const labels = { status: statusIn(front), tags: tagsIn(front) };
  const summary = { name: name ?? play.name, path, description, parameters, version, ...labels };
  noteCoverage(home, play, isReleased(summary));
  const sql = "INSERT OR REPLACE INTO cards VALUES (?, ?, ?)";
  lifecycleStore(home).run(sql, path, stamp, JSON.stringify(summary));
  return summary;
}

export function rebuildSummaries(home: Home, warn: (message: string) => void) {
  forgetNames(home);
  lifecycleStore(home).run("DELETE FROM cards");
  return listSummaries(home, warn);
}

export function isReleased({ status }: { status: string }): boolean {
  return status === "released";
}

/** A file that comes or goes beside a main.ts may decide whether it loads. */
function stampOfPlay(path: string): string {
  return [VERSION, stampOf(path), stampOf(path.replace(/\/main\.ts$/, ""))].join();
}
