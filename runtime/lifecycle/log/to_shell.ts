/** Writes a log as shell. Each value is one quoted word, so none of it can become code. */
import { shellQuote } from "../../base/text.ts";
import type { CommandLog, Part, Word } from "./command_log.ts";

/** The lines that are the same in every script that 0.3.0 exported. Reading one back passes over them. */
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
