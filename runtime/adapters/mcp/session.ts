/** One adapter's session, as the daemon keeps it. It connects when it is first used, or has lost its server. */
import { clip, oneLine } from "../../base/text.ts";
import type { DaemonSession } from "../../daemon/sessions.ts";
import { Redactor } from "../../vault/redaction.ts";
import { isExpiry, mcpFailure } from "./failures.ts";
import { McpConnection } from "./link.ts";
import { failed, type McpMessage, type McpResult } from "./messages.ts";
import { runTask } from "./tasks.ts";

const SHOWN_OUTPUT = 800;
const LONGEST_PROBLEM = 500;

interface Attempt {
  connection: McpConnection;
  /** Settles with why it could not connect, if it could not. */
  failure: Promise<McpResult | undefined>;
  isSettled: boolean;
}

export class McpSession implements DaemonSession {
  #server!: McpMessage["server"];
  #attempt: Attempt | undefined;
  /** How many requests use each connection. A replaced one stays open until all are answered. */
  readonly #users = new Map<McpConnection, number>();
  readonly #readOnlyTools = new Set<string>();
  #closed = false;

  status(): { pid: number | null } | undefined {
    const connection = this.#attempt?.connection;
    return connection?.isOpen ? { pid: connection.pid } : undefined;
  }

  async handle(given: unknown): Promise<McpResult> {
    const message = given as McpMessage;
    const { server, task } = message;
    if (task.kind === "request" && task.tool) {
      this.#readOnlyTools[task.tool.readOnly ? "add" : "delete"](task.tool.name);
    }
    this.#server = server.kind === "http"
      ? { ...server, readOnlyTools: this.#readOnlyTools }
      : server;
    const result = await this.#perform(message, true);
    if (message.task.kind !== "introspect") return result;
    return { ...result, json: new Redactor(message.secrets).json(result.json) };
  }

  async close(): Promise<void> {
    this.#closed = true;
    const connections = [this.#attempt?.connection, ...this.#users.keys()];
    await Promise.all(connections.map((connection) => connection?.close()));
  }

  async #perform(message: McpMessage, mayRenew: boolean): Promise<McpResult> {
    if (this.#closed) return failed("a session that has ended");
    const { connection, failure } = this.#connected(message);
    using _use = this.#hold(connection);
    const unreachable = await failure;
    if (unreachable) return unreachable;
    const signal = deadlineOf(message);
    try {
      return await runTask(connection.client, message.task, signal);
    } catch (error) {
      if (connection.canExpire && isExpiry(error)) {
        // The server turned the request away unread, so even a write can be sent again.
        connection.isOpen = false;
        if (mayRenew) return await this.#perform(message, false);
      }
      return explain(error, connection, message, signal);
    }
  }

  /** Requests that arrive together share one attempt to connect. */
  #connected(message: McpMessage): Attempt {
    const known = this.#attempt;
    if (known && (!known.isSettled || known.connection.isOpen)) return known;
    const connection = new McpConnection(() => this.#server);
    const signal = deadlineOf(message);
    const failure = connection.open(signal).then(() => undefined, async (error) => {
      const result = { ...explain(error, connection, message, signal), uncertain: false };
      await connection.close();
      return result;
    }).finally(() => attempt.isSettled = true);
    const attempt: Attempt = { connection, failure, isSettled: false };
    return this.#attempt = attempt;
  }

  #hold(connection: McpConnection): Disposable {
    const count = (change: number) =>
      this.#users.set(connection, (this.#users.get(connection) ?? 0) + change);
    count(1);
    return {
      [Symbol.dispose]: () => {
        if (count(-1).get(connection)! > 0) return;
        this.#users.delete(connection);
        if (!connection.isOpen) connection.close();
      },
    };
  }
}

function deadlineOf({ seconds }: McpMessage): AbortSignal {
  return AbortSignal.timeout(Math.ceil(seconds * 1000));
}

/** Adds a local server's last output where it gave no answer. Text is redacted before it is cut. */
function explain(
  error: unknown,
  connection: McpConnection,
  message: McpMessage,
  signal: AbortSignal,
): McpResult {
  const result = signal.aborted
    ? failed(`no answer within ${message.seconds} s`, { uncertain: true })
    : mcpFailure(error, connection.ending);
  const redactor = new Redactor(message.secrets);
  const problem = clip(oneLine(redactor.text(result.problem!)), LONGEST_PROBLEM);
  const output = result.uncertain ? oneLine(redactor.text(connection.process?.stderr ?? "")) : "";
  if (output === "") return { ...result, problem };
  const tail = output.length > SHOWN_OUTPUT
    ? `…${output.slice(-SHOWN_OUTPUT).toWellFormed()}`
    : output;
  return failed(`${problem}; its last output: ${tail}`, { uncertain: true });
}
