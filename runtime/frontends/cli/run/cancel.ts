import { Gateway } from "../../../actions/call/gateway.ts";
import { command, usageError } from "../command.ts";
import { onTemporal, SERVER_FLAGS, temporalClient } from "../shared/temporal_flags.ts";
import { currentRun } from "../shared/temporal_runs.ts";

export default command({
  takes: "RUN",
  summary: "End a run on Temporal: no other step starts, and what was sent is still recorded",
  flags: SERVER_FLAGS,
  examples: ["rote run cancel latest"],
  async run([id], flags, context) {
    const run = await currentRun(id!, flags, context);
    const { row: { id: runId }, status, given: { temporal: usual } } = run;
    if (status !== "running") {
      return { data: { run_id: runId, status }, text: `${runId} is over: ${status}` };
    }
    if (!usual) {
      const hint = "interrupt the rote that runs it, as with Ctrl-C";
      throw usageError(`${runId} runs on this machine`, hint);
    }
    const { handleOf } = await temporalClient();
    const gateway = await Gateway.open(context.home);
    await onTemporal({ flags, gateway, usual }, (temporal) => handleOf(run, temporal).cancel());
    return {
      data: { run_id: runId, status: "cancelling" },
      text: `${runId} ends once its steps under way have stopped`,
      hints: [`rote run show ${runId}`],
    };
  },
});
