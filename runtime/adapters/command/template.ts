/** The `<name>` placeholders of a declaration, and all that a call needs from it. */
import type { JsonObject } from "../../base/json.ts";
import type { Grant } from "../../sandbox/grant.ts";
import type { CommandOutputMode } from "./declaration.ts";

const PLACEHOLDER = /<(<[A-Za-z][\w-]*>)>|<([A-Za-z][\w-]*)>/g;

/** A word, or a group of words that stand, repeat or fall together. */
export type ArgvPart = string | string[];

/** An operation's binding. */
export type CommandBinding = {
  program: string;
  args: ArgvPart[];
  stdin: string;
  defaults: JsonObject;
  okExit: number[];
  output: CommandOutputMode;
  grant: Grant;
  env: Record<string, string>;
  /** The names of secrets in the vault, by variable. */
  secrets: Record<string, string>;
};

export function placeholderNames(part: ArgvPart): string[] {
  const matches = [part].flat().flatMap((word) => [...word.matchAll(PLACEHOLDER)]);
  return [...new Set(matches.flatMap(([, , name]) => name ?? []))];
}

/** The parameter that makes up the whole of a word. */
export function soleName(word: string): string | undefined {
  return placeholderNames(word).find((name) => word === `<${name}>`);
}

/** Replaces each placeholder once, so that no value is read as a template. `<<a>>` gives `<a>`. */
export function fill(word: string, valueOf: (name: string) => string): string {
  return word.replace(PLACEHOLDER, (_match, escaped, name) => escaped ?? valueOf(name));
}

/** Stands for a declaration with no `permissions`. Fingerprints hold this spelling, so it cannot change. */
export const UNDECLARED: Grant = { read: ["/", "."], write: [], net: true, env: [] };
