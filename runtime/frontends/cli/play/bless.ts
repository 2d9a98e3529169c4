import { changeLines } from "../../../actions/call/drift.ts";
import { openPlay } from "../../../api/open_play.ts";
import { plural } from "../../../base/text.ts";
import type { BlessResult } from "../../../lifecycle/drift/bless.ts";
import { command } from "../command.ts";
import { choicesOf, NAME_FLAGS } from "../shared/play_flags.ts";

export default command({
  takes: "PLAY",
  summary: "Show how a Play's operations have changed, and pin them as they are now",
  flags: {
    "dry-run": { help: "Show the changes, and pin nothing" },
    local: { help: "Pin on this machine only, and leave the Play's files as they are" },
    adapter: NAME_FLAGS.adapter,
    offline: NAME_FLAGS.offline,
    yes: { short: "y", help: "Accepted for scripts; the command asks nothing" },
  },
  examples: ["rote play bless latest-comments --dry-run", "rote play bless latest-comments"],
  async run([target], flags, { home, warn }) {
    const { bless } = await import("../../../lifecycle/drift/bless.ts");
    const setting = await openPlay(home, target!, { ...choicesOf(flags), warn });
    await using _gateway = setting.gateway;
    const data = await bless(setting, { local: flags.local, dryRun: flags["dry-run"] });
    return { data, text: [...changeLines(data.changes), outcomeOf(data)].join("\n") };
  },
});

function outcomeOf({ name, path, pins, pinned_in: place, dry_run: isDry }: BlessResult): string {
  if (place === null) return `${name} has nothing to pin anew`;
  const where = place === "package" ? `in ${path}` : "on this machine";
  const verb = isDry ? "would pin" : "pinned";
  return `${verb} ${plural(pins.length, "operation")} of ${name} ${where}`;
}
