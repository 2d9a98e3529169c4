/** The command's side of MCP. The SDK and the servers live in the daemon, which this only asks. */
import { reasonOf, RoteError } from "../../base/errors.ts";
import { canonicalJson, type JsonObject, stringifyJson } from "../../base/json.ts";
import { isJsonTooDeep } from "../../base/nesting.ts";
import { commandLine } from "../../base/text.ts";
import { AnswerLost, endSession, useSession } from "../../daemon/client.ts";
import type { SessionName } from "../../daemon/protocol.ts";
import { tooDeep } from "../http/reply.ts";
import type { AdapterConnection, Credential, Outgoing, ValidatedCall } from "../protocol.ts";
import { failed, type McpMessage, type McpResult, type McpTask, SERVICE } from "./messages.ts";

const INHERITED = ["HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "USER"];

/** How an operation is called. With no `tool`, its arguments are the method's parameters. */
export type McpBinding = { method: string; tool?: string; headerSchema?: string };

type Target = Pick<McpMessage, "server" | "secrets">;

export function addressOfCommand(argv: string[]): string {
  return `process:${commandLine(argv)}`;
}

export async function buildRequest(
  call: ValidatedCall,
  connection: AdapterConnection,
): Promise<Outgoing> {
  const { method, tool, headerSchema } = call.binding as McpBinding;
  const given = call.body?.value ?? {};
  const params = stringifyJson(tool === undefined ? given : { name: tool, arguments: given });
  const called = tool === undefined ? undefined : { name: tool, readOnly: call.readOnly };
  const task: McpTask = { kind: "request", method, params, headerSchema, tool: called };
  const target = await targetOf(call.baseUrl, connection);
  return {
    origin: originOf(target),
    preview: (credential) => ({
      request: `${method} ${call.baseUrl}`,
      ...previewOf(target, connection.settings.auth, credential),
      body: params,
    }),
    async send(credential) {
      const { json, ...rest } = await perform({ ...target, task }, connection, credential);
      if (isJsonTooDeep(json)) return { ...rest, ...tooDeep(json), uncertain: true };
      return { body: { json }, ...rest };
    },
  };
}

export function introspect(address: string, connection: AdapterConnection): Promise<string> {
  return performOrThrow({ kind: "introspect" }, address, connection);
}

/** Starts the connection's session ahead of its first call. */
export async function openSession(address: string, connection: AdapterConnection): Promise<void> {
  const { address: clear, settings } = await connection.unseal(address);
  await performOrThrow({ kind: "connect" }, clear, { ...connection, settings }).catch((error) => {
    throw Object.assign(error, { message: connection.redactor.text(error.message) });
  });
}

export function hangUp(connection: AdapterConnection): Promise<void> {
  // The work is done by now, and a session that cannot be ended here ends when it is idle.
  return endSession(connection.home, nameOf(connection)).catch((error) =>
    connection.warn(`cannot end the session of ${connection.adapter}: ${reasonOf(error)}`)
  );
}

async function performOrThrow(task: McpTask, address: string, connection: AdapterConnection) {
  const target = await targetOf(address, connection);
  const origin = originOf(target);
  const credential = origin === null ? undefined : await connection.credential(origin);
  const result = await perform({ ...target, task }, connection, credential);
  const { json, problem, unauthorized } = result;
  if (problem === undefined) return json;
  if (unauthorized) {
    const { unauthorizedSource } = await import("../source.ts");
    throw unauthorizedSource(address, connection, credential);
  }
  throw task.kind === "connect"
    ? new RoteError("call_failed", `cannot start a session with ${address}: ${problem}`)
    : new RoteError("invalid_spec", `cannot read the tools of ${address}: ${problem}`);
}

async function perform(
  { server, secrets, task }: Omit<McpMessage, "seconds">,
  connection: AdapterConnection,
  credential?: Credential,
): Promise<McpResult> {
  const { seconds, home, settings } = connection;
  const message: McpMessage = { server, secrets, seconds, task };
  if (server.kind === "http" && credential) {
    message.server = { ...server, credential };
    message.secrets = [{ name: settings.credential, value: credential.secret }];
  }
  // The token is left out, since it may be renewed; so is what differs from shell to shell.
  const identity = canonicalJson(
    server.kind === "http"
      ? [server, credential ? [credential.auth, settings.credential] : null]
      : [server.argv, server.cwd, server.env],
  );
  // The daemon keeps the time. At worst it connects and asks twice, after an older session's call.
  const timeout = 5 * seconds + 10;
  try {
    const request = { ...nameOf(connection), identity, message };
    return await useSession(home, request, timeout) as McpResult;
  } catch (error) {
    return failed(reasonOf(error), { uncertain: error instanceof AnswerLost });
  }
}

async function targetOf(address: string, connection: AdapterConnection): Promise<Target> {
  const { launch, headers } = connection.settings;
  if (!address.startsWith("process:")) {
    return { server: { kind: "http", url: address, headers }, secrets: [] };
  }
  if (!launch || addressOfCommand(launch.argv) !== address) {
    throw new RoteError("usage", `${connection.adapter} was not set up to start ${address}`, {
      hint: `rote adapter new-from-mcp ID -- COMMAND adds a local server`,
    });
  }
  const env = { ...launch.env };
  const secrets = [];
  for (const [variable, name] of Object.entries(launch.secrets)) {
    const value = env[variable] = await connection.secret(name);
    secrets.push({ name, value });
  }
  const inherited = Object.fromEntries(
    INHERITED.map((name) => [name, Deno.env.get(name)]).filter(([, value]) => value !== undefined),
  );
  const { argv, cwd } = launch;
  const hiddenHome = launch.unconfined ? undefined : connection.home.root;
  return { server: { kind: "process", argv, cwd, env, inherited, hiddenHome }, secrets };
}

function previewOf({ server }: Target, auth: string, credential?: Credential): JsonObject {
  if (server.kind === "process") return {};
  return { headers: server.headers, ...credential && { auth: `${auth} ${credential.secret}` } };
}

function originOf({ server }: Target): string | null {
  return server.kind === "http" ? new URL(server.url).origin : null;
}

function nameOf({ adapter, session }: AdapterConnection): SessionName {
  return { service: SERVICE, subject: adapter, session };
}
