/** Connects to a server, directly or through the user's proxy. */
import { Buffer } from "node:buffer";
import { type HostAndPort, proxyFor } from "./proxies.ts";
import { connectRequest, GREETING, WELCOME } from "./socks.ts";
import { isTls, PlainObserver, TlsObserver, type WireObserver } from "./wire_observers.ts";

const PROXY_PORTS: Record<string, number> = {
  "http:": 80,
  "https:": 443,
  "socks:": 1080,
  "socks5:": 1080,
  "socks5h:": 1080,
};
const MAX_REPLY_BYTES = 64 * 1024;

/**
 * `firstBytes` are the browser's, and show what it speaks. Through a proxy, the server's `address`
 * is unknown. Throws an error that says what failed.
 */
export async function connectUpstream(
  destination: HostAndPort,
  { firstBytes, env }: { firstBytes: Buffer; env: Record<string, string> },
): Promise<{ server: Deno.Conn; wire: WireObserver; address?: string }> {
  const [head] = firstBytes.toString("latin1").split("\r\n\r\n");
  const isSocket = /^upgrade: websocket/im.test(head!);
  const scheme = isTls(firstBytes) ? "https" : isSocket ? "ws" : "http";
  const wire = scheme === "https" ? new TlsObserver() : new PlainObserver();
  const address = proxyFor(destination, scheme, env);
  if (!address) {
    const server = await connect(destination);
    return { server, wire, address: server.remoteAddr.hostname };
  }
  const proxy = URL.parse(address);
  const server = await connectProxy(proxy);
  const isSocks = proxy!.protocol.startsWith("socks");
  try {
    // Many proxies allow CONNECT only to port 443.
    if (!isSocks && scheme === "http") {
      const { origin } = new URL(`http://${formatHostAndPort(destination)}`);
      return { server, wire: new PlainObserver(origin) };
    }
    await (isSocks ? askSocks : askConnect)(server, destination);
    return { server, wire };
  } catch (error) {
    server.close();
    throw error;
  }
}

/** As in "example.com:443" or "[::1]:8080". */
export function formatHostAndPort({ hostname, port }: HostAndPort): string {
  return `${hostname.includes(":") ? `[${hostname}]` : hostname}:${port}`;
}

export async function writeToSocket(server: Deno.Conn, bytes: Uint8Array): Promise<void> {
  for (let at = 0; at < bytes.length;) at += await server.write(bytes.subarray(at));
}

async function connect({ hostname, port }: HostAndPort): Promise<Deno.TcpConn> {
  const to = (hostname: string) => Deno.connect({ hostname, port });
  // A browser takes these names for both loopback addresses, whatever the system's resolver says.
  const isLocal = /(^|\.)localhost\.?$/.test(hostname);
  const server = await (isLocal ? to("::1").catch(() => to("127.0.0.1")) : to(hostname))
    .catch((error) => Promise.reject(new Error(reasonOf(error))));
  server.setNoDelay(true);
  server.setKeepAlive(true);
  return server;
}

/** The reason as Chromium would name it, like every other failure of a page. */
function reasonOf(error: Error): string {
  if (error instanceof Deno.errors.ConnectionRefused) return "net::ERR_CONNECTION_REFUSED";
  if (error instanceof Deno.errors.TimedOut) return "net::ERR_CONNECTION_TIMED_OUT";
  return /lookup|resolve/.test(error.message) ? "net::ERR_NAME_NOT_RESOLVED" : error.message;
}

async function connectProxy(proxy: URL | null): Promise<Deno.Conn> {
  const usualPort = PROXY_PORTS[proxy?.protocol ?? ""];
  if (!proxy || !usualPort) throw new Error("the proxy is no http, https or socks5 address");
  const hostname = proxy.hostname.replace(/[[\]]/g, "");
  try {
    const server = await connect({ hostname, port: Number(proxy.port || usualPort) });
    return proxy.protocol === "https:" ? await Deno.startTls(server, { hostname }) : server;
  } catch (error) {
    throw new Error(`cannot reach the proxy ${proxy.host}: ${(error as Error).message}`);
  }
}

async function askConnect(proxy: Deno.Conn, destination: HostAndPort): Promise<void> {
  const address = formatHostAndPort(destination);
  const request = Buffer.from(`CONNECT ${address} HTTP/1.1\r\nHost: ${address}\r\n\r\n`);
  const reply = await ask(proxy, request, (bytes) => /\n\r?\n/.test(bytes.toString("latin1")));
  const status = /^HTTP\/\S+ (\d{3})/.exec(reply.toString("latin1"))?.[1] ?? "missing";
  if (status !== "200") throw new Error(`the proxy refused, with the status ${status}`);
}

async function askSocks(proxy: Deno.Conn, destination: HostAndPort): Promise<void> {
  const welcome = await ask(proxy, GREETING, (bytes) => bytes.length >= WELCOME.length);
  if (!welcome.equals(WELCOME)) throw new Error("the proxy asks for a login");
  // The reply ends in an address, whose length depends on its type, and a port.
  const isWhole = (bytes: Buffer) =>
    bytes.length >= 6 + (bytes[3] === 1 ? 4 : bytes[3] === 4 ? 16 : 1 + (bytes[4] ?? 0));
  const [, code] = await ask(proxy, connectRequest(destination), isWhole);
  if (code !== 0) throw new Error(`the proxy refused, with the SOCKS code ${code}`);
}

/** Nothing follows the reply, since in HTTP and TLS the browser speaks first. */
async function ask(proxy: Deno.Conn, request: Buffer, isWhole: (reply: Buffer) => boolean) {
  await writeToSocket(proxy, request);
  const reply = Buffer.alloc(MAX_REPLY_BYTES);
  let length = 0;
  while (!isWhole(reply.subarray(0, length))) {
    const count = await proxy.read(reply.subarray(length));
    if (!count) throw new Error("the proxy closed the connection");
    length += count;
  }
  return reply.subarray(0, length);
}
