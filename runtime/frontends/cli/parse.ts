/** Reads a command line by a command's declaration. Text is never coerced: "007" stays "007". */
import { type Flags as Schemas, typeFlag } from "type-flag";
import { mapValues } from "../../base/json.ts";
import { type Command, type Flags, type FlagValues, GLOBAL_FLAGS, usageError } from "./command.ts";

/** Takes the flags that every command has out of the line, wherever they stand before `--`. */
export function takeGlobalFlags(
  argv: string[],
): { flags: FlagValues<typeof GLOBAL_FLAGS>; rest: string[] } {
  const rest = argv.includes("run") ? argv.map(shield) : [...argv];
  const { flags } = parse(GLOBAL_FLAGS, rest, (type) => type !== "known-flag");
  return { flags: valuesOf(GLOBAL_FLAGS, flags), rest: rest.map(unshield) };
}

export async function parseCommandLine(
  command: Command,
  argv: string[],
): Promise<{ words: string[]; flags: FlagValues<Flags>; afterDashes: string[] }> {
  const declared = command.flags ?? {};
  const shielded = command.passesFlagsOn ? argv.map(shield) : [...argv];
  const ignore = (type: string) => command.passesFlagsOn && type !== "known-flag";
  const { flags, unknownFlags, _: bare } = parse(declared, shielded, ignore);
  const left = shielded.map(unshield);
  const dashes = left.includes("--") ? left.indexOf("--") : left.length;
  const words = command.passesFlagsOn ? left.toSpliced(dashes, 1) : [...bare];
  const afterDashes = command.passesFlagsOn ? left.slice(dashes + 1) : bare["--"];
  const own = argv.slice(0, argv.length - afterDashes.length);
  const misuse = async (reason: string) => {
    const { usageOf } = await import("./help/pages.ts");
    return usageError(reason, `usage: ${usageOf(command)}; --help explains it`);
  };
  const [unknown] = Object.keys(unknownFlags);
  if (unknown !== undefined) {
    const { nearest } = await import("../../base/nearest.ts");
    const typed = unknown.length === 1 ? `-${unknown}` : `--${unknown}`;
    const meant = nearest(unknown, Object.keys({ ...declared, ...GLOBAL_FLAGS }));
    const isForProgram = command.takes?.startsWith("[--]") && unknown.length === 1;
    const advice = isForProgram
      ? "; put -- before the program"
      : meant && `; did you mean --${meant}?`;
    throw await misuse(`there is no flag ${typed} here${advice ?? ""}`);
  }
  const empty = Object.keys(declared).find((name) => [flags[name]].flat().includes(""));
  if (empty !== undefined) throw await misuse(`--${empty} needs a value`);
  // The parser takes any value but "false" for true, and --yes=no must not approve.
  const withValues = own.filter((word) => /^-.*[=:.]/.test(word));
  const valued = Object.entries(declared).find(([name, { value, short }]) =>
    value === undefined &&
    withValues.some((word) => new RegExp(`^(--${name}|-${short})[=:.](?!true$|false$)`).test(word))
  );
  if (valued) throw await misuse(`--${valued[0]} takes no value`);
  const slots = command.takes?.split(" ") ?? [];
  const missing = slots.filter((slot) => !slot.startsWith("["))[words.length];
  if (missing !== undefined) {
    throw await misuse(`${command.name} needs ${missing.replace("...", "")}`);
  }
  // The extra words are not repeated: one of them may be a secret in the wrong place.
  if (words.length > slots.length && !command.takes?.includes("...")) {
    throw await misuse(command.tooMany ?? `${command.name} was given too many arguments`);
  }
  return { words, flags: valuesOf(declared, flags), afterDashes };
}

export function wholeNumber(
  flag: string,
  text: string,
  [least, most]: Flags[string]["range"] = [1],
): number {
  const value = /^\d{1,9}$/.test(text) ? Number(text) : NaN;
  if (value >= least && value <= (most ?? Infinity)) return value;
  const range = `from ${least}${most === undefined ? "" : ` to ${most}`}`;
  throw usageError(`--${flag} must be a whole number ${range}, got "${text}"`);
}

/** Most lines have no flag, and the parser's first use takes a good part of a short command. */
function parse(declared: Flags, words: string[], ignore: (type: string) => boolean | undefined) {
  if (words.some((word) => word.startsWith("-"))) {
    return typeFlag(schemasOf(declared), words, { ignore });
  }
  const flags = mapValues(declared, ({ list, repeats }) => list || repeats ? [] : undefined);
  return { flags, unknownFlags: {}, _: Object.assign([...words], { "--": [] as string[] }) };
}

/** Keeps a word for another program, such as -type, from being taken apart into -t -y -p -e. */
function shield(word: string): string {
  return /^-(?![Ay]+$)\w{2}/.test(word) ? `\0${word}` : word;
}

function unshield(word: string): string {
  return word.startsWith("\0") ? word.slice(1) : word;
}

function schemasOf(flags: Flags): Schemas {
  return mapValues(flags, ({ value, short, list, repeats }) => ({
    type: list || repeats ? [String] as const : value === undefined ? Boolean : String,
    alias: short,
  }));
}

function valuesOf<F extends Flags>(declared: F, parsed: Record<string, unknown>): FlagValues<F> {
  return mapValues(declared, ({ value, list, range }, name) => {
    const given = parsed[name];
    if (value === undefined) return given === true;
    if (list) return (given as string[]).flatMap((text) => text.split(/[\s,]+/)).filter(Boolean);
    const isNumber = typeof given === "string" && (value === "N" || range);
    return isNumber ? wholeNumber(name, given, range) : given;
  }) as FlagValues<F>;
}
