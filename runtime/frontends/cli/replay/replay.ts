import { command, usageError } from "../command.ts";
import { REPLAY_FLAGS, runReplay, workspaceIfAny } from "./run_replay.ts";

export default command({
  takes: "[NAME=VALUE...]",
  summary:
    "Run the decompiled or forked Play, each step an @N: here if the workspace is empty, else in a new one",
  flags: {
    confirm: {
      value: "TOKEN",
      help: "Approve this one replay, with the token that it was refused with",
    },
    resume: { help: "Go on with the replay that stopped here, and repeat no finished step" },
    "force-resume": { help: "Retry a write whose outcome is unknown, and accept a changed Play" },
    "assume-done": { value: "STEP", list: true, help: "On resume: this step's write did happen" },
    ...REPLAY_FLAGS,
  },
  examples: ["rote replay repo=beta", "rote replay lab gamma"],
  async run(words, flags, context) {
    const { home } = context;
    const { confirm, "force-resume": force, "assume-done": assumeDone } = flags;
    const { chosenForReplay, emptyWorkspace } = await import("../../../lifecycle/replay/fork.ts");
    const { planReplay, stoppedReplay } = await import("../../../lifecycle/replay/replay.ts");
    const current = await workspaceIfAny(context);
    if (confirm === undefined && !flags.resume && !force && assumeDone.length === 0) {
      const { target, values } = chosenForReplay(home, current);
      return runReplay(target, { flags, context }, async (setting) => ({
        state: await planReplay(setting, { chosen: values, words }),
        workspace: emptyWorkspace(home, setting.play, { current, values }),
      }));
    }
    if (!current || words.length > 0) {
      const hint = "leave the values out, and name the workspace with -w NAME";
      throw usageError("a replay goes on in its workspace, with the values that it had", hint);
    }
    const state = stoppedReplay(current);
    const request = { workspace: current, state, confirm, resume: { force, assumeDone } };
    return runReplay(state.entry, { flags, context }, () => Promise.resolve(request));
  },
});
