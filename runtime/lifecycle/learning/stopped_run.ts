/** Leaves a workspace for a run that has stopped, in which its job can be finished by hand. */
import { orUndefined, RoteError } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import type { Home } from "../../base/home.ts";
import { canonicalJson } from "../../base/json.ts";
import { tryLock } from "../../base/store/file_lock.ts";
import { shellQuote } from "../../base/text.ts";
import type { Run } from "../../engine/run_play.ts";
import { findRun } from "../../engine/runs/history.ts";
import type { RunSetting } from "../../engine/step_kind.ts";
import { isInstalled } from "../../plays/library/names.ts";
import { removeWorkspace } from "../../workspace/locate.ts";
import { Workspace, workspaceStorePath } from "../../workspace/workspace.ts";
import { hasDemonstrations } from "../compile/demonstrations.ts";
import { copyRun } from "./run_requests.ts";
import { isUntouched, STOP_NOTE } from "./stop_note.ts";

/** Gives the run's error with the workspace in it, or as it is if none could be made. */
export async function leaveWorkspace(
  setting: RunSetting,
  run: Run,
  error: RoteError,
): Promise<RoteError> {
  const { play, gateway: { home }, warn } = setting;
  let workspace: Workspace | undefined;
  try {
    using place = await freePlace(setting, run);
    workspace = new Workspace(home, place.name);
    const { lines, stoppedIn } = await copyRun(setting, run, workspace);
    const { name } = workspace;
    const held = lines.length > 0
      ? "its inputs, and what it has done:"
      : "its inputs; nothing was sent";
    const message = [
      error.message,
      `workspace ${name} has ${held}`,
      ...lines.map((line) => `  ${line}`),
    ];
    const target = shellQuote(isInstalled(home, play) ? play.name : play.entry);
    const learner = !stoppedIn && hasDemonstrations(play) ? target : undefined;
    STOP_NOTE.write(workspace, { ...STOP_NOTE.read(workspace)!, learner });
    const then = stoppedIn
      ? `; to teach ${stoppedIn}, which is what stopped, run that by itself`
      : learner
      ? `, and then teach it to the Play: rote play learn ${target} ${name}`
      : "";
    return new RoteError(error.code, message.join("\n  "), {
      hint: [`finish the job there, with -w ${name}${then}`, error.hint ?? []].flat().join("\n"),
      details: { ...error.details, workspace: name },
    });
  } catch (cause) {
    if (!(cause instanceof RoteError)) throw cause;
    // Half of a run's requests would pass for all of them, and a write would be repeated.
    if (workspace) orUndefined(() => removeWorkspace(workspace!));
    warn(
      `the run leaves no workspace, and rote run show ${run.id} lists what it did: ${cause.message}`,
    );
    return error;
  }
}

/**
 * A Play that stops every night with the same inputs keeps one workspace, that of its last run.
 * One that anybody has used stays, and the next takes a number.
 */
async function freePlace({ play, gateway: { home } }: RunSetting, run: Run) {
  const inputs = canonicalJson([play.entry, play.digest, findRun(home, run.id).parameters]);
  const stem = play.name.replace(/[^A-Za-z0-9]+/g, "-").replace(/^-/, "").slice(0, 40) || "play";
  const first = `${stem}-stop-${(await sha256(inputs)).slice(0, 8)}`;
  for (let number = 1;; number++) {
    const name = number === 1 ? first : `${first}-${number}`;
    using stack = new DisposableStack();
    if (!stack.use(tryLock(home, `rote/locks/${name}.stop`)) || !vacate(home, name)) continue;
    return Object.assign(stack.move(), { name });
  }
}

function vacate(home: Home, name: string): boolean {
  if (!home.has(workspaceStorePath(name))) return true;
  const earlier = new Workspace(home, name);
  if (!isUntouched(earlier)) return false;
  removeWorkspace(earlier);
  return true;
}
