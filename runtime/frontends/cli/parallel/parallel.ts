import type { CallTargetInput } from "../../../api/call.ts";
import { parallel } from "../../../api/calls.ts";
import { CALL_FLAGS, callOptionsOf, callOutcome, dryRun } from "../call/call.ts";
import { command, usageError } from "../command.ts";
import { askInterruptibly } from "../interrupt.ts";
import { rpcAction } from "../post/json_rpc.ts";

export default command({
  takes: "POST ENDPOINT BODY...",
  summary: "Make several POST calls at the same time, each with its own @N; also rote -p",
  flags: CALL_FLAGS,
  examples: [`rote -p POST /shop @first.json POST /shop @second.json`],
  async run(words, flags, context) {
    const calls: CallTargetInput[] = [];
    for (let at = 0; at < words.length; at += 3) {
      const [verb, endpoint, typed] = words.slice(at, at + 3);
      const action = verb?.toUpperCase() === "POST" && typed
        ? await rpcAction(endpoint!, typed, context)
        : undefined;
      if (action?.kind !== "call") {
        throw usageError(`part ${at / 3 + 1} is not POST ENDPOINT BODY with a single call`);
      }
      calls.push(action.request);
    }
    const input = { ...callOptionsOf(flags), calls };
    if (flags["dry-run"]) return dryRun(input, context);
    const results = await askInterruptibly(parallel, input, context, { mayOnlyRead: true });
    const outcomes = results.map((result, at) => callOutcome(calls[at]!.adapter, result));
    const [error, ...others] = results.flatMap((result) => result.error ?? []);
    if (error) error.message = [error, ...others].map(({ message }) => message).join("\n  ");
    const shown = outcomes.map(({ text }) => text).join("\n");
    return { data: () => ({ calls: outcomes.map(({ data }) => data()) }), text: shown, error };
  },
});
