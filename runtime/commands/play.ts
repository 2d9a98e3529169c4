import { openPlay, STEP_KINDS } from "../app.ts";
import { RoteError } from "../base/errors.ts";
import { asText, compareText, stringifyJson } from "../base/json.ts";
import { clip, oneLine } from "../base/text.ts";
import { requireApproval } from "../engine/approval.ts";
import { prepare } from "../engine/prepare.ts";
import type { CompiledPlay } from "../lifecycle/compile_play.ts";
import { loadPlay } from "../plays/library.ts";
import { listPlays } from "../plays/names.ts";
import { command, responseNumber } from "./command.ts";
import { table } from "./format.ts";
import { choicesOf, NAME_FLAGS, runCommand, shortRunCommand } from "./play_run.ts";

export const commands = [
  command({
    name: "play compile",
    takes: "[WORKSPACE]",
    summary: "Turn a workspace's trace into a Play, with no model",
    flags: {
      name: { value: "NAME", help: "The Play's name; by default the workspace's" },
      params: { value: "A,B", list: true, help: "The variables that become parameters" },
      result: { value: "'@N QUERY'", help: "The Play's result; by default the last query" },
      keep: { value: "@N", list: true, help: "Keep a read that nothing uses" },
      description: { value: "TEXT", help: "By default, the summaries of its operations" },
      force: { help: "Replace a different Play of that name" },
    },
    examples: ["rote play compile triage --name latest-comments --params owner,repo"],
    async run([name], flags, { home, workspace, warn }) {
      const { currentWorkspace } = await import("../workspace/locate.ts");
      const { compilePlay } = await import("../lifecycle/compile_play.ts");
      const play = await compilePlay(await currentWorkspace(home, name ?? workspace), {
        ...flags,
        keep: flags.keep.map(responseNumber),
        result: flags.result === undefined ? undefined : resultOf(flags.result),
      });
      for (const { step, argument, value } of play.constants) {
        const twin = play.parameters.find((one) => asText(one.default) === asText(value));
        if (twin) {
          warn(
            `${argument} of ${step} stays ${
              asText(value)
            } whatever ${twin.name} is: was "$${twin.name}" meant?`,
          );
        }
      }
      return { data: play, text: describe(play), hints: [`rote play run ${play.name}`] };
    },
  }),
  runCommand,
  shortRunCommand,
  command({
    name: "play approve",
    takes: "PLAY",
    summary: "Allow a Play's writes and secrets, until the Play or its adapters change",
    flags: NAME_FLAGS,
    examples: ["rote play approve close-stale"],
    async run([target], flags, { home, warn }) {
      const setting = await openPlay(home, target!, { ...choicesOf(flags), warn });
      await using _gateway = setting.gateway;
      const effects = await requireApproval(await prepare(setting, STEP_KINDS), () => true);
      const { name, digest } = setting.play;
      const text = effects.length > 0
        ? [`${name} is approved to`, ...effects].join("\n  ")
        : `${name} only reads, and needs no approval`;
      return { data: { name, digest, effects }, text };
    },
  }),
  command({
    name: "play inspect",
    takes: "PLAY",
    summary: "Show a Play's inputs, credentials, reads, writes and graph, and run nothing",
    flags: { adapter: NAME_FLAGS.adapter },
    examples: ["rote play inspect latest-comments"],
    async run([target], flags, { home, warn }) {
      const setting = await openPlay(home, target!, { ...choicesOf(flags), warn });
      return (await import("./play_view.ts")).inspection(setting);
    },
  }),
  command({
    name: "play schema",
    summary: "Print the JSON Schema of a Play's frontmatter",
    examples: ["rote play schema"],
    async run() {
      const { FRONTMATTER_SCHEMA: schema } = await import("../plays/frontmatter_schema.ts");
      return { data: { schema }, text: JSON.stringify(schema, null, 2) };
    },
  }),
  command({
    name: "play list",
    summary: "List the Plays that can be run by name",
    examples: ["rote play list"],
    async run(_words, _flags, { home, warn }) {
      const plays = [];
      const found = (await listPlays(home)).sort((a, b) => compareText(a.name, b.name));
      for (const { name, path } of found) {
        try {
          const { description, parameters } = await loadPlay(home, path);
          plays.push({ name, path, description, parameters: parameters.map((one) => one.name) });
        } catch (error) {
          if (!(error instanceof RoteError)) throw error;
          warn(error.message);
        }
      }
      const rows = plays.map((
        play,
      ) => [play.name, play.parameters.join(" "), clip(oneLine(play.description), 90)]);
      return { data: { plays }, text: table(rows) };
    },
  }),
];

function resultOf(typed: string): { id: number; query: string } {
  const [, address, spaced, braced] = /^(@\d+)(?:\s+(.*)|\{(.*)\})?$/s.exec(typed.trim()) ?? [];
  if (address !== undefined) return { id: responseNumber(address), query: spaced ?? braced ?? "." };
  throw new RoteError("usage", "--result must be a response and a query", {
    hint: "for instance --result '@4 map(.body)'",
  });
}

function describe(
  { name, path, parameters, steps, result, omitted, constants }: CompiledPlay,
): string {
  const show = (value: unknown) => clip(stringifyJson(value), 60);
  const sections: [string, string[]][] = [
    ["parameter", parameters.map((one) => `${one.name}: ${one.type} = ${show(one.default)}`)],
    ["step", steps.map((step) => `${step.name} from @${step.id}${step.write ? ", a write" : ""}`)],
    [
      "constant",
      constants.map(({ step, argument, value }) => `${step} ${argument} = ${show(value)}`),
    ],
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
