/** Reads a line that may be unfinished or mistaken by the command table, for help and completion. */
import type { Command, Flags } from "./command.ts";
import { GROUPS } from "./table.ts";

type Named = Pick<Command, "name" | "aliases">;

export async function allCommands(): Promise<Command[]> {
  return (await Promise.all(GROUPS.map((group) => group.load()))).flatMap((one) => one.commands);
}

/** The rest of each name and alias that starts with these words and goes on. */
export function namesUnder(commands: Named[], prefix: string[]): string[][] {
  return commands.flatMap(({ name, aliases = [] }) => [name, ...aliases])
    .map((name) => name.split(" "))
    .filter((words) => words.length > prefix.length && prefix.every((one, at) => one === words[at]))
    .map((words) => words.slice(prefix.length));
}

export function wordsAfter(commands: Named[], prefix: string[]): string[] {
  return [...new Set(namesUnder(commands, prefix).map(([word]) => word!))];
}

export function flagOf(word: string, flags: Flags): { name: string; value?: string } | undefined {
  return Object.entries(flags).map(([name, flag]) => ({ name, ...flag }))
    .find(({ name, short }) => word === `--${name}` || word === `-${short}`);
}

/** In the first place, -p is the command `parallel`. */
export function withoutFlags(words: string[], flags: Flags): string[] {
  const isFlag = (word: string, at: number) => word.startsWith("-") && (word !== "-p" || at > 0);
  const isValue = (at: number) => flagOf(words[at - 1] ?? "", flags)?.value !== undefined;
  return words.filter((word, at) => !isFlag(word, at) && !isValue(at));
}
