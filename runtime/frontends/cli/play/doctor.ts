import { changeLines } from "../../../actions/call/drift.ts";
import { plural } from "../../../base/text.ts";
import { diagnosePlays, type Diagnosis, verdictOn } from "../../../lifecycle/drift/play_doctor.ts";
import { command } from "../command.ts";
import { choicesOf, NAME_FLAGS } from "../shared/play_flags.ts";

const CHANGES_PER_PLAY = 5;

export default command({
  takes: "[PLAY...]",
  summary: "Check every Play, or those named, against its APIs; exit 3 if drift stops one",
  flags: {
    adapter: NAME_FLAGS.adapter,
    offline: NAME_FLAGS.offline,
    "allow-drift": NAME_FLAGS["allow-drift"],
  },
  examples: ["rote play doctor", "rote play doctor --allow-drift=compatible"],
  async run(targets, flags, { home, warn }) {
    const plays = await diagnosePlays(home, targets, { ...choicesOf(flags), warn });
    const width = Math.max(...plays.map(({ name }) => name.length));
    const text = plays.flatMap((play) => diagnosisLines(play, width)).join("\n");
    return { data: { plays }, text, error: verdictOn(plays) };
  },
});

function diagnosisLines(play: Diagnosis, width: number): string[] {
  const { name, status, changes, problems, unpinned, hints } = play;
  const note = unpinned > 0 ? `, ${plural(unpinned, "operation")} not pinned yet` : "";
  const hintLines = hints.map((hint) => `hint: ${hint}`);
  const details = [...changeLines(changes, CHANGES_PER_PLAY), ...problems, ...hintLines];
  return [`${name.padEnd(width)}  ${status}${note}`, ...details.map((line) => `  ${line}`)];
}
