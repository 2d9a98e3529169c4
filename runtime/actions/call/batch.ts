/** Several calls to one adapter that are kept as one `@N`. */
import { GroupJournal } from "../journal.ts";
import { RoteError } from "../../base/errors.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { CallRequest } from "./checked_call.ts";
import type { CallDetails, CallResult } from "./gateway.ts";
import { beginRecording, type RecordingOptions } from "./workspace_call.ts";

type Result = Pick<CallResult, "operation" | "payload"> & { error?: { message: string } };

export async function batchInWorkspace(
  workspace: Workspace,
  typed: CallRequest[],
  options: RecordingOptions,
): Promise<CallResult> {
  const recording = await beginRecording(workspace, typed, options);
  const { gateway, requests, checks, recordOf, pinsOf } = recording;
  const all = await gateway.check(requests, checks);
  using group = new GroupJournal<CallDetails>(store, options.signal);
  let id: number | undefined;

  /** The entry of a call that has ended. Any other may yet be sent, so it counts as unanswered. */
  const ended = (at: number) => group.entries[at]?.details && group.entries[at];

  function store(problem: string | undefined): void {
    const soFar = all.map(({ operation }, at) => ({
      operation: operation.name,
      payload: ended(at)?.payload ?? "null",
      error: ended(at) ? ended(at)!.details!.error : { message: "no answer" },
    }));
    const calls = all.map((checked, at) => recordOf(checked, at, ended(at)));
    const snapshots = calls.flatMap((call, at) => pinsOf(all[at]!, call));
    const status = problem ? "failed" : "completed";
    const outcomeUnknown = calls.some((call) => call.outcomeUnknown) || undefined;
    const { adapter } = calls[0]!;
    const record = { kind: "batch", status, adapter, calls, problem, outcomeUnknown } as const;
    id = workspace.record(record, batchPayload(soFar), { id, snapshots });
    options.onStored?.(id);
  }

  const results = await gateway.sendAll(all, (_checked, at) => group.at(at), options);
  const failures = results.flatMap(({ error }) => error ?? []);
  const [first] = failures;
  const share = `${failures.length} of ${results.length} calls`;
  const cause = options.signal?.aborted ? `, by an interruption ${group.progress}` : "";
  store(first && `${share} failing${cause}`);
  const error = first && new RoteError(first.code, `${share} failed; ${first.message}`, {
    hint: first.hint ?? `rote @${id} '.results[] | select(.success | not)' shows them`,
    details: first.details,
  });
  return { id: id!, operation: "batch", payload: batchPayload(results), error };
}

export function batchPayload(results: Result[]): string {
  const failed = results.filter(({ error }) => error).length;
  const counts = { total: results.length, succeeded: results.length - failed, failed };
  return `${JSON.stringify(counts).slice(0, -1)},"results":[${results.map(entryOf).join(",")}]}`;
}

/** Each payload goes in as the text that it is, so that no digit or key order changes. */
function entryOf({ operation, payload, error }: Result, index: number): string {
  const entry = { index, tool_name: operation, success: !error, error: error?.message };
  return `${JSON.stringify(entry).slice(0, -1)},"result":${payload}}`;
}
