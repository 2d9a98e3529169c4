/** What the workspace of a stopped run held when it was made, to tell what has been done in it since. */
import { RoteError } from "../../base/errors.ts";
import type { Recording } from "../../compiler/decisions.ts";
import type { Response } from "../../workspace/trace.ts";
import { workspaceUsage } from "../../workspace/usage.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { workspaceNote } from "../store.ts";

interface StopNote {
  run: string;
  /** How a command names the Play, if that can learn. */
  learner?: string;
  /** How many of each the run left. */
  responses: number;
  bindings: number;
  /** Whether the stop came before a step that writes. */
  writesLeft: boolean;
}

export const STOP_NOTE = workspaceNote<StopNote>("stopped run");

/** Whether it is a stopped run's, and nobody has so much as looked at it. */
export function isUntouched(workspace: Workspace): boolean {
  const note = STOP_NOTE.read(workspace);
  if (!note || workspaceUsage(workspace).commands > 0) return false;
  const { responses, bindings, queries, rules } = workspace.trace();
  return responses.length === note.responses && bindings.length === note.bindings &&
    queries.length + rules.length === 0 && !responses.some(({ skipped }) => skipped) &&
    [...Deno.readDirSync(workspace.path)].length === 1;
}

/** A job that was left unfinished would teach the Play to do nothing in that situation. */
export function requireFinished(
  workspace: Workspace,
  { responses, queries, trials }: Recording,
): void {
  const note = STOP_NOTE.read(workspace);
  if (!note) return;
  const since = responses.filter(({ id, kind, status, skipped }) =>
    id > note.responses && kind !== "probe" && status === "completed" && !skipped && !trials.has(id)
  );
  if (note.writesLeft ? since.some(isWrite) : since.length + queries.length > 0) return;
  const what = since.length + queries.length > 0 ? "written" : "done";
  const waiting = workspace.awaitsConfirmation() ? ": a write there was never confirmed" : "";
  throw new RoteError(
    "usage",
    `nothing was ${what} in workspace ${workspace.name} since the run stopped${waiting}`,
    {
      hint:
        `finish the job there, with -w ${workspace.name}; if doing nothing was right, say so with --nothing-to-do`,
    },
  );
}

function isWrite(response: Response): boolean {
  return response.kind === "batch"
    ? response.calls.some(({ write }) => write)
    : "write" in response && response.write;
}
