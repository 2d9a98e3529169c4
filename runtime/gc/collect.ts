/** Reclaims the space of what has not been used for a while. */
import type { Home } from "../base/home.ts";
import { RUNS_STORE, runStore } from "../engine/runs/store.ts";
import { forgetChoices } from "../workspace/choices.ts";
import type { GcOptions, GcResult } from "./options.ts";
import { sweepLeftovers } from "./leftovers.ts";
import { earliestRunning, sweepRuns } from "./runs.ts";
import { sweepWorkspaces } from "./workspaces.ts";

export async function collect(
  home: Home,
  options: GcOptions & { current: string | undefined },
): Promise<Record<"workspaces" | "runs" | "leftovers", GcResult>> {
  if (!options.dryRun) forgetChoices(home, options.before);
  // Whole files go first: on a full disk, deleting rows needs room.
  const workspaces = await sweepWorkspaces(home, options);
  const leftovers = sweepLeftovers(home, options);
  const runs = sweepRuns(home, options);
  // Shrinking holds the write lock for long. Until it is done, later runs reuse the free pages.
  if (!options.dryRun && home.has(RUNS_STORE) && !earliestRunning(home)) runStore(home).shrink();
  return { workspaces, runs, leftovers };
}
