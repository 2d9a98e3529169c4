import { nextInstruction } from "../../../agents/plans/external_worker.ts";
import { command } from "../command.ts";
import { instructionOutcome, within } from "./external_worker.ts";
import { unfinished } from "./outcome.ts";
import { SITE_FLAGS } from "./target.ts";

export default command({
  takes: "[PLAN]",
  summary: "Take a plan's next task yourself: prints its brief, and the checkout to work in",
  flags: {
    ...SITE_FLAGS,
    renew: { help: "Give it a new deadline, and rejected or blocked tasks new attempts" },
  },
  examples: ["rote plan next .plans/dates.md"],
  run: ([plan], flags, context) =>
    within({ ...flags, plan }, context, async (session) => {
      if (flags.renew) session.grant({});
      const turn = await nextInstruction(session);
      const outcome = instructionOutcome(session, turn);
      if (turn || outcome.isDone) return outcome;
      return { ...outcome, error: unfinished(session.coordinator) };
    }),
});
