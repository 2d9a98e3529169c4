/** What is stored of a plan's runs, and what can be told from it without taking one over. */
import type { Home } from "../../base/home.ts";
import { PastRun } from "../../engine/runs/history.ts";
import { type RunRow, runStore } from "../../engine/runs/store.ts";
import { removeTree } from "../../sandbox/folders.ts";
import { makeScratch } from "../stage/directories.ts";
import { PlanCoordinator } from "./coordinator.ts";
import { type PlanEvent, PlanState } from "./state.ts";
import { openRepository } from "./git/working_directory.ts";
import { DEFAULT_LIMITS } from "./format/plan.ts";
import type { PlanRunHeader } from "./record_files.ts";
import type { PlanSource } from "./format/source.ts";

/** How a plan's run was started. It is stored, and a later command may change a part. */
export interface PlanStart extends Pick<PlanRunHeader, "commit" | "dirty"> {
  folder: string;
  /** The folder of the record's files. */
  records: string;
  commits: boolean;
  worker?: string;
  verifier?: string;
  /** The scratch folder of the last process, which is left over if that was killed. */
  scratch?: string;
}

/** The last run of that plan, in that folder. With neither, that of any plan. */
export function findPlanRun(
  home: Home,
  { address, folder }: { address?: string; folder?: string },
): PastRun | undefined {
  const sql = `SELECT * FROM runs WHERE kind = 'plan' AND entry = coalesce(?1, entry)
    AND given ->> '$.start.folder' = coalesce(?2, given ->> '$.start.folder') ORDER BY key DESC LIMIT 1`;
  const row = runStore(home).get<RunRow>(sql, address ?? null, folder ?? null);
  return row && new PastRun(home, row);
}

export function planStateOf(run: PastRun | undefined): PlanState {
  return new PlanState(run?.notes() as PlanEvent[] | undefined);
}

export function defaultStart({ name }: PlanSource, folder: string): PlanStart {
  return { folder, records: `${folder}/.plans/${name}.run`, commits: true, dirty: [] };
}

/** The plan's state as a process that resumed it would find it. Nothing is stored. */
export async function inspectPlan(
  home: Home,
  source: PlanSource,
  { run, start }: { run?: PastRun; start: PlanStart },
): Promise<PlanCoordinator> {
  const scratch = makeScratch("plan");
  try {
    const workingTree = await openRepository(home, source, { ...start, scratch, warn() {} });
    const [planState, readPlan] = [planStateOf(run), source.read];
    const coordinator = new PlanCoordinator({ planState, workingTree, readPlan, journal() {} });
    planState.limits ??= { ...DEFAULT_LIMITS, ...coordinator.plan.limits };
    const isLanding = planState.idsIn("verifying").some((id) => planState.of(id).landing);
    // Half-written files would look like changes by someone else.
    if (!isLanding) await coordinator.current(() => {});
    return coordinator;
  } finally {
    removeTree(scratch);
  }
}
