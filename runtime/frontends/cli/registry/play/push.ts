import { openPlay } from "../../../../api/open_play.ts";
import { command } from "../../command.ts";
import { choicesOf, NAME_FLAGS } from "../../shared/play_flags.ts";
import { PUSH_FLAGS, pushing, pushOutcome, requestOf } from "../publish.ts";

export default command({
  takes: "PLAY OWNER",
  summary: "Pack a released Play and publish it; a version never changes",
  flags: { ...PUSH_FLAGS, adapter: NAME_FLAGS.adapter },
  examples: ["rote registry play push latest-comments acme --private"],
  async run([target, owner], flags, { home, warn }) {
    const request = await requestOf(owner!, flags, home);
    const setting = await openPlay(home, target!, { ...choicesOf(flags), warn });
    await using _gateway = setting.gateway;
    return pushOutcome(await (await pushing()).pushPlay(setting, request));
  },
});
