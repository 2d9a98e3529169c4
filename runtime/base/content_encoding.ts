/**
 * Reads a compressed body whole, or fails. Deno's fetch unpacks the first gzip or Brotli stream and
 * drops whatever follows it in silence, so rote does the unpacking.
 */
import { joinBytes } from "./streams.ts";

type Chunk = Uint8Array<ArrayBuffer>;

const FORMATS = new Map([["gzip", "gzip"], ["x-gzip", "gzip"], ["br", "brotli"]]);
/** Compressions that rote never asks for. Other words, such as "utf-8" or "none", are mistakes. */
const UNSUPPORTED = /^(deflate|zstd|(x-)?compress|dc[bz])$/;
const MAX_BYTES = 256 * 2 ** 20;

/** Once a `Response` is garbage, Deno no longer aborts its body. So each lives as long as its body. */
const responses = new WeakMap<ReadableStream, Response>();

/** A drop-in for `fetch`, whose response body has no content encoding left. */
export async function fetchWhole(
  url: URL | string,
  init: RequestInit & { client?: Deno.HttpClient },
): Promise<Response> {
  const given = new Headers(init.headers);
  const accepted = given.get("accept-encoding") ?? (given.has("range") ? "identity" : "gzip, br");
  given.delete("accept-encoding");
  // Deno leaves the body alone if the first of these headers is "identity". The server gets both.
  const offers = [...new Set(["identity", accepted])].map((value) => ["accept-encoding", value]);
  const response = await fetch(url, { ...init, headers: [...given, ...offers] });
  if (response.body) responses.set(response.body, response);
  const encodings = response.headers.get("content-encoding");
  // A range of compressed bytes cannot be unpacked by itself.
  if (encodings === null || !response.body || response.status === 206) return response;
  const body = encodings.toLowerCase().split(",").map((name) => name.trim())
    .filter((name) => FORMATS.has(name) || UNSUPPORTED.test(name))
    .reduceRight((packed, name) => unpacked(packed, name), response.body);
  return Object.defineProperty(new Response(body, response), "url", { value: response.url });
}

/** Bytes that are cut short or left over are an error. Cancelling the result cancels `packed`. */
export function unpacked(packed: ReadableStream<Chunk>, encoding: string): ReadableStream<Chunk> {
  const reader = packed.getReader();
  const chunks = unpack(reader, encoding);
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: (reason) => reader.cancel(reason),
  }, { highWaterMark: 0 });
}

async function* unpack(reader: ReadableStreamDefaultReader<Chunk>, encoding: string) {
  const format = FORMATS.get(encoding);
  if (format === undefined) {
    await reader.cancel();
    throw new Error(`it is compressed with ${encoding}, and rote reads only gzip and br`);
  }
  const read: Chunk[] = [];
  async function* rest() {
    for (let next; !(next = await reader.read()).done;) {
      read.push(next.value);
      yield next.value;
    }
  }
  let given = 0;
  try {
    const decoder = new DecompressionStream(format as CompressionFormat);
    for await (const chunk of ReadableStream.from(rest()).pipeThrough(decoder)) {
      given += chunk.length;
      yield chunk;
    }
  } catch (error) {
    let size = read.reduce((sum, chunk) => sum + chunk.length, 0);
    // If it was the connection that failed, this throws its error.
    for await (const chunk of rest()) {
      if ((size += chunk.length) > MAX_BYTES) throw await reader.cancel().then(() => error);
    }
    // Servers label even an empty body.
    if (size === 0) return;
    const whole = format === "gzip" ? await allMembers(joinBytes(read)) : undefined;
    if (!whole) throw new Error(`its ${encoding} data is damaged or cut short`);
    yield whole.subarray(given);
  }
}

/** gzip may be a series of members. Only zlib reads those, and loading it takes as long as a call. */
async function allMembers(packed: Chunk): Promise<Chunk | undefined> {
  const { gunzipSync } = await import("node:zlib");
  try {
    const result: unknown = gunzipSync(packed, { maxOutputLength: MAX_BYTES, info: true });
    const { buffer, engine } = result as { buffer: Uint8Array; engine: { bytesWritten: number } };
    // zlib takes a zero after a member for padding, whatever follows that.
    const isWhole = packed.subarray(engine.bytesWritten).every((byte) => byte === 0);
    return isWhole ? new Uint8Array(buffer) : undefined;
  } catch {
    return undefined;
  }
}
