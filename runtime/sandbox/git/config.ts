/** Reads git's settings as far as they name other files. Asking git would cost a process each time. */
import { dirname } from "node:path";
import { expandPath, readTextIfAny, realPathOf } from "../paths.ts";

const LINE = /^\s*(?:\[([\w.-]+)(?:\s+"(?:[^"\\]|\\.)*")?\])?\s*(?:([\w-]+)\s*=\s*(.*))?/;
const INCLUDES = ["include.path", "includeif.path"];

export interface GitConfig {
  /** The given files and all that they include under any condition, which need not exist. */
  files: string[];
  /** Keys are in lower case, without their subsection. */
  entries: [key: string, value: string][];
}

export function userGitConfigFiles(): string[] {
  const chosen = Deno.env.get("GIT_CONFIG_GLOBAL");
  return chosen?.startsWith("/")
    ? [chosen]
    : [expandPath("~/.gitconfig", "/"), inConfig("git/config")];
}

/** A path in the user's folder of settings. */
export function inConfig(name: string): string {
  return expandPath(`${Deno.env.get("XDG_CONFIG_HOME") || "~/.config"}/${name}`, "/");
}

export function readGitConfig(given: string[]): GitConfig {
  const files = new Set(given);
  const read = new Set<string | undefined>([undefined]);
  const entries: GitConfig["entries"] = [];
  for (const file of files) {
    const real = realPathOf(file);
    if (read.has(real)) continue;
    read.add(real);
    for (const [key, value] of entriesOf(readTextIfAny(file) ?? "")) {
      if (INCLUDES.includes(key)) files.add(expandPath(value, dirname(file)));
      else entries.push([key, value]);
    }
  }
  return { files: [...files], entries };
}

export function configValues({ entries }: GitConfig, keys: string[]): string[] {
  return entries.filter(([key]) => keys.includes(key)).map(([, value]) => value);
}

function* entriesOf(text: string): Generator<[string, string]> {
  let section = "";
  for (const line of text.replace(/\\\r?\n/g, "").split(/\r?\n/)) {
    const [, opened, name, written = ""] = LINE.exec(line)!;
    section = opened ?? section;
    const value = /^(?:"(?:[^"\\]|\\.)*"|\\.|[^"#;])*/.exec(written)![0].trim()
      .replace(/\\(.)|"/g, "$1");
    if (name && value) yield [`${section}.${name}`.toLowerCase(), value];
  }
}
