import { findPlay } from "../../../api/open_play.ts";
import { refuseSecret } from "../../../vault/refuse_secret.ts";
import { command } from "../command.ts";

export default command({
  takes: "PLAY",
  summary: "Print a Play's steps as rote commands, and choose that Play for rote replay",
  examples: ["rote decompile latest-comments", "rote decompile list-issues.sh"],
  async run([target], _flags, context) {
    const { home, warn } = context;
    const { decompile } = await import("../../../lifecycle/replay/decompile.ts");
    const { chooseForReplay } = await import("../../../lifecycle/replay/fork.ts");
    const { workspaceIfAny } = await import("../replay/run_replay.ts");
    const play = await findPlay(home, target!, { warn });
    const [commands, parameters] = [decompile(play), play.parameters.map(({ name }) => name)];
    await refuseSecret(home, commands.join("\n"), "a command");
    chooseForReplay(home, play, await workspaceIfAny(context));
    return {
      data: { name: play.name, parameters, commands },
      text: commands.join("\n"),
      note: ["to run it: rote replay", ...parameters.map((name) => `${name}=VALUE`)].join(" "),
    };
  },
});
