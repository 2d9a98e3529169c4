/** The messages of SOCKS 5 (RFC 1928) with no authentication, and with hosts given by name. */
import { Buffer } from "node:buffer";
import type { HostAndPort } from "./proxies.ts";

export const GREETING = Buffer.of(5, 1, 0);
export const WELCOME = Buffer.of(5, 0);
export const GRANTED = Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0);
const CONNECT_BY_NAME = Buffer.of(5, 1, 0, 3);

export function connectRequest({ hostname, port }: HostAndPort): Buffer {
  const name = Buffer.from(hostname);
  return Buffer.of(...CONNECT_BY_NAME, name.length, ...name, port >> 8, port & 255);
}

/** Nothing for any other message. */
export function socksDestination(request: Buffer): HostAndPort | undefined {
  const end = CONNECT_BY_NAME.length + 1 + (request[CONNECT_BY_NAME.length] ?? 0);
  if (request.indexOf(CONNECT_BY_NAME) !== 0 || request.length !== end + 2) return undefined;
  const hostname = request.toString("latin1", CONNECT_BY_NAME.length + 1, end);
  return { hostname, port: request.readUInt16BE(end) };
}
