import { submit } from "../../../agents/plans/external_worker.ts";
import { command } from "../command.ts";
import { FLAGS, instructionOutcome, judged, within } from "./external_worker.ts";

export default command({
  takes: "TASK [NOTE...]",
  summary: "Hand in the files of a task's checkout; its Touches are checked and its commands run",
  flags: FLAGS,
  examples: ['rote plan submit T1 "dates are parsed in src/date.ts"'],
  run: ([id, ...words], flags, context) =>
    within(flags, context, async (session) => {
      const { task, turn } = await submit(session, id!, words.join(" "));
      return turn ? instructionOutcome(session, turn) : judged(session, task.id);
    }),
});
