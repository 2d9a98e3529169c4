/** Makes a recorded process fit to run elsewhere: its scripts bundled, its folder a parameter, its needs declared. */
import { asText, type Json } from "../base/json.ts";
import { claimName } from "../base/text.ts";
import { inlineCodeAt, isShell, programOf } from "../processes/scripts.ts";
import type { Grant } from "../sandbox/grant.ts";
import type { ProcessRecord } from "../workspace/trace.ts";
import { type Act, constant, literalOf, type Piece, type Slot } from "./acts.ts";
import { refusal } from "./decisions.ts";
import type { Parameter, Parameters } from "./parameters.ts";
import { valuesAsVariables } from "./shell_code.ts";

/** Lint asks that code past this, or with a line break, stand in a file. */
const LONGEST_INLINE_CODE = 256;
const SYSTEM_PATH = /^\/(dev|proc|usr|bin|sbin|lib|etc|opt|sys)(\/|$)|^\/(tmp|run)?\/?$/;

export type ProcessAct = Act & { record: ProcessRecord };

export function isProcess<A extends Act>(act: A): act is A & ProcessAct {
  return act.record.kind === "process";
}

/** Gives each folder that processes ran in a parameter. A workspace's own was scratch, and stays so. */
export function addFolders(acts: Act[], parameters: Parameters): void {
  const folders = acts.filter(isProcess).map(({ record }) => record.cwd).filter((cwd) =>
    !isScratch(cwd)
  );
  for (const folder of [...new Set(folders)].sort((a, b) => a.length - b.length)) {
    if (folderOf(folder, parameters)) continue;
    const isFirst = !parameters.all.some(({ isFolder }) => isFolder);
    const parameter = parameters.withValue(folder)[0] ??
      parameters.add("dir", { recorded: folder });
    Object.assign(parameter, {
      type: "path",
      isFolder: true,
      description: "The folder to work in",
    });
    if (isFirst) parameter.default = ".";
    else parameter.advice = "it is a second folder that processes ran in";
  }
}

/** Rewrites the act's slots, and adds the files that it now names to `resources`. */
export function packageProcess(
  act: ProcessAct,
  { name, parameters, resources }: {
    name: string;
    parameters: Parameters;
    resources: Map<string, string>;
  },
): void {
  const { argv, script, cwd } = act.record;
  const words = act.slots.filter(({ path }) => path[0] === "argv");
  const rest = act.slots.filter(({ path }) => path[0] !== "argv");
  const bundled = (texts: Record<string, string>): Slot => {
    const piece: Piece = { kind: "resource", path: bundle(texts, name, resources) };
    return { path: [], pieces: [piece], sent: undefined };
  };
  const codeAt = inlineCodeAt(argv);
  if (script && literalOf(words[script.at]!) !== undefined) {
    words[script.at] = bundled(script.texts);
  }
  if (codeAt !== undefined) {
    const code = codeOf(act, words[codeAt]!, rest);
    const extension = isShell(argv) ? "sh" : /^python/.test(programOf(argv)) ? "py" : undefined;
    const isLong = code.length > LONGEST_INLINE_CODE || code.includes("\n");
    // After sh -c, the first word is $0, which a file would take the place of.
    if (isLong && extension && /^-c$/.test(argv[codeAt - 1]!) && !/\$\{?0/.test(code)) {
      words.splice(
        codeAt - 1,
        extension === "sh" ? 3 : 2,
        bundled({ [`${name}.${extension}`]: `${code.trimEnd()}\n` }),
      );
    } else words[codeAt] = { ...words[codeAt]!, pieces: [constant(code)], isSettled: true };
  }
  const folder = isScratch(cwd)
    ? []
    : [{ path: ["cwd"], pieces: pathPieces(cwd, parameters), sent: cwd }];
  const isMethod = (slot: Slot, at: number) =>
    at < 2 && /^[\w.-]+$/.test(asText(slot.sent ?? "")) &&
      !/^\d|\./.test(asText(slot.sent ?? "")) || /^-[^=]*$/.test(asText(literalOf(slot) ?? ""));
  act.slots = [
    ...words.map((slot, at) => ({
      ...slot,
      path: ["argv", at],
      isSettled: slot.isSettled || at === 0 || isMethod(slot, at),
    })),
    ...folder,
    ...rest.map((slot) => slot.path[0] === "capture" ? { ...slot, isSettled: true } : slot),
  ];
  for (const parameter of parametersIn(act, parameters)) {
    if (
      /^\/[^\s]*$/.test(asText(parameter.recorded)) &&
      act.record.paths?.includes(asText(parameter.recorded))
    ) parameter.type = "path";
  }
}

/** The least that lets them do what they did. Paths are lists of pieces. */
export function grantOf(
  acts: ProcessAct[],
  parameters: Parameters,
): Omit<Grant, "read" | "write"> & Record<"read" | "write", Piece[][]> {
  const inFolder = (path: string, cwd: string) =>
    pathPieces(/^[/~]/.test(path) ? path : `${cwd}/${path}`, parameters);
  const folders = (some: ProcessAct[]) =>
    some.filter(({ record }) => !isScratch(record.cwd)).map(({ record }) =>
      pathPieces(record.cwd, parameters).slice(0, 1)
    );
  const named = (path: string): Piece[] => {
    const [parameter] = parameters.withValue(path);
    return parameter ? [{ kind: "parameter", name: parameter.name }] : pathPieces(path, parameters);
  };
  const isApart = (pieces: Piece[]) => pieces.length === 1;
  return {
    read: [
      ...folders(acts),
      ...acts.flatMap(({ record }) =>
        (record.paths ?? []).filter((path) => !SYSTEM_PATH.test(path)).map(named)
      ),
      ...acts.flatMap(({ record }) =>
        record.allowed.read.map((path) => inFolder(path, record.cwd))
      ),
    ].filter(isApart),
    write: [
      ...folders(acts.filter(({ write }) => write)),
      ...acts.flatMap(({ record }) =>
        record.allowed.write.map((path) =>
          path.startsWith("/") ? named(path) : inFolder(path, record.cwd)
        )
      ),
    ],
    net: acts.some(({ record }) => record.allowed.net),
    env: [...new Set(acts.flatMap(({ record }) => record.allowed.env))],
  };
}

export function manifestOf(acts: ProcessAct[]): string {
  const programs = acts.flatMap(({ slots }) => literalOf(slots[0]!) ?? []).map((word) =>
    asText(word as Json)
  );
  const tools = [...new Set(programs)].filter((name) => !name.includes("/")).sort()
    .map((name) =>
      `\n[[tools]]\nid = ${JSON.stringify(name)}\ncommand = ${
        JSON.stringify(name)
      }\nrequired = true\n`
    );
  return `schema_version = 1\n${tools.join("")}`;
}

function codeOf(act: ProcessAct, slot: Slot, variables: Slot[]): string {
  const literal = literalOf(slot);
  if (literal !== undefined) return asText(literal);
  const moved = isShell(act.record.argv) && valuesAsVariables(slot);
  if (!moved) {
    throw refusal(
      `the code of @${act.at} has a value within it, which could be run as code the next time`,
      `repeat it with that value as a word of its own or in --env, then rote skip @${act.at}`,
    );
  }
  for (const [name, piece] of moved.variables) {
    variables.push({ path: ["env", name], pieces: [piece], sent: undefined });
  }
  return moved.code;
}

/** Gives the path of the first file. Files of one name that differ get a folder each. */
function bundle(
  texts: Record<string, string>,
  step: string,
  resources: Map<string, string>,
): string {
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

function folderOf(path: string, parameters: Parameters): Parameter | undefined {
  return parameters.all.find(({ isFolder, recorded }) =>
    isFolder && `${path}/`.startsWith(`${recorded}/`)
  );
}

function pathPieces(path: string, parameters: Parameters): Piece[] {
  const folder = folderOf(path, parameters);
  const rest = folder ? path.slice(asText(folder.recorded).length) : path;
  return [
    ...folder ? [{ kind: "parameter", name: folder.name } as const] : [],
    ...rest === "" ? [] : [constant(rest)],
  ];
}

function parametersIn({ slots }: Act, parameters: Parameters): Parameter[] {
  return slots.flatMap(({ pieces }) =>
    pieces.flatMap((piece) => piece.kind === "parameter" ? parameters.named(piece.name) : [])
  );
}
