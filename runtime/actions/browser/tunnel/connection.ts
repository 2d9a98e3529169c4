/** Passes the bytes of one connection on, and decides how the browser learns of its end. */
import { Buffer } from "node:buffer";
import type { Socket } from "node:net";
import { withTimeout } from "../../../base/time/delay.ts";
import type { ReceivedChunk, WireObserver } from "./wire_observers.ts";
import { writeToSocket } from "./upstream.ts";
import type { OpenWrite, WriteTracker } from "./writes.ts";

const READ_BYTES = 64 * 1024;
/** What a server sends this soon after other bytes may belong to the same answer. */
const SAME_ANSWER_MILLISECONDS = 100;
/** How long Chromium may take to read an answer and report it. */
const REPORT_MILLISECONDS = 500;
/** Chromium gives up an HTTP/2 connection when a ping has had no answer for ten seconds. */
const SILENCE_MILLISECONDS = 9000;
/** How long before it closes that connection Chromium may open the next. */
const OVERLAP_MILLISECONDS = 1000;

interface ConnectionParts {
  browser: Socket;
  server: Deno.Conn;
  authority: string;
  wire: WireObserver;
  writes: WriteTracker;
}

export class TunnelConnection {
  readonly #parts: ConnectionParts;
  readonly #openedAt = performance.now();
  #sentAt = -Infinity;
  #heardAt = -Infinity;
  /** When the browser first sent something after the server's last bytes. */
  #silentSince: number | undefined;
  /** What may be the server's notice of a close, kept back while a write is unanswered. */
  #held: ReceivedChunk[] = [];
  /** Once set, nothing more goes to the server. */
  #isOver = false;

  constructor(parts: ConnectionParts) {
    this.#parts = parts;
  }

  /** Settles when the browser has closed its side. */
  async run(firstBytes: Buffer, rest: AsyncIterable<Buffer>): Promise<void> {
    this.#receiveAll();
    try {
      await this.#send(firstBytes);
      for await (const bytes of rest) await this.#send(bytes);
    } finally {
      this.#noteAbandoned();
      this.#isOver = true;
      this.#parts.server.close();
    }
  }

  /** The writes that may have gone out here, and have no answer yet. */
  get #openWrites(): OpenWrite[] {
    const { wire, writes, authority } = this.#parts;
    return wire.mayAwaitWrite ? writes.openAt(authority, this.#sentAt) : [];
  }

  async #send(bytes: Buffer): Promise<void> {
    // The rest of an upload is still read: a reset would make Chromium send it again.
    if (this.#isOver) return;
    this.#sentAt = performance.now();
    this.#silentSince ??= this.#sentAt;
    const replacesAbandoned = this.#openWrites
      .some(({ abandonedAt = Infinity }) => this.#openedAt > abandonedAt - OVERLAP_MILLISECONDS);
    if (replacesAbandoned) return this.#fail();
    // A failure shows in the reading too, after any answer that came before it.
    await writeToSocket(this.#parts.server, this.#parts.wire.send(bytes)).catch(() => {});
  }

  async #receiveAll(): Promise<void> {
    const { server, wire } = this.#parts;
    const buffer = new Uint8Array(READ_BYTES);
    while (!this.#isOver) {
      const count = await server.read(buffer).catch(() => "reset" as const);
      if (count === null || count === "reset") return await this.#end({ isReset: count !== null });
      for (const piece of wire.receive(Buffer.from(buffer.slice(0, count).buffer))) {
        await this.#receive(piece);
      }
    }
  }

  async #receive(piece: ReceivedChunk): Promise<void> {
    if (this.#isOver) return;
    const writes = piece.alert ? this.#openWrites : [];
    const held = this.#held = [...this.#held, piece];
    if (writes.length === 0) return await this.#release();
    // Two bytes of data have the length of an alert, but they come as the end of a longer answer.
    const isAlone = this.#silentSince !== undefined || !this.#hasJustHeard;
    // An alert is treated as the close, since some servers keep the connection open until it is
    // answered.
    if (piece.alert === "certain" || (piece.alert === "likely" && isAlone)) {
      return await this.#end({ isReset: false });
    }
    allEnded(writes, piece.alert === "possible" ? REPORT_MILLISECONDS : undefined).then(() => {
      if (this.#held === held && !this.#isOver) this.#release();
    });
  }

  get #hasJustHeard(): boolean {
    return performance.now() - this.#heardAt < SAME_ANSWER_MILLISECONDS;
  }

  /** Settles when the browser has taken the bytes, so that a fast server fills no memory. */
  #release(): Promise<void> {
    const bytes = Buffer.concat(this.#held.map((piece) => piece.bytes));
    this.#held = [];
    this.#heardAt = performance.now();
    this.#silentSince = undefined;
    return new Promise((resolve) => this.#parts.browser.write(bytes, () => resolve()));
  }

  async #end({ isReset }: { isReset: boolean }): Promise<void> {
    if (this.#isOver) return;
    this.#isOver = true;
    // The last bytes may have been the answer, and one that has no length needs a true close.
    if (this.#hasJustHeard) await allEnded(this.#openWrites, REPORT_MILLISECONDS);
    if (this.#openWrites.length > 0) return this.#fail();
    if (this.#held.length > 0) await this.#release();
    const { browser } = this.#parts;
    if (browser.destroyed) return;
    if (isReset) browser.resetAndDestroy();
    else browser.end();
  }

  /** Ends the connection with a protocol error. That fails only a write that is really on it. */
  #fail(): void {
    this.#isOver = true;
    for (const write of this.#openWrites) write.mayBeDropped = true;
    this.#parts.browser.end(this.#parts.wire.fault);
  }

  #noteAbandoned(): void {
    const now = performance.now();
    if (this.#isOver || now - (this.#silentSince ?? now) < SILENCE_MILLISECONDS) return;
    for (const write of this.#openWrites) write.abandonedAt = now;
  }
}

/** Settles when the writes have ended, or after the timeout if there is one. */
async function allEnded(writes: OpenWrite[], timeout?: number): Promise<void> {
  const ended = Promise.all(writes.map(({ ended }) => ended));
  await (timeout === undefined ? ended : withTimeout(ended, timeout, undefined));
}
