/** One connection to a server, by whichever transport and revision of MCP it speaks. */
import {
  Client,
  ProtocolError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { Home } from "../../base/home.ts";
import { LONGEST_TIMER_MS } from "../../base/time/delay.ts";
import { VERSION } from "../../base/version.ts";
import { findSocket } from "../../daemon/socket.ts";
import { confinedChildOf } from "../../sandbox/bubblewrap.ts";
import { blamesSandbox, serverSandbox } from "../../sandbox/local_server.ts";
import { statusOf } from "./failures.ts";
import { fetchFor } from "./http.ts";
import type { LocalServer, McpMessage, RemoteServer } from "./messages.ts";
import { ProcessTransport } from "./stdio.ts";

const CLOSE_MILLISECONDS = 2000;
/** Each wait is ended by a signal, so the SDK's own limit of a minute is lifted. */
export const NO_TIMEOUT = LONGEST_TIMER_MS;

export class McpConnection {
  /** Whether requests can be sent. Once it has been, and is no longer, it never is again. */
  isOpen = false;
  client!: Client;
  #transport: Transport | undefined;
  readonly #ending = new AbortController();
  #closed: Promise<void> | undefined;
  #fault: string | undefined;
  #hiddenHome: string | undefined;

  constructor(private readonly current: () => McpMessage["server"]) {}

  get process(): ProcessTransport | undefined {
    return this.#transport instanceof ProcessTransport ? this.#transport : undefined;
  }

  /** Of a local server itself, and not of the sandbox around it. */
  get pid(): number | null {
    const pid = this.process?.pid ?? null;
    return (pid !== null && this.#hiddenHome !== undefined && confinedChildOf(pid)) || pid;
  }

  /** What the server did to end it, if it ended unasked. */
  get ending(): string | undefined {
    const { ending, stderr = "" } = this.process ?? {};
    if (!ending || !this.#hiddenHome || !blamesSandbox(stderr, this.#hiddenHome)) {
      return ending ?? this.#fault;
    }
    return `${ending}, perhaps for its sandbox, which adapter new-from-mcp --no-sandbox leaves out`;
  }

  /** Whether the server keeps a session that it may let expire. */
  get canExpire(): boolean {
    return this.#transport instanceof SSEClientTransport ||
      this.#transport?.sessionId !== undefined;
  }

  async open(deadline: AbortSignal): Promise<void> {
    const signal = AbortSignal.any([deadline, this.#ending.signal]);
    const server = this.current();
    await (server.kind === "process" ? this.#start(server, signal) : this.#dial(server, signal));
    this.isOpen = true;
    this.client.onclose = () => this.isOpen = false;
    // Left alone, the old transport would reconnect into a session that was never initialised.
    this.client.onerror = (error) => error instanceof SseError && this.close();
  }

  close(): Promise<void> {
    return this.#closed ??= this.#shutDown();
  }

  async #shutDown(): Promise<void> {
    const transport = this.#transport;
    this.isOpen = false;
    this.#ending.abort(this.#fault && new Error(`the server ${this.#fault}`));
    if (transport instanceof StreamableHTTPClientTransport) {
      const timeout = AbortSignal.timeout(CLOSE_MILLISECONDS);
      await until(timeout, transport.terminateSession()).catch(() => {});
    }
    await transport?.close().catch(() => {});
  }

  /** `initialize` goes first: many older servers end, or say nothing, if anything else does. */
  async #start(given: LocalServer, signal: AbortSignal): Promise<void> {
    const server = await confined(given);
    if (server !== given) this.#hiddenHome = given.hiddenHome;
    try {
      await this.#connect(new ProcessTransport(server), "legacy", signal);
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      await this.#connect(new ProcessTransport(server), "auto", signal);
    }
  }

  async #dial(server: RemoteServer, signal: AbortSignal): Promise<void> {
    const url = new URL(server.url);
    // The exchange follows redirects itself, and keeps the credential at its origin.
    const fetch = fetchFor(this.current as () => RemoteServer, () => {
      this.#fault = "sent text that is not UTF-8";
      this.close();
    });
    const options = { fetch, redirectPolicy: "follow" } as const;
    const streamable = (mode: "auto" | "legacy") =>
      this.#connect(new StreamableHTTPClientTransport(url, options), mode, signal);
    try {
      // Some older servers fail on the question of which revision they speak.
      await streamable("auto").catch((error) => {
        if (statusOf(error) !== 500) throw error;
        return streamable("legacy");
      });
    } catch (error) {
      if (![400, 404, 405].includes(statusOf(error) ?? 0)) throw error;
      const older = new SSEClientTransport(url, options);
      await this.#connect(older, "legacy", signal).catch((second) => {
        throw second instanceof SseError && second.code !== 401 ? error : second;
      });
    }
  }

  async #connect(transport: Transport, mode: "auto" | "legacy", signal: AbortSignal) {
    await this.#transport?.close();
    signal.throwIfAborted();
    this.#transport = transport;
    this.client = new Client({ name: "rote", version: VERSION }, { versionNegotiation: { mode } });
    await until(signal, this.client.connect(transport, { timeout: NO_TIMEOUT }));
  }
}

/** Not every step of the SDK's connecting heeds a signal. */
function until<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(signal.reason);
    signal.addEventListener("abort", giveUp);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", giveUp));
  });
}

async function confined(server: LocalServer): Promise<LocalServer> {
  const { hiddenHome, argv, cwd, env, inherited } = server;
  if (hiddenHome === undefined) return server;
  const home = new Home(hiddenHome);
  const path = env.PATH ?? inherited.PATH;
  const sandbox = await serverSandbox(home, { argv, cwd, path, socket: findSocket(home) });
  return sandbox.length > 0 ? { ...server, argv: [...sandbox, ...argv] } : server;
}
