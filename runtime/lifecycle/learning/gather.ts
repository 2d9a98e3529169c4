/** Puts together the demonstrations that a Play is to be compiled from: those kept, and those given. */
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { didYouMean } from "../../base/nearest.ts";
import { claimName, listOf } from "../../base/text.ts";
import type { TraceDecisions } from "../../compiler/decisions.ts";
import type { Play } from "../../plays/format/play.ts";
import { hasMark } from "../../query/sealed_marks.ts";
import type { Trace } from "../../workspace/trace.ts";
import { Workspace, workspaceStorePath } from "../../workspace/workspace.ts";
import { recordingFor } from "../compile/compile_play.ts";
import {
  type DemonstrationIndex,
  type DemonstrationSource,
  readDemonstration,
  readTrace,
} from "../compile/demonstrations.ts";
import { addOutputs } from "../compile/recording.ts";
import { requireFinished } from "./stop_note.ts";

export interface GatherRequest {
  /** With none, and nothing to drop, the workspaces of the kept demonstrations are read again. */
  workspaces: Workspace[];
  /** What is said of the first of them. */
  said: TraceDecisions;
  drop: string[];
  nothingToDo?: boolean;
}

/** In the order in which they were first given. `added` names those that the Play did not have. */
export async function gatherDemonstrations(
  { home, play, index }: { home: Home; play: Play; index: DemonstrationIndex },
  { workspaces, said, drop, nothingToDo }: GatherRequest,
): Promise<{ demonstrations: DemonstrationSource[]; added: string[] }> {
  const { name, folder } = play;
  const kept = index.demonstrations.map(({ workspace }) => workspace);
  const unknown = drop.find((one) => !kept.includes(one));
  if (unknown !== undefined) {
    throw new RoteError(
      "not_found",
      `${name} has no demonstration ${unknown}${didYouMean(unknown, kept)}`,
      {
        hint: `it has ${listOf(kept, "and")}`,
      },
    );
  }
  const decisionsFor = (workspace: Workspace, earlier?: TraceDecisions) =>
    workspace === workspaces[0] ? merged(earlier, said) : earlier;
  const rereads = workspaces.length + drop.length === 0;
  const fresh = new Set(workspaces);
  const demonstrations: DemonstrationSource[] = [];
  for (const entry of index.demonstrations.filter(({ workspace }) => !drop.includes(workspace))) {
    const workspace = rereads && home.has(workspaceStorePath(entry.workspace))
      ? new Workspace(home, entry.workspace)
      : workspaces.find((one) => one.name === entry.workspace);
    if (workspace && continues(workspace.trace(), await readTrace(folder, entry))) {
      fresh.delete(workspace);
      const recording = await recordingFor(
        name,
        workspace,
        decisionsFor(workspace, entry.decisions),
      );
      demonstrations.push({ workspace, recording });
      continue;
    }
    // A new workspace has taken the name of a removed one, whose demonstration then goes by "NAME~2".
    const label = workspace && !rereads
      ? claimName(entry.workspace, new Set(kept), "~")
      : entry.workspace;
    const demonstration = await readDemonstration({ home, folder }, { ...entry, workspace: label });
    await addOutputs(demonstration.recording, { home });
    demonstrations.push(demonstration);
  }
  for (const workspace of fresh) {
    const recording = await recordingFor(name, workspace, decisionsFor(workspace));
    if (!nothingToDo) requireFinished(workspace, recording);
    demonstrations.push({ workspace, recording });
  }
  if (demonstrations.length > 0) {
    return {
      demonstrations,
      added: [...fresh].map((one) => one.name),
    };
  }
  throw new RoteError("usage", `that would leave ${name} with no demonstration`, {
    hint: "name a workspace to take their place",
  });
}

function merged(earlier: TraceDecisions | undefined, said: TraceDecisions): TraceDecisions {
  const targetOf = (binding: string) => binding.split("=")[0];
  const standing = earlier?.bind.filter((one) => !said.bind.map(targetOf).includes(targetOf(one)));
  return {
    constants: [...new Set([...earlier?.constants ?? [], ...said.constants])],
    bind: [...standing ?? [], ...said.bind],
    keep: [...new Set([...earlier?.keep ?? [], ...said.keep])],
    result: said.result ?? earlier?.result,
  };
}

/** Whether a trace is the kept one, perhaps with more work, and not another under the same name. */
function continues(now: Trace, kept: Pick<Trace, "responses" | "bindings">): boolean {
  // A response that had not ended is stored again when it does, and a variable can be sealed later.
  const hasResponses = kept.responses.every(({ status, createdAt, bytes }, at) => {
    const other = now.responses[at];
    return other &&
      (status === "failed" || (other.createdAt === createdAt && other.bytes === bytes));
  });
  return hasResponses && kept.bindings.every(({ name, value }, at) => {
    const other = now.bindings[at];
    return other?.name === name && (other.value === value || hasMark(other.value));
  });
}
