import { resolve } from "node:path";
import type { PlanLimits } from "../../../agents/plans/format/plan.ts";
import { defaultStart } from "../../../agents/plans/plan_runs.ts";
import { command, usageError } from "../command.ts";
import { carry, CREW_FLAGS } from "./execute.ts";
import { planTarget } from "./target.ts";

export default command({
  takes: "PLAN",
  summary:
    "Have agents do and verify a plan's tasks; what was accepted earlier and still holds is kept",
  flags: {
    ...CREW_FLAGS,
    attempts: { value: "N", help: "The most attempts at each task (3)" },
    workers: { value: "N", help: "The most tasks that run at once (2)" },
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
    const found = planTarget(typed, flags, context, { isNew: true });
    if (flags.fresh && found.earlier?.status === "running") {
      throw usageError(`${found.earlier.row.id} is still running`);
    }
    const target = flags.fresh
      ? { source: found.source, start: defaultStart(found.source, found.start.folder) }
      : found;
    const start = { ...target.start, commits: !flags["no-commit"] };
    if (flags.record) start.records = resolve(flags.record);
    const limits: Partial<PlanLimits> = {};
    for (const key of ["attempts", "workers", "minutes"] as const) {
      if (flags[key]) limits[key] = flags[key];
    }
    return carry({ ...target, start }, flags, { context, limits });
  },
});
