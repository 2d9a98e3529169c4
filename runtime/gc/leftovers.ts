/** Deletes the scratch folders of runs, and the drafts that a killed command has left. */
import { PRIVATE_REPOSITORIES } from "../agents/plans/git/working_directory.ts";
import { orUndefined } from "../base/errors.ts";
import type { Home } from "../base/home.ts";
import { removeTree, sizeOf } from "../sandbox/folders.ts";
import type { GcOptions, GcResult } from "./options.ts";
import { earliestRunning, repositoriesInUse } from "./runs.ts";

/** No lock shows that a command still writes to one of these, so only age can. */
const YOUNGEST_MS = 24 * 60 * 60 * 1000;

const DRAFT = /\.[\da-f-]{36}\.tmp(-\w+)?$/;
const LEFTOVERS: Record<string, RegExp> = {
  "adapters": DRAFT,
  "rote": DRAFT,
  "cache": /^(fixture|git|input|package|removed|replay|transform)-/,
  "cache/exports": DRAFT,
  "cache/tmp": /^dag-/,
  "workspaces": /^dag-/,
  [PRIVATE_REPOSITORIES]: /./,
};

export function sweepLeftovers(home: Home, { before, dryRun }: GcOptions): GcResult {
  const running = earliestRunning(home)?.getTime() ?? Infinity;
  const cutoff = Math.min(before.getTime(), Date.now() - YOUNGEST_MS, running);
  const isOld = (path: string) =>
    (orUndefined(() => Deno.lstatSync(home.path(path)))?.mtime?.getTime() ?? Infinity) < cutoff;
  const inUse = new Set(repositoriesInUse(home));
  const removed = Object.entries(LEFTOVERS)
    .flatMap(([folder, pattern]) =>
      home.list(folder).filter((name) => pattern.test(name)).map((name) => `${folder}/${name}`)
    )
    .filter((path) => isOld(path) && !inUse.has(path));
  const bytes = removed.reduce((sum, path) => sum + sizeOf(home.path(path)), 0);
  if (!dryRun) { for (const path of removed) removeTree(home.path(path)); }
  return { removed, kept: [], bytes };
}
