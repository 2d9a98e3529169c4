import * as api from "../../../api/calls.ts";
import type { Json } from "../../../base/json.ts";
import { frontEndHere } from "../ask.ts";
import { CALL_FLAGS, type CallFlags, callOptionsOf, callOutcome, dryRun } from "../call/call.ts";
import { command, type Context, type Outcome } from "../command.ts";
import { readJson, wrongInput } from "../input.ts";
import { askInterruptibly } from "../interrupt.ts";
import { BATCH, callOf } from "../post/json_rpc.ts";

export default command({
  takes: "ID CALLS",
  summary: "Make a list of calls and keep their results as one @N",
  flags: { parallel: { short: "p", help: "Make the calls concurrently" }, ...CALL_FLAGS },
  examples: [`rote shop_batch_call '${BATCH}' --parallel`],
  async run([adapter, typed], flags, context) {
    const calls = await readJson(typed!, BATCH);
    return batch({ adapter: adapter!, calls, parallel: flags.parallel }, flags, context);
  },
});

export async function batch(
  { adapter, calls, parallel }: { adapter: string; calls: Json; parallel: boolean },
  flags: CallFlags,
  context: Context,
): Promise<Outcome> {
  // A script builds its batch from a list, which may be empty. Typed by hand, that is a mistake.
  if (!Array.isArray(calls) || (calls.length === 0 && frontEndHere() !== "script")) {
    throw wrongInput("a batch is a list of one call or more", BATCH);
  }
  const targets = calls.map((call, at) => {
    const target = callOf(adapter, call, "tool_name");
    if (target) return target;
    throw wrongInput(`call ${at} must have a tool_name, its arguments, and nothing else`, BATCH);
  });
  const input = { ...callOptionsOf(flags), calls: targets };
  if (flags["dry-run"]) return dryRun(input, context);
  const result = await askInterruptibly(api.batch, { ...input, parallel }, context);
  const outcome = callOutcome(adapter, result);
  return { ...outcome, hints: outcome.hints && [`rote @${result.id} '.results[0].result'`] };
}
