/** Bytes become text only if they are UTF-8. Nothing is ever replaced by U+FFFD. */
import { decodeUtf8, joinBytes } from "./streams.ts";

const LINE_LIMIT_MIB = 256;
const NEWLINE = 10;

/** The text of a file that a user saved, without its byte order mark. Throws a plain error. */
export function savedText(bytes: Uint8Array): string {
  const text = decodeUtf8(bytes);
  if (text === undefined) throw new Error("it is not UTF-8 text; save it as UTF-8");
  return text;
}

/**
 * Any bytes, for a person or a model to read.
 *
 * "José" in Latin-1 is shown as `Jos\xe9`.
 */
export function shownText(bytes: Uint8Array): string {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const whole = decoder.decode(bytes);
  if (!whole.includes("\ufffd")) return whole;
  return new TextDecoder("latin1").decode(bytes).replace(/[\x80-\uffff]+/g, ({ length }, at) => {
    const run = bytes.subarray(at, at + length);
    const text = decoder.decode(run);
    return text.includes("\ufffd") ? run.toHex().replace(/../g, "\\x$&") : text;
  });
}

/** The lines of a stream as bytes, so that one that is not UTF-8 spoils no other. */
export async function* byteLines(stream: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  let [pieces, size]: [Uint8Array[], number] = [[], 0];
  for await (let chunk of stream) {
    for (let end; (end = chunk.indexOf(NEWLINE)) >= 0; chunk = chunk.subarray(end + 1)) {
      yield joinBytes([...pieces, chunk.subarray(0, end)]);
      [pieces, size] = [[], 0];
    }
    pieces.push(chunk.slice());
    size += chunk.length;
    if (size > LINE_LIMIT_MIB * 2 ** 20) {
      throw new Error(`a message over the limit of ${LINE_LIMIT_MIB} MiB`);
    }
  }
  if (size > 0) yield joinBytes(pieces);
}
