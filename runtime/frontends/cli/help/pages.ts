/** Help, and the messages for a command that does not exist, made from the command table. */
import { RoteError } from "../../../base/errors.ts";
import { table } from "../../../base/format.ts";
import { nearest } from "../../../base/nearest.ts";
import { listOf } from "../../../base/text.ts";
import {
  type Command,
  type Context,
  type Flags,
  GLOBAL_FLAGS,
  type Outcome,
  usageError,
} from "../command.ts";
import { expand, GROUPS, loadCommand, splitName } from "../table.ts";
import { aliasesOf, NAMES, namesUnder, withoutFlags, wordsAfter } from "./names.ts";
import { summaryOf } from "./summaries.ts";

export function usageOf(
  { name, takes = "", flags = {} }: Pick<Command, "name" | "takes" | "flags">,
): string {
  const words = name.startsWith("ID_") ? takes.replace(/^ID ?/, "") : takes;
  const more = Object.keys(flags).length > 0 ? "[flags]" : "";
  return ["rote", name, words, more].filter(Boolean).join(" ");
}

/** Each flag as it is typed, with its help. */
export function flagRows(flags: Flags): [string, string][] {
  return Object.entries(flags).map(([name, { short, value, help }]) => [
    `${short ? `-${short}, ` : ""}--${name}${value ? ` ${value}` : ""}`,
    help,
  ]);
}

export async function helpFor(topic: string[], context: Context, all = false): Promise<Outcome> {
  const page = (text: string) => ({ data: { text }, text });
  const words = withoutFlags(topic, {});
  if (words.length === 0) return page(await overview(all));
  const argv = expand(words);
  const longest = splitName(argv);
  // "browse profile" is a family, and not the command browse with a word.
  const found = longest?.rest.length && namesUnder(argv).length > 0 ? undefined : longest;
  const command = found && await loadCommand(found.name);
  const name = argv.slice(0, argv.length - (found?.rest.length ?? 0));
  const rest = expand(withoutFlags(topic, command?.flags ?? {})).slice(name.length);
  if (command?.explain && rest.length > 0) return command.explain(rest, context);
  const below = await listing(NAMES, name);
  if (command) return page(commandHelp(command, below));
  if (below !== "") return page(below);
  throw unknownCommand(argv);
}

export function unknownCommand(argv: string[]): RoteError {
  const depth = argv.findIndex((_, at) => namesUnder(argv.slice(0, at + 1)).length === 0);
  const known = depth < 0 ? argv : argv.slice(0, depth);
  const typed = argv[known.length];
  const family = known.join(" ");
  const hint = `rote help ${family}`.trimEnd();
  if (typed === undefined || known.length > 0 && typed.startsWith("-")) {
    const verbs = listOf(wordsAfter(known), "or");
    return usageError(`${family} needs one of ${verbs}`, hint);
  }
  const meant = meantBy(argv.slice(known.length), namesUnder(known));
  const message = `${family ? `${family} has` : "there is"} no command ${typed}`;
  const suggestion = meant.length > 0 ? `; did you mean ${listOf(meant, "or")}?` : "";
  return usageError(message + suggestion, hint);
}

/** The names that hold the nearest word, at any depth: `compile` gives `play compile`. */
function meantBy([typed = "", next = ""]: string[], names: string[][]): string[] {
  const ofAdapter = (verb: string) => names.some(([word]) => word === `ID_${verb}`);
  if (ofAdapter(next)) return [`${typed}_${next}`];
  if (ofAdapter(typed)) return [`ID_${typed}`];
  const adapter = /^(.+?)[_-](batch[_-])?[^_-]*$/.exec(typed)?.[1] ?? "ID";
  const spelled = names.map((name) => name.map((word) => word.replace(/^ID(?=_)/, adapter)));
  const firsts = spelled.map(([word]) => word!);
  const word = nearest(typed, [...firsts, ...spelled.flat()]);
  if (word === undefined) return [];
  if (firsts.includes(word)) return [word];
  const paths = spelled.map((name) => name.slice(0, name.indexOf(word) + 1).join(" "));
  return [...new Set(paths.filter(Boolean))];
}

async function overview(all: boolean): Promise<string> {
  const groups = Object.entries(GROUPS).map(async ([title, group]) => {
    const names = Object.keys(group);
    return all ? `${title}:\n${await listing(names, [])}` : `${title}: ${brief(names)}`;
  });
  return [
    "rote records API work, compiles it into a Play, and replays it. Start with: rote how",
    (await Promise.all(groups)).join(all ? "\n\n" : "\n"),
    `Every command takes:\n${table(flagRows(GLOBAL_FLAGS), "  ")}`,
    "rote help COMMAND explains one; rote help --all sums up each.",
  ].join("\n\n");
}

/** Names that differ only in their last word are joined, as in `token set|list`. */
function brief(names: string[]): string {
  const families = Map.groupBy(names, (name) => /^.* /.exec(name)?.[0] ?? name);
  return [...families].map(([family, members]) =>
    family + members.map((name) => name.slice(family.length)).join("|")
  ).join(", ");
}

/** The commands that have these words and more in their name, or in another name of theirs. */
async function listing(names: string[], prefix: string[]): Promise<string> {
  const rows = names.flatMap((name) =>
    namesUnder(prefix, [name]).slice(0, 1).map(async (rest) => {
      const { takes, summary } = await summaryOf(name);
      const usage = usageOf({ name: [...prefix, ...rest].join(" "), takes });
      return [usage.slice("rote ".length), summary];
    })
  );
  return table(await Promise.all(rows), "  ");
}

function commandHelp(command: Command, below: string): string {
  const { summary, flags, examples } = command;
  const aliases = aliasesOf(command.name);
  return [
    `${usageOf(command)}\n${summary}.`,
    aliases.length > 0 && `Also: ${aliases.map((alias) => `rote ${alias}`).join(", ")}`,
    flags && `Flags:\n${table(flagRows(flags), "  ")}`,
    `Examples:\n${examples.map((example) => `  ${example}`).join("\n")}`,
    below && `Commands:\n${below}`,
  ].filter(Boolean).join("\n\n");
}
