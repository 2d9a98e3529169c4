/** Compiles a workspace and installs the Play in the home. */
import { RoteError, unlessMissing } from "../../base/errors.ts";
import { checkName, type Home } from "../../base/home.ts";
import { asText, type Json, parseJson, stringifyJson } from "../../base/json.ts";
import { compile, type Proof } from "../../compiler/compile.ts";
import { compileError, type Decisions, type TraceDecisions } from "../../compiler/decisions.ts";
import type { CompileReport } from "../../compiler/report.ts";
import { runTransform } from "../../engine/transform.ts";
import { FIXTURE_FORMAT, LOCAL_FIXTURE, SHARED_FIXTURE } from "../../plays/format/fixture.ts";
import { FLOWS, SCRIPT_FILE } from "../../plays/library/names.ts";
import { SHAPES_FILE } from "../../plays/format/play.ts";
import { replaceFiles } from "../../plays/library/atomic_write.ts";
import { evaluate, type ReferenceScope } from "../../query/evaluate.ts";
import { marksIn, REDACTION_MARK } from "../../query/sealed_marks.ts";
import { Vault } from "../../vault/vault.ts";
import { tryQuery } from "../../workspace/querying.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { requireWhole } from "../replay/replayed_play.ts";
import { noteDiscovery } from "./discovery_cost.ts";
import { differencesOf } from "../fixtures/differences.ts";
import { addOutputs, readRecording, scopeAsItWas } from "./recording.ts";
import { asRecorded, withNumberedMarks } from "./sealed_values.ts";

/** The compile operation in api/plays.ts says what each option means. */
export interface CompileRequest extends Partial<Decisions & Omit<TraceDecisions, "result">> {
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
  const { description, params, param = {}, constants = [], bind = [], keep = [] } = options;
  const name = checkPlayName(options.name ?? workspace.name);
  const result = options.result && (await tryQuery(workspace, options.result)).record;
  const recording = readRecording(workspace, { name, named: [...keep, result?.response] });
  requireWhole(workspace, recording.responses);
  await addOutputs(recording, workspace);
  const [candidate] = compile([{ ...recording, decisions: { constants, bind, keep, result } }], {
    name,
    description,
    params: [...new Set(params)],
    param: await asRecorded(param, { home, recording }),
  });
  const { files, report, proofs } = candidate!;
  const { expected, recording: _, ...proof } = proofs[0]!;
  for (const text of Object.values(files)) {
    await new Vault(home).refuseSecret(text, "a Play");
    if (text.includes(REDACTION_MARK) || marksIn(text).length > 0) {
      throw compileError("a script or a value held a secret", "take it out, and use --secret");
    }
  }
  const now = Date.parse(proof.clock) / 1000;
  const scope = expected && { ...scopeAsItWas(workspace, recording, expected.record.reads), now };
  const fixture = {
    format: FIXTURE_FORMAT,
    ...proof,
    result: scope
      ? await resultAsRecorded(expected, { home, scope })
      : parseJson(recording.replayed!.result!),
  };
  const differences = await differencesOf(home, { files }, fixture);
  if (differences.length > 0) {
    throw compileError(
      ["the Play would not do what the trace did", ...differences].join("\n  "),
      "say what was meant with --bind, --const or --result, or record the rule with --for-each or --all-pages",
    );
  }
  const fixtureFile = options.shareFixture ? SHARED_FIXTURE : LOCAL_FIXTURE;
  files[fixtureFile] = withNumberedMarks(`${stringifyJson(fixture)}\n`);
  for (const doubt of doubtsAbout(report, workspace)) options.warn?.(doubt);
  return { name, files, report };
}

export function checkPlayName(name: string): string {
  if (!SCRIPT_FILE.test(checkName("Play", name))) return name;
  throw new RoteError("usage", `${name} would be taken for a file's name`, {
    hint: `--name ${name.replace(SCRIPT_FILE, "")}`,
  });
}

function* doubtsAbout({ undecided, parameters, steps }: CompileReport, workspace: Workspace) {
  for (const { step, argument, value } of undecided) {
    const text = asText(value);
    const { name } = parameters.find((one) => asText(one.default) === text) ?? {};
    if (name) {
      yield `${argument} of ${step} stays ${text} whatever ${name} is: was "$${name}" meant?`;
    }
  }
  if (workspace.awaitsConfirmation() && !steps.some(({ write }) => write)) {
    yield "the Play writes nothing: a write that was never confirmed is not in the trace";
  }
}

async function resultAsRecorded(
  expected: NonNullable<Proof["expected"]>,
  { home, scope }: { home: Home; scope: ReferenceScope },
): Promise<Json> {
  const { record: { query, transform }, payloads, isList } = expected;
  const outputs: string[] = [];
  for (const payload of payloads) outputs.push(...await evaluate(payload, query, scope));
  const input = isList ? `[${outputs.join(",")}]` : outputs[0]!;
  return parseJson(transform ? await runTransform(home, { input, transform }, () => {}) : input);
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
