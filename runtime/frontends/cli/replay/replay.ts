import { RoteError } from "../../../base/errors.ts";
import { command } from "../command.ts";
import { workspaceIfAny, YES } from "../decompile/decompile.ts";

export default command({
  takes: "[NAME=VALUE...]",
  summary:
    "Run the decompiled or forked commands: here if the workspace is empty, else in a new one",
  flags: {
    confirm: {
      value: "TOKEN",
      help: "Go on from a write, with the token that it was refused with",
    },
    resume: { help: "Go on from a command that was refused, as for want of a credential" },
    yes: YES,
  },
  examples: ["rote replay repo=beta", "rote replay lab gamma"],
  async run(words, { confirm, resume, yes }, context) {
    const { home } = context;
    const replays = await import("../../../lifecycle/replay.ts");
    const { replayIn } = await import("./replaying.ts");
    const current = await workspaceIfAny(context);
    if (confirm === undefined && !resume) {
      const plan = replays.planReplay(replays.findLog(home, current), { words, yes });
      return replayIn(replays.emptyWorkspace(home, plan.log, current), plan, context);
    }
    if (!current || words.length > 0) {
      throw new RoteError(
        "usage",
        "a replay goes on in its workspace, with the values that it had",
        {
          hint: "leave the values out, and name the workspace with -w NAME",
        },
      );
    }
    return replayIn(current, { ...replays.stoppedReplay(current), confirm }, context);
  },
});
