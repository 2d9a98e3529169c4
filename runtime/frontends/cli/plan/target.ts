/** Finds the plan that a command means, and the setting that it is carried out in. */
import { Gateway } from "../../../actions/call/gateway.ts";
import { notesWorkspace } from "../../../agents/notes/store.ts";
import type { PlanCoordinator } from "../../../agents/plans/coordinator.ts";
import { type PlanSource, sourceAt, specAddress } from "../../../agents/plans/format/source.ts";
import { defaultStart, findPlanRun, type PlanStart } from "../../../agents/plans/plan_runs.ts";
import { shortTaskId } from "../../../agents/plans/report.ts";
import type { PlanSessionOptions } from "../../../agents/plans/session.ts";
import type { PlanEvent } from "../../../agents/plans/state.ts";
import { RoteError } from "../../../base/errors.ts";
import type { Home } from "../../../base/home.ts";
import { onceEach } from "../../../base/once.ts";
import { clip, oneLine } from "../../../base/text.ts";
import { findRun, type PastRun } from "../../../engine/runs/history.ts";
import { realPathOf } from "../../../sandbox/paths.ts";
import { type Context, type FlagValues, type Outcome, usageError } from "../command.ts";
import { interruptible } from "../interrupt.ts";
import { ALLOW_FLAGS, allowedBy } from "../shared/allow_flags.ts";
import { isWatched } from "../shared/run_outcome.ts";
import { log } from "../terminal.ts";

const SECONDS = 1800;

export const IN_FLAG = {
  in: { value: "DIR", help: "The folder that the work is done in (this one)" },
} as const;

export const SITE_FLAGS = {
  ...IN_FLAG,
  timeout: {
    value: "SECONDS",
    range: [1, 2_000_000],
    help: `Timeout for each agent and each command (${SECONDS})`,
  },
  ...ALLOW_FLAGS,
} as const;

export interface Target {
  source: PlanSource;
  earlier?: PastRun;
  start: PlanStart;
}

/** With `isNew`, only a run in that very folder is one to go on with. */
export function planTarget(
  typed: string | undefined,
  flags: { in?: string },
  context: Context,
  { isNew = false } = {},
): Target {
  const folder = realPathOf(flags.in ?? ".");
  if (!folder || !Deno.statSync(folder).isDirectory) {
    throw usageError(`--in must name a folder, and ${flags.in ?? "."} is none`);
  }
  const { home } = context;
  if (typed !== undefined && /^run_\d/.test(typed)) {
    const run = findRun(home, typed);
    if (run.row.kind === "plan") return targetAfter(home, run);
    throw noPlan(`${typed} is no run of a plan`);
  }
  const address = addressOf(typed, context);
  const looksElsewhere = !flags.in && !(isNew && address);
  let earlier = findPlanRun(home, { address, folder });
  if (looksElsewhere) earlier ??= findPlanRun(home, { address });
  if (earlier) return targetAfter(home, earlier);
  if (!address) throw noPlan("no plan has run yet");
  const source = sourceAt(home, address);
  return { source, start: defaultStart(source, folder) };
}

/** Nothing, if the last plan is meant. */
function addressOf(typed: string | undefined, { home, workspace }: Context): string | undefined {
  if (typed === undefined || typed === "latest") return undefined;
  if (typed === "spec") return specAddress(notesWorkspace(home, workspace));
  const file = realPathOf(typed);
  if (file) return file;
  throw new RoteError("not_found", `there is no plan ${typed}`, {
    hint: "give a file, or spec for the tasks of the spec note",
  });
}

function targetAfter(home: Home, earlier: PastRun): Target {
  const source = sourceAt(home, earlier.row.entry);
  return { source, earlier, start: earlier.given.start as PlanStart };
}

function noPlan(message: string): RoteError {
  return new RoteError("not_found", message, { hint: "name the plan: a file, or spec" });
}

export function withSetting(
  flags: FlagValues<typeof SITE_FLAGS>,
  { home, warn: say }: Context,
  work: (setting: PlanSessionOptions) => Promise<Outcome>,
): Promise<Outcome> {
  return interruptible(async (signal) => {
    const warn = onceEach((message) => say(gateway.vault.redactor.text(message)));
    await using gateway = await Gateway.open(home, { warn, signal });
    return await work({
      gateway,
      signal,
      warn,
      allowed: allowedBy(flags),
      unconfined: flags["no-sandbox"],
      seconds: flags.timeout ?? SECONDS,
      onEvent: isWatched() ? logProgress : undefined,
    });
  });
}

function logProgress(event: PlanEvent, coordinator: PlanCoordinator): void {
  if (!("task" in event) || event.type === "landing") return;
  const task = coordinator.task(event.task);
  if (!task) return;
  const title = clip(oneLine(task.title), 60);
  log(`  ${shortTaskId(task.id)} ${title}: ${coordinator.planState.stateOf(task)}\n`);
}
