import { batchInWorkspace } from "../../../actions/call/batch.ts";
import type { Json } from "../../../base/json.ts";
import { currentWorkspace } from "../../../workspace/locate.ts";
import { CALL_FLAGS, type CallFlags, dryRun, outcomeOf, requestOf } from "../call/call.ts";
import { command, type Context, type Outcome } from "../command.ts";
import { readJson, wrongInput } from "../input.ts";
import { interruptibleRecording } from "../interrupt.ts";
import { BATCH, callOf } from "../post/json_rpc.ts";

export default command({
  takes: "ID CALLS",
  summary: "Make a list of calls and keep their results as one @N",
  flags: { parallel: { short: "p", help: "Make them at the same time" }, ...CALL_FLAGS },
  examples: [`rote shop_batch_call '${BATCH}' --parallel`],
  run: async ([adapter, typed], flags, context) =>
    batch(
      { adapter: adapter!, calls: await readJson(typed!, BATCH), parallel: flags.parallel },
      flags,
      context,
    ),
});

export async function batch(
  { adapter, calls, parallel }: { adapter: string; calls: Json; parallel: boolean },
  flags: CallFlags,
  context: Context,
): Promise<Outcome> {
  if (!Array.isArray(calls) || calls.length === 0) {
    throw wrongInput("a batch is a list of one call or more", BATCH);
  }
  const requests = calls.map((call, at) => {
    const request = callOf(adapter, call, "tool_name");
    if (!request) {
      throw wrongInput(`call ${at} must have a tool_name, its arguments, and nothing else`, BATCH);
    }
    return requestOf(request, flags);
  });
  if (flags["dry-run"]) return dryRun(requests, flags, context);
  const workspace = await currentWorkspace(context.home, context.workspace);
  const result = await interruptibleRecording(
    workspace,
    (options) =>
      batchInWorkspace(workspace, requests, { ...flags, ...options, parallel, warn: context.warn }),
  );
  const outcome = outcomeOf(adapter, result);
  return { ...outcome, hints: outcome.hints && [`rote @${result.id} '.results[0].result'`] };
}
