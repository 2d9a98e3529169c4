import { openPlay } from "../../api/wiring.ts";
import { RoteError } from "../../base/errors.ts";
import { plural } from "../../base/text.ts";
import { type Change, LEVELS } from "../../contracts/levels.ts";
import { changeLines } from "../../actions/call/drift.ts";
import type { Blessing } from "../../lifecycle/drift/bless.ts";
import type { Diagnosis } from "../../lifecycle/drift/play_doctor.ts";
import { command } from "./command.ts";
import { choicesOf, NAME_FLAGS } from "./play_flags.ts";

const CHANGES_PER_PLAY = 5;

export const commands = [
  command({
    name: "adapter diff",
    takes: "OLD [NEW]",
    summary:
      "Compare two specs, live services or installed adapters; exit 3 if a change is breaking",
    examples: [
      "rote adapter diff v1.yaml v2.yaml",
      "rote adapter diff schema.graphql graphql+https://example.com/graphql",
      "rote adapter diff tools.json mcp+https://example.com/mcp",
      "rote adapter diff gitea",
    ],
    async run([old, now], _flags, { home, warn }) {
      const { compareSpecs } = await import("../../adapter_admin/compare_specs.ts");
      const data = await compareSpecs(home, { old: old!, now }, warn);
      const breaking = data.changes.filter(({ level }) => level === "breaking");
      const error = breaking.length === 0 ? undefined : new RoteError(
        "drift",
        `the newer spec has ${plural(breaking.length, "breaking change")}`,
        {
          hint: "rote play doctor shows which Plays an installed adapter's changes stop",
          details: { changes: breaking },
        },
      );
      return { data, text: [...changeLines(data.changes), tally(data.changes)].join("\n"), error };
    },
  }),
  command({
    name: "play bless",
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
      const { bless } = await import("../../lifecycle/drift/bless.ts");
      const setting = await openPlay(home, target!, { ...choicesOf(flags), warn });
      await using _gateway = setting.gateway;
      const data = await bless(setting, { local: flags.local, dryRun: flags["dry-run"] });
      return { data, text: [...changeLines(data.changes), outcomeOf(data)].join("\n") };
    },
  }),
  command({
    name: "play doctor",
    takes: "[PLAY...]",
    summary: "Check every Play, or those named, against its APIs; exit 3 if drift stops one",
    flags: {
      adapter: NAME_FLAGS.adapter,
      offline: NAME_FLAGS.offline,
      "allow-drift": NAME_FLAGS["allow-drift"],
    },
    examples: ["rote play doctor", "rote play doctor --allow-drift=compatible"],
    async run(targets, flags, { home, warn }) {
      const { diagnosePlays, verdictOn } = await import("../../lifecycle/drift/play_doctor.ts");
      const plays = await diagnosePlays(home, targets, { ...choicesOf(flags), warn });
      const width = Math.max(...plays.map(({ name }) => name.length));
      const text = plays.flatMap((play) => diagnosisLines(play, width)).join("\n");
      return { data: { plays }, text, error: verdictOn(plays) };
    },
  }),
];

function outcomeOf({ name, path, pins, pinned_in: place, dry_run: isDry }: Blessing): string {
  if (place === null) return `${name} has nothing to pin anew`;
  const where = place === "package" ? `in ${path}` : "on this machine";
  const verb = isDry ? "would pin" : "pinned";
  return `${verb} ${plural(pins.length, "operation")} of ${name} ${where}`;
}

function diagnosisLines(play: Diagnosis, width: number): string[] {
  const { name, status, changes, problems, unpinned, hints } = play;
  const note = unpinned > 0 ? `, ${plural(unpinned, "operation")} not pinned yet` : "";
  const details = [
    ...changeLines(changes, CHANGES_PER_PLAY),
    ...problems,
    ...hints.map((hint) => `hint: ${hint}`),
  ];
  return [`${name.padEnd(width)}  ${status}${note}`, ...details.map((line) => `  ${line}`)];
}

function tally(changes: Change[]): string {
  if (changes.length === 0) return "no changes";
  const counts = LEVELS
    .map((level) => [level, changes.filter((change) => change.level === level).length] as const)
    .filter(([, count]) => count > 0)
    .map(([level, count]) => level === "warning" ? plural(count, level) : `${count} ${level}`);
  return `${plural(changes.length, "change")}: ${counts.join(", ")}`;
}
