import type { Workspace } from "../../workspace/workspace.ts";
import { findRun, requestIn } from "./history.ts";

/**
 * Gives each call, process and page of a run an `@N` in a workspace. The process of a shell or
 * Python script is the run itself, and takes none.
 */
export function keepResponses(workspace: Workspace, id: string): void {
  const run = findRun(workspace.home, id);
  const notes = run.responses().filter(({ kind, node }) =>
    ["call", "process", "browser"].includes(kind) && !node.endsWith("@script")
  );
  for (const note of notes) {
    const [problem, request] = [note.problem, requestIn(note)];
    const status = problem ? "failed" : "completed";
    workspace.record({ kind: "flow", status, problem, request, run: id }, run.payload(note.id)!);
  }
}
