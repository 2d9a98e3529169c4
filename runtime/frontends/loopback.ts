/** What keeps a server to the user of this machine: its address, its token, and whom it answers. */
import {
  hostHeaderValidationResponse,
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  originValidationResponse,
} from "@modelcontextprotocol/server";
import { timingSafeEqual } from "node:crypto";
import { reasonOf, RoteError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";

const HOST = "127.0.0.1";

export interface LoopbackOptions {
  /** Any free one if it is 0. */
  port: number;
  token: string;
  signal: AbortSignal;
  onListen(url: string): void;
}

/** Gives the origin that it listens at. */
export function listenOnLoopback(answer: Deno.ServeHandler, port: number): string {
  try {
    const { addr } = Deno.serve({ hostname: HOST, port, onListen() {} }, answer);
    return `http://${HOST}:${addr.port}`;
  } catch (error) {
    throw new RoteError("usage", `cannot listen on port ${port}: ${reasonOf(error)}`, {
      hint: "choose another with --port, where 0 takes any that is free",
    });
  }
}

/** Refuses a request that names another host, or that a page from elsewhere has made. */
export function foreignRefusalOf(request: Request): Response | undefined {
  return hostHeaderValidationResponse(request, localhostAllowedHostnames()) ??
    originValidationResponse(request, localhostAllowedOrigins());
}

export async function isToken(given: string, token: string): Promise<boolean> {
  // Digests have one length, so the time of the comparison does not show the token's either.
  const digestOf = async (text: string) => Uint8Array.fromHex(await sha256(text));
  return timingSafeEqual(await digestOf(given), await digestOf(token));
}
