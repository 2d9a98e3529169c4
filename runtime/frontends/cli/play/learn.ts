import { learn } from "../../../api/plays.ts";
import { table } from "../../../base/format.ts";
import { clip, oneLine, plural, shellQuote } from "../../../base/text.ts";
import { diffText, type PlayChanges } from "../../../lifecycle/learning/changes.ts";
import type { LearnedPlay } from "../../../lifecycle/learning/learn.ts";
import { command } from "../command.ts";
import { compileReportText, reportOutcome } from "../shared/compile_report.ts";
import { compileOptionsOf, DECISION_FLAGS, PARAMETER_FLAGS } from "../shared/decision_flags.ts";
import { beforeRelease } from "../shared/next_steps.ts";

export default command({
  takes: "PLAY [WORKSPACE...]",
  summary:
    "Compile a Play again from all that it was shown and these workspaces, and show what changed",
  flags: {
    "nothing-to-do": { help: "The stopped run's job needed nothing more" },
    drop: { value: "WORKSPACE", list: true, help: "Forget the demonstration from that workspace" },
    "dry-run": { help: "Show what would change, and change nothing" },
    force: { help: "Replace what was edited by hand, and keep a copy of it" },
    ...PARAMETER_FLAGS,
    ...DECISION_FLAGS,
  },
  examples: [
    "rote play learn cancel-orders cancel-orders-stop-3fa9c1",
    "rote play learn cancel-orders",
    "rote play learn cancel-orders --drop first-try",
  ],
  async run([target, ...named], flags, { ask, workspace }) {
    const { name: _name, description: _description, ...options } = compileOptionsOf(flags);
    const { drop, "nothing-to-do": nothingToDo, "dry-run": dryRun } = flags;
    const workspaces = named.length === 0 && workspace !== undefined ? [workspace] : named;
    const play = await ask(learn, {
      ...options,
      play: target!,
      workspaces,
      drop,
      nothingToDo,
      dryRun,
    });
    const text = [headingOf(play, dryRun), compileReportText(play), ...changeLines(play.changes)];
    if (play.copies) text.push(`a copy of what was edited is in ${play.copies}`);
    if (dryRun || !play.changed) return { data: play, text: text.join("\n") };
    const { hints } = reportOutcome(play, { heading: "", target: target! });
    if (play.unreleased) {
      text.push(`it is a draft again, until rote play release ${shellQuote(target!)}`);
    }
    // To compile again, as after a first compile, would drop the other demonstrations.
    const note = play.questions.length > 0
      ? `after a rote rule, rote play learn ${shellQuote(target!)} applies it`
      : beforeRelease([]);
    return { data: play, text: text.join("\n"), note, hints };
  },
});

function headingOf({ name, path, changed, demonstrations }: LearnedPlay, dryRun: boolean): string {
  const from = plural(demonstrations.length, "demonstration");
  if (!changed) return `${name} ${dryRun ? "would stay" : "stays"} as it is, with ${from}`;
  return `${dryRun ? "would compile" : "compiled"} ${name} from ${from} to ${path}`;
}

function changeLines({ parameters, steps, expectations, diff }: PlayChanges): string[] {
  const named = (noun: string, { added, removed, changed }: PlayChanges["steps"]) => [
    ...added.map((name) => [`new ${noun}`, name]),
    ...changed.map((name) => [`changed ${noun}`, name]),
    ...removed.map((name) => [`removed ${noun}`, name]),
  ];
  const expected = (label: string, some: PlayChanges["expectations"]["added"]) =>
    some.map((
      { step, that, shown },
    ) => [label, clip(oneLine(`${step ? `${step}: ` : ""}${shown ?? that}`), 160)]);
  const rows = [
    ...named("parameter", parameters),
    ...named("step", steps),
    ...expected("no longer expects", expectations.removed),
    ...expected("now expects", expectations.added),
  ];
  return [
    ...rows.length > 0 ? ["what changed:", table(rows, "  ")] : [],
    ...diffText(diff, 30).map((line) => /^[-+] /.test(line) ? `  ${clip(line, 160)}` : line),
  ];
}
