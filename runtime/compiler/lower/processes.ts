/** Makes a recorded process fit to run elsewhere: its scripts bundled, its folder a parameter, its needs declared. */
import { posix } from "node:path";
import { readDependencyManifest } from "../../actions/process/manifest.ts";
import { asText } from "../../base/json.ts";
import { claimName } from "../../base/text.ts";
import { filterCodeAt, inlineCodeAt, isShell, programOf } from "../../sandbox/scripts.ts";
import type { Grant } from "../../sandbox/grant.ts";
import type { ProcessRecord } from "../../workspace/trace.ts";
import {
  argumentOf,
  constant,
  literalOf,
  type RecordedAction,
  type Slot,
  type SlotPiece,
} from "../normalize/actions.ts";
import { DATE } from "../ir/scalars.ts";
import { compileError } from "../decisions.ts";
import { withEscapes } from "../emit/escapes.ts";
import type { CompiledParameter, ParameterSet } from "../parameters.ts";
import { valuesAsVariables } from "../emit/shell_code.ts";
import { splitAtWords } from "../normalize/words.ts";

/** Lint asks that code past this, or with a line break, stand in a file. */
const LONGEST_INLINE_CODE = 256;
const SYSTEM_PATH = /^\/(dev|proc|usr|bin|sbin|lib|etc|opt|sys)(\/|$)|^\/(tmp|run)?\/?$/;
const SHEBANG = /^#! *(?:\S*\/env +(?:-S +)?|\/bin\/|\/usr\/bin\/)([\w.-]+)/;

type RecordedProcessAction = RecordedAction & { record: ProcessRecord };

/** Not so a copied step, which is fit to run elsewhere as it is. */
export function isProcessAction<A extends RecordedAction>(
  action: A,
): action is A & RecordedProcessAction {
  return action.record.kind === "process" && !action.copied;
}

/** Gives each folder that processes ran in a parameter. A workspace's own was scratch, and stays so. */
export function addFolders(actions: RecordedAction[], parameters: ParameterSet): void {
  const folders = actions.filter(isProcessAction).map(({ record }) => record.cwd).filter((cwd) =>
    !isScratch(cwd)
  );
  for (const folder of [...new Set(folders)].sort((a, b) => a.length - b.length)) {
    if (folderOf(folder, parameters)) continue;
    const isFirst = !parameters.all.some(({ isFolder }) => isFolder);
    const parameter = parameters.withValue(folder)[0] ??
      parameters.add("dir", { recorded: folder });
    const description = "The folder to work in";
    Object.assign(parameter, { type: "path", isFolder: true, description });
    if (isFirst) parameter.default = ".";
    else parameter.advice = "it is a second folder that processes ran in";
  }
}

/** Rewrites the action's slots, and adds the files that it now names to `resources`. */
export function packageProcess(
  action: RecordedProcessAction,
  { name, parameters, resources, processes }: {
    name: string;
    parameters: ParameterSet;
    resources: Map<string, string>;
    processes: RecordedProcessAction[];
  },
): void {
  const { argv, script, cwd } = action.record;
  const words = action.slots.filter(({ path }) => path[0] === "argv")
    .map((slot, at) => withEscapes(slot, argv.slice(0, at)));
  const rest = action.slots.filter(({ path }) => path[0] !== "argv")
    .map((slot) => withEscapes(slot, []));
  const bundled = (texts: Record<string, string>): Slot => {
    const piece: SlotPiece = { kind: "resource", path: bundle(texts, name, resources) };
    return { path: [], pieces: [piece], sent: undefined };
  };
  const codeAt = inlineCodeAt(argv);
  const holder = folderOf(argv[0]!, parameters);
  if (holder && script?.at !== 0 && literalOf(words[0]!) !== undefined) {
    words[0] = { ...words[0]!, pieces: pathPieces(argv[0]!, holder) };
  }
  const filter = words[filterCodeAt(argv) ?? -1];
  if (filter && filter.pieces.length > 1) throw valueInCode(action, filter);
  for (const option of words.slice(0, codeAt ?? script?.at ?? 0)) option.isSettled = true;
  if (script && isMadeBy(processes, action)) {
    const path = argv[script.at]!;
    const pieces = pathPieces(path, folderOf(path, parameters));
    words[script.at] = { ...words[script.at]!, pieces, isSettled: true };
  } else if (script && literalOf(words[script.at]!) !== undefined) {
    words[script.at] = bundled(script.texts);
    action.notes.push(...frozenIn(script.texts, parameters));
  }
  if (codeAt !== undefined) {
    const code = codeOf(action, words[codeAt]!, rest);
    const file = fileFor(argv, code, argv[codeAt - 1]!);
    if (file) {
      // After sh -c, the first word is $0, which the file takes the place of.
      const count = isShell(argv) ? 3 : 2;
      words.splice(codeAt - 1, count, bundled({ [`${name}.${file.extension}`]: file.text }));
    } else words[codeAt] = { ...words[codeAt]!, pieces: [constant(code)], isSettled: true };
  }
  const folder = isScratch(cwd)
    ? []
    : [{ path: ["cwd"], pieces: pathPieces(cwd, folderOf(cwd, parameters)), sent: cwd }];
  const isMethod = (slot: Slot, at: number) =>
    at < 2 && /^[\w.-]+$/.test(asText(slot.sent ?? "")) &&
      !/^\d|\./.test(asText(slot.sent ?? "")) || /^-[^=]*$/.test(asText(literalOf(slot) ?? ""));
  action.slots = [
    ...words.map((slot, at) => ({
      ...slot,
      path: ["argv", at],
      isSettled: slot.isSettled || at === 0 || isMethod(slot, at),
    })),
    ...folder,
    ...rest.map((slot) => slot.path[0] === "capture" ? { ...slot, isSettled: true } : slot),
  ];
  const { paths = [], allowed } = action.record;
  const touched = [...paths, ...allowed.read, ...allowed.write];
  for (const parameter of parametersIn(action, parameters)) {
    const recorded = asText(parameter.recorded);
    if (/^\/\S+$/.test(recorded) && touched.some((path) => isWithin(path, recorded))) {
      parameter.type = "path";
    }
  }
}

/** The least that lets them do what they did. Paths are lists of pieces. */
export function minimalGrant(
  actions: RecordedProcessAction[],
  parameters: ParameterSet,
): Omit<Grant, "read" | "write"> & Record<"read" | "write", SlotPiece[][]> {
  const named = (path: string): SlotPiece[] => {
    const [exact] = parameters.withValue(path);
    if (exact) return [{ kind: "parameter", name: exact.name }];
    const holder = parameters.all.find(({ type, recorded }) =>
      type === "path" && isWithin(path, asText(recorded))
    );
    return pathPieces(path, folderOf(path, parameters) ?? holder);
  };
  const allowed = (access: "read" | "write") =>
    actions.flatMap(({ record }) =>
      record.allowed[access].map((path) => /^[/~]/.test(path) ? path : `${record.cwd}/${path}`)
    );
  const folders = (some: RecordedProcessAction[]) =>
    some.flatMap(({ record }) => folderOf(record.cwd, parameters) ?? [])
      .map(({ name }): SlotPiece[] => [{ kind: "parameter", name }]);
  const mentioned = actions.flatMap(({ record }) => record.paths ?? [])
    .filter((path) => !SYSTEM_PATH.test(path));
  const isApart = (path: string) =>
    !folderOf(posix.normalize(path), parameters) || parameters.withValue(path).length > 0;
  return {
    read: [...folders(actions), ...[...mentioned, ...allowed("read")].filter(isApart).map(named)],
    write: [...folders(actions.filter(({ write }) => write)), ...allowed("write").map(named)],
    net: actions.some(({ record }) => record.allowed.net),
    env: [...new Set(actions.flatMap(({ record }) => record.allowed.env))],
  };
}

/** Adds their programs to the text of a deps.toml. */
export function dependencyManifest(
  actions: RecordedProcessAction[],
  start = "schema_version = 1\n",
): string {
  const listed = readDependencyManifest(start).tools.map(({ command }) => command);
  const programs = actions.map(({ slots, record: { script } }) =>
    script?.at === 0 ? SHEBANG.exec(Object.values(script.texts)[0]!)?.[1] : literalOf(slots[0]!)
  ).flatMap((word) => word === undefined ? [] : asText(word));
  const added = [...new Set(programs)].filter((name) =>
    !name.includes("/") && !listed.includes(name)
  );
  const tools = added.sort().map((name) => JSON.stringify(name)).map((name) =>
    `\n[[tools]]\nid = ${name}\ncommand = ${name}\nrequired = true\n`
  );
  return start + tools.join("");
}

/** Whether an earlier process wrote to the action's script, which each run must then make anew. */
function isMadeBy(processes: RecordedProcessAction[], { order, record }: RecordedProcessAction) {
  const file = RegExp.escape(Object.keys(record.script!.texts)[0]!);
  const target = new RegExp(
    `(>|-o|--output|\\btee|\\b(cp|mv) .* )[ ="']*(\\S*/)?${file}(?![\\w.])`,
  );
  return processes.some(({ order: earlier, write, record: { argv, template } }) =>
    earlier < order && write &&
    target.test(`${argv.join(" ")} > ${template.capture.stdout?.file ?? ""}`)
  );
}

/** A script is bundled as it is, so the author must hear of what will not change with the inputs. */
function frozenIn(texts: Record<string, string>, parameters: ParameterSet): string[] {
  const inputs = parameters.all.filter(({ from, isFolder, recorded }) =>
    from === "literal" || (from === "variable" && /\D{3}|\d{4}/.test(asText(recorded))) ||
    (isFolder && recorded !== "/")
  );
  return Object.entries(texts).flatMap(([file, text]) => {
    const parts = splitAtWords(text, inputs.map(({ recorded }) => asText(recorded)));
    const values = inputs.filter((_, at) => parts.includes(at))
      .map(({ name }) => `the recorded value of ${name}`);
    const dates = text.match(DATE)?.slice(0, 1).map((date) => `the date ${date}`) ?? [];
    return [...values, ...dates].map((what) =>
      `runs ${file}, which holds ${what}; pass that as an argument if it should change`
    );
  });
}

/** The file that long code moves to, if it does the same from there. */
function fileFor(argv: string[], code: string, flag: string) {
  const isLong = code.length > LONGEST_INLINE_CODE || code.includes("\n");
  if (!isLong || /\$\{?0/.test(code)) return undefined;
  const text = `${code.trimEnd()}\n`;
  if (/^python/.test(programOf(argv))) return { extension: "py", text };
  if (!isShell(argv) || !/^-[ceufx]+$/.test(flag)) return undefined;
  const options = flag.replace("c", "");
  return { extension: "sh", text: options === "-" ? text : `set ${options}\n${text}` };
}

function valueInCode({ at }: RecordedProcessAction, slot: Slot): Error {
  return compileError(
    `the code of @${at} has a value within it, which could be run as code the next time`,
    `repeat it with that value as a word of its own or in --env, then rote skip @${at}; ` +
      `--const @${at}.${argumentOf(slot)} keeps the code as it was run`,
  );
}

function codeOf(action: RecordedProcessAction, slot: Slot, variables: Slot[]): string {
  const literal = literalOf(slot);
  if (literal !== undefined) return asText(literal);
  const moved = isShell(action.record.argv) && valuesAsVariables(slot);
  if (!moved) throw valueInCode(action, slot);
  for (const [name, piece] of moved.variables) {
    variables.push({ path: ["env", name], pieces: [piece], sent: undefined });
  }
  return moved.code;
}

/** Gives the path of the first file. Files of one name that differ get a folder each. */
function bundle(texts: Record<string, string>, step: string, resources: Map<string, string>) {
  const clashes = Object.entries(texts).some(([name, text]) =>
    (resources.get(name) ?? text) !== text || /^(contracts|adapters|fixture)\.json$/.test(name)
  );
  const folder = clashes
    ? `${claimName(step, new Set([...resources.keys()].map((path) => path.split("/")[0]!)))}/`
    : "";
  for (const [name, text] of Object.entries(texts)) resources.set(folder + name, text);
  return folder + Object.keys(texts)[0];
}

function isScratch(cwd: string): boolean {
  return cwd === "/tmp" || /\/rote\/workspaces\/[^/]+$/.test(cwd);
}

function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(`${folder}/`);
}

function folderOf(path: string, parameters: ParameterSet): CompiledParameter | undefined {
  return parameters.all.find(({ isFolder, recorded }) =>
    isFolder && isWithin(path, asText(recorded))
  );
}

function pathPieces(path: string, folder: CompiledParameter | undefined): SlotPiece[] {
  const rest = folder ? path.slice(asText(folder.recorded).length) : path;
  const start = folder ? [{ kind: "parameter", name: folder.name } as const] : [];
  return [...start, ...rest === "" ? [] : [constant(rest)]];
}

function parametersIn({ slots }: RecordedAction, parameters: ParameterSet): CompiledParameter[] {
  return slots.flatMap(({ pieces }) =>
    pieces.flatMap((piece) => piece.kind === "parameter" ? parameters.named(piece.name) : [])
  );
}
