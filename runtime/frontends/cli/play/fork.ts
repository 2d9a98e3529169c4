import { plural } from "../../../base/text.ts";
import { pairsOf } from "../shared/allow_flags.ts";
import { command } from "../command.ts";
import { decompiled, YES } from "../decompile/decompile.ts";

export default command({
  takes: "PLAY",
  summary: "Make a workspace that holds a Play's commands with other values, to go on from there",
  flags: {
    as: { value: "NAME", help: "The workspace's name; by default PLAY-fork" },
    params: { value: "K=V,…", repeats: true, help: "Values in place of its defaults" },
    replay: { help: "Run the commands at once" },
    yes: YES,
  },
  examples: ["rote play fork latest-comments --as beta --params owner=lab,repo=beta --replay"],
  async run([target], flags, context) {
    const { fork, withDefaults } = await import("../../../lifecycle/fork.ts");
    const { planReplay } = await import("../../../lifecycle/replay.ts");
    const { enterWorkspace } = await import("../../../workspace/locate.ts");
    const { play, log: original } = await decompiled(target!, context);
    // A comma starts another pair only before a name and =, so that a list can be a value.
    const pairs = flags.params.flatMap((text) => text.split(/,\s*(?=[A-Za-z_][\w-]*=)/));
    const log = withDefaults(original, pairsOf(pairs, "--params NAME=VALUE,NAME=VALUE"));
    const plan = flags.replay && planReplay(log, { words: [], yes: flags.yes });
    const name = flags.as ?? `${play.name.replace(/[^\w-]+/g, "-").slice(0, 59)}-fork`;
    const workspace = await fork(context.home, { play, log, name });
    if (plan) return (await import("../replay/replaying.ts")).replayIn(workspace, plan, context);
    enterWorkspace(workspace);
    return {
      data: { play: play.name, workspace: name, path: workspace.path, replayed: false },
      text: `workspace ${name} at ${workspace.path} holds ${
        plural(log.commands.length, "command")
      }`,
      hints: [`rote replay -w ${name}`],
    };
  },
});
