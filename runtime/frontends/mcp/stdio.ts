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

/** Ends with its input, or with the signal. */
export async function serveOverStdio(service: McpService, signal: AbortSignal): Promise<void> {
  const input = Readable.from(wrappedLines());
  const output = new Writable({
    write: (message, _encoding, done) => void stdout.write(unwrapNumbers(String(message)), done),
  });
  const { promise: ended, resolve } = Promise.withResolvers<unknown>();
  input.on("close", resolve);
  stdout.on("error", (error: Error & { code?: string }) => {
    // A client that goes away ends the session in the usual way.
    if (error.code !== "EPIPE") reportOutputFailure("stdout", error);
    resolve(error);
  });
  signal.addEventListener("abort", resolve);
  // The SDK may make one to answer a probe, and then another. The last is the one that is connected.
  let server: Server | undefined;
  const connection = serveStdio(() => server = service.server(), {
    transport: new StdioServerTransport(input, output),
    onerror: (error) => void writeText("stderr", `warning: ${error.message}\n`),
  });
  using _watch = watchPlays(service, () => server?.sendToolListChanged().catch(() => {}));
  await ended;
  await connection.close();
}

/** A number can only be told from text within a whole message. */
async function* wrappedLines(): AsyncGenerator<Buffer> {
  for await (const bytes of byteLines(io.stdin.readable)) {
    const line = decodeUtf8(bytes);
    if (line === undefined) refuse(new TextDecoder("latin1").decode(bytes));
    else yield Buffer.from(`${wrapNumbers(line)}\n`);
  }
}

/** The client is told, if the line shows which of its requests it is. */
function refuse(garbled: string): void {
  const { id = null } = objectAt(isJsonText(garbled) ? parseJson(garbled) : null);
  const error = { code: -32700, message: "the request is not UTF-8 text" };
  stdout.write(`${stringifyJson({ jsonrpc: "2.0", id, error })}\n`);
}
