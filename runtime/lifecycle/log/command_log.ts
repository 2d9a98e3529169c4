/** The work of a Play as the commands that would record it in an empty workspace. */
import { RoteError } from "../../base/errors.ts";
import type { PlayParameter } from "../../plays/format/play.ts";

/** Text, the value of a parameter by its position from 1, or the folder that holds the resources. */
export type Part = string | { position: number } | { resources: true };

export type Word = Part[];

export interface LoggedCommand {
  /** Those after `rote`. */
  words: Word[];
  /** Where a process runs, if not in the workspace's own folder. */
  folder?: Word;
}

export interface CommandLog {
  name: string;
  parameters: PlayParameter[];
  /** Texts by their paths under resources/. */
  resources: Record<string, string>;
  commands: LoggedCommand[];
}

export function commandOf(...words: (string | Word)[]): LoggedCommand {
  return { words: words.map((word) => typeof word === "string" ? [word] : word) };
}

/** With a $ in the place of what is known only in a run. */
export function plainText(word: Word): string {
  return word.map((part) => typeof part === "string" ? part : "$").join("");
}

/** The words up to `--`: those after it are another program's. */
export function ownWords({ words }: LoggedCommand): string[] {
  const texts = words.map(plainText);
  return texts.includes("--") ? texts.slice(0, texts.indexOf("--")) : texts;
}

export function isProcess(command: LoggedCommand): boolean {
  return ownWords(command)[0] === "proc";
}

export function noCommandFor(name: string, reason: string): RoteError {
  return new RoteError("usage", `cannot turn ${name} into commands: ${reason}`, {
    hint: "keep it as a Play: rote play run runs one, and rote export NAME.ts writes one",
  });
}
