import { release } from "../../../api/plays.ts";
import { shellQuote } from "../../../base/text.ts";
import { command } from "../command.ts";
import { choicesOf, NAME_FLAGS } from "../shared/play_flags.ts";

export default command({
  takes: "PLAY",
  summary: "Pin a Play that has proved itself, give it a version and let searches find it",
  flags: {
    const: {
      value: "WORD",
      repeats: true,
      help: "Accept undecided literals: by ARGUMENT, STEP.ARGUMENT or value, or all",
    },
    adapter: NAME_FLAGS.adapter,
    offline: NAME_FLAGS.offline,
  },
  examples: ["rote play release latest-comments", "rote play release digest --const state"],
  async run([target], flags, { ask }) {
    const input = { ...choicesOf(flags), play: target!, constants: flags.const };
    const { play, changed, runs } = await ask(release, input);
    const { name, entry: path, version = null, digest } = play;
    const label = [name, version ?? []].flat().join(" ");
    return {
      data: { name, path, version, status: "released", digest, changed, runs },
      text: changed ? `released ${label}` : `${label} is released already`,
      hints: changed ? [`rote play search ${shellQuote(name)}`] : [],
    };
  },
});
