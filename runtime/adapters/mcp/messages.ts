/** What a command and the daemon's MCP service say to each other. */
import type { ServerLaunch } from "../adapter.ts";
import type { Credential, Reply } from "../protocol.ts";

export const SERVICE = "mcp";

export interface LocalServer extends Pick<ServerLaunch, "argv" | "cwd" | "env"> {
  kind: "process";
  /** The few variables of the caller that every server gets. */
  inherited: Record<string, string>;
  /** The home of rote that it must not see. Nothing if it was added with --no-sandbox. */
  hiddenHome?: string;
}

export interface RemoteServer {
  kind: "http";
  url: string;
  headers: Record<string, string>;
  credential?: Credential;
  /** The tools whose calls may share a connection, which can make them arrive twice. */
  readOnlyTools?: ReadonlySet<string>;
}

export type McpTask =
  | { kind: "connect" | "introspect" }
  | {
    kind: "request";
    method: string;
    /** JSON text, so that no number is rounded on the way. */
    params: string;
    /** A tool's input schema, if it asks for some arguments to be repeated in headers. */
    headerSchema?: string;
    tool?: { name: string; readOnly: boolean };
  };

export interface McpMessage {
  server: LocalServer | RemoteServer;
  /** What must not be repeated in an error or a stored description. */
  secrets: { name: string; value: string }[];
  seconds: number;
  task: McpTask;
}

/** The fields of a `Reply`, with its payload as JSON text. */
export interface McpResult extends Pick<Reply, "problem" | "unauthorized" | "uncertain" | "retry"> {
  json: string;
}

export function failed(problem: string, more: Partial<McpResult> = {}): McpResult {
  return { json: JSON.stringify({ message: problem }), problem, ...more };
}
