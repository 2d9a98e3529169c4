/** Checking a plan, and carrying it out. */
import { resolve } from "node:path";
import type { Limits } from "../../agents/plans/format/plan.ts";
import { defaultStart, lookAt, type PlanStart } from "../../agents/plans/plan_runs.ts";
import { runPlan } from "../../agents/plans/run_plan.ts";
import { RoteError } from "../../base/errors.ts";
import { command, type Context, type FlagValues, type Outcome } from "./command.ts";
import { wholeNumber } from "./input.ts";
import { outlineOf, standingOf, unfinished } from "./plan_outcome.ts";
import { outsideCommands } from "./plan_outside.ts";
import { IN_FLAG, SITE_FLAGS, type Target, targetOf, withSetting } from "./plan_target.ts";
import { ask, BUDGET_FLAG } from "./play_run.ts";

const CREW_FLAGS = {
  worker: { value: "INTELLIGENCE", help: "The row of config.yaml that does the work (default)" },
  verifier: { value: "INTELLIGENCE", help: "The row that judges it (default)" },
  yes: { short: "y", help: "Approve the other intelligences that the plan asks for" },
  ...BUDGET_FLAG,
  ...SITE_FLAGS,
} as const;

export const commands = [
  command({
    name: "plan check",
    takes: "PLAN",
    summary: "Check a plan file, or spec for the spec note, and show its tasks; nothing runs",
    flags: IN_FLAG,
    examples: ["rote plan check .plans/dates.md", "rote plan check spec"],
    run([typed], flags, context) {
      const { source } = targetOf(typed, flags, context, { isNew: true });
      return outlineOf(source.read());
    },
  }),
  command({
    name: "plan run",
    takes: "PLAN",
    summary:
      "Have agents do and verify a plan's tasks; what was accepted earlier and still holds is kept",
    flags: {
      ...CREW_FLAGS,
      attempts: { value: "N", help: "The most for each task (3)" },
      workers: { value: "N", help: "The most tasks under way at once (2)" },
      minutes: { value: "N", help: "No task starts after this long (30)" },
      record: { value: "DIR", help: "Where state.md goes (.plans/NAME.run)" },
      "no-commit": { help: "Leave accepted work uncommitted" },
      fresh: { help: "Forget every earlier acceptance" },
    },
    examples: [
      "rote plan run .plans/dates.md --worker quick --verifier careful",
      "rote plan run spec --in ../app",
    ],
    run([typed], flags, context) {
      const found = targetOf(typed, flags, context, { isNew: true });
      if (flags.fresh && found.earlier?.status === "running") {
        throw new RoteError("usage", `${found.earlier.row.id} is still running`);
      }
      const target = flags.fresh
        ? { source: found.source, start: defaultStart(found.source, found.start.folder) }
        : found;
      const start = { ...target.start, commits: !flags["no-commit"] };
      if (flags.record) start.records = resolve(flags.record);
      const limits: Partial<Limits> = {};
      for (const key of ["attempts", "workers", "minutes"] as const) {
        if (flags[key]) limits[key] = wholeNumber(key, flags[key]);
      }
      return carry({ ...target, start }, flags, { context, limits });
    },
  }),
  command({
    name: "plan resume",
    takes: "[PLAN]",
    summary: "Go on with a plan that was interrupted, with its attempt counts and its deadline",
    flags: CREW_FLAGS,
    examples: ["rote plan resume"],
    run([typed], flags, context) {
      const target = targetOf(typed, flags, context);
      if (target.earlier) return carry(target, flags, { context });
      throw new RoteError("not_found", `${typed} has not run yet`, {
        hint: `rote plan run ${typed}`,
      });
    },
  }),
  command({
    name: "plan status",
    takes: "[PLAN]",
    summary: "Show the state of each task, for the files as they are now",
    flags: IN_FLAG,
    examples: ["rote plan status", "rote plan status spec"],
    async run([typed], flags, context) {
      const { source, earlier: run, start } = targetOf(typed, flags, context);
      const board = await lookAt(context.home, source, { run, start });
      return standingOf(board, { run: run?.row.id, start });
    },
  }),
  ...outsideCommands,
];

function carry(
  { source, earlier, start: before }: Target,
  flags: FlagValues<typeof CREW_FLAGS>,
  { context, limits }: { context: Context; limits?: Partial<Limits> },
): Promise<Outcome> {
  const start: PlanStart = {
    ...before,
    worker: flags.worker ?? before.worker,
    verifier: flags.verifier ?? before.verifier,
  };
  const approve = (effects: string[]) => flags.yes || (!context.json && ask(source.name, effects));
  return withSetting(flags, context, async (setting) => {
    const tokenBudget = wholeNumber("token-budget", flags["token-budget"]);
    const { board, site } = await runPlan(source, { earlier, start, limits, approve }, {
      ...setting,
      tokenBudget,
    });
    const standing = standingOf(board, { run: site.record.id, start });
    return { ...standing, error: standing.isDone ? undefined : unfinished(board) };
  });
}
