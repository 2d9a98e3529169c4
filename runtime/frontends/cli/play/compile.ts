import { table } from "../../../base/format.ts";
import { asText, stringifyJson } from "../../../base/json.ts";
import { clip, oneLine } from "../../../base/text.ts";
import { type CompiledPlay, compilePlay } from "../../../lifecycle/compile/compile_play.ts";
import { settlePending } from "../../../lifecycle/drafts/pending.ts";
import { currentWorkspace } from "../../../workspace/locate.ts";
import { command } from "../command.ts";
import {
  DECISION_FLAGS,
  decisionsOf,
  PARAMETER_FLAGS,
  parametersOf,
} from "../shared/decision_flags.ts";
import { beforeRelease, firstRun } from "../shared/next_steps.ts";

export default command({
  takes: "[WORKSPACE]",
  summary: "Turn a workspace's trace into a Play, with no model, and prove it against the trace",
  flags: {
    name: { value: "NAME", help: "The Play's name; by default the workspace's" },
    ...PARAMETER_FLAGS,
    ...DECISION_FLAGS,
    description: { value: "TEXT", help: "By default, the summaries of its operations" },
    "share-fixture": {
      help: "Put the recorded responses into the package, and not only beside it",
    },
    force: { help: "Replace a different Play of that name" },
  },
  examples: [
    "rote play compile triage --name latest-comments --params owner,repo",
    "rote play compile triage --param repo=alpha --const owner --bind '@3.index=@2{.[0].number}'",
  ],
  async run([name], flags, { home, workspace: asked, warn }) {
    const workspace = await currentWorkspace(home, name ?? asked);
    const play = await compilePlay(workspace, {
      name: flags.name,
      description: flags.description,
      force: flags.force,
      ...parametersOf(flags),
      ...decisionsOf(flags),
      shareFixture: flags["share-fixture"],
    });
    settlePending(workspace);
    for (const { step, argument, value } of play.undecided) {
      const twin = play.parameters.find((one) => asText(one.default) === asText(value));
      if (twin) {
        warn(
          `${argument} of ${step} stays ${
            asText(value)
          } whatever ${twin.name} is: was "$${twin.name}" meant?`,
        );
      }
    }
    if (workspace.awaitsConfirmation() && !play.steps.some(({ write }) => write)) {
      warn(`${play.name} writes nothing: a write that was never confirmed is not in the trace`);
    }
    const run = firstRun(play.name, {
      needsValues: play.parameters.some(({ advice }) => advice),
      writes: play.steps.some(({ write }) => write),
    });
    const note = beforeRelease(play.undecided.map(({ argument }) => argument));
    return { data: play, text: describe(play), note, hints: [run] };
  },
});

function describe(play: CompiledPlay): string {
  const { name, path, parameters, steps, result, omitted, undecided, notes } = play;
  const show = (value: unknown) => clip(stringifyJson(value), 60);
  const sections: [string, string[]][] = [
    [
      "parameter",
      parameters.map((one) =>
        `${one.name}: ${one.type}${
          one.advice ? `, with no default: ${one.advice}` : ` = ${show(one.default)}`
        }`
      ),
    ],
    [
      "step",
      steps.map(({ name, id, write, for_each, all_pages }) =>
        [
          `${name} from @${id}`,
          write && "a write",
          all_pages && "all pages",
          for_each && `for each of @${for_each.over} ${clip(oneLine(for_each.query), 80)}`,
        ]
          .filter(Boolean).join(", ")
      ),
    ],
    [
      "literal",
      undecided.map(({ step, argument, value }) => `${step}.${argument} = ${show(value)}`),
    ],
    ["check", notes.map(({ step, message }) => `${step} ${oneLine(message)}`)],
    ["result", [
      `@${result.id} ${clip(oneLine(result.query), 100)}${
        result.transformed ? ", then TypeScript" : ""
      }`,
    ]],
    [
      "left out",
      [omitted.map(({ id, reason }) => `@${id} (${reason})`).join(", ")].filter(Boolean),
    ],
  ];
  const rows = sections.flatMap(([label, lines]) => lines.map((line) => [label, line]));
  return `compiled ${name} to ${path}\n${table(rows, "  ")}`;
}
