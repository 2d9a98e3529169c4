import { findPlay, secretCheck } from "../../api/wiring.ts";
import { RoteError } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { plural } from "../../base/text.ts";
import { storeOf, type Workspace } from "../../workspace/workspace.ts";
import { pairsOf } from "./allow_flags.ts";
import { command, type Context } from "./command.ts";

const YES = { short: "y", help: "Approve its processes that may write or get a secret" } as const;

export const commands = [
  command({
    name: "play fork",
    takes: "PLAY",
    summary: "Make a workspace that holds a Play's commands with other values, to go on from there",
    flags: {
      as: { value: "NAME", help: "The workspace's name; by default PLAY-fork" },
      params: { value: "K=V,…", repeats: true, help: "Values in place of its defaults" },
      replay: { help: "Run the commands at once" },
      yes: YES,
    },
    examples: ["rote play fork latest-comments --as beta --params owner=lab,repo=beta --replay"],
    async run([target], flags, context) {
      const { fork, withDefaults } = await import("../../lifecycle/fork.ts");
      const { planReplay } = await import("../../lifecycle/replay.ts");
      const { enterWorkspace } = await import("../../workspace/locate.ts");
      const { play, log: original } = await decompiled(target!, context);
      // A comma starts another pair only before a name and =, so that a list can be a value.
      const pairs = flags.params.flatMap((text) => text.split(/,\s*(?=[A-Za-z_][\w-]*=)/));
      const log = withDefaults(original, pairsOf(pairs, "--params NAME=VALUE,NAME=VALUE"));
      const plan = flags.replay && planReplay(log, { words: [], yes: flags.yes });
      const name = flags.as ?? `${play.name.replace(/[^\w-]+/g, "-").slice(0, 59)}-fork`;
      const workspace = await fork(context.home, { play, log, name });
      if (plan) return (await import("./replaying.ts")).replayIn(workspace, plan, context);
      enterWorkspace(workspace);
      return {
        data: { play: play.name, workspace: name, path: workspace.path, replayed: false },
        text: `workspace ${name} at ${workspace.path} holds ${
          plural(log.commands.length, "command")
        }`,
        hints: [`rote replay -w ${name}`],
      };
    },
  }),
  command({
    name: "decompile",
    takes: "PLAY",
    summary: "Print the rote commands that do a Play's work, and keep them for rote replay",
    examples: ["rote decompile latest-comments", "rote decompile list-issues.sh"],
    async run([target], _flags, context) {
      const { keepLatestLog, keepLog } = await import("../../lifecycle/replay.ts");
      const { commandLines } = await import("../../lifecycle/log/to_shell.ts");
      const { log } = await decompiled(target!, context);
      const workspace = await workspaceIfAny(context);
      if (workspace) keepLog(workspace, log);
      keepLatestLog(context.home, log);
      const [commands, parameters] = [commandLines(log), log.parameters.map(({ name }) => name)];
      return {
        data: { name: log.name, parameters, commands },
        text: commands.join("\n"),
        note: ["to run them: rote replay", ...parameters.map((name) => `${name}=VALUE`)].join(" "),
      };
    },
  }),
  command({
    name: "replay",
    takes: "[NAME=VALUE...]",
    summary:
      "Run the decompiled or forked commands: here if the workspace is empty, else in a new one",
    flags: {
      confirm: {
        value: "TOKEN",
        help: "Go on from a write, with the token that it was refused with",
      },
      resume: { help: "Go on from a command that was refused, as for want of a credential" },
      yes: YES,
    },
    examples: ["rote replay repo=beta", "rote replay lab gamma"],
    async run(words, { confirm, resume, yes }, context) {
      const { home } = context;
      const replays = await import("../../lifecycle/replay.ts");
      const { replayIn } = await import("./replaying.ts");
      const current = await workspaceIfAny(context);
      if (confirm === undefined && !resume) {
        const plan = replays.planReplay(replays.findLog(home, current), { words, yes });
        return replayIn(replays.emptyWorkspace(home, plan.log, current), plan, context);
      }
      if (!current || words.length > 0) {
        throw new RoteError(
          "usage",
          "a replay goes on in its workspace, with the values that it had",
          {
            hint: "leave the values out, and name the workspace with -w NAME",
          },
        );
      }
      return replayIn(current, { ...replays.stoppedReplay(current), confirm }, context);
    },
  }),
];

async function decompiled(target: string, { home, warn }: Context) {
  const play = await findPlay(home, target, { warn });
  // As commands, its steps would reach this machine's adapters and secrets by the names that it chose.
  if (play.package) (await import("../../lifecycle/release/versions.ts")).requireOwn(home, play);
  const log = (await import("../../lifecycle/decompile.ts")).decompile(play, warn);
  await secretCheck(home)(stringifyJson(log), "a command");
  return { play, log };
}

async function workspaceIfAny({ home, workspace: asked }: Context): Promise<Workspace | undefined> {
  const { currentWorkspaceName, openWorkspace } = await import("../../workspace/locate.ts");
  const name = currentWorkspaceName(home, asked);
  const isGone = name === undefined || (asked === undefined && !home.has(storeOf(name)));
  return isGone ? undefined : openWorkspace(home, name);
}
