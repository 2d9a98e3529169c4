/** Records a call with `--for-each`, `--if` or `--until`. All its requests share one `@N`. */
import { alsoKeepingWrites } from "../../actions/journal.ts";
import { openAdapter } from "../../adapters/adapter.ts";
import { RoteError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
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
import type { Workspace } from "../../workspace/workspace.ts";
import { applyRules, recordRuled } from "./work.ts";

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
  const { id, payload, error, times } = await recordRuled<CallDetails>(work, {
    ...options,
    concurrency: operation.readOnly ? MAX_CALLS_AT_ONCE : 1,
    act: (item, journal) => gateway.send(all[item]!, alsoKeepingWrites(journal, options.writes)),
    redactor,
    record: () => ({
      ...recordHeadOf(target, undefined),
      template: redactor.value(template),
      arguments: {},
      each: all.map(({ request }) => redactor.value(request.arguments)),
      paging: typed.paging,
      uploads: all.flatMap((one) => one.uploads).length || undefined,
    }),
    pins: [operationSnapshot(target)],
    prefix: `${label} failed with `,
  });
  return { id, operation: operation.name, payload, error, times };
}
