/** Records a call with `--for-each`, `--if` or `--until`. All its requests share one `@N`. */
import { alsoKeepingWrites, GroupJournal } from "../../actions/journal.ts";
import { openAdapter } from "../../adapters/adapter.ts";
import { RoteError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { clip, oneLine } from "../../base/text.ts";
import { MAX_CALLS_AT_ONCE } from "../../actions/call/call_queue.ts";
import type { CallRequest } from "../../actions/call/checked_call.ts";
import type { CallDetails, CallResult } from "../../actions/call/gateway.ts";
import { sealTemplate } from "../../actions/call/sealing.ts";
import { verifyOperation } from "../../actions/call/target.ts";
import {
  beginRecording,
  operationSnapshot,
  recordHeadOf,
  type RecordingOptions,
  typedPaths,
} from "../../actions/call/workspace_call.ts";
import { substitute } from "../../query/evaluate.ts";
import type { Rules } from "../../workspace/rules.ts";
import type { CallRecord } from "../../workspace/trace.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { applyRules } from "./work.ts";

/** The requests to send: one for each item, or none if the condition is false. */
export async function ruledRequests(workspace: Workspace, typed: CallRequest, rules: Rules) {
  const work = await applyRules(workspace, rules, typed.arguments);
  const requests: CallRequest[] = [];
  for (const scope of work.scopes) {
    const given = await substitute(typed.arguments, scope) as JsonObject;
    const template = typed.arguments;
    requests.push({ ...typed, template, arguments: given, files: typedPaths(template, given) });
  }
  return { work, requests };
}

/** Writes go one after another, as they will in the Play. */
export async function callUnderRules(
  workspace: Workspace,
  typed: CallRequest,
  { rules, ...options }: RecordingOptions & { rules: Rules },
): Promise<CallResult & { times: number }> {
  const { work, requests } = await ruledRequests(workspace, typed, rules);
  const { gateway, checks } = await beginRecording(workspace, [], options);
  const opened = await openAdapter(workspace.home, typed.adapter);
  const target = await verifyOperation(opened, typed.operation, checks);
  const { adapter, operation } = target;
  const label = `${adapter.id} ${operation.name}`;
  if (rules.until && !operation.readOnly) {
    throw new RoteError("usage", `--until would repeat ${label}, which writes`);
  }
  const all = await gateway.check(requests, checks);
  const { vault } = gateway;
  const { redactor } = vault;
  // Checking a request seals the template's credentials. With no request, that is done here.
  const template = all[0]?.request.template ??
    await sealTemplate(typed.arguments, { vault, target, isPublic: checks.isPublic });
  using group = new GroupJournal<CallDetails>(
    (problem): number => store(rules.forEach ? group.payloads : "null", problem),
    options.signal,
  );
  let id: number | undefined;

  function store(payload: string, problem: string | undefined): number {
    const record: CallRecord = {
      ...recordHeadOf(target, problem),
      template: redactor.value(template),
      arguments: {},
      each: all.map(({ request }) => redactor.value(request.arguments)),
      paging: typed.paging,
      uploads: all.flatMap((one) => one.uploads).length || undefined,
      ...work.record(),
      // If some of the writes were done, the compiler must not drop it as a plain failure.
      outcomeUnknown: problem !== undefined && group.mayHaveWritten || undefined,
    };
    const snapshots = problem ? [] : [operationSnapshot(target)];
    id = workspace.record(record, payload, { id, snapshots });
    options.onStored?.(id);
    return id;
  }

  const { payload, times, error } = await work.run({
    concurrency: operation.readOnly ? MAX_CALLS_AT_ONCE : 1,
    signal: options.signal,
    act: (item) => gateway.send(all[item]!, alsoKeepingWrites(group.at(item), options.writes)),
  });
  if (error) error.message = redactor.text(error.message);
  const problem = error && options.signal?.aborted ? `an interruption ${group.progress}` : error &&
    clip(oneLine(error.message.replace(`${label} failed with `, "")), 200);
  return { id: store(payload, problem), operation: operation.name, payload, error, times };
}
