/** What the bytes of a connection show without a key, for plain HTTP and for TLS. */
import { Buffer } from "node:buffer";
import { READS } from "./writes.ts";

/** A part of what a server sent. */
export interface ReceivedChunk {
  bytes: Buffer;
  /** Set if it may be TLS's notice of a close, which Chromium takes for the close itself. */
  alert?: "certain" | "likely" | "possible";
}

export interface WireObserver {
  /** Fails the requests on the connection with an error after which Chromium sends none again. */
  readonly fault: Buffer;
  /** False if the bytes show that no write waits for its answer here. */
  readonly mayAwaitWrite: boolean;
  /** Notes what the browser sends, and gives it as it is to go out. */
  send(bytes: Buffer): Buffer;
  receive(bytes: Buffer): ReceivedChunk[];
}

const REQUEST_LINE = /^([\w-]+) \//;
/** A status of 100, 102 or 103 comes before the answer. */
const ANSWER_HEAD = /^HTTP\/1\.\d (?!10[023])[^]*?\n\r?\n/im;
/** Chromium accepts no more. */
const MAX_HEAD_BYTES = 256 * 1024;

/** HTTP/1.1, on which Chromium has one request under way at a time. */
export class PlainObserver implements WireObserver {
  readonly fault = Buffer.from("HTTP/1.1 502 \r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n");
  readonly #origin: string;
  #unanswered: { method: string; head: string } | undefined;

  /** `origin` is put before each path, which a proxy needs. */
  constructor(origin = "") {
    this.#origin = origin;
  }

  get mayAwaitWrite(): boolean {
    return this.#unanswered !== undefined && !READS.includes(this.#unanswered.method);
  }

  send(bytes: Buffer): Buffer {
    const method = !this.#unanswered && REQUEST_LINE.exec(bytes.toString("latin1", 0, 100))?.[1];
    if (!method) return bytes;
    this.#unanswered = { method, head: "" };
    const start = Buffer.from(`${method} ${this.#origin}`);
    return Buffer.concat([start, bytes.subarray(method.length + 1)]);
  }

  receive(bytes: Buffer): ReceivedChunk[] {
    if (this.#unanswered) {
      const head = this.#unanswered.head += bytes.toString("latin1");
      if (ANSWER_HEAD.test(head) || head.length > MAX_HEAD_BYTES) this.#unanswered = undefined;
    }
    return [{ bytes }];
  }
}

const RECORD = { alert: 21, handshake: 22, data: 23 };
const HEADER_BYTES = 5;
/** TLS 1.3 hides a record's type. An alert is 2 bytes, the type 1 and the tag 16. Java pads by 16. */
const ALERTS_BY_LENGTH: Record<number, ReceivedChunk["alert"]> = { 19: "likely", 35: "possible" };

export function isTls(firstBytes: Buffer): boolean {
  return firstBytes[0] === RECORD.handshake;
}

/** Passes on whole records only, so that the fault never lands within one. */
export class TlsObserver implements WireObserver {
  /** A record that no key decrypts. */
  readonly fault = Buffer.concat([Buffer.of(RECORD.data, 3, 3, 0, 32), Buffer.alloc(32)]);
  readonly mayAwaitWrite = true;
  #rest: Buffer = Buffer.alloc(0);

  send(bytes: Buffer): Buffer {
    return bytes;
  }

  receive(bytes: Buffer): ReceivedChunk[] {
    const pieces: ReceivedChunk[] = [];
    let rest = this.#rest.length > 0 ? Buffer.concat([this.#rest, bytes]) : bytes;
    while (rest.length >= HEADER_BYTES) {
      // What is no TLS at all is for Chromium to refuse.
      const length = rest[1] === 3 ? rest.readUInt16BE(3) : rest.length - HEADER_BYTES;
      if (rest.length < HEADER_BYTES + length) break;
      const alert = rest[0] === RECORD.alert ? "certain" : ALERTS_BY_LENGTH[length];
      pieces.push({ bytes: rest.subarray(0, HEADER_BYTES + length), alert });
      rest = rest.subarray(HEADER_BYTES + length);
    }
    this.#rest = rest;
    return pieces;
  }
}
