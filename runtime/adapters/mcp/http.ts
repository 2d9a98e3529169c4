/** The `fetch` that the SDK's HTTP transports use: rote's own exchange, with every digit kept. */
import type { FetchLike } from "@modelcontextprotocol/client";
import { decodeUtf8, readLimited } from "../../base/streams.ts";
import { VERSION } from "../../base/version.ts";
import { LineSplitter } from "../../daemon/lines.ts";
import { exchange } from "../http/exchange.ts";
import { retryOf } from "../http/pacing.ts";
import { essenceOf } from "../media_types.ts";
import type { RemoteServer } from "./messages.ts";
import { unwrapHeader, unwrapNumbers, wrapNumbers } from "./numbers.ts";

const LIMIT_MIB = 256;

/** An answer that says when to ask again. The SDK's own error would drop its headers. */
export class ServerBusy extends Error {
  constructor(body: string, readonly status: number, readonly headers: Headers) {
    super(body);
  }
}

/**
 * The server is asked for at each request, because its token may have been renewed. `onBadText` is
 * told of a stream that is not UTF-8, whose end the SDK would leave a request waiting on.
 */
export function fetchFor(current: () => RemoteServer, onBadText: () => void): FetchLike {
  return async (address, { method = "GET", body, signal, ...init } = {}) => {
    const server = current();
    const url = new URL(address);
    const headers = new Headers({ "user-agent": `rote/${VERSION}`, ...server.headers });
    new Headers(init.headers).forEach((value, name) => headers.set(name, unwrapHeader(value)));
    const bytes = typeof body === "string"
      ? new TextEncoder().encode(unwrapNumbers(body))
      : undefined;
    const credential = url.origin === new URL(server.url).origin ? server.credential : undefined;
    const request = { method, url, headers, body: bytes };
    const readOnly = typeof body === "string" ? onlyReads(body, server) : undefined;
    const response = await exchange(request, { credential, readOnly, signal: signal ?? undefined });
    if (retryOf(response.status, response.headers)?.afterMs) {
      const text = decodeUtf8(await readLimited(response.body, LIMIT_MIB)) ?? "";
      throw new ServerBusy(text, response.status, response.headers);
    }
    return withNumbersWrapped(response, onBadText);
  };
}

/** Every message is a POST, and of those that rote sends only the call of a tool can write. */
function onlyReads(message: string, { readOnlyTools }: RemoteServer): boolean {
  const { method, params } = JSON.parse(message);
  return method !== "tools/call" || Boolean(readOnlyTools?.has(params.name));
}

async function withNumbersWrapped(response: Response, onBadText: () => void): Promise<Response> {
  if (!response.ok || !response.body) return response;
  const type = essenceOf(response.headers.get("content-type") ?? "");
  if (type === "text/event-stream") {
    return new Response(response.body.pipeThrough(wrappingEvents(onBadText)), response);
  }
  if (type !== "application/json") return response;
  const text = decodeUtf8(await readLimited(response.body, LIMIT_MIB));
  if (text === undefined) throw new Error("an answer that is not UTF-8 text");
  return new Response(wrapNumbers(text), response);
}

/** The `endpoint` event of the old transport holds an address, whose digits are left alone. */
function wrappingEvents(onBadText: () => void): TransformStream<Uint8Array, Uint8Array> {
  const splitter = new LineSplitter();
  const encoder = new TextEncoder();
  const strict = new TextDecoder("utf-8", { fatal: true });
  let holdsMessage = true;
  return new TransformStream({
    transform(chunk, controller) {
      try {
        strict.decode(chunk, { stream: true });
      } catch (error) {
        onBadText();
        throw error;
      }
      const lines = splitter.push(chunk).map((line) => {
        if (/^(event:|\r?$)/.test(line)) holdsMessage = !/^event: ?endpoint\r?$/.test(line);
        const isJson = holdsMessage && /^data:(?! ?(\/|https?:))/.test(line);
        return `${isJson ? wrapNumbers(line) : line}\n`;
      });
      if (lines.length > 0) controller.enqueue(encoder.encode(lines.join("")));
    },
  });
}
