import { RoteError } from "../../../base/errors.ts";
import { listOf } from "../../../base/text.ts";

/** Reads the value of a flag that takes one of a few words. */
export function oneOf<Word extends string>(
  flag: string,
  typed: string | undefined,
  words: readonly Word[],
): Word | undefined {
  const word = words.find((one) => one === typed);
  if (word === typed) return word;
  throw new RoteError("usage", `--${flag} must be ${listOf(words, "or")}, got "${typed}"`);
}
