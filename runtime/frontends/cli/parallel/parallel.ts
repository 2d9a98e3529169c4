import type { CallRequest } from "../../../actions/call/checked_call.ts";
import { callInWorkspace } from "../../../actions/call/workspace_call.ts";
import { RoteError } from "../../../base/errors.ts";
import { currentWorkspace } from "../../../workspace/locate.ts";
import { CALL_FLAGS, type CallFlags, dryRun, outcomeOf, requestOf } from "../call/call.ts";
import { command, type Context, type Outcome } from "../command.ts";
import { interruptibleOnceWriting } from "../interrupt.ts";
import { actionOf } from "../post/json_rpc.ts";

export default command({
  takes: "POST ENDPOINT BODY...",
  summary: "Make several POST calls at the same time, each with its own @N; also rote -p",
  flags: CALL_FLAGS,
  examples: [`rote -p POST /shop @first.json POST /shop @second.json`],
  async run(words, flags, context) {
    const requests: CallRequest[] = [];
    for (let at = 0; at < words.length; at += 3) {
      const [verb, endpoint, typed] = words.slice(at, at + 3);
      const action = verb?.toUpperCase() === "POST" && typed
        ? await actionOf(endpoint!, typed, context)
        : undefined;
      if (action?.kind !== "call") {
        throw new RoteError(
          "usage",
          `part ${at / 3 + 1} is not POST ENDPOINT BODY with a single call`,
        );
      }
      requests.push(requestOf(action.request, flags));
    }
    return flags["dry-run"] ? dryRun(requests, flags, context) : together(requests, flags, context);
  },
});

async function together(
  requests: CallRequest[],
  flags: CallFlags,
  context: Context,
): Promise<Outcome> {
  const workspace = await currentWorkspace(context.home, context.workspace);
  const results = await interruptibleOnceWriting(
    workspace,
    (options) =>
      callInWorkspace(workspace, requests, {
        ...flags,
        ...options,
        parallel: true,
        warn: context.warn,
      }),
  );
  const outcomes = results.map((result, at) => outcomeOf(requests[at]!.adapter, result));
  const [error, ...others] = results.flatMap((result) => result.error ?? []);
  if (error) error.message = [error, ...others].map(({ message }) => message).join("\n  ");
  return {
    data: () => ({ calls: outcomes.map(({ data }) => data()) }),
    text: outcomes.map(({ text }) => text).join("\n"),
    error,
  };
}
