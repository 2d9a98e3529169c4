import { openPlay, STEP_KINDS } from "../app.ts";
import { RoteError } from "../base/errors.ts";
import { compareText } from "../base/json.ts";
import { clip, oneLine } from "../base/text.ts";
import { requireApproval } from "../engine/approval.ts";
import { prepare } from "../engine/prepare.ts";

import { loadPlay } from "../plays/library.ts";
import { listPlays } from "../plays/names.ts";
import { command } from "./command.ts";
import { table } from "./format.ts";
import { choicesOf, NAME_FLAGS, runCommand, shortRunCommand } from "./play_run.ts";

export const commands = [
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
