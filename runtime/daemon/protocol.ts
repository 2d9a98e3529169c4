/**
 * What crosses the socket, as lines of JSON: the daemon's greeting, one request, and its answer.
 * The greeting and every request but `use` must stay readable by all versions.
 */
import { LONGEST_TIMER_MS } from "../base/time/delay.ts";
import { LineSplitter } from "./lines.ts";

/** The environment variable that tells a new daemon which version its starter expects. */
export const WANTED_VERSION = "ROTE_DAEMON_VERSION";

/** The daemon's first message. A client sends nothing before it, so until then it can retry. */
export interface Greeting {
  version: string;
  pid: number;
}

export interface SessionName {
  service: string;
  /** What the service keeps alive, such as one adapter's server. */
  subject: string;
  /** Whose session it is, such as a workspace's or a run's. */
  session: string;
}

export interface SessionUse extends SessionName {
  /** When this changes, the session is replaced. */
  identity: string;
  message: unknown;
}

export type DaemonRequest =
  | ({ verb: "use" } & SessionUse)
  | ({ verb: "end" } & SessionName)
  | { verb: "list" | "stop" };

export type DaemonReply = { value: unknown } | { error: string };

export interface SessionInfo extends SessionName {
  pid: number | null;
  idle_seconds: number;
}

export class Channel implements Disposable {
  readonly #connection: Deno.Conn;
  readonly #splitter = new LineSplitter();
  readonly #lines: string[] = [];
  readonly #buffer = new Uint8Array(65_536);
  #closed = false;

  constructor(connection: Deno.Conn) {
    this.#connection = connection;
  }

  async write(message: Greeting | DaemonRequest | DaemonReply): Promise<void> {
    let bytes = new TextEncoder().encode(`${JSON.stringify(message)}\n`);
    while (bytes.length > 0) bytes = bytes.subarray(await this.#connection.write(bytes));
  }

  /** Gives undefined if the other side has closed the connection, or after the timeout. */
  async read<Message>(seconds: number): Promise<Message | undefined> {
    // Not setTimeout, whose first use loads a module that costs a fifth of a whole call.
    const signal = AbortSignal.timeout(Math.min(Math.ceil(seconds * 1000), LONGEST_TIMER_MS));
    const giveUp = () => this[Symbol.dispose]();
    signal.addEventListener("abort", giveUp);
    try {
      while (this.#lines.length === 0) {
        const size = await this.#connection.read(this.#buffer).catch(() => null);
        if (size === null) return undefined;
        this.#lines.push(...this.#splitter.push(this.#buffer.subarray(0, size)));
      }
      return JSON.parse(this.#lines.shift()!);
    } finally {
      signal.removeEventListener("abort", giveUp);
    }
  }

  [Symbol.dispose](): void {
    if (!this.#closed) this.#connection.close();
    this.#closed = true;
  }
}
