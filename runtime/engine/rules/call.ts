/** Records a call with `--for-each`, `--if` or `--until`. All its requests share one `@N`. */
import { alsoKeepingWrites, type JournalEntry } from "../../actions/journal.ts";
import { openAdapter } from "../../adapters/adapter.ts";
import { RoteError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { MAX_CALLS_AT_ONCE } from "../../actions/call/call_queue.ts";
import type { CallRequest } from "../../actions/call/checked_call.ts";
import type { CallDetails, CallResult } from "../../actions/call/gateway.ts";
import { statusFailedBy } from "../../actions/call/http_head.ts";
import { sealTemplate } from "../../actions/call/sealing.ts";
import { verifyOperation } from "../../actions/call/target.ts";
import {
  beginRecording,
  localFilesOf,
  operationSnapshot,
  recordHeadOf,
  type RecordingOptions,
  typedPaths,
  unpinned,
} from "../../actions/call/workspace_call.ts";
import { substitute } from "../../query/evaluate.ts";
import { statusesTestedBy } from "../../query/http.ts";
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
  // To wait for `$http.status == 200` is to take 404 for "not yet".
  const polled = statusesTestedBy(rules.until?.query ?? "", { write: false });
  const statuses = [...new Set([...typed.okStatus ?? [], ...polled])];
  const okStatus = statuses.length > 0 ? statuses : undefined;
  const all = await gateway.check(requests.map((one) => ({ ...one, okStatus })), checks);
  const { vault } = gateway;
  const { redactor } = vault;
  // Checking a request seals the template's credentials. With no request, that is done here.
  const template = all[0]?.request.template ??
    await sealTemplate(typed.arguments, { vault, target, isPublic: checks.isPublic });
  const { id, payload, error, times, entries } = await recordRuled<CallDetails>(work, {
    ...options,
    concurrency: operation.readOnly ? MAX_CALLS_AT_ONCE : 1,
    act: (item, journal) => gateway.send(all[item]!, alsoKeepingWrites(journal, options.writes)),
    redactor,
    record: (entries) => ({
      ...recordHeadOf(target, undefined),
      template: redactor.value(template),
      arguments: {},
      each: all.map(({ request }) => redactor.value(request.arguments)),
      paging: typed.paging,
      uploads: all.flatMap((one) => one.uploads).length || undefined,
      localFiles: localFilesOf(target, all),
      http: headsOf(entries, { isLoop: rules.forEach !== undefined, count: all.length }),
      okStatus,
      failedByStatus: hasFailedByStatus(entries, all.length) && unpinned(workspace, target),
    }),
    pins: [operationSnapshot(target)],
    prefix: `${label} failed with `,
  });
  const advised = error && rules.forEach ? withStatusHint(error, entries) : error;
  return { id, operation: operation.name, payload, error: advised, times };
}

/** An item that is not there, or is there already, is often what the loop was to find out. */
function withStatusHint(error: RoteError, entries: Entries): RoteError {
  const status = entries.map((entry) => entry && statusFailedBy(entry))
    .find((one) => one === 404 || one === 409 || one === 410);
  if (status === undefined) return error;
  const items = `$http[] | select(.status == ${status}) | .item`;
  const advice =
    `--ok-status ${status} takes that as an answer; the query ${items} then lists them`;
  const hint = [advice, error.hint ?? []].flat().join("\n");
  return new RoteError(error.code, error.message, { hint, details: error.details });
}

type Entries = (JournalEntry | undefined)[];

function headsOf(entries: Entries, { isLoop, count }: { isLoop: boolean; count: number }) {
  if (!isLoop) return entries[0]?.http;
  const heads = Array.from({ length: count }, (_, item) => entries[item]?.http ?? null);
  return count === 0 || heads.some(Boolean) ? heads : undefined;
}

/** Set if every item was tried, and those that failed did so by a status that can be an answer. */
function hasFailedByStatus(entries: Entries, count: number): true | undefined {
  const all = Array.from({ length: count }, (_, item) => entries[item]);
  const failed = all.filter((entry) => !entry || entry.problem !== undefined);
  return failed.length > 0 && failed.every((entry) => entry && statusFailedBy(entry)) || undefined;
}
