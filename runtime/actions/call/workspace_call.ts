/** Calls made while recording: their references are resolved, and they take the next `@N`. */
import { alsoKeepingWrites, type Journal, type JournalEntry } from "../journal.ts";
import type { RequestPreview } from "../../adapters/protocol.ts";
import { recipeOf } from "../../adapters/recipe.ts";
import { orUndefined, RoteError } from "../../base/errors.ts";
import { isObject, type Json, type JsonObject } from "../../base/json.ts";
import { substitute } from "../../query/evaluate.ts";
import { isResponseNumber, workspaceScope } from "../../workspace/scope.ts";
import type { CallRecord, CommandReads, OperationSnapshot } from "../../workspace/trace.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { CallRequest, CheckedCall } from "./checked_call.ts";
import { type CallDetails, type CallPolicy, type CallResult, Gateway } from "./gateway.ts";
import { listSignsOf, statusFailedBy } from "./http_head.ts";
import type { CallTarget } from "./target.ts";

export interface RecordingOptions {
  /** The token that an earlier attempt at this same write was refused with. */
  confirm?: string;
  /** Sends `$name` and `@N{…}` as they are typed. */
  literal?: boolean;
  /** Refuses a `$name` that is no variable, which is otherwise sent as typed. */
  strict?: boolean;
  parallel?: boolean;
  signal?: AbortSignal;
  /** Asks the user in place of a token, and throws unless they agree. `hash` names these very writes. */
  askUser?(writes: ShownWrite[], hash: string): Promise<unknown>;
  /** Takes the place of the adapters' write guards. */
  allowWrites?: CallPolicy["allowWrites"];
  /** Is told of each write too. */
  writes?: Journal;
  /** Is told the `@N` of a write, a loop or a batch whenever that is stored. */
  onStored?(id: number): void;
  warn?(message: string): void;
}

/** Redacted. A preview may cut a body short, which the arguments never do. */
export type ShownWrite = { preview: RequestPreview; arguments: JsonObject };

/** Makes calls, each of which takes an `@N` of its own. */
export async function callInWorkspace(
  workspace: Workspace,
  typed: CallRequest[],
  options: RecordingOptions,
): Promise<CallResult[]> {
  const recording = await beginRecording(workspace, typed, options);
  const { gateway, requests, checks, recordOf, pinsOf } = recording;
  const journalOf = (checked: CheckedCall, index: number) =>
    alsoKeepingWrites<CallDetails>({
      record(entry, id) {
        const record = recordOf(checked, index, entry);
        id = workspace.record(record, entry.payload, { id, snapshots: pinsOf(checked, record) });
        if (entry.write) options.onStored?.(id);
        return id;
      },
    }, options.writes);
  const all = await gateway.check(requests, checks);
  const results = await gateway.sendAll(all, journalOf, options);
  return results.map((result, at) => all[at]!.operation.readOnly ? withRuleHint(result) : result);
}

/** A lookup's 404 is often what the agent wanted to know, and only a rule records that it was. */
function withRuleHint(result: CallResult): CallResult {
  const { id, http, error } = result;
  if (!error || http?.status !== 404 || error.hint) return result;
  const hint = `if that is an answer, the next call can take --if '@${id} $http.status == 404'`;
  return {
    ...result,
    error: new RoteError(error.code, error.message, { hint, details: error.details }),
  };
}

export async function previewInWorkspace(
  workspace: Workspace,
  typed: CallRequest[],
  options: RecordingOptions,
): Promise<RequestPreview[]> {
  const { gateway, requests, checks } = await beginRecording(workspace, typed, options);
  const previews: RequestPreview[] = [];
  for (const request of requests) previews.push(await gateway.preview(request, checks));
  return previews;
}

/** Resolves the references of calls, and opens the gateway for them. */
export async function beginRecording(
  workspace: Workspace,
  typed: CallRequest[],
  options: RecordingOptions,
) {
  const resolved: { request: CallRequest; reads: CommandReads }[] = [];
  for (const request of typed) resolved.push(await resolveCall(workspace, request, options));
  const { signal, warn } = options;
  const session = sessionOf(workspace);
  const gateway = await Gateway.open(workspace.home, { session, signal, warn });
  return {
    gateway,
    requests: resolved.map(({ request }) => request),
    checks: checksOf(workspace, gateway, options),
    /** With no entry, the call is yet to be sent. */
    recordOf(checked: CheckedCall, index: number, entry?: JournalEntry<CallDetails>): CallRecord {
      const { operation, request, uploads } = checked;
      const { redactor } = gateway.vault;
      const { problem, outcomeUnknown } = entry ??
        { problem: "no answer", outcomeUnknown: !operation.readOnly };
      return {
        ...recordHeadOf(checked, problem),
        template: redactor.value(request.template!),
        arguments: entry?.arguments ?? redactor.value(request.arguments),
        paging: typed[index]!.paging,
        ...listSignsOf(entry?.details?.reply),
        uploads: uploads.length || undefined,
        localFiles: localFilesOf(checked, [checked]),
        http: entry?.http,
        okStatus: request.okStatus,
        failedByStatus: entry && statusFailedBy(entry) ? unpinned(workspace, checked) : undefined,
        reads: resolved[index]!.reads,
        outcomeUnknown: outcomeUnknown || undefined,
      };
    },
    /** The operation to pin, if this call is the first to succeed with it. */
    pinsOf: (checked: CheckedCall, { problem, adapter, operation }: CallRecord) =>
      problem || workspace.pin(adapter, operation) ? [] : [operationSnapshot(checked)],
  };
}

/** Resolves the references in a call's arguments, and notes what they read. */
export async function resolveCall(
  workspace: Workspace,
  typed: CallRequest,
  { strict, literal }: RecordingOptions,
): Promise<{ request: CallRequest; reads: CommandReads }> {
  const template = typed.arguments;
  if (strict && !literal) await refuseUnknownNames(workspace, template);
  const scope = workspaceScope(workspace);
  const given = literal ? template : await substitute(template, scope) as JsonObject;
  const request = { ...typed, template, arguments: given, files: typedPaths(template, given) };
  return { request, reads: scope.reads() };
}

/** What was called and how it ended, be it once or for each item. */
export function recordHeadOf({ adapter, operation }: CallTarget, problem: string | undefined) {
  return {
    kind: "call",
    status: problem ? "failed" : "completed",
    adapter: adapter.id,
    operation: operation.name,
    fingerprint: operation.fingerprint,
    write: !operation.readOnly,
    problem,
  } as const;
}

/** The operation of a call that failed by its status, unless the workspace has pinned it. */
export function unpinned(workspace: Workspace, target: CallTarget): CallRecord["failedByStatus"] {
  const isPinned = workspace.pin(target.adapter.id, target.operation.name);
  return isPinned ? {} : { operation: operationSnapshot(target) };
}

/** What lets the compiler tell a file that the user has from one that a recorded process made. */
export function localFilesOf(
  { operation }: CallTarget,
  calls: CheckedCall[],
): CallRecord["localFiles"] {
  const { files = [], maybeFiles = [], openForm } = (operation.upload ?? operation).body ?? {};
  // With a false condition or an empty list, only the operation says that a path is a file's.
  const mayNameFiles = calls.length === 0 && (files.length + maybeFiles.length > 0 || openForm);
  const paths = calls.flatMap(({ uploads, request }) => uploads.length > 0 ? request.files! : []);
  const folder = (mayNameFiles || paths.length > 0) && orUndefined(() => Deno.cwd());
  if (!folder) return undefined;
  const times = paths.flatMap((path) => {
    const changedAt = orUndefined(() => Deno.statSync(path).mtime?.getTime());
    return changedAt === undefined ? [] : [[path, changedAt]];
  });
  return { folder, changedAt: Object.fromEntries(times) };
}

/** The values under a key `path` that the caller typed. A server could put such a key in a response. */
export function typedPaths(template: Json, resolved: Json): string[] {
  if (!isObject(template) && !Array.isArray(template)) return [];
  return Object.entries(template).flatMap(([key, member]) => {
    const value = (resolved as JsonObject)[key]!;
    return key === "path" && typeof value === "string" ? [value] : typedPaths(member, value);
  });
}

function checksOf(
  workspace: Workspace,
  { config, vault }: Gateway,
  { confirm: token, askUser, allowWrites }: RecordingOptions,
): CallPolicy {
  return {
    pin: (adapter, operation) => workspace.pin(adapter, operation),
    isPublic: (value) => workspace.holdsInClear(value),
    onSealed: (marks) => workspace.sealVariables(marks),
    async driftError(changes) {
      const { driftError } = await import("./drift.ts");
      return driftError(changes, {
        since: `workspace ${workspace.name} first called it`,
        hint: "a trace holds one version of an operation: rote init NAME starts a new one",
      });
    },
    async allowWrites(writes) {
      if (allowWrites) return allowWrites(writes);
      const guarded = writes.filter(({ adapter }) => adapter.settings.write_guard !== "audit");
      if (guarded.length === 0) return;
      const { hashWrites, requireConfirmation } = await import("./write_guard.ts");
      const seconds = config.confirm_ttl;
      if (!askUser) return requireConfirmation(workspace, guarded, { token, seconds });
      const shown = guarded.map(({ outgoing, request }) =>
        vault.redactor.value({ preview: outgoing.preview(), arguments: request.arguments })
      );
      await askUser(shown, await hashWrites(guarded));
    },
  };
}

/** Names the state that a server keeps for a workspace. */
export function sessionOf(workspace: Workspace): string {
  return `workspace ${workspace.name}`;
}

export function operationSnapshot({ adapter, operation, contract }: CallTarget): OperationSnapshot {
  const { auth, credential } = adapter.settings;
  return {
    adapter: adapter.id,
    operation: operation.name,
    fingerprint: operation.fingerprint,
    summary: operation.summary,
    contract,
    arguments: operation.arguments
      .map(({ key, types, description, choices }) => ({ key, types, description, choices })),
    credential: auth === "none" ? undefined : { name: credential, protocol: auth },
    recipe: recipeOf(adapter),
  };
}

async function refuseUnknownNames(workspace: Workspace, template: JsonObject): Promise<void> {
  const { edgesOf } = await import("../../query/edges.ts");
  const { variables } = edgesOf(template, { hasVariable: () => true, hasSource: isResponseNumber });
  const unknown = [...variables].find((name) => !workspace.binding(name));
  if (unknown === undefined) return;
  const { didYouMean } = await import("../../base/nearest.ts");
  const suggestion = didYouMean(unknown, workspace.bindings().map(({ name }) => name));
  throw new RoteError("invalid_arguments", `there is no variable ${unknown}${suggestion}`, {
    hint: `rote set ${unknown}=VALUE`,
  });
}
