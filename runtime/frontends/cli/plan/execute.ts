import type { PlanLimits } from "../../../agents/plans/format/plan.ts";
import { runPlan } from "../../../agents/plans/run_plan.ts";
import type { Context, FlagValues, Outcome } from "../command.ts";
import { askForApproval, BUDGET_FLAG } from "../play/run.ts";
import { planStatus, unfinished } from "./outcome.ts";
import { SITE_FLAGS, type Target, withSetting } from "./target.ts";

export const CREW_FLAGS = {
  worker: { value: "INTELLIGENCE", help: "The model in config.yaml that works (default)" },
  verifier: { value: "INTELLIGENCE", help: "The model in config.yaml that verifies (default)" },
  yes: { short: "y", help: "Approve the other intelligences that the plan asks for" },
  ...BUDGET_FLAG,
  ...SITE_FLAGS,
} as const;

export function carry(
  { source, earlier, start: before }: Target,
  flags: FlagValues<typeof CREW_FLAGS>,
  { context, limits }: { context: Context; limits?: Partial<PlanLimits> },
): Promise<Outcome> {
  const { worker = before.worker, verifier = before.verifier, "token-budget": tokenBudget } = flags;
  const start = { ...before, worker, verifier };
  const approve = (effects: string[]) =>
    flags.yes || (!context.json && askForApproval(source.name, effects));
  return withSetting(flags, context, async (setting) => {
    const request = { earlier, start, limits, approve };
    const { coordinator, context } = await runPlan(source, request, { ...setting, tokenBudget });
    const status = planStatus(coordinator, { run: context.record.id, start });
    return { ...status, error: status.isDone ? undefined : unfinished(coordinator) };
  });
}
