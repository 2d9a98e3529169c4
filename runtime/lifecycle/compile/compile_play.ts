/** Compiles workspaces and installs the Play in the home. */
import { RoteError } from "../../base/errors.ts";
import { checkName } from "../../base/home.ts";
import { asText } from "../../base/json.ts";
import type { Decisions, Recording, TraceDecisions } from "../../compiler/decisions.ts";
import type { CompileReport } from "../../compiler/report.ts";
import { FLOWS, SCRIPT_FILE } from "../../plays/library/names.ts";
import { tryQuery } from "../../workspace/querying.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { requireWhole } from "../replay/replayed_play.ts";
import { noteDiscovery } from "./discovery_cost.ts";
import { installPlay, type PlaySources } from "./install.ts";
import { provenPlay } from "./proven_play.ts";
import { addOutputs, type HeldPayload, readRecording } from "./recording.ts";
import { asRecorded, hashMarksIn, hashRecordedMarks } from "./sealed_values.ts";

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
  const { name, files, report, sources } = await buildPlay(workspace, options);
  const { force, warn } = options;
  await installPlay(workspace.home, { name, files, sources, force, warn });
  noteDiscovery(workspace, name);
  return { name, path: workspace.home.path(`${FLOWS}/${name}/main.ts`), ...report };
}

/** Gives the files of the package by their paths within it, and installs nothing. */
export async function buildPlay(workspace: Workspace, options: CompileRequest) {
  const { home } = workspace;
  const { description, params, param = {}, shareFixture, others = [] } = options;
  const { constants = [], bind = [], keep = [] } = options;
  const name = checkPlayName(options.name ?? workspace.name);
  const tried = options.result && await tryQuery(workspace, options.result);
  const [result, held] = [
    tried?.record,
    tried && { id: tried.record.response, payload: tried.payload },
  ];
  const said = await hashMarksIn({ constants, bind, keep, result });
  const recording = await recordingFor(name, workspace, said, held);
  const demonstrations = [{ workspace, recording }];
  for (const other of others) {
    demonstrations.push({ workspace: other, recording: await recordingFor(name, other) });
  }
  const literals = await asRecorded(param, { home, recording });
  const decisions = { params: [...new Set(params)], param: literals, shareFixture };
  const recordings = demonstrations.map((one) => one.recording);
  const { files, report, fixture } = await provenPlay(home, recordings, {
    ...decisions,
    name,
    description,
  });
  const sources: PlaySources = { demonstrations, decisions, fixture };
  for (const doubt of doubtsAbout(report, [workspace, ...others])) options.warn?.(doubt);
  return { name, files, report, sources };
}

/** All that the compiler takes of a workspace, for the Play of that name. Its marks are hashed. */
export async function recordingFor(
  name: string,
  workspace: Workspace,
  decisions: TraceDecisions = { constants: [], bind: [], keep: [] },
  held?: HeldPayload,
): Promise<Recording> {
  const named = [...decisions.keep, decisions.result?.response];
  const recording = await hashRecordedMarks(readRecording(workspace, { name, named, held }));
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

export function* doubtsAbout(
  { undecided, parameters, steps }: CompileReport,
  workspaces: Workspace[],
) {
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
