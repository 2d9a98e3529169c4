import { batch } from "../batch_call/batch_call.ts";
import { CALL_FLAGS, callOne } from "../call/call.ts";
import { command, usageError } from "../command.ts";
import { wholeNumber } from "../parse.ts";
import probe from "../probe/probe.ts";
import { BODY, rpcAction } from "./json_rpc.ts";

export default command({
  takes: "ENDPOINT BODY",
  summary: "Send a JSON-RPC body to adapter/ID or /ID: a call, a probe, a batch or a listing",
  flags: CALL_FLAGS,
  examples: [`rote POST adapter/shop '${BODY}'`, `rote POST /shop '{"method": "tools/list"}'`],
  async run([endpoint, typed], flags, context) {
    const action = await rpcAction(endpoint!, typed!, context);
    if (action.kind === "call") return callOne(action.request, flags, context);
    if (action.kind === "batch") return batch(action, flags, context);
    if (flags["dry-run"]) throw usageError("--dry-run is for calls; a probe sends nothing");
    const limit = action.limit === undefined ? undefined : wholeNumber("limit", action.limit);
    return probe.run([action.adapter, action.query], { limit } as never, context);
  },
});
