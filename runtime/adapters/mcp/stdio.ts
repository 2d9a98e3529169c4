/** The transport to a local server. The SDK's own rounds numbers, and ends only the first process. */
import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import { orUndefined, reasonOf, unlessMissing } from "../../base/errors.ts";
import { endGroup, spawnGroup, watchGroup } from "../../base/process_group.ts";
import { decodeUtf8 } from "../../base/streams.ts";
import { withTimeout } from "../../base/time/delay.ts";
import { byteLines, shownText } from "../../base/utf8.ts";
import type { LocalServer } from "./messages.ts";
import { unwrapNumbers, wrapNumbers } from "./numbers.ts";

/** Far more than is shown, so that a secret in what is shown is still whole when it is redacted. */
const KEPT_OUTPUT = 40_000;
const GRACE_MILLISECONDS = 300;

/** Stands in for an answer of the server, which may well have done the work. */
export const NOT_UTF8 = { code: -31_000, message: "an answer that is not UTF-8 text" };

export class ProcessTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: Transport["onmessage"];
  /** Why the server ended, if it did so unasked. */
  ending: string | undefined;
  /** The end of what the server has printed besides its messages. The SDK knows stdio by this name. */
  stderr = "";
  #child: Deno.ChildProcess | undefined;
  #input: WritableStreamDefaultWriter<Uint8Array> | undefined;
  #reading: Promise<unknown> | undefined;
  #dismissWatcher: (() => Promise<unknown>) | undefined;
  #closed: Promise<void> | undefined;

  constructor(private readonly server: LocalServer) {}

  get pid(): number | null {
    return this.#child?.pid ?? null;
  }

  // deno-lint-ignore require-await
  async start(): Promise<void> {
    if (this.#closed) throw new Error("the session has ended");
    const child = this.#child = spawnServer(this.server);
    this.#dismissWatcher = watchGroup(child.pid);
    this.#input = child.stdin.getWriter();
    this.#reading = Promise.allSettled([this.#readMessages(child), this.#readErrors(child)]);
    child.status.then(({ code, signal }) => this.#end(`ended with ${signal ?? `status ${code}`}`));
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const line = new TextEncoder().encode(`${unwrapNumbers(JSON.stringify(message))}\n`);
    // A broken pipe says less than the server's end does, which fails the request a moment later.
    await this.#input!.write(line).catch(() => {});
  }

  close(): Promise<void> {
    return this.#closed ??= this.#shutDown();
  }

  #end(reason: string): void {
    if (!this.#closed) this.ending = reason;
    this.close();
  }

  async #shutDown(): Promise<void> {
    if (this.#child) {
      this.#input!.close().catch(() => {});
      await withTimeout(this.#child.status, GRACE_MILLISECONDS, undefined);
      await endGroup(this.#child);
      await this.#dismissWatcher!();
      // Its last answer or complaint may still be in a pipe.
      await withTimeout(this.#reading!, GRACE_MILLISECONDS, undefined);
    }
    this.onclose?.();
  }

  async #readMessages(child: Deno.ChildProcess): Promise<void> {
    try {
      for await (const line of byteLines(child.stdout)) this.#receive(line);
    } catch (error) {
      this.#end(`was ended for ${reasonOf(error)}`);
    }
  }

  async #readErrors(child: Deno.ChildProcess): Promise<void> {
    for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) this.#keep(text);
  }

  /** A banner with no line break of its own shares its line with the first message. */
  #receive(line: Uint8Array): void {
    // In Latin-1 each byte is one character.
    const start = Math.max(0, new TextDecoder("latin1").decode(line).search(/\{\s*"/));
    const message = messageIn(line.subarray(start));
    const noise = message ? line.subarray(0, start) : line;
    if (noise.length > 0) this.#keep(`${shownText(noise)}\n`);
    if (message) this.onmessage?.(message);
  }

  #keep(text: string): void {
    this.stderr = (this.stderr + text).slice(-KEPT_OUTPUT);
  }
}

function spawnServer({ argv: [program, ...args], cwd, env, inherited }: LocalServer) {
  if (!unlessMissing(() => Deno.statSync(cwd))) throw new Error(`its folder ${cwd} does not exist`);
  try {
    return spawnGroup(program!, {
      args,
      cwd,
      clearEnv: true,
      env: { ...inherited, ...env },
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    });
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) throw new Error(`there is no program ${program}`);
    throw error;
  }
}

/** An answer that is not UTF-8 fails the request that it is for, and no other. */
function messageIn(bytes: Uint8Array): JSONRPCMessage | undefined {
  const text = decodeUtf8(bytes);
  if (text !== undefined) return parseMessage(text);
  const garbled = parseMessage(new TextDecoder("latin1").decode(bytes));
  if (!garbled || "method" in garbled) return undefined;
  return { jsonrpc: "2.0", id: garbled.id, error: NOT_UTF8 };
}

function parseMessage(text: string): JSONRPCMessage | undefined {
  const value = orUndefined(() => JSON.parse(wrapNumbers(text)));
  return value?.jsonrpc === "2.0" ? value : undefined;
}
