/** Serves one client over the standard streams. */
import type { Server } from "@modelcontextprotocol/server";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { Buffer } from "node:buffer";
import { stdout } from "node:process";
import { Readable, Writable } from "node:stream";
import { io } from "../../base/io.ts";
import { unwrapNumbers, wrapNumbers } from "../../adapters/mcp/numbers.ts";
import { reportOutputFailure, writeText } from "../../base/standard_streams.ts";
import { isJsonText, objectAt, parseJson, stringifyJson } from "../../base/json.ts";
import { decodeUtf8 } from "../../base/streams.ts";
import { byteLines } from "../../base/utf8.ts";
import type { McpService } from "./service.ts";
import { watchPlays } from "./watch.ts";

/** Serves until standard input ends or the signal is aborted. */
export async function serveOverStdio(service: McpService, signal: AbortSignal): Promise<void> {
  const input = Readable.from(wrappedLines());
  const output = new Writable({
    write: (message, _encoding, done) => void stdout.write(unwrapNumbers(String(message)), done),
  });
  const { promise: ended, resolve } = Promise.withResolvers<unknown>();
  input.on("close", resolve);
  stdout.on("error", (error: Error & { code?: string }) => {
    // EPIPE means that the client has exited, which is no failure.
    if (error.code !== "EPIPE") reportOutputFailure("stdout", error);
    resolve(error);
  });
  signal.addEventListener("abort", resolve);
  // The SDK may make a server only to answer a probe. The last that it makes is the connected one.
  let server: Server | undefined;
  const connection = serveStdio(() => server = service.server(), {
    transport: new StdioServerTransport(input, output),
    onerror: (error) => void writeText("stderr", `warning: ${error.message}\n`),
  });
  using _watch = watchPlays(service, () => server?.sendToolListChanged().catch(() => {}));
  await ended;
  await connection.close();
}

/** Wraps long numbers a whole line at a time, since a chunk may end within a string. */
async function* wrappedLines(): AsyncGenerator<Buffer> {
  for await (const bytes of byteLines(io.stdin.readable)) {
    const line = decodeUtf8(bytes);
    if (line === undefined) refuse(new TextDecoder("latin1").decode(bytes));
    else yield Buffer.from(`${wrapNumbers(line)}\n`);
  }
}

/** Answers a line that is not UTF-8 with a parse error, under its id if that can be read. */
function refuse(garbled: string): void {
  const { id = null } = objectAt(isJsonText(garbled) ? parseJson(garbled) : null);
  const error = { code: -32700, message: "the request is not UTF-8 text" };
  stdout.write(`${stringifyJson({ jsonrpc: "2.0", id, error })}\n`);
}
