import { openPlay, STEP_KINDS } from "../../api/wiring.ts";
import { admitted, requireApproval } from "../../engine/consent/approval.ts";
import { prepare } from "../../engine/prepare.ts";
import { PlayStore } from "../../plays/library/store.ts";
import { command } from "./command.ts";
import { INSTANCE_FLAGS } from "./play_flags.ts";
import { choicesOf, NAME_FLAGS, runCommand, shortRunCommand } from "./play_run.ts";

export const commands = [
  runCommand,
  shortRunCommand,
  command({
    name: "play approve",
    takes: "PLAY",
    summary:
      "Allow a Play's writes and secrets, and let workers run it, until it or its adapters change",
    flags: { ...NAME_FLAGS, ...INSTANCE_FLAGS },
    examples: ["rote play approve close-stale"],
    async run([target], flags, { home, warn }) {
      const setting = await openPlay(home, target!, { ...choicesOf(flags), warn });
      await using _gateway = setting.gateway;
      let shown: string[] = [];
      const { setting: bound } = await admitted(setting, (lines) => Boolean(shown = lines));
      const effects = await requireApproval(await prepare(bound, STEP_KINDS), () => true);
      const { digestToApprove, treeOf } = await import("../../engine/play_tree.ts");
      const { play: { entry }, adapters, secrets, profiles } = bound;
      new PlayStore(home).serve(await digestToApprove(await treeOf(bound)), {
        entry,
        adapters,
        secrets,
        profiles,
      });
      const { name, package: around, digest: ownDigest } = setting.play;
      const digest = around?.digest ?? ownDigest;
      const text = shown.length > 0
        ? `${name} is approved to ${shown.join("\n")}`
        : effects.length > 0
        ? [`${name} is approved to`, ...effects].join("\n  ")
        : `${name} ${
          around
            ? "is approved already"
            : "only reads, and needs no approval here; workers may now run it"
        }`;
      return { data: { name, digest, effects }, text };
    },
  }),
  command({
    name: "play inspect",
    takes: "PLAY",
    summary: "Show a Play's inputs, credentials, reads, writes and graph, and run nothing",
    flags: { adapter: NAME_FLAGS.adapter, ...INSTANCE_FLAGS },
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
      const { FRONTMATTER_SCHEMA: schema } = await import(
        "../../plays/format/frontmatter_schema.ts"
      );
      return { data: { schema }, text: JSON.stringify(schema, null, 2) };
    },
  }),
];
