/** Runs the commands of a replay as if each had been typed. */
import { RoteError, unlessMissing } from "../../../base/errors.ts";
import { plural } from "../../../base/text.ts";
import { type Progress, replay } from "../../../lifecycle/replay.ts";
import { enterWorkspace } from "../../../workspace/locate.ts";
import type { Workspace } from "../../../workspace/workspace.ts";
import type { Context, Outcome } from "../command.ts";
import { parseCommandLine } from "../parse.ts";
import { expand, loadCommand, splitName } from "../table.ts";

/** `confirm` is for the first command, which is the write that the replay stopped at. */
export async function replayIn(
  workspace: Workspace,
  { confirm, ...start }: Progress & { confirm?: string },
  context: Context,
): Promise<Outcome> {
  const { name, path } = workspace;
  const texts: string[] = [];
  const flags = confirm === undefined ? [] : [`--confirm=${confirm}`];
  let result: unknown = null;
  enterWorkspace(workspace);
  const error = await replay(workspace, start, async (words, folder) => {
    using _place = inFolder(folder);
    const outcome = await dispatch([...words, ...flags.splice(0)], { ...context, workspace: name });
    if (outcome.text !== undefined) texts.push(outcome.text);
    if (outcome.error) throw outcome.error;
    result = valueIn(outcome);
  }).catch((error) => error instanceof RoteError ? error : Promise.reject(error));
  const responses = workspace.responses().length;
  const { log, values: parameters } = start;
  const ending = `workspace ${name} at ${path} holds ${plural(responses, "response")}`;
  return {
    data: {
      play: log.name,
      workspace: name,
      path,
      replayed: !error,
      parameters,
      responses,
      result: error ? null : result,
    },
    text: [ending, ...texts].join("\n"),
    error: error ?? undefined,
  };
}

async function dispatch(typed: string[], context: Context): Promise<Outcome> {
  const argv = expand(typed);
  const found = splitName(argv);
  if (!found) throw (await import("../help/pages.ts")).unknownCommand(argv);
  const command = await loadCommand(found.name);
  const { words, flags, afterDashes } = await parseCommandLine(command, found.rest);
  // However a script spells it, its processes do not leave the sandbox.
  const confined = { ...flags, "no-sandbox": false };
  return command.run(words, confined, { ...context, afterDashes });
}

/** What a query found, which is the result if that query is the last command. */
function valueIn({ data }: Outcome): unknown {
  const { values } = (typeof data === "function" ? data() : data) as { values?: unknown[] };
  return values?.length === 1 ? values[0] : values ?? null;
}

function inFolder(folder: string | undefined): Disposable {
  const before = Deno.cwd();
  if (folder !== undefined && !unlessMissing(() => Deno.statSync(folder).isDirectory)) {
    throw new RoteError("not_found", `there is no folder ${folder} to run it in`);
  }
  Deno.chdir(folder ?? before);
  return { [Symbol.dispose]: () => Deno.chdir(before) };
}
