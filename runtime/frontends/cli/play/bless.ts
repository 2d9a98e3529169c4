import { changeLines } from "../../../actions/call/drift.ts";
import { openPlay } from "../../../api/open_play.ts";
import { plural } from "../../../base/text.ts";
import { bless, type BlessResult } from "../../../lifecycle/drift/bless.ts";
import { command, IGNORED_YES } from "../command.ts";
import { choicesOf, NAME_FLAGS } from "../shared/play_flags.ts";

export default command({
  takes: "PLAY",
  summary: "Show how a Play's operations have changed, and pin them as they are now",
  flags: {
    "dry-run": { help: "Show the changes, and pin nothing" },
    local: { help: "Pin on this machine only, and leave the Play's files as they are" },
    adapter: NAME_FLAGS.adapter,
    offline: NAME_FLAGS.offline,
    yes: IGNORED_YES,
  },
  examples: ["rote play bless latest-comments --dry-run", "rote play bless latest-comments"],
  async run([target], flags, { home, warn }) {
    await using setting = await openPlay(home, target!, { ...choicesOf(flags), warn });
    const data = await bless(setting, { local: flags.local, dryRun: flags["dry-run"] });
    return { data, text: [...changeLines(data.changes), pinsText(data)].join("\n") };
  },
});

function pinsText({ name, path, pins, pinned_in: place, dry_run: isDry }: BlessResult): string {
  if (place === null) return `${name} has nothing to pin anew`;
  const where = place === "package" ? `in ${path}` : "on this machine";
  const verb = isDry ? "would pin" : "pinned";
  return `${verb} ${plural(pins.length, "operation")} of ${name} ${where}`;
}
