/** A pending Play: recorded work that may be worth keeping, noted on disk to outlive a conversation. */
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import type { Response } from "../../workspace/trace.ts";
import { workspaceNames } from "../../workspace/locate.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { STOP_NOTE } from "../learning/stop_note.ts";
import { workspaceNote } from "../store.ts";

export interface Pending {
  workspace: string;
  /** What the Play would be called. */
  name: string;
  description: string | null;
  adapters: string[];
  /** The query that finds the result in a response. */
  response_path: string | null;
  notes: string | null;
  written_at: string;
}

/** Either a Play is pending, or the work up to that `@N` was kept or discarded. */
const DECISION = workspaceNote<{ pending: Pending } | { settledThrough: number }>("pending");

export function findPending(workspace: Pick<Workspace, "home" | "name">): Pending | undefined {
  const decision = DECISION.read(workspace);
  return decision && "pending" in decision ? decision.pending : undefined;
}

export function requirePending(workspace: Workspace): Pending {
  const pending = findPending(workspace);
  if (pending) return pending;
  throw new RoteError("not_found", `workspace ${workspace.name} has no pending Play`, {
    hint: `rote play pending write ${workspace.name} --name NAME notes one; ` +
      "rote play pending list shows those that exist",
  });
}

/** The newest first. */
export function listPending(home: Home): Pending[] {
  return workspaceNames(home).flatMap((name) => findPending({ home, name }) ?? [])
    .sort((a, b) => b.written_at.localeCompare(a.written_at));
}

/** What is not given stays as an earlier write left it. */
export function writePending(
  workspace: Workspace,
  given: Partial<Omit<Pending, "workspace" | "written_at">>,
): Pending {
  const earlier = findPending(workspace);
  const called = workIn(workspace).flatMap((one) => "adapter" in one ? one.adapter : []);
  const pending: Pending = {
    workspace: workspace.name,
    name: given.name ?? earlier?.name ?? workspace.name,
    description: given.description ?? earlier?.description ?? null,
    adapters: [...new Set([...given.adapters ?? earlier?.adapters ?? [], ...called])],
    response_path: given.response_path ?? earlier?.response_path ?? null,
    notes: given.notes ?? earlier?.notes ?? null,
    written_at: new Date().toISOString(),
  };
  DECISION.write(workspace, { pending });
  return pending;
}

/** Drops the pending Play. There is no reminder until more work is done. */
export function settlePending(workspace: Workspace): void {
  DECISION.write(workspace, { settledThrough: workspace.responses().at(-1)?.id ?? 0 });
}

/** One line for whoever looks at a workspace, if its work has yet to be kept or let go. */
export function pendingReminder(workspace: Workspace): string | undefined {
  const { name } = workspace;
  const decision = DECISION.read(workspace) ?? { settledThrough: 0 };
  if ("pending" in decision) {
    return `the Play ${decision.pending.name} is pending: rote play pending save ${name} ` +
      `prints the command that keeps it, and rote play pending discard ${name} lets it go`;
  }
  const { learner } = decision.settledThrough === 0 && STOP_NOTE.read(workspace) || {};
  if (learner) {
    return `a run has stopped here: finish its job, and then rote play learn ${learner} ${name}`;
  }
  // A run of a Play is not new work: a workspace that holds only runs has nothing to keep.
  const isNew = ({ id, kind }: Response) => id > decision.settledThrough && kind !== "play";
  if (!workIn(workspace).some(isNew)) return undefined;
  return `workspace ${name} holds work that is not kept: ` +
    `rote play pending write ${name} --name NAME notes it as a pending Play`;
}

/** The responses that a Play could be made of. */
export function workIn(workspace: Workspace): Response[] {
  return workspace.responses().filter(({ kind, status, skipped }) =>
    status === "completed" && !skipped && kind !== "probe" && kind !== "flow"
  );
}
