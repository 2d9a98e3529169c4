import { findPlay, secretCheck } from "../../../api/wiring.ts";
import { stringifyJson } from "../../../base/json.ts";
import { type Workspace, workspaceStorePath } from "../../../workspace/workspace.ts";
import { command, type Context } from "../command.ts";

export const YES = {
  short: "y",
  help: "Approve its processes that may write or get a secret",
} as const;

export default command({
  takes: "PLAY",
  summary: "Print the rote commands that do a Play's work, and keep them for rote replay",
  examples: ["rote decompile latest-comments", "rote decompile list-issues.sh"],
  async run([target], _flags, context) {
    const { keepLatestLog, keepLog } = await import("../../../lifecycle/replay.ts");
    const { commandLines } = await import("../../../lifecycle/log/to_shell.ts");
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
});

export async function decompiled(target: string, { home, warn }: Context) {
  const play = await findPlay(home, target, { warn });
  // As commands, its steps would reach this machine's adapters and secrets by the names that it chose.
  if (play.package) (await import("../../../lifecycle/release/versions.ts")).requireOwn(home, play);
  const log = (await import("../../../lifecycle/decompile.ts")).decompile(play, warn);
  await secretCheck(home)(stringifyJson(log), "a command");
  return { play, log };
}

export async function workspaceIfAny(
  { home, workspace: asked }: Context,
): Promise<Workspace | undefined> {
  const { currentWorkspaceName, openWorkspace } = await import("../../../workspace/locate.ts");
  const name = currentWorkspaceName(home, asked);
  const isGone = name === undefined || (asked === undefined && !home.has(workspaceStorePath(name)));
  return isGone ? undefined : openWorkspace(home, name);
}
