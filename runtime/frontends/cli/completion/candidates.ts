/** What can stand in the place of a word that is being typed, by the command table. */
import type { Home } from "../../../base/home.ts";
import { oneLine } from "../../../base/text.ts";
import { type Command, type Flags, GLOBAL_FLAGS } from "../command.ts";
import { flagOf, withoutFlags, wordsAfter } from "../help/names.ts";
import { summaryOf } from "../help/summaries.ts";
import { expand, loadCommand, splitName } from "../table.ts";
import { adapterIds, namesFor } from "./live_names.ts";

export interface Candidate {
  name: string;
  about?: string;
}

/** `words` follow `rote`, and the last is the one to complete. With none, the shell offers files. */
export async function candidatesFor(home: Home, words: string[]): Promise<Candidate[]> {
  const [before, typed] = [words.slice(0, -1), words.at(-1)];
  if (typed === undefined || before.includes("--")) return [];
  return (await choices(home, before, typed))
    .filter(({ name }) => name.startsWith(typed) && !/\p{Cc}/u.test(name))
    .map(({ name, about }) => ({ name, about: about && oneLine(about) }));
}

async function choices(home: Home, before: string[], typed: string): Promise<Candidate[]> {
  const start = withoutFlags(before, GLOBAL_FLAGS);
  const argv = start.length === 0 ? [] : expand(start);
  if (argv[0] === "help" && !typed.startsWith("-")) return subcommands(home, start.slice(1), typed);
  const found = splitName(argv);
  const command = found && await loadCommand(found.name);
  const flags: Flags = { ...GLOBAL_FLAGS, ...command?.flags };
  const words = found ? splitName(expand(withoutFlags(before, flags)))?.rest ?? [] : [];

  const [, joined] = /^(--[\w-]+)=/.exec(typed) ?? [];
  const flag = flagOf(joined ?? before.at(-1) ?? "", flags);
  if (flag?.value !== undefined) {
    const values = await namesFor(home, { slot: `--${flag.name} ${flag.value}`, words });
    return values.map((one) => joined ? { ...one, name: `${joined}=${one.name}` } : one);
  }
  if (typed.startsWith("-")) {
    return Object.entries(flags).map(([name, { help }]) => ({ name: `--${name}`, about: help }));
  }
  const names = command ? await namesFor(home, { slot: slotOf(command, words.length), words }) : [];
  return [...await subcommands(home, start, typed), ...names];
}

async function subcommands(home: Home, words: string[], typed: string): Promise<Candidate[]> {
  const prefix = words.length === 0 ? [] : expand(words);
  const ids = prefix.length === 0 ? await adapterIds(home) : [];
  const next = wordsAfter(prefix)
    .flatMap((word) => word.startsWith("ID_") ? ids.map((id) => id + word.slice(2)) : word)
    .filter((name) => name.startsWith(typed))
    .map(async (name) => {
      const found = splitName(expand([...prefix, name]));
      return { name, about: found && (await summaryOf(found.name)).summary };
    });
  const synonyms = prefix.length === 0 ? [{ name: "flow", about: "The same as play" }] : [];
  return [...await Promise.all(next), ...synonyms];
}

/** The command's name and the placeholder of its word at that position, as in `play run PLAY`. */
function slotOf({ name, takes = "" }: Command, position: number): string {
  const slots = takes.split(" ");
  const slot = slots[position] ?? (takes.includes("...") ? slots.at(-1)! : "");
  return `${name} ${slot.replace(/[[\].]/g, "")}`;
}
