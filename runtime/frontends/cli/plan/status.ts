import { inspectPlan } from "../../../agents/plans/plan_runs.ts";
import { command } from "../command.ts";
import { planStatus } from "./outcome.ts";
import { IN_FLAG, planTarget } from "./target.ts";

export default command({
  takes: "[PLAN]",
  summary: "Show the state of each task, for the files as they are now",
  flags: IN_FLAG,
  examples: ["rote plan status", "rote plan status spec"],
  async run([typed], flags, context) {
    const { source, earlier: run, start } = planTarget(typed, flags, context);
    const coordinator = await inspectPlan(context.home, source, { run, start });
    return planStatus(coordinator, { run: run?.row.id, start });
  },
});
