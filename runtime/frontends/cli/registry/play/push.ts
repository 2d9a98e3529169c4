import { openPlay } from "../../../../api/open_play.ts";
import { pushPlay } from "../../../../registry/client/push.ts";
import { command } from "../../command.ts";
import { choicesOf, NAME_FLAGS } from "../../shared/play_flags.ts";
import { PUSH_FLAGS, pushOutcome, pushRequestOf } from "../publish.ts";

export default command({
  takes: "PLAY OWNER",
  summary: "Pack a released Play and publish it; a version never changes",
  flags: { ...PUSH_FLAGS, adapter: NAME_FLAGS.adapter },
  examples: ["rote registry play push latest-comments acme --private"],
  async run([target, owner], flags, { home, warn }) {
    const request = await pushRequestOf(owner!, flags, home);
    await using setting = await openPlay(home, target!, { ...choicesOf(flags), warn });
    return pushOutcome(await pushPlay(setting, request));
  },
});
