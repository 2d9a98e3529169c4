/** Compiling a trace, and replaying what it made against the recording. */
import { openPlay } from "../../api/wiring.ts";
import { RoteError } from "../../base/errors.ts";
import { asText, stringifyJson } from "../../base/json.ts";
import { clip, oneLine, plural } from "../../base/text.ts";
import { admitted } from "../../engine/consent/approval.ts";
import { type CompiledPlay, compilePlay } from "../../lifecycle/compile/compile_play.ts";
import { settlePending } from "../../lifecycle/drafts/pending.ts";
import { differencesOf } from "../../lifecycle/compile/fixture_test.ts";
import { readFixture } from "../../plays/format/fixture.ts";

import { currentWorkspace } from "../../workspace/locate.ts";
import { command } from "./command.ts";
import { DECISION_FLAGS, decisionsOf, PARAMETER_FLAGS, parametersOf } from "./decision_flags.ts";
import { table } from "../../base/format.ts";
import { beforeRelease, firstRun } from "./next_steps.ts";

export const commands = [
  command({
    name: "play compile",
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
  }),
  command({
    name: "play test",
    takes: "PLAY",
    summary: "Replay a compiled Play against its recording, with no API and no process",
    examples: ["rote play test latest-comments"],
    async run([target], _flags, { home, warn }) {
      const setting = await openPlay(home, target!, { warn });
      await using _gateway = setting.gateway;
      const { play } = setting;
      if (play.package) await admitted(setting);
      const fixture = readFixture(play);
      if (!fixture) {
        throw new RoteError("not_found", `${play.name} has no fixture`, {
          hint: "rote play compile keeps one beside the Play; --share-fixture lets it travel",
        });
      }
      const differences = await differencesOf(home, { play }, fixture);
      const data = { name: play.name, requests: fixture.exchanges.length, differences };
      const message = [`${play.name} differs from its recording`, ...differences].join("\n  ");
      if (differences.length > 0) return { data, error: new RoteError("check_failed", message) };
      return {
        data,
        text: `${play.name} made the same ${
          plural(data.requests, "request")
        } and gave the same result`,
      };
    },
  }),
];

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
