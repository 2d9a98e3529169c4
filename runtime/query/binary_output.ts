/** Keeps a query from taking the output of a process for text where it is not UTF-8. */
import { RoteError } from "../base/errors.ts";
import { JSON_STRING } from "../base/json.ts";

const AFTER_TEXT = String
  .raw`(?=,"bytes":\d+,"preview_bytes":\d+,"truncated":\w+,"encoding":"binary")`;
const TEXT_OF_BINARY = new RegExp(`"text":(?:true|${JSON_STRING.source})${AFTER_TEXT}`, "g");

/**
 * Throws if the query reads the `text` of binary output. To find out, it runs the query with two
 * different values there and compares the results.
 *
 * `.stdout.text | length` reads it. `.stdout.base64`, `.status` and `.stdout` as a whole do not.
 */
export async function refuseBinaryAsText(
  payload: string,
  run: (payload: string) => Promise<string[]>,
): Promise<void> {
  const withText = (json: string, text: string) => json.replace(TEXT_OF_BINARY, `"text":${text}`);
  const outcomeWith = (text: string) =>
    run(withText(payload, text)).then((outputs) => withText(outputs.join("\n"), '""'), String);
  if (await outcomeWith('""') === await outcomeWith("true")) return;
  throw new RoteError("query_failed", "the query reads text from output that is not UTF-8", {
    hint: "have the process convert it, as iconv -f WINDOWS-1252 -t UTF-8 does, " +
      "or read its bytes from .stdout.base64",
  });
}
