/** Deno hands over a command's words with U+FFFD in place of bytes that are not UTF-8. */
import { unlessMissing } from "../../base/errors.ts";
import { decodeUtf8 } from "../../base/streams.ts";
import { usageError } from "./command.ts";

/** Throws unless the U+FFFD in a word was typed as such. Only Linux can show that it was. */
export function refuseGarbledWords(words: string[]): void {
  const given = unlessMissing(() => Deno.readFileSync("/proc/self/cmdline"));
  if (given && decodeUtf8(given) !== undefined) return;
  // The word is not repeated: it may be a secret.
  const at = words.findIndex((word) => word.includes("\ufffd")) + 1;
  const hint = "if it comes from a file, convert that first: iconv -f WINDOWS-1252 -t UTF-8 FILE";
  throw usageError(`word ${at} of the command is not UTF-8 text`, hint);
}
