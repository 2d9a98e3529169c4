import { findPlay } from "../../../api/open_play.ts";
import { listOf } from "../../../base/text.ts";
import { bump } from "../../../lifecycle/release/versions.ts";
import { command, usageError } from "../command.ts";

export default command({
  takes: "PLAY [major|minor|patch|VERSION]",
  summary: "Raise a Play's version, by default its patch number",
  flags: {
    major: { help: "The same as the argument major" },
    minor: { help: "The same as the argument minor" },
    patch: { help: "The same as the argument patch" },
  },
  examples: ["rote play bump latest-comments minor"],
  async run([target, ...words], flags, context) {
    const levels = Object.entries(flags).filter(([, isSet]) => isSet).map(([level]) => level);
    const [to = "patch", ...more] = new Set([...words, ...levels]);
    if (more.length > 0) throw usageError(`${listOf([to, ...more], "and")} exclude each other`);
    const play = await findPlay(context.home, target!, context);
    const { name, entry: path, version } = await bump(context.home, play, to);
    return {
      data: { name, path, previous: play.version ?? null, version },
      text: `${name} is now ${version}${play.version ? `, and was ${play.version}` : ""}`,
    };
  },
});
