import { giveVerdict } from "../../../agents/plans/external_worker.ts";
import { command } from "../command.ts";
import { readWord } from "../input.ts";
import { FLAGS, judged, within } from "./external_worker.ts";

export default command({
  takes: "TASK VERDICT",
  summary: "Give your own verdict on a task or on integrated, as JSON, @FILE or - (a self-check)",
  flags: FLAGS,
  examples: [
    `rote plan verdict T1 '{"criteria":[{"index":1,"verdict":"ACCEPT","evidence":"month 13 throws"}]}'`,
  ],
  async run([id, typed], flags, context) {
    const verdict = await readWord(typed!);
    return within(flags, context, async (session) => {
      const contract = await giveVerdict(session, id!, verdict);
      return judged(session, contract.id);
    });
  },
});
