/** The `fetch` that the SDK is given. It alone holds the key, and lets only an event stream through. */
import { exchange, NotConnected } from "../../adapters/http/exchange.ts";
import { reasonOf } from "../../base/errors.ts";
import { complaintIn, failureOfStatus, jsonIn, ModelFailure } from "./failures.ts";
import type { ServiceKey } from "../../actions/call/service_key.ts";
import type { ModelProtocol } from "./protocols.ts";

/** The SDK gets this for a key, or it would look for one in the environment. It is never sent. */
export const STAND_IN_KEY = "held-by-rote";

export function transport(protocol: ModelProtocol, key: ServiceKey | undefined): typeof fetch {
  return async (address, init) => {
    const sent = new Request(address, { ...init, signal: null });
    const headers = new Headers([...sent.headers].filter(([, one]) => !one.includes(STAND_IN_KEY)));
    const credential = key && { auth: protocol.auth, secret: await key.current() };
    const response = await exchange(
      { method: sent.method, url: new URL(sent.url), headers, body: await sent.bytes() },
      { credential, signal: init?.signal ?? undefined },
    ).catch(disconnected);
    const isStream = /^text\/event-stream/i.test(response.headers.get("content-type") ?? "");
    if (response.ok && isStream && response.body) {
      return new Response(ReadableStream.from(chunksOf(response.body)));
    }
    const body = await response.text().catch(disconnected);
    if (!response.ok) throw failureOfStatus(response, body);
    return new Response(streamTextOf(body, protocol));
  };
}

async function* chunksOf(body: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    yield* body;
  } catch (error) {
    disconnected(error);
  }
}

function streamTextOf(body: string, protocol: ModelProtocol): string {
  if (/^(data|event):/.test(body)) return body;
  const event = protocol.eventOf?.(jsonIn(body));
  if (event) return `data: ${JSON.stringify(event)}\n\n`;
  const sent = complaintIn(body) || "nothing";
  throw new ModelFailure("lasting", `it sent no model's answer, but ${sent}`);
}

/** `fetch` throws a TypeError for the network's faults. Any other is a redirect that was refused. */
function disconnected(error: unknown): never {
  const reason = reasonOf(error);
  if (error instanceof TypeError) {
    throw new ModelFailure("passing", `the connection broke: ${reason}`);
  }
  const mayPass = error instanceof NotConnected && !/certificate/i.test(reason);
  throw new ModelFailure(mayPass ? "passing" : "lasting", reason);
}
