/** Writes a log as shell. Each value is one quoted word, so none of it can become code. */
import { shellQuote } from "../../base/text.ts";
import {
  type CommandLog,
  isProcess,
  type LoggedCommand,
  ownWords,
  type Part,
  type Word,
} from "./command_log.ts";

/**
 * The lines that are the same in every script. Reading one back passes over them, so a line that
 * was released must stay known there.
 */
export const FIXED_LINES = {
  start: [
    "set -eu",
    '[ -n "${ROTE_BROKER-}" ] || exec rote play run "$0" "$@"',
    '[ -n "${ROTE_BROKERED-}" ] || { export ROTE_WORKSPACE="$ROTE_RUN_ID-$$"; rote init "$ROTE_WORKSPACE" >/dev/null; }',
  ],
  resources: [
    "resources=$PWD/resources",
    'resource() { mkdir -p "$(dirname "$resources/$1")"; printf %s "$2" >"$resources/$1"; chmod +x "$resources/$1"; }',
  ],
  folders: ['within() { (cd -- "$1" && shift && "$@"); }'],
};

export function isExported(script: string): boolean {
  const lines = script.split("\n");
  return FIXED_LINES.start.every((line) => lines.includes(line));
}

export function commandLines(log: CommandLog): string[] {
  return log.commands.map(({ words, folder }) => {
    const show = (word: Word) => shellWord(word, log);
    return [...folder ? ["within", show(folder)] : [], "rote", ...words.map(show)].join(" ");
  });
}

/** The code of a shell flow. Only its last command prints, and so gives the result. */
export function scriptOf(log: CommandLog): string {
  const lines = commandLines({ ...log, commands: log.commands.map(inFlow) });
  const resources = Object.entries(log.resources)
    .map(([path, text]) => `resource ${shellQuote(path)} ${shellQuote(text)}`);
  const blocks = [
    FIXED_LINES.start,
    log.commands.some(({ folder }) => folder) ? FIXED_LINES.folders : [],
    resources.length > 0 ? [...FIXED_LINES.resources, ...resources] : [],
    lines.map((line, at) => at < lines.length - 1 ? `${line} >/dev/null` : line),
  ];
  return `${blocks.map((block) => block.join("\n")).filter(Boolean).join("\n\n")}\n`;
}

/** The whole flow is in a sandbox already, within which no second one can be made. */
function inFlow(command: LoggedCommand): LoggedCommand {
  const { words } = command;
  if (isProcess(command)) return { ...command, words: words.toSpliced(2, 0, ["--no-sandbox"]) };
  const own = ownWords(command);
  const isPaged = own.includes("--all-pages");
  return { words: words.filter((_, at) => !isPaged || !/^--(items|max-pages)=/.test(own[at]!)) };
}

function shellWord(word: Word, { parameters }: CommandLog): string {
  const parts = word.reduce<Part[]>((merged, part) => {
    const last = merged.at(-1);
    const joins = typeof last === "string" && typeof part === "string";
    return joins ? merged.with(-1, last + part) : [...merged, part];
  }, []);
  return parts.map((part) => {
    if (typeof part === "string") return shellQuote(part);
    if ("resources" in part) return '"$resources"';
    // A run leaves out a false at the end of a flow's words.
    const isSwitch = parameters[part.position - 1]?.type === "boolean";
    return `"\${${part.position}${isSwitch ? "-false" : ""}}"`;
  }).join("") || "''";
}
