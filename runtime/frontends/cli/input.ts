/** Reads what a command is given as text, in a file, or on standard input. */
import { reasonOf, RoteError } from "../../base/errors.ts";
import { io } from "../../base/io.ts";
import { type Json, parseArgumentJson } from "../../base/json.ts";
import { isJsonTooDeep, TOO_DEEP } from "../../base/nesting.ts";
import { readLimited } from "../../base/streams.ts";
import { listOf } from "../../base/text.ts";
import { usageError } from "./command.ts";
import { traffic } from "./terminal.ts";

const LIMIT_MIB = 256;

/** The text of a file, or of standard input for `-`. */
export async function readText(path: string): Promise<string> {
  try {
    const stream = path === "-" ? io.stdin.readable : (await Deno.open(path)).readable;
    const bytes = await readLimited(stream, LIMIT_MIB);
    traffic.sent += bytes.length;
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (error) {
    const reason = error instanceof Deno.errors.NotFound
      ? "there is no such file"
      : error instanceof TypeError
      ? "it is not UTF-8 text; save it as UTF-8"
      : reasonOf(error);
    throw usageError(`cannot read ${path === "-" ? "standard input" : path}: ${reason}`);
  }
}

/** A word as typed, or the text of `@FILE`, or of standard input for `-`. */
export async function readWord(word: string): Promise<string> {
  return word === "-" || word.startsWith("@") ? await readText(word.replace("@", "")) : word;
}

export async function readJson(word: string, example: string): Promise<Json> {
  const text = await readWord(word);
  if (isJsonTooDeep(text)) throw wrongInput(`they are ${TOO_DEEP}`, example);
  try {
    return parseArgumentJson(text.trim());
  } catch (error) {
    // The parser quotes the text, which may hold a secret that has not been redacted yet.
    const reason = reasonOf(error).replace(/, (\.\.\.)?".*/s, "");
    throw wrongInput(`they are not valid JSON (${reason})`, example);
  }
}

export function wrongInput(reason: string, example: string): RoteError {
  return new RoteError("invalid_arguments", `cannot read the arguments: ${reason}`, {
    hint: `give JSON in single quotes, such as '${example}'; or @FILE; or - for standard input`,
  });
}

/** Reads the value of a flag that takes one of a few words. */
export function oneOf<Word extends string>(
  flag: string,
  typed: string | undefined,
  words: readonly Word[],
): Word | undefined {
  const word = words.find((one) => one === typed);
  if (word === typed) return word;
  throw usageError(`--${flag} must be ${listOf(words, "or")}, got "${typed}"`);
}
