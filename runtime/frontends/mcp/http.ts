/** Serves clients on this machine over streamable HTTP. */
import { createMcpHandler, isLegacyRequest, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { unwrapNumbers, wrapNumbers } from "../../adapters/mcp/numbers.ts";
import { readLimited } from "../../base/streams.ts";
import { foreignRefusalOf, isToken, listenOnLoopback, type LoopbackOptions } from "../loopback.ts";
import type { McpService } from "./service.ts";
import { failure, HttpSessions } from "./sessions.ts";
import { watchPlays } from "./watch.ts";

const PATH = "/mcp";
const LIMIT_MIB = 4;

/** Serves until the signal is aborted. */
export async function serveOverHttp(service: McpService, options: LoopbackOptions): Promise<void> {
  const sessions = new HttpSessions(service);
  // Each answer is a stream from its start, so that a client cancels a call by closing it.
  const stateless = createMcpHandler(() => service.server(), {
    legacy: "reject",
    responseMode: "sse",
  });

  async function answer(received: Request): Promise<Response> {
    const refusal = await refusalOf(received, options.token);
    if (refusal) return refusal;
    const { url, method, headers } = received;
    const parsedBody = method === "POST" ? await bodyOf(received) : undefined;
    if (parsedBody instanceof Response) return parsedBody;
    // A copy without the signal: Deno aborts that even after a success, and warns if it is read.
    const request = new Request(url, { method, headers });
    const handler = await isLegacyRequest(request, parsedBody) ? sessions : stateless;
    return withNumbers(await handler.fetch(request, { parsedBody }));
  }

  using _watch = watchPlays(service, () => {
    stateless.notify.toolsChanged();
    sessions.toolsChanged();
  });
  options.onListen(listenOnLoopback(answer, options.port) + PATH);
  await new Promise((resolve) => options.signal.addEventListener("abort", resolve));
  await Promise.all([stateless.close(), sessions.close()]);
}

async function refusalOf(request: Request, token: string): Promise<Response | undefined> {
  const foreign = foreignRefusalOf(request);
  if (foreign) return foreign;
  const [, given = ""] = /^Bearer +(.+)$/i.exec(request.headers.get("authorization") ?? "") ?? [];
  if (!await isToken(given, token)) {
    const response = failure(401, "send the server's token as Authorization: Bearer TOKEN");
    response.headers.set("www-authenticate", "Bearer");
    return response;
  }
  if (new URL(request.url).pathname !== PATH) return failure(404, `the server is at ${PATH}`);
}

async function bodyOf(request: Request): Promise<unknown> {
  const bytes = await readLimited(request.body, LIMIT_MIB).catch(() => undefined);
  if (!bytes) return failure(413, `a request may have up to ${LIMIT_MIB} MiB`);
  try {
    return JSON.parse(wrapNumbers(new TextDecoder("utf-8", { fatal: true }).decode(bytes)));
  } catch {
    return failure(400, "the request is not JSON", ProtocolErrorCode.ParseError);
  }
}

/** Restores long numbers in each chunk, which is safe since the SDK writes a message as one. */
function withNumbers(response: Response): Response {
  const unwrap = new TransformStream<Uint8Array, Uint8Array>({
    transform: (chunk, output) =>
      output.enqueue(new TextEncoder().encode(unwrapNumbers(new TextDecoder().decode(chunk)))),
  });
  return new Response(response.body?.pipeThrough(unwrap), response);
}
