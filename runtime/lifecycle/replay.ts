/** Runs a log of commands in an empty workspace, where they take the numbers that they refer to. */
import { RoteError } from "../base/errors.ts";
import { Home } from "../base/home.ts";
import { asText, type JsonObject, own, parseArgumentJson, stringifyJson } from "../base/json.ts";
import { clip, oneLine } from "../base/text.ts";
import { bindParameters, namedValues } from "../plays/format/parameters.ts";
import type { PlayDefinition } from "../plays/format/play.ts";
import { sealVariables } from "../vault/given_values.ts";
import { initWorkspace } from "../workspace/locate.ts";
import { type Workspace, workspaceStorePath } from "../workspace/workspace.ts";
import {
  type CommandLog,
  isProcess,
  type LoggedCommand,
  ownWords,
  type Word,
} from "./log/command_log.ts";
import { commandLines } from "./log/to_shell.ts";
import { lifecycleStore, WorkspaceNote } from "./store.ts";

const HARMLESS_FLAG =
  /^(@\d+ |--(no-net|plain-output|if|for-each)$|--(env|stdin|stdin-file|ok-exit|timeout-ms|until|until-timeout-ms)=)/;

/** How far a replay has come. */
export interface Progress {
  log: CommandLog;
  values: JsonObject;
  /** How many commands are done, and how many responses they left. */
  done: number;
  responses: number;
}

/** Runs one command in the workspace, and throws if it fails. */
export type Executor = (words: string[], folder: string | undefined) => Promise<void>;

export function keepLog(workspace: Workspace, log: CommandLog): void {
  new WorkspaceNote<CommandLog>(workspace, "log").write(log);
}

/** For a workspace that has none of its own, or is yet to be made. */
export function keepLatestLog(home: Home, log: CommandLog): void {
  lifecycleStore(home).run("INSERT OR REPLACE INTO latest_log VALUES (1, ?)", stringifyJson(log));
}

export function findLog(home: Home, workspace: Workspace | undefined): CommandLog {
  const kept = workspace && new WorkspaceNote<CommandLog>(workspace, "log").read();
  if (kept) return kept;
  const latest = lifecycleStore(home).get<{ json: string }>("SELECT json FROM latest_log");
  if (latest) return parseArgumentJson(latest.json) as unknown as CommandLog;
  throw new RoteError("not_found", "there are no commands to replay", {
    hint: "rote decompile PLAY gets those of a Play",
  });
}

export function definitionOf({ name, parameters }: CommandLog): PlayDefinition {
  const nothing = { steps: [], writes: [], describedWrites: [], pins: {}, warnings: [] };
  return { name, description: "", parameters, ...nothing };
}

/** Checks the values, and the consent to its processes, before anything is made or run. */
export function planReplay(
  log: CommandLog,
  { words, yes }: { words: string[]; yes: boolean },
): Progress {
  const definition = definitionOf(log);
  if (log.parameters.length === 0 && words.length > 0) {
    throw new RoteError("invalid_arguments", `${log.name} takes no parameters`);
  }
  const origin = { folder: Deno.cwd(), now: new Date() };
  const values = bindParameters(definition, namedValues(definition, words), origin);
  if (!yes) refuseEffects(log);
  return { log, values, done: 0, responses: 0 };
}

/** The given workspace if nothing was done in it, and else a new one. */
export function emptyWorkspace(
  home: Home,
  log: CommandLog,
  current: Workspace | undefined,
): Workspace {
  if (current && current.responses().length + current.bindings().length === 0) return current;
  const stem = log.name.replace(/[^\w-]+/g, "-").replace(/^[_-]*/, "").slice(0, 50) || "flow";
  let name = `${stem}-replay`;
  for (let count = 2; home.has(workspaceStorePath(name)); count++) name = `${stem}-replay-${count}`;
  const { workspace } = initWorkspace(home, name);
  keepLog(workspace, log);
  return workspace;
}

/** A call that failed has taken an `@N`, after which the numbers of the log no longer hold. */
export function stoppedReplay(workspace: Workspace): Progress {
  const progress = progressOf(workspace).read();
  const isOpen = progress && progress.done < progress.log.commands.length;
  if (isOpen && progress.responses === workspace.responses().length) return progress;
  const reason = isOpen
    ? "it has gained a response since its replay stopped"
    : "no replay stopped there";
  throw new RoteError("usage", `cannot go on in workspace ${workspace.name}: ${reason}`, {
    hint: "rote replay starts again, in a new workspace",
  });
}

export async function replay(
  workspace: Workspace,
  start: Progress,
  execute: Executor,
): Promise<void> {
  const { log } = start;
  const values = await sealVariables(workspace.home, start.values, log.parameters);
  const save = (done: number) =>
    progressOf(workspace).write({ log, values, done, responses: workspace.responses().length });
  for (let at = start.done; at < log.commands.length; at++) {
    save(at);
    await perform(log.commands[at]!, { ...start, values, workspace }, execute)
      .catch((error) => Promise.reject(stoppedAt(error, { workspace, log, at })));
  }
  save(log.commands.length);
}

async function perform(
  command: LoggedCommand,
  { workspace, log, values }: Progress & { workspace: Workspace },
  execute: Executor,
): Promise<void> {
  using cleanUp = new DisposableStack();
  const files = isProcess(command) ? Object.entries(log.resources) : [];
  // The sandbox hides the home, workspace and all, from a process that runs outside it.
  const isOutside = command.folder !== undefined && files.length > 0;
  const root = isOutside ? Deno.makeTempDirSync({ prefix: "rote-replay-" }) : workspace.path;
  if (isOutside) cleanUp.defer(() => Deno.removeSync(root, { recursive: true }));
  for (const [path, text] of files) new Home(root).writeFile(`resources/${path}`, text, 0o755);
  const textOf = (word: Word) =>
    word.map((part) => {
      if (typeof part === "string") return part;
      if ("resources" in part) return `${root}/resources`;
      return asText(own(values, log.parameters[part.position - 1]!.name) ?? "");
    }).join("");
  const words = command.words.map(textOf);
  if (isOutside) words.splice(2, 0, `--allow-read=${root}`);
  await execute(words, isProcess(command) ? textOf(command.folder ?? [workspace.path]) : undefined);
}

function progressOf(workspace: Workspace): WorkspaceNote<Progress> {
  return new WorkspaceNote(workspace, "replay");
}

/** The write guard holds calls back, and nothing else would hold back a process of someone else's. */
function refuseEffects(log: CommandLog): void {
  const lines = commandLines(log).filter((_, at) => needsConsent(log.commands[at]!));
  if (lines.length === 0) return;
  throw new RoteError(
    "approval_required",
    [`${log.name} needs approval to run`, ...lines].join("\n  "),
    {
      hint: "once the user agrees, repeat the command with --yes",
      details: { effects: lines },
    },
  );
}

function needsConsent(command: LoggedCommand): boolean {
  const [, , first, ...flags] = ownWords(command);
  const isHarmless = first === "--read-only" && flags.every((word) => HARMLESS_FLAG.test(word));
  return isProcess(command) && !isHarmless;
}

function stoppedAt(
  error: unknown,
  { workspace, log, at }: { workspace: Workspace; log: CommandLog; at: number },
): unknown {
  if (!(error instanceof RoteError)) return error;
  const { code, message, details } = error;
  const line = clip(oneLine(commandLines(log)[at]!), 120);
  const canGoOn = progressOf(workspace).read()!.responses === workspace.responses().length;
  const hints = details.confirm_token
    ? [`once the user agrees: rote replay --confirm ${details.confirm_token} -w ${workspace.name}`]
    : [error.hint, canGoOn && `rote replay --resume -w ${workspace.name} then goes on from there`];
  return new RoteError(
    code,
    `${message}\n  in command ${at + 1} of ${log.commands.length}: ${line}`,
    {
      hint: hints.filter(Boolean).join("\n") || undefined,
      details,
    },
  );
}
