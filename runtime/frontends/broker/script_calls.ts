/**
 * The calls of a shell script Play. Its `rote` has an empty home in the sandbox, so it has the run
 * make each call, and keeps the answer in a workspace of its own.
 */
import type { BodyRequest } from "../../../sdk/ts/messages.ts";
import { batchPayload } from "../../actions/call/batch.ts";
import { isOutage, notSent } from "../../actions/call/call_queue.ts";
import type { CallRequest } from "../../actions/call/checked_call.ts";
import type { CallResult } from "../../actions/call/gateway.ts";
import { resolveCall } from "../../actions/call/workspace_call.ts";
import type { CallMaker } from "../../api/call.ts";
import { RoteError } from "../../base/errors.ts";
import { type Json, parseJson, stringifyJson } from "../../base/json.ts";
import { ruledRequests } from "../../engine/rules/call.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { askBroker } from "./client.ts";

type Answer = Omit<CallResult, "id">;
/** The `@N` that the answer will get. The run checks that it has what the script reads from it. */
type Place = Pick<BodyRequest & { type: "call" }, "number" | "isItem" | "polled">;

/** Only the run knows whether an operation writes, so calls go one after another. */
export const SCRIPT_CALLS: CallMaker = {
  async each(workspace, requests, options) {
    const results = [];
    for (const typed of requests) {
      const { request } = await resolveCall(workspace, typed, options);
      results.push(keep(workspace, typed, await send(request, { number: nextNumber(workspace) })));
    }
    return results;
  },

  async underRules(workspace, typed, { rules, signal }) {
    const { work, requests } = await ruledRequests(workspace, typed, rules);
    const place = { number: nextNumber(workspace), isItem: Boolean(rules.forEach) };
    const last = new Map<number, Json>();
    const outcome = await work.run({
      concurrency: 1,
      signal,
      async act(item) {
        // An answer that `--until` waits past is not the one that later queries read.
        const answer = await send(requests[item]!, rules.until ? {} : place);
        if (rules.until) last.set(item, parseJson(answer.payload));
        return answer;
      },
    });
    for (const [item, polled] of outcome.error ? [] : last) {
      await send(requests[item]!, { ...place, polled });
    }
    return { ...outcome, ...keep(workspace, typed, { ...outcome, operation: typed.operation }) };
  },

  async batch(workspace, requests, options) {
    const answers: Answer[] = [];
    let outage: RoteError | undefined;
    for (const typed of requests) {
      const answer = outage
        ? { operation: typed.operation, payload: "null", error: notSent(outage) }
        : await send((await resolveCall(workspace, typed, options)).request, {});
      if (answer.error && isOutage(answer.error)) outage ??= answer.error;
      answers.push(answer);
    }
    const failed = answers.filter(({ error }) => error).length;
    const error = failed > 0
      ? new RoteError("call_failed", `${failed} of ${answers.length} calls failed`)
      : undefined;
    const payload = batchPayload(answers);
    return keep(workspace, requests[0] ?? { adapter: "" }, { operation: "batch", payload, error });
  },
};

async function send(request: CallRequest, place: Place): Promise<Answer> {
  const { adapter, operation, arguments: given, paging } = request;
  try {
    const call = { adapter, operation, arguments: given, allPages: Boolean(paging), ...paging };
    const answer = await askBroker({ type: "call", ...call, ...place });
    return { operation, payload: stringifyJson(answer) };
  } catch (error) {
    if (!(error instanceof RoteError) || error.code !== "call_failed") throw error;
    return { operation, payload: stringifyJson({ message: error.message }), error };
  }
}

function nextNumber(workspace: Workspace): number {
  return workspace.summary().responses + 1;
}

function keep(workspace: Workspace, { adapter }: { adapter: string }, answer: Answer): CallResult {
  const { operation, payload, error } = answer;
  const status = error ? "failed" : "completed";
  const request = `${adapter} ${operation}`;
  const id = workspace.record({ kind: "flow", status, problem: error?.message, request }, payload);
  return { id, operation, payload, error };
}
