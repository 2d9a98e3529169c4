/** The HTTP sessions of clients that send `initialize`. Questions and notifications need one. */
import {
  isInitializeRequest,
  ProtocolErrorCode,
  type Server,
  WebStandardStreamableHTTPServerTransport as Transport,
} from "@modelcontextprotocol/server";
import type { McpService } from "./service.ts";

/** Few clients close their session, so the oldest is dropped. Its client then starts a new one. */
const MAX_SESSIONS = 256;

export class HttpSessions {
  readonly #service: McpService;
  /** The least recently used first. */
  readonly #open = new Map<string, { server: Server; transport: Transport }>();

  constructor(service: McpService) {
    this.#service = service;
  }

  async fetch(request: Request, options: { parsedBody: unknown }): Promise<Response> {
    if (isInitializeRequest(options.parsedBody)) {
      return (await this.#begin()).handleRequest(request, options);
    }
    const id = request.headers.get("mcp-session-id");
    if (id === null) return failure(400, "send initialize first, and then its Mcp-Session-Id");
    const session = this.#open.get(id);
    if (!session) return failure(404, "that session has ended");
    this.#open.delete(id);
    this.#open.set(id, session);
    return session.transport.handleRequest(request, options);
  }

  toolsChanged(): void {
    for (const { server } of this.#open.values()) server.sendToolListChanged().catch(() => {});
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open.values()].map(({ server }) => server.close()));
  }

  async #begin(): Promise<Transport> {
    if (this.#open.size >= MAX_SESSIONS) await this.#open.values().next().value!.server.close();
    const [id, server] = [crypto.randomUUID(), this.#service.server()];
    const transport = new Transport({ sessionIdGenerator: () => id });
    this.#open.set(id, { server, transport });
    server.onclose = () => this.#open.delete(id);
    await server.connect(transport);
    return transport;
  }
}

export function failure(
  status: number,
  message: string,
  code: number = ProtocolErrorCode.InvalidRequest,
): Response {
  return Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status });
}
