/** What a tool may know of the client that called it. */
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  type Implementation,
  type Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Questions } from "./consent.ts";
import type { ToolContext } from "./tool.ts";

export type McpCaller = Pick<ToolContext, "client" | "signal" | "ask" | "progress">;

interface Envelope {
  [CLIENT_INFO_META_KEY]?: Implementation;
  [CLIENT_CAPABILITIES_META_KEY]?: ClientCapabilities;
}

export function callerOf(server: Server, context: ServerContext, questions: Questions): McpCaller {
  const { signal, notify, _meta, envelope } = context.mcpReq;
  // A stateless request carries the client's name and capabilities. A session has them from
  // `initialize`.
  const declared = envelope as Envelope | undefined;
  const client = declared?.[CLIENT_INFO_META_KEY] ?? server.getClientVersion();
  const { elicitation } = declared?.[CLIENT_CAPABILITIES_META_KEY] ??
    server.getClientCapabilities() ?? {};
  const canAsk = elicitation !== undefined && (elicitation.form !== undefined || !elicitation.url);
  const progressToken = _meta?.progressToken;
  let count = 0;
  return {
    client: client?.name,
    signal,
    ask: questions.asker(context, { canAsk }),
    progress(message) {
      if (progressToken === undefined) return;
      const params = { progressToken, progress: ++count, message };
      // This fails if the client has disconnected, which must not fail the work.
      notify({ method: "notifications/progress", params }).catch(() => {});
    },
  };
}
