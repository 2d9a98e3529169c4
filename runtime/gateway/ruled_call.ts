/** A call under a rule: made for each item, only if something holds, or until it does. It takes one `@N`. */
import { openAdapter } from "../adapters/adapter.ts";
import { RoteError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { substitute } from "../query/evaluate.ts";
import { applyRules, polled, type Rules } from "../workspace/rules.ts";
import type { CallRecord } from "../workspace/trace.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { CallRequest, CallResult, Exchange } from "./gateway.ts";
import { verify } from "./target.ts";
import { beginRecording, type RecordingOptions, snapshotOf, typedPaths } from "./workspace_call.ts";

type Done = { payload: string; problem?: string; error?: RoteError };

/** The requests that the rules come to. */
export async function ruledRequests(workspace: Workspace, typed: CallRequest, rules: Rules) {
  const work = await applyRules(workspace, rules, typed.arguments);
  const requests: CallRequest[] = [];
  for (const scope of work.scopes) {
    const given = await substitute(typed.arguments, scope) as JsonObject;
    requests.push({ ...typed, arguments: given, files: typedPaths(typed.arguments, given) });
  }
  return { work, requests };
}

export async function callUnderRules(
  workspace: Workspace,
  typed: CallRequest,
  { rules, ...options }: RecordingOptions & { rules: Rules },
): Promise<CallResult & { times: number }> {
  const { work, requests } = await ruledRequests(workspace, typed, rules);
  const { gateway, checks } = await beginRecording(workspace, [], options);
  const target = await verify(
    await openAdapter(workspace.home, typed.adapter),
    typed.operation,
    checks,
  );
  const { adapter, operation } = target;
  if (rules.until && !operation.readOnly) {
    throw new RoteError(
      "usage",
      `--until would repeat ${adapter.id} ${operation.name}, which writes`,
    );
  }
  const { redactor } = gateway.vault;
  const exchanges: Exchange[] = [];
  let id: number | undefined;

  function store(payload: string, problem: string | undefined): number {
    const record: CallRecord = {
      kind: "call",
      status: problem ? "failed" : "completed",
      adapter: adapter.id,
      operation: operation.name,
      fingerprint: operation.fingerprint,
      write: !operation.readOnly,
      template: redactor.value(typed.arguments),
      arguments: {},
      each: requests.map((request) => redactor.value(request.arguments)),
      paging: typed.paging,
      uploads: exchanges.flatMap((one) => one.uploads).length || undefined,
      ...work.record(),
      problem,
      // A list of writes that was done in part must not be passed over as a plain failure.
      outcomeUnknown: !operation.readOnly && problem !== undefined &&
          exchanges.some((one) => one.outcomeUnknown || !one.problem) || undefined,
    };
    return id = workspace.record(record, payload, {
      id,
      snapshots: problem ? [] : [snapshotOf(target)],
    });
  }

  async function send(batch: CallRequest[], first: number): Promise<Done[]> {
    const results = await gateway.call(batch, {
      ...checks,
      record(exchange) {
        exchanges[first + exchange.index] = exchange;
        if (id === undefined && exchange.outcomeUnknown) store("null", "no answer");
        return exchange.index;
      },
    }, { parallel: operation.readOnly });
    return results.map((result, at) => ({ ...result, problem: exchanges[first + at]!.problem }));
  }

  const results = rules.until
    ? await Promise.all(
      requests.map((request, at) =>
        polled(async () => (await send([request], at))[0]!, rules, work.scopes[at]!)
      ),
    )
    : await send(requests, 0);
  const payload = work.join(results.map((result) => result.payload));
  const failed = results.filter(({ problem }) => problem !== undefined);
  const count = rules.forEach ? `${failed.length} of ${results.length} items: ` : "";
  const [first] = failed;
  store(payload, first && count + first.problem);
  const cause = first && (first.error ?? new RoteError("call_failed", first.problem!));
  const error = cause && new RoteError(cause.code, count + cause.message, cause);
  return { id: id!, operation: operation.name, payload, error, times: results.length };
}
