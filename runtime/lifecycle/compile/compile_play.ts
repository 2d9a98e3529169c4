/** Compiles workspaces and installs the Play in the home. */
import { RoteError, unlessMissing } from "../../base/errors.ts";
import { checkName, type Home } from "../../base/home.ts";
import { asText } from "../../base/json.ts";
import type { Decisions, Recording, TraceDecisions } from "../../compiler/decisions.ts";
import type { CompileReport } from "../../compiler/report.ts";
import { LOCAL_FIXTURE, SHARED_FIXTURE } from "../../plays/format/fixture.ts";
import { FLOWS, SCRIPT_FILE } from "../../plays/library/names.ts";
import { SHAPES_FILE } from "../../plays/format/play.ts";
import { replaceFiles } from "../../plays/library/atomic_write.ts";
import { tryQuery } from "../../workspace/querying.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { requireWhole } from "../replay/replayed_play.ts";
import { noteDiscovery } from "./discovery_cost.ts";
import { provenPlay } from "./proven_play.ts";
import { addOutputs, readRecording } from "./recording.ts";
import { asRecorded } from "./sealed_values.ts";

/** The compile operation in api/plays.ts says what each option means. */
export interface CompileRequest extends Partial<Decisions & Omit<TraceDecisions, "result">> {
  /** Further demonstrations of the same job. Each `@N` and literal above is of the first one. */
  others?: Workspace[];
  result?: { id: number; query: string };
  shareFixture?: boolean;
  force?: boolean;
  /** Is told of what is more likely a mistake in the recording than meant. */
  warn?(message: string): void;
}

/** A compiled Play: where it is, and what went into it. */
export interface CompiledPlay extends CompileReport {
  name: string;
  path: string;
}

export async function compilePlay(workspace: Workspace, options: CompileRequest) {
  const { name, files, report } = await buildPlay(workspace, options);
  installPlay(workspace.home, { name, files, force: options.force });
  noteDiscovery(workspace, name);
  return { name, path: workspace.home.path(`${FLOWS}/${name}/main.ts`), ...report };
}

/** Gives the files of the package by their paths within it, and installs nothing. */
export async function buildPlay(workspace: Workspace, options: CompileRequest) {
  const { home } = workspace;
  const { description, params, param = {}, shareFixture, others = [] } = options;
  const { constants = [], bind = [], keep = [] } = options;
  const name = checkPlayName(options.name ?? workspace.name);
  const result = options.result && (await tryQuery(workspace, options.result)).record;
  const recording = await recordingFor(name, workspace, { constants, bind, keep, result });
  const recordings = [recording];
  for (const other of others) recordings.push(await recordingFor(name, other));
  const { files, report } = await provenPlay(home, recordings, {
    name,
    description,
    params: [...new Set(params)],
    param: await asRecorded(param, { home, recording }),
    shareFixture,
  });
  for (const doubt of doubtsAbout(report, [workspace, ...others])) options.warn?.(doubt);
  return { name, files, report };
}

/** All that the compiler takes of a workspace, for the Play of that name. */
export async function recordingFor(
  name: string,
  workspace: Workspace,
  decisions: TraceDecisions = { constants: [], bind: [], keep: [] },
): Promise<Recording> {
  const named = [...decisions.keep, decisions.result?.response];
  const recording = readRecording(workspace, { name, named });
  requireWhole(workspace, recording.responses);
  await addOutputs(recording, workspace);
  return { ...recording, decisions };
}

export function checkPlayName(name: string): string {
  if (!SCRIPT_FILE.test(checkName("Play", name))) return name;
  throw new RoteError("usage", `${name} would be taken for a file's name`, {
    hint: `--name ${name.replace(SCRIPT_FILE, "")}`,
  });
}

function* doubtsAbout({ undecided, parameters, steps }: CompileReport, workspaces: Workspace[]) {
  for (const { step, argument, value } of undecided) {
    const text = asText(value);
    const { name } = parameters.find((one) => asText(one.default) === text) ?? {};
    if (name) {
      yield `${argument} of ${step} stays ${text} whatever ${name} is: was "$${name}" meant?`;
    }
  }
  if (workspaces.some((one) => one.awaitsConfirmation()) && !steps.some(({ write }) => write)) {
    yield "the Play writes nothing: a write that was never confirmed is not in the trace";
  }
}

/** main.ts goes last: a folder without it is no Play, so a crash leaves none half installed. */
export function installPlay(
  home: Home,
  play: { name: string; files: Record<string, string>; force?: boolean },
): void {
  const folder = `${FLOWS}/${play.name}`;
  const { "main.ts": main, ...resources } = play.files;
  // Its scripts can have been edited too. The other files are records, and follow the trace.
  const edited = Object.entries(play.files).filter(([path]) => !path.endsWith(".json"))
    .some(([path, text]) => holdsOtherText(home.path(`${folder}/${path}`), text));
  if (edited && home.has(`${folder}/main.ts`) && !play.force) {
    throw new RoteError("already_exists", `a different Play named ${play.name} exists already`, {
      hint: "--force replaces it, edits and all; --name gives this one another name",
    });
  }
  const stale = [LOCAL_FIXTURE, SHARED_FIXTURE, SHAPES_FILE, "deps.toml"]
    .filter((path) => !(path in resources));
  const files = Object.entries(resources).map(([path, text]) => (
    { path, text, mode: path === LOCAL_FIXTURE ? 0o600 : text.startsWith("#!") ? 0o755 : 0o644 }
  ));
  home.prepare(`${folder}/main.ts`);
  ignoreRecording(home, folder);
  replaceFiles(home.path(folder), [...files, { path: "main.ts", text: main!, mode: 0o755 }], () => {
    // Left in place, the old main.ts could be found among the files of the new one.
    for (const path of edited ? ["main.ts", ...stale] : stale) {
      unlessMissing(() => Deno.removeSync(home.path(`${folder}/${path}`)));
    }
  });
}

export function holdsOtherText(path: string, text: string): boolean {
  return (unlessMissing(() => Deno.readTextFileSync(path)) ?? text) !== text;
}

/** Users keep their Plays in git, and the recorded responses can hold private data. */
function ignoreRecording(home: Home, folder: string): void {
  const [file, line] = [`${folder}/.gitignore`, `${LOCAL_FIXTURE.split("/")[0]}/`];
  const text = unlessMissing(() => Deno.readTextFileSync(home.path(file))) ?? "";
  if (text.split(/\r?\n/).includes(line)) return;
  home.writeFile(file, `${text}${/[^\n]$/.test(text) ? "\n" : ""}${line}\n`, 0o644);
}
