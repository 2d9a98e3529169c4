/** What `rote replay` and `rote play fork --replay` share. */
import { openPlay } from "../../../api/open_play.ts";
import { RoteError } from "../../../base/errors.ts";
import { stringifyJson } from "../../../base/json.ts";
import { plural } from "../../../base/text.ts";
import { answerCommand } from "../../../engine/runs/halts.ts";
import type { RunSetting } from "../../../engine/step_kind.ts";
import type { ReplayRequest } from "../../../lifecycle/replay/replay.ts";
import { currentWorkspaceName, enterWorkspace, openWorkspace } from "../../../workspace/locate.ts";
import { type Workspace, workspaceStorePath } from "../../../workspace/workspace.ts";
import { STEP_KINDS } from "../../step_kinds.ts";
import type { Context, FlagValues, Outcome } from "../command.ts";
import { interruptible } from "../interrupt.ts";
import { ALLOW_FLAGS, allowedBy } from "../shared/allow_flags.ts";
import { ANSWER_FLAG, answersOf, promptUnless } from "../shared/answer_flags.ts";
import { interruptedRun, type StartedRun } from "../shared/open_writes.ts";
import { choicesOf, NAME_FLAGS } from "../shared/play_flags.ts";
import { KEEP_GOING_FLAG } from "../shared/rule_flags.ts";
import { logFromScript } from "../terminal.ts";

export const REPLAY_FLAGS = {
  yes: { short: "y", help: "Approve what the Play does, as for play run" },
  offline: NAME_FLAGS.offline,
  "allow-drift": NAME_FLAGS["allow-drift"],
  ...ANSWER_FLAG,
  ...KEEP_GOING_FLAG,
  ...ALLOW_FLAGS,
} as const;

/** The exit statuses of failed work, drift and a missing credential. */
const MENDABLE = [1, 3, 4];

/** `prepare` is given the loaded Play, and says where and with what it runs. */
export function runReplay(
  target: string,
  { flags, context: { home, warn, json } }: {
    flags: FlagValues<typeof REPLAY_FLAGS>;
    context: Context;
  },
  prepare: (setting: RunSetting) => Promise<Omit<ReplayRequest, "onLog">>,
): Promise<Outcome> {
  const answers = answersOf(flags.answer);
  let started: StartedRun | undefined;
  return interruptible(async (signal) => {
    const { replay } = await import("../../../lifecycle/replay/replay.ts");
    await using setting = await openPlay(home, target, {
      ...choicesOf(flags),
      allowed: allowedBy(flags),
      unconfined: flags["no-sandbox"],
      signal,
      warn,
    });
    const request = await prepare(setting);
    const { name, path } = request.workspace;
    const resume = ["replay", "--resume", "-w", name];
    enterWorkspace(request.workspace);
    const outcome = await replay(setting, STEP_KINDS, {
      ...request,
      keepGoing: flags["keep-going"] || undefined,
      answers,
      prompt: promptUnless(json),
      approve: () => flags.yes,
      onLog: logFromScript,
      onStart: ({ id }) => started = { id, resume },
    }).catch((error) =>
      error instanceof RoteError && !signal.aborted ? error : Promise.reject(error)
    );
    const run = outcome instanceof RoteError ? undefined : outcome;
    const error = outcome instanceof RoteError ? outcome : outcome.error;
    if (error?.code === "answer_needed") error.hint = answerCommand(resume, error);
    if (run?.status === "partial") {
      warn(`${setting.play.name} says that it did only a part of its work`);
    }
    const responses = request.workspace.responses().length;
    const result = error ? undefined : run!.output?.result;
    return {
      data: {
        play: setting.play.name,
        workspace: name,
        path,
        replayed: !error,
        parameters: run?.parameters ?? request.state.values,
        responses,
        result: result ?? null,
        ...run && { run_id: run.id, status: run.status, steps: run.steps },
      },
      text: [
        `workspace ${name} at ${path} holds ${plural(responses, "response")}`,
        ...result === undefined ? [] : [stringifyJson(result)],
      ].join("\n"),
      error,
      note: error && MENDABLE.includes(error.exitStatus)
        ? `once that is mended, rote ${resume.join(" ")} goes on from there`
        : undefined,
    };
  }, () => started && interruptedRun(home, started));
}

export async function workspaceIfAny(
  { home, workspace: asked }: Context,
): Promise<Workspace | undefined> {
  const name = currentWorkspaceName(home, asked);
  const isGone = name === undefined || (asked === undefined && !home.has(workspaceStorePath(name)));
  return isGone ? undefined : await openWorkspace(home, name);
}
