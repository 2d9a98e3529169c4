/** Help, and the messages for a command that does not exist, made from the command table. */
import { RoteError } from "../base/errors.ts";
import { didYouMean } from "../base/nearest.ts";
import { listOf } from "../base/text.ts";
import { type Command, type Context, type Flags, GLOBAL_FLAGS, type Outcome } from "./command.ts";
import { table } from "./format.ts";
import { commandsFor, expand, findCommand, GROUPS } from "./table.ts";

export function usageOf({ name, takes = "", flags = {} }: Command): string {
  const words = name.startsWith("ID_") ? takes.replace(/^ID ?/, "") : takes;
  return ["rote", name, words, Object.keys(flags).length > 0 ? "[flags]" : ""].filter(Boolean).join(
    " ",
  );
}

/** Each flag as it is typed, with its help. */
export function flagRows(flags: Flags): [string, string][] {
  return Object.entries(flags).map(([name, { short, value, help }]) => [
    `${short ? `-${short}, ` : ""}--${name}${value ? ` ${value}` : ""}`,
    help,
  ]);
}

export async function helpFor(topic: string[], context: Context): Promise<Outcome> {
  const page = (text: string) => ({ data: { text }, text });
  if (topic.length === 0) return page(await overview());
  const argv = expand(topic);
  const commands = await commandsFor(argv[0]!);
  const found = findCommand(commands, argv);
  if (found?.command.explain && found.rest.length > 0) {
    return found.command.explain(found.rest, context);
  }
  if (found) return page(commandHelp(found.command));
  if (commands.length > 0 && argv.length === 1) return page(listing(commands));
  throw await unknownCommand(argv);
}

export async function unknownCommand([first = "", second]: string[]): Promise<RoteError> {
  const verbs = (await commandsFor(first))
    .flatMap(({ name, aliases = [] }) => [name, ...aliases])
    .flatMap((name) => name.startsWith(`${first} `) ? [name.slice(first.length + 1)] : []);
  if (verbs.length > 0) {
    const message = second === undefined
      ? `${first} needs one of ${listOf(verbs, "or")}`
      : `${first} has no command ${second}${didYouMean(second, verbs)}`;
    return new RoteError("usage", message, { hint: `rote help ${first}` });
  }
  const adapter = /^(.+)[_-]/.exec(first)?.[1] ?? "ID";
  const words = GROUPS.flatMap((group) => group.words).map((word) => word.replace("ID", adapter));
  return new RoteError("usage", `there is no command ${first}${didYouMean(first, words)}`, {
    hint: "rote help lists the commands",
  });
}

async function overview(): Promise<string> {
  const groups = await Promise.all(GROUPS.map((group) => group.load()));
  return [
    "rote records API work, compiles it into a Play, and replays it in a sandbox.",
    listing(groups.flatMap(({ commands }) => commands)),
    `Every command takes:\n${table(flagRows(GLOBAL_FLAGS), "  ")}`,
  ].join("\n\n");
}

function listing(commands: Command[]): string {
  const rows = commands.map((
    one,
  ) => [usageOf({ ...one, flags: {} }).slice("rote ".length), one.summary]);
  return table(rows, "  ");
}

function commandHelp(command: Command): string {
  const { summary, aliases, flags, examples } = command;
  return [
    `${usageOf(command)}\n${summary}.`,
    aliases && `Also: ${aliases.map((alias) => `rote ${alias}`).join(", ")}`,
    flags && `Flags:\n${table(flagRows(flags), "  ")}`,
    `Examples:\n${examples.map((example) => `  ${example}`).join("\n")}`,
  ].filter(Boolean).join("\n\n");
}
