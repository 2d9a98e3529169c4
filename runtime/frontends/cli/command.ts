/** What a command declares. Parsing, help and the reference in docs/ are all made from this. */
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import type { CommandAccess } from "./ask.ts";

export interface Flag {
  /** The placeholder of its value. A flag with none is a switch, and `N` is a whole number. */
  value?: string;
  /** It is a whole number within these limits. For `N`, the default is 1 or more. */
  range?: readonly [least: number, most?: number];
  short?: string;
  /** Can be given several times, each time as a list with commas. */
  list?: true;
  /** Can be given several times, and each value stays whole. */
  repeats?: true;
  help: string;
}

export type Flags = Record<string, Flag>;

export type FlagValues<F extends Flags> = {
  [Name in keyof F]: F[Name] extends { list: true } | { repeats: true } ? string[]
    : F[Name] extends { value: "N" } | { range: object } ? number | undefined
    : F[Name] extends { value: string } ? string | undefined
    : boolean;
};

export interface Context extends CommandAccess {
  home: Home;
  /** The workspace that `-w` names. */
  workspace: string | undefined;
  json: boolean;
  /** False if advice would not be shown, and so is not worth working out. */
  advises: boolean;
  /** The arguments that stood after `--`. They are among the words too. */
  afterDashes: string[];
  warn(message: string): void;
}

/** What ROTE_NO_HINTS silences. */
export interface Advice {
  /** One line that goes before the hints. */
  note?: string;
  /** Each is a whole command that works when pasted, and has no comment: not every shell takes one. */
  hints?: string[];
}

export interface Outcome extends Advice {
  /** What `--json` prints. A function, if working it out is costly. */
  data: object | (() => object);
  /** What is printed otherwise, without its last line break. Without it, nothing is printed. */
  text?: string;
  /** In place of `text`: a table, and what to print if it has no rows. */
  rows?: string[][];
  ifEmpty?: string;
  /** Set when the work was done and failed, so that there is data beside the error. */
  error?: RoteError;
  /** For a command whose exit status is its answer. */
  status?: number;
}

/** What a command's file exports. Its name is its path. */
export interface CommandDefinition<F extends Flags = Flags> {
  /** Its arguments, as help shows them: `[X]` is optional and `X...` repeats. */
  takes?: string;
  /** What to say when there are more arguments than that, if there is a likely reason. */
  tooMany?: string;
  summary: string;
  flags?: F;
  /** Takes unknown flags as arguments, to pass them on. */
  passesFlagsOn?: true;
  examples: string[];
  /** More particular help, for when words follow the command's name. */
  explain?(words: string[], context: Pick<Context, "home" | "warn">): Promise<Outcome>;
  run(words: string[], flags: FlagValues<F>, context: Context): Outcome | Promise<Outcome>;
}

export interface Command extends CommandDefinition {
  name: string;
}

/** Gives `run` the types of the declared flags. */
export function command<const F extends Flags = Record<never, Flag>>(
  definition: CommandDefinition<F>,
): CommandDefinition {
  return definition as unknown as CommandDefinition;
}

export const GLOBAL_FLAGS = {
  json: { help: "Print one JSON object: ok, then data or error" },
  workspace: { short: "w", value: "NAME", help: "Work in this workspace" },
  credential: {
    value: "ADAPTER=env:VAR",
    repeats: true,
    help: "Take an adapter's secret from a variable",
  },
  help: { short: "h", help: "Show the help of a command" },
} as const satisfies Flags;

export const PORT = { value: "N", range: [0, 65_535] } as const;

/** Flags that scripts pass out of habit. */
export const IGNORED_YES = { short: "y", help: "Accepted for scripts; the command asks nothing" };
export const IGNORED_SESSION = { short: "s", help: "Accepted and without effect" };

export function usageError(message: string, hint?: string): RoteError {
  return new RoteError("usage", message, { hint });
}

/** Reads `@3`, or a bare `3`. */
export function responseNumber(word: string): number {
  if (/^@?\d{1,15}$/.test(word)) return Number(word.replace("@", ""));
  throw usageError(`${JSON.stringify(word)} is not the address of a response, such as @3`);
}
