import { openPlay } from "../../../api/open_play.ts";
import { command } from "../command.ts";
import { choicesOf, INSTANCE_FLAGS, NAME_FLAGS } from "../shared/play_flags.ts";
import { inspection } from "./view.ts";

export default command({
  takes: "PLAY",
  summary: "Show a Play's inputs, credentials, reads, writes and graph, and run nothing",
  flags: { adapter: NAME_FLAGS.adapter, ...INSTANCE_FLAGS },
  examples: ["rote play inspect latest-comments"],
  async run([target], flags, { home, warn }) {
    return inspection(await openPlay(home, target!, { ...choicesOf(flags), warn }));
  },
});
