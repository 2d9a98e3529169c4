/** Looks up unfinished or mistyped command lines in the table, for help and completion. */
import type { Flags } from "../command.ts";
import { ALIASES, GROUPS } from "../table.ts";

export const NAMES = Object.values(GROUPS).flatMap(Object.keys);

export function aliasesOf(name: string): string[] {
  return Object.keys(ALIASES).filter((alias) => ALIASES[alias] === name);
}

/** The rest of each name and alias that starts with these words and goes on. */
export function namesUnder(prefix: string[], names = NAMES): string[][] {
  return names.flatMap((name) => [name, ...aliasesOf(name)])
    .map((name) => name.split(" "))
    .filter((words) => words.length > prefix.length && prefix.every((one, at) => one === words[at]))
    .map((words) => words.slice(prefix.length));
}

export function wordsAfter(prefix: string[]): string[] {
  return [...new Set(namesUnder(prefix).map(([word]) => word!))];
}

export function flagOf(word: string, flags: Flags): { name: string; value?: string } | undefined {
  return Object.entries(flags).map(([name, flag]) => ({ name, ...flag }))
    .find(({ name, short }) => word === `--${name}` || word === `-${short}`);
}

/** Drops the flags and their values. A first word `-p` stays: it is short for `parallel`. */
export function withoutFlags(words: string[], flags: Flags): string[] {
  const isFlag = (word: string, at: number) => word.startsWith("-") && (word !== "-p" || at > 0);
  const isValue = (at: number) => flagOf(words[at - 1] ?? "", flags)?.value !== undefined;
  return words.filter((word, at) => !isFlag(word, at) && !isValue(at));
}
