import { findPlay } from "../../../api/open_play.ts";
import { command } from "../command.ts";
import { REPLAY_FLAGS, runReplay } from "../replay/run_replay.ts";
import { pairsOf } from "../shared/allow_flags.ts";

export default command({
  takes: "PLAY",
  summary: "Make a workspace to replay a Play in with other values, and go on from there",
  flags: {
    as: { value: "NAME", help: "The workspace's name; by default PLAY-fork" },
    params: { value: "K=V,…", repeats: true, help: "Values in place of its defaults" },
    replay: { help: "Replay it at once" },
    ...REPLAY_FLAGS,
  },
  examples: ["rote play fork latest-comments --as beta --params owner=lab,repo=beta --replay"],
  async run([target], flags, context) {
    const { home, warn } = context;
    const { fork, workspaceStem } = await import("../../../lifecycle/replay/fork.ts");
    const { planReplay } = await import("../../../lifecycle/replay/replay.ts");
    const { enterWorkspace } = await import("../../../workspace/locate.ts");
    const play = await findPlay(home, target!, { warn });
    // A comma starts another pair only before a name and =, so that a list can be a value.
    const pairs = flags.params.flatMap((text) => text.split(/,\s*(?=[A-Za-z_][\w-]*=)/));
    const values = pairsOf(pairs, "--params NAME=VALUE,NAME=VALUE");
    const name = flags.as ?? `${workspaceStem(play)}-fork`;
    if (flags.replay) {
      return runReplay(play.entry, { flags, context }, async (setting) => ({
        state: await planReplay(setting, { chosen: values, words: [] }),
        workspace: await fork(home, play, { name, values }),
      }));
    }
    const workspace = await fork(home, play, { name, values });
    enterWorkspace(workspace);
    return {
      data: { play: play.name, workspace: name, path: workspace.path, replayed: false },
      text: `workspace ${name} at ${workspace.path} is ready to replay ${play.name}`,
      hints: [`rote replay -w ${name}`],
    };
  },
});
