/**
 * Keeps a browser from sending a write twice.
 *
 * When a connection that Chromium has used before is closed or reset with no answer, it sends the
 * request again, a POST too, and has no setting against that. After a protocol error it does not.
 * So its connections go through this SOCKS server on loopback, which turns the end of a connection
 * into a protocol error if a write may be waiting on it. TLS stays between Chromium and the server.
 */
import type { Buffer } from "node:buffer";
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import type { CDPSession } from "playwright-core";
import { TunnelConnection } from "./connection.ts";
import { LocalNetwork } from "./local_network.ts";
import { GRANTED, GREETING, socksDestination, WELCOME } from "./socks.ts";
import { connectUpstream, formatHostAndPort } from "./upstream.ts";
import { authorityOf, WriteTracker } from "./writes.ts";

export class Tunnel {
  readonly writes = new WriteTracker();
  readonly #localNetwork = new LocalNetwork();
  readonly #env: Record<string, string>;
  readonly #sockets = new Set<Socket>();
  /** Why the last attempt to connect failed, by host and port. */
  readonly #failures = new Map<string, string>();
  readonly #listener = createServer({ noDelay: true, allowHalfOpen: true }, (browser) => {
    this.#sockets.add(browser.on("error", () => {}));
    // Errors are dropped here, since the browser reports a connection that fails.
    this.#serve(browser).catch(() => {}).finally(() => {
      this.#sockets.delete(browser.destroy());
    });
  });

  /** `env` has the user's proxy variables. */
  constructor(env: Record<string, string>) {
    this.#env = env;
  }

  /** Gives the proxy settings for a browser, which by itself would reach loopback directly. */
  async listen(): Promise<{ server: string; bypass: string }> {
    await once(this.#listener.listen(0, "127.0.0.1"), "listening");
    const { port } = this.#listener.address() as AddressInfo;
    return { server: `socks5://127.0.0.1:${port}`, bypass: "<-loopback>" };
  }

  /** `browser` must be a CDP session that nothing else uses. */
  watch(browser: CDPSession): Promise<void> {
    this.#localNetwork.watch(browser);
    return this.writes.watch(browser);
  }

  /** Why its server could not be reached. The browser sees only that the tunnel closed. */
  failureAt(url: string): string | undefined {
    return this.#failures.get(authorityOf(url));
  }

  close(): void {
    this.#listener.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  async #serve(browser: Socket): Promise<void> {
    // Chromium writes each message in one piece, and waits for the reply.
    const messages: AsyncIterableIterator<Buffer, undefined> = browser[Symbol.asyncIterator]();
    const next = async () => (await messages.next()).value;
    if (!(await next())?.equals(GREETING)) return;
    browser.write(WELCOME);
    const request = await next();
    const destination = request && socksDestination(request);
    if (!destination) return;
    browser.write(GRANTED);
    const firstBytes = await next();
    if (!firstBytes) return;
    const authority = formatHostAndPort(destination);
    const upstream = await connectUpstream(destination, { firstBytes, env: this.#env })
      .catch((error: Error) => void this.#failures.set(authority, error.message));
    if (!upstream) return;
    if (upstream.address && !await this.#localNetwork.admits(authority, upstream.address)) {
      this.#failures.set(authority, "a public page may not reach the local network");
      return upstream.server.close();
    }
    this.#failures.delete(authority);
    await new TunnelConnection({ ...upstream, browser, authority, writes: this.writes })
      .run(firstBytes, messages);
  }
}
