/** Has a stage's Play learn from the work by which the model finished what the Play had stopped at. */
import { RoteError } from "../../base/errors.ts";
import { clip, oneLine, shellQuote } from "../../base/text.ts";
import { hasDemonstrations } from "../../lifecycle/compile/demonstrations.ts";
import { learn } from "../../lifecycle/learning/learn.ts";
import { loadPlay } from "../../plays/library/load.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { StageContext } from "./brief.ts";

/** The stage has succeeded, so a Play that cannot learn is only worth a warning. */
export async function teachPlay(
  name: string,
  workspace: Workspace,
  { host }: StageContext,
): Promise<void> {
  const note = { type: "play_learned", play: name, workspace: workspace.name };
  try {
    if (!hasDemonstrations(await loadPlay(workspace.home, name))) return;
    // The gates have judged the work, so it is finished even if the model added nothing.
    const request = { workspaces: [workspace], nothingToDo: true, isUnattended: true };
    const { changed, unreleased, steps } = await learn(workspace.home, name, request);
    host.note({ ...note, changed });
    if (!changed) return;
    const approval = steps.some(({ write }) => write) &&
      `; it writes, so it runs again after rote play approve ${shellQuote(name)}`;
    host.warn(
      `the Play ${name} has learnt from ${workspace.name}${
        unreleased ? ", and is a draft again" : ""
      }${approval || ""}`,
    );
  } catch (error) {
    if (!(error instanceof RoteError)) throw error;
    host.note({ ...note, changed: false, reason: error.message });
    host.warn(
      `the Play ${name} has not learnt from ${workspace.name}: ${
        clip(oneLine(error.message), 400)
      }`,
    );
  }
}
