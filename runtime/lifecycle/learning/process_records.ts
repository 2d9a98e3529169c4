/**
 * Gives a process step the record that it would have had by hand. The compiler moves a script or
 * long code into the package, and values in shell code into variables. This moves them back, after
 * the pattern of the demonstration that the step came from, so that the two traces align.
 */
import { inputFiles } from "../../actions/process/starting_files.ts";
import { RoteError, unlessMissing } from "../../base/errors.ts";
import { asText, filterValues, type JsonObject, parseJson } from "../../base/json.ts";
import type { StepScope } from "../../engine/step_kind.ts";
import { invocationOf } from "../../engine/steps/process.ts";
import type { Play, ProcessStep } from "../../plays/format/play.ts";
import { ClosedPaths } from "../../sandbox/mounts.ts";
import { isWithin, realPathOf } from "../../sandbox/paths.ts";
import { inlineCodeAt, isShell, programOf } from "../../sandbox/scripts.ts";
import type { ProcessRecord, ProcessTemplate, VariableBinding } from "../../workspace/trace.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { readIndex, readTrace } from "../compile/demonstrations.ts";

const RESOURCE = /^@resource\{(.*)\}$/;
/** A value in the code: within single quotes, within double quotes, or as a bare word. */
const VALUE = /'"\$(ROTE_VALUE_\d+)"'|\$\{(ROTE_VALUE_\d+)\}|"\$(ROTE_VALUE_\d+)"/g;

/** A process of a kept demonstration, with the variables that it had. */
type Shown = { record: ProcessRecord; bindings: VariableBinding[] };
type Command = Pick<ProcessTemplate, "argv" | "env">;

export class ProcessRecords {
  #shown: Promise<Shown[]> | undefined;

  constructor(private readonly play: Play, private readonly workspace: Workspace) {}

  /** `sent` is what the step sent, with `@resource{…}` for each file of the package. */
  async recordOf(
    step: ProcessStep,
    { sent, scope }: { sent: JsonObject; scope: StepScope },
  ): Promise<Omit<ProcessRecord, "status" | "write">> {
    const { play, workspace } = this;
    const { capture, stdin, ...given } = sent as Pick<
      ProcessTemplate,
      "argv" | "env" | "capture" | "stdin"
    >;
    const { argv: words, shown } = await this.#asShown(given.argv);
    const { argv, env } = withValuesInCode({ argv: words, env: given.env });
    const folder = (await invocationOf({ ...step, secrets: {} }, scope, { play })).cwd;
    const cwd = folder === undefined ? workspace.path : realPathOf(folder) ?? folder;
    const parts = { argv, env, capture: { files: [], ...capture }, ...stdin && { stdin } };
    const { secrets, okExit, plainOutput } = step;
    const timeoutMs = shown ? shown.record.template.timeoutMs : step.timeoutMs;
    const file = stdin && "file" in stdin ? stdin : undefined;
    const found = inputFiles(
      { argv, stdin: file, timeoutMs: step.timeoutMs },
      cwd,
      new ClosedPaths(workspace.home),
    );
    const moved = (paths: string[] = []) => paths.map((path) => this.#moved(path, shown!, cwd));
    const { net = play.permissions?.net ?? true, env: names = [], read, write } =
      shown?.record.allowed ?? {};
    return {
      kind: "process",
      template: { ...parts, secrets, okExit, timeoutMs, ...plainOutput && { plainOutput } },
      argv,
      sent: parts as JsonObject,
      cwd,
      ...found,
      ...shown &&
        {
          script: shown.record.script &&
            (words === given.argv ? found.script : shown.record.script),
        },
      allowed: { read: moved(read), write: moved(write), env: names, net },
      reads: { variables: {}, selections: [] },
    };
  }

  /** The words in the form of the demonstration's process that is most like them. */
  async #asShown(argv: string[]): Promise<{ argv: string[]; shown?: Shown }> {
    const at = argv.findIndex((word) => RESOURCE.test(word));
    const pathOf = (word: string) =>
      word.replace(RESOURCE, (_, path) => `${this.play.folder}/resources/${path}`);
    const text = at < 0 ? undefined : unlessMissing(() => Deno.readTextFileSync(pathOf(argv[at]!)));
    const fitting = (await (this.#shown ??= this.#readShown())).flatMap((shown) => {
      const { record } = shown;
      const words = text === undefined
        ? argv
        : withScript(argv, { at, text }, record) ?? withCode(argv, { at, text }, record);
      const fits = words?.length === record.argv.length &&
        programOf(words) === programOf(record.argv);
      return fits
        ? {
          argv: words,
          shown,
          same: words.filter((word, place) => word === record.argv[place]).length,
        }
        : [];
    });
    return fitting.sort((a, b) => b.same - a.same)[0] ?? { argv: argv.map(pathOf) };
  }

  async #readShown(): Promise<Shown[]> {
    const { folder, package: packaged } = this.play;
    const shown: Shown[] = [];
    try {
      for (const entry of packaged ? [] : readIndex(folder)?.demonstrations ?? []) {
        const { responses, bindings } = await readTrace(folder, entry);
        for (const record of responses) {
          if (record.kind === "process" && !record.skipped) shown.push({ record, bindings });
        }
      }
    } catch (error) {
      // The job can be finished without them, and `play learn` reports the damage.
      if (!(error instanceof RoteError)) throw error;
    }
    return shown;
  }

  /** A path that the demonstration was allowed, under this run's inputs: /old/out becomes /new/out. */
  #moved(path: string, { record, bindings }: Shown, cwd: string): string {
    const inputs = bindings.flatMap(({ name, value }) => {
      const now = this.workspace.binding(name);
      return now ? [[value, now.value].map((text) => asText(parseJson(text)))] : [];
    });
    const [from, to] = [...inputs, [record.cwd, cwd]]
      .filter(([from]) => from!.startsWith("/") && isWithin(path, from!))
      .sort(([a], [b]) => b!.length - a!.length)[0] ?? ["", ""];
    return to! + path.slice(from!.length);
  }
}

/** `python3 @resource{count.py}` as `python3 tools/count.py`, if the record ran that script. */
function withScript(
  argv: string[],
  { at, text }: { at: number; text: string },
  { argv: typed, script }: ProcessRecord,
) {
  return script?.at === at && Object.values(script.texts)[0] === text
    ? argv.with(at, typed[at]!)
    : undefined;
}

/** `sh @resource{count.sh}` as `sh -c CODE`, if the record ran that code, whatever values were in it. */
function withCode(
  argv: string[],
  { at, text }: { at: number; text: string },
  { argv: typed }: ProcessRecord,
) {
  if (inlineCodeAt(typed) !== at + 1) return undefined;
  const [flag, original] = [typed[at]!, typed[at + 1]!];
  const code = (isShell(typed) && flag !== "-c" ? text.replace(/^set .*\n/, "") : text).trimEnd();
  let end = 0;
  for (const piece of code.replace(VALUE, "\0").split("\0")) {
    const start = original.indexOf(piece, end);
    if (start < 0) return undefined;
    end = start + piece.length;
  }
  // After sh -c, the first word is $0, whose place the file had taken.
  const zero = isShell(typed) ? typed.slice(at + 2, at + 3) : [];
  return argv.toSpliced(at, 1, flag, code + original.slice(original.trimEnd().length), ...zero);
}

/** If a value would mean something to the shell, the command stays as it was run. */
function withValuesInCode({ argv, env }: Command): Command {
  const at = inlineCodeAt(argv);
  if (at === undefined) return { argv, env };
  let isPlain = true;
  const code = argv[at]!.replace(VALUE, (_, inSingle, inDouble, bare) => {
    const value = env[inSingle ?? inDouble ?? bare];
    const special = inSingle ? /'/ : inDouble ? /["$`\\]/ : /[^\w@%+=:,./-]|^$/;
    isPlain &&= value !== undefined && !special.test(value);
    return value ?? "";
  });
  if (!isPlain) return { argv, env };
  return {
    argv: argv.with(at, code),
    env: filterValues(env, (_, name) => !name.startsWith("ROTE_VALUE_")),
  };
}
