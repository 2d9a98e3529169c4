import { orUndefined } from "./errors.ts";

/** Reads a stream to its end, and gives up as soon as it passes the limit. */
export async function readLimited(
  stream: ReadableStream<Uint8Array> | null,
  limitMiB: number,
): Promise<Uint8Array<ArrayBuffer>> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream ?? []) {
    size += chunk.length;
    if (size > limitMiB * 2 ** 20) throw new Error(`it is over the limit of ${limitMiB} MiB`);
    // A piece of an unpacked or slow response is a view that would keep a far larger buffer alive.
    chunks.push(2 * chunk.length < chunk.buffer.byteLength ? chunk.slice() : chunk);
  }
  return joinBytes(chunks);
}

export function joinBytes(chunks: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}

/** Nothing if the bytes are not UTF-8. */
export function decodeUtf8(bytes: Uint8Array): string | undefined {
  return orUndefined(() => new TextDecoder("utf-8", { fatal: true }).decode(bytes));
}
