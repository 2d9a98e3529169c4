import { RoteError } from "../../../base/errors.ts";
import { own, parseJson } from "../../../base/json.ts";
import type { NodeFailure, NodeSuccess } from "../../../engine/play_scope.ts";
import { LATEST, type PastRun } from "../../../engine/runs/history.ts";
import type { NodeState, SchedulerState } from "../../../engine/scheduler.ts";
import { command, responseNumber } from "../command.ts";
import { reportText, responseIn, shownOutput } from "../shared/run_outcome.ts";
import { SERVER_FLAGS } from "../shared/temporal_flags.ts";
import { currentRun } from "../shared/temporal_runs.ts";

export default command({
  takes: "[RUN] [STEP]",
  summary: "Print what a run printed, or the body of one step or @N of it",
  flags: SERVER_FLAGS,
  examples: ["rote run output latest", "rote run output latest issues"],
  async run([id = LATEST, step], flags, context) {
    const run = await currentRun(id, flags, context);
    if (step !== undefined) {
      const payload = payloadOf(run, step);
      const isText = run.row.kind !== "play" && payload.startsWith('"');
      const text = isText ? JSON.parse(payload).replace(/\n$/, "") : payload;
      return { data: () => ({ run_id: run.row.id, step, body: parseJson(payload) }), text };
    }
    const { output } = run.ending();
    const text = output ? shownOutput(output, "human") : reportText(run.state());
    return { data: { run_id: run.row.id, result: output?.result ?? null, text }, text };
  },
});

function payloadOf(run: PastRun, step: string): string {
  const state = run.state();
  const node = own(state.nodes, `/${step}`) ?? lastRepeatOf(step, state);
  const handle = node?.handle as NodeSuccess | NodeFailure | null | undefined;
  if (handle && "items" in handle) return run.body(handle);
  const response = step.startsWith("@") ? responseNumber(step) : handle && responseIn(handle);
  const payload = typeof response === "number" ? run.payload(response) : undefined;
  if (payload !== undefined) return payload;
  throw new RoteError("not_found", `${run.row.id} has no body for ${step}`, {
    hint: `rote run show ${run.row.id} lists its steps`,
  });
}

/** Finds `01-loop/02-fix` at `/01-loop/3/02-fix`, where 3 is the number of the loop's last repeat. */
function lastRepeatOf(identity: string, { nodes }: SchedulerState): NodeState | undefined {
  return Object.values(nodes).findLast(({ path, status }) =>
    status === "completed" && path.replace(/\/\d+(?=\/\d+-)/, "") === `/${identity}`
  );
}
